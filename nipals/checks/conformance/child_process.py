"""An implementation in another process, spoken to in JSON lines (docs/reference/conformance-formats.md)."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import IO, Any

from nipals.base.errors import InputError
from nipals.checks.conformance.adapters.adapter import plain
from nipals.checks.conformance.answers import START_UP, TROUBLES, Answer, brief, no_values, read
from nipals.checks.conformance.cases import Case

PROTOCOL = 1
ADAPTERS = {
    "r": "adapter.R",
    "node": "adapter.mjs",
    "octave": "adapter.m",
    "matlab": "adapter.m",
    "python": "adapter.py",
}
_LONGEST_LINE = 2**26  # bytes; an answer to any case of the suites takes under 2¹⁶
_ANSWER = re.compile(rb'\{\s*"')  # where the answer starts in a line with "id"; the rest is the library's own
_GRACE = 1.0  # seconds for a program to end by itself


@dataclass(frozen=True)
class Command:
    """A program that speaks the protocol. The line is split as a shell would split it, but no shell runs."""

    line: str

    def __post_init__(self) -> None:
        try:
            if not isinstance(self.line, str) or "\0" in self.line or not shlex.split(self.line):
                raise ValueError("it must be a line of text that names a program")
        except ValueError as error:
            raise InputError(f"cannot read the command {self.line!r}: {error}") from None

    def __str__(self) -> str:
        return self.line


def adapter_file(language: str) -> Traversable:
    return files("nipals.checks.conformance.adapters") / ADAPTERS[language]


def adapter_source(language: str) -> str:
    return adapter_file(language).read_text("utf-8")


class Child:
    """One process serves every request, and a fresh one follows a crash, a hang or garbage."""

    def __init__(self, command: Command, timeout: float) -> None:
        self.command, self.timeout = command, timeout
        self.requests = 0
        self.start_up = START_UP  # the extra time that a fresh process gets
        self.process: _Process | None = None

    def __call__(self, case: Case, algorithm: str, wanted: Sequence[str]) -> Answer:
        self.requests += 1
        request = {"protocol": PROTOCOL, "id": self.requests, "n_components": case.n_components}
        tables = {name: plain(getattr(case, name)) for name in ("X", "Y", "X_new")}
        text = json.dumps(request | tables | {"algorithm": algorithm, "wanted": wanted})
        process, line = self._exchange(text.encode() + b"\n")
        if line and (answer := self._answer(line, case, wanted)):
            return answer
        self.close(0.0 if line is None or line else _GRACE)
        if line is None:
            printed = f"; it last printed {_quoted(process.printed[-1])}" if process.printed else ""
            return Answer(trouble="hang", detail=f"no answer within {self.timeout:g} s{printed}")
        if line:
            return Answer(
                trouble="garbage", detail=f"not a JSON object with id {self.requests}: {_quoted(line)}"
            )
        return Answer(trouble="crash", detail=process.last_words())

    def _exchange(self, request: bytes) -> tuple[_Process, bytes | None]:
        if self.process:
            return self.process, self.process.exchange(request, self.timeout)
        started = time.monotonic()
        self.process = _Process(shlex.split(self.command.line))
        line = self.process.exchange(request, self.timeout + self.start_up)
        if self.requests == 1:  # now we know how long it takes to start, or that waiting does not help
            self.start_up = 0.0 if line is None else 2 * (time.monotonic() - started)
        return self.process, line

    def close(self, grace: float = _GRACE) -> None:
        if self.process:
            self.process.stop(grace)
        self.process = None

    def _answer(self, line: bytes, case: Case, wanted: Sequence[str]) -> Answer | None:
        try:
            reply: Any = json.loads(line)
        except ValueError, RecursionError:
            return None
        if not isinstance(reply, dict) or reply.pop("id", None) != self.requests:
            return None
        for word in TROUBLES:
            if (message := reply.pop(word, None)) is not None:
                return no_values(word, str(message))
        warnings = reply.pop("warnings", None) or []
        warnings = warnings if isinstance(warnings, list) else [warnings]
        return read(reply, case, wanted, [str(text) for text in warnings])


class _Process:
    """Threads do the reading and writing, so that a program that does neither cannot block us."""

    def __init__(self, words: list[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self.popen = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        except OSError as error:
            raise InputError(f"cannot run {words[0]!r}: {error.strerror}") from None
        self.kill = weakref.finalize(self, _kill, self.popen)  # also when Python exits
        self.errors: deque[bytes] = deque(maxlen=40)
        self.printed: deque[bytes] = deque(maxlen=3)
        self.listener = threading.Thread(target=_listen, args=(self.popen.stderr, self.errors), daemon=True)
        self.listener.start()
        self.talker: threading.Thread | None = None

    def exchange(self, request: bytes, timeout: float) -> bytes | None:
        """The next answer; b"" if the program has ended, None if the time ran out."""
        lines: list[bytes] = []
        self.talker = threading.Thread(
            target=_talk, args=(self.popen, request, lines, self.printed), daemon=True
        )
        self.talker.start()
        self.talker.join(timeout)
        return lines[0] if lines else None

    def stop(self, grace: float) -> None:
        assert self.popen.stdin
        if not (self.talker and self.talker.is_alive()):
            with suppress(OSError):
                self.popen.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                self.popen.wait(grace)
        self.kill()
        self.listener.join(_GRACE)
        if self.talker:
            self.talker.join(_GRACE)
        if not (self.talker and self.talker.is_alive()):  # closing a pipe that is in use would block
            for stream in filter(None, (self.popen.stdin, self.popen.stdout)):
                with suppress(OSError):
                    stream.close()

    def last_words(self) -> str:
        lines = [line.decode(errors="replace").strip() for line in [*self.printed, *self.errors]]
        said = [line for line in lines if line.lower().startswith("error")] or list(filter(None, lines))[-3:]
        ending = f"the program ended with status {self.popen.returncode} before it answered"
        return ending + (f": {brief(' '.join(said))}" if said else "")


def _quoted(line: bytes) -> str:
    return repr(brief(line[:400].decode(errors="replace"), 80))


def _talk(popen: subprocess.Popen[bytes], request: bytes, lines: list[bytes], printed: deque[bytes]) -> None:
    assert popen.stdin
    assert popen.stdout
    with suppress(OSError):  # it has ended; what it printed is still to be read
        popen.stdin.write(request)
        popen.stdin.flush()
    while line := popen.stdout.readline(_LONGEST_LINE):
        if b'"id"' in line and (start := _ANSWER.search(line)):
            lines.append(line[start.start() :])
            return
        if line.strip():
            printed.append(line[:1000])
    lines.append(b"")


def _listen(stream: IO[bytes], lines: deque[bytes]) -> None:
    with stream:
        while line := stream.readline(1000):
            lines.append(line)


def _kill(popen: subprocess.Popen[bytes]) -> None:
    """End the program and whatever it started."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(popen.pid, signal.SIGKILL)
    popen.kill()
    popen.wait()
