"""Worked arithmetic as plain text, Markdown or LaTeX."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from nipals.display.render import printable


class Heading(NamedTuple):
    text: str
    level: int


class Prose(NamedTuple):
    text: str


class Equation(NamedTuple):
    text: str


class Sum(NamedTuple):
    """symbol[label] = working = result. Only `label` holds users' text."""

    symbol: str
    label: str
    working: str
    result: str

    @property
    def right_side(self) -> str:
        return "".join(f" = {side}" for side in (self.working, self.result) if side)


Item = Heading | Prose | Equation | Sum


def _text(items: Sequence[Item]) -> str:
    def line(item: Item) -> str:
        match item:
            case Heading(text, level):
                return f"\n{text}\n{'=-.'[level - 1] * len(text)}"
            case Sum(symbol, label):
                return f"    {symbol}{f'[{printable(label)}]' if label else ''}{item.right_side}"
            case _:
                return f"\n{printable(item.text)}"

    return "\n".join(map(line, items)).strip()


def _markdown(items: Sequence[Item]) -> str:
    def literal(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>&|$~#!])", r"\\\1", printable(text))

    def line(item: Item) -> str:
        match item:
            case Heading(text, level):
                return f"\n{'#' * level} {text}"
            case Sum(symbol, label):
                return f"- `{symbol}`{f' ({literal(label)})' if label else ''}{item.right_side}"
            case Equation(text):
                return f"\n**`{text}`**\n"
            case _:
                return f"\n{literal(item.text)}"

    return "\n".join(map(line, items)).strip()


_TEX_MATH = str.maketrans(
    {
        "′": "'",
        "−": "-",
        "×": r"\times",
        "÷": r"\div",
        "²": "^2",
        "√": r"\surd",
        "‖": r"\|",
        "φ": r"\varphi ",
        "₀": "_0",
        "Σ": r"\sum",
    }
)
_TEX_TEXT = str.maketrans(
    {c: f"\\{c}" for c in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "−": "$-$"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def _latex(items: Sequence[Item]) -> str:
    def math(text: str) -> str:
        text = re.sub(r"(?<=\d)e([+−])0*(\d+)", lambda m: f" × 10^{{{m[1].strip('+')}{m[2]}}}", text)
        text = re.sub(r"_(\d+)", r"_{\1}", text)
        text = re.sub(r" ?\b[a-z]{2,}\b ?", lambda words: rf"\mbox{{{words[0]}}}", text)
        return f"${text.translate(_TEX_MATH)}$"

    def line(item: Item) -> str:
        match item:
            case Heading(text, level):
                return f"\\{'sub' * (level - 1)}section*{{{text}}}"
            case Sum(symbol, label):
                name = f" ({printable(label).translate(_TEX_TEXT)})" if label else ""
                return f"\\quad {math(symbol)}{name} {math('{}' + item.right_side)}\\par"
            case Equation(text):
                return f"\\medskip {math(text)}\\par\\smallskip"
            case _:
                return f"{printable(item.text).translate(_TEX_TEXT)}\\par"

    preamble = (
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\begin{document}",
        r"\raggedright",
    )
    return "\n".join([*preamble, *map(line, items), r"\end{document}"])


STYLES: dict[str, Callable[[Sequence[Item]], str]] = {"text": _text, "markdown": _markdown, "latex": _latex}
