"""What the text of one cell means: nothing, a missing value, a number or words."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

# The kinds of cell. From NUMBER on they all stand for numbers: SPELLED has a thousands mark, a per cent
# sign or a currency, and UNSAVED is a formula whose value the file does not hold.
BLANK, MISSING, TEXT, NUMBER, SPELLED, UNSAVED = range(6)

MISSING_WORDS = frozenset(["NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null"])
MARKS = {"point": ".", "comma": ","}

_CURRENCY = "$€£¥₹"
_MINUS = str.maketrans("−–", "--")
_PLAIN = {
    mark: re.compile(rf"[-+]?(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?", re.ASCII) for mark in ".,"
}
_GROUPED = {
    mark: re.compile(rf"[1-9]\d{{0,2}}([{other}'’ \xa0\u202f\u2009])\d{{3}}(?:\1\d{{3}})*(?:[{mark}]\d+)?")
    for mark, other in (".,", ",.")
}
_DRESSED = re.compile(rf"([-+]?)([{_CURRENCY}]?)\s?([-+]?)([\d.,].*?)\s?([%{_CURRENCY}]?)")
_EITHER_WAY = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
_NEAR_NUMBER = re.compile(r"[-+−<>≤≥~≈(=$€£' ]*[.,]?\d|[OoIl][.,]?\d*[.,]\d")


@dataclass(frozen=True)
class Notation:
    """A file's decimal mark, and how we know it."""

    mark: str = "."
    given: bool = False  # by the user
    shown: bool = False  # by a number that can be read in one way only


def clean(text: str) -> str:
    """Without the spaces and invisible marks that surround a cell's text, and with one form of é."""
    return unicodedata.normalize("NFC", text.strip().strip("\ufeff\u200b\0").strip())


def fold(name: str) -> str:
    """A name without its case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def is_plain(text: str, mark: str) -> bool:
    return _PLAIN[mark].fullmatch(text) is not None


def parse(text: str, mark: str = ".") -> tuple[int, float]:
    """The kind and the value of a cleaned cell. The value is NaN unless the cell is a number."""
    if _PLAIN[mark].fullmatch(text):
        kind, value = NUMBER, float(text.replace(",", "."))
    elif not text or text in MISSING_WORDS:
        return (MISSING if text else BLANK), math.nan
    elif text[0].isalpha() or len(text) > 60:
        return TEXT, math.nan
    else:
        kind, value = _parse_spelled(text.translate(_MINUS), mark)
    return (kind, value) if math.isfinite(value) else (TEXT, math.nan)


def _parse_spelled(text: str, mark: str) -> tuple[int, float]:
    if is_plain(text, mark):
        return NUMBER, float(text.replace(",", "."))
    if text[0] == "(" and text[-1] == ")":  # an accountant's minus
        text = "-" + text[1:-1]
    match = _DRESSED.fullmatch(text)
    if not match or (match[1] and match[3]) or (match[2] and match[5]):
        return TEXT, math.nan
    digits = match[4]
    if grouped := _GROUPED[mark].fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    if not is_plain(digits, mark) or "e" in digits.lower():
        return TEXT, math.nan
    return SPELLED, float(match[1] + match[3] + digits.replace(",", ".") + ("e-2" if match[5] == "%" else ""))


def unit(text: str) -> str:
    """The per cent sign or the currency of a number, if it has one."""
    return next((sign for sign in f"%{_CURRENCY}" if sign in text), "")


def reads_both_ways(text: str) -> bool:
    """Like 1,234 or 1.234: a thousand times larger in one country than in another."""
    return _EITHER_WAY.fullmatch(text) is not None


def resembles_number(text: str) -> bool:
    """Like 5O, <0.1 or 7 kg."""
    return _NEAR_NUMBER.match(text) is not None


def notation_of(cells: Iterable[str], decimal: str | None, otherwise: str = ".") -> Notation:
    """The decimal mark that the user gave, or else the one that most of the telling cells have."""
    if decimal:
        return Notation(MARKS[decimal], given=True)
    votes: Counter[str] = Counter()
    for text in cells:
        marks = [mark for mark in ".," if parse(text, mark)[0] >= NUMBER]
        votes.update(marks if len(marks) == 1 else ())
    if not votes:
        return Notation(otherwise)
    return Notation("," if votes[","] > votes["."] else ".", shown=True)
