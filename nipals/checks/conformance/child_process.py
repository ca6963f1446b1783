"""An implementation in another process, spoken to in JSON lines (docs/conformance-formats.md)."""

import json
import os
import shlex
import signal
import subprocess
import sys
import threading
import weakref
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import IO, Any

from nipals.base.errors import InputError
from nipals.checks.conformance.answers import Answer, brief, read, refusal
from nipals.checks.conformance.cases import Case

PROTOCOL = 1
ADAPTERS = {"r": "adapter.R", "node": "adapter.mjs"}
_LONGEST_LINE = 2**26  # bytes; an answer to any case of the suites takes under 2¹⁶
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


def adapter_source(language: str) -> str:
    return (files("nipals.checks.conformance") / "adapters" / ADAPTERS[language]).read_text("utf-8")


class Child:
    """One process serves every request, and a fresh one follows a crash, a hang or garbage."""

    def __init__(self, command: Command, timeout: float) -> None:
        self.command, self.timeout = command, timeout
        self.requests = 0
        self.process: _Process | None = None

    def __call__(self, case: Case) -> Answer:
        self.requests += 1
        request = {"protocol": PROTOCOL, "id": self.requests, "n_components": case.n_components}
        tables = {name: getattr(case, name).tolist() for name in ("X", "Y", "X_new")}
        process = self.process = self.process or _Process(shlex.split(self.command.line))
        line = process.exchange(json.dumps(request | tables).encode() + b"\n", self.timeout)
        if line and (answer := self._answer(line, case)):
            return answer
        self.close(0.0 if line is None or line else _GRACE)
        if line is None:
            return Answer(trouble="hang", detail=f"no answer within {self.timeout:g} s")
        if line:
            text = brief(line[:400].decode(errors="replace"), 80)
            return Answer(trouble="garbage", detail=f"not a JSON object with id {self.requests}: {text!r}")
        return Answer(trouble="crash", detail=process.last_words())

    def close(self, grace: float = _GRACE) -> None:
        if self.process:
            self.process.stop(grace)
        self.process = None

    def _answer(self, line: bytes, case: Case) -> Answer | None:
        try:
            reply: Any = json.loads(line)
        except ValueError, RecursionError:
            return None
        if not isinstance(reply, dict) or reply.pop("id", None) != self.requests:
            return None
        if (error := reply.pop("error", None)) is not None:
            return refusal(str(error))
        warnings = reply.pop("warnings", None) or []
        return read(
            reply, case, [str(text) for text in (warnings if isinstance(warnings, list) else [warnings])]
        )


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
        self.listener = threading.Thread(target=_listen, args=(self.popen.stderr, self.errors), daemon=True)
        self.listener.start()
        self.talker: threading.Thread | None = None

    def exchange(self, request: bytes, timeout: float) -> bytes | None:
        """The next line that is not blank; b"" if the program has ended, None if the time ran out."""
        lines: list[bytes] = []
        self.talker = threading.Thread(target=_talk, args=(self.popen, request, lines), daemon=True)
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
        lines = [line.decode(errors="replace").strip() for line in list(self.errors)]
        said = [line for line in lines if line.lower().startswith("error")] or list(filter(None, lines))[-3:]
        ending = f"the program ended with status {self.popen.returncode} before it answered"
        return ending + (f": {brief(' '.join(said))}" if said else "")


def _talk(popen: subprocess.Popen[bytes], request: bytes, lines: list[bytes]) -> None:
    assert popen.stdin
    assert popen.stdout
    with suppress(OSError):  # it has ended; what it printed is still to be read
        popen.stdin.write(request)
        popen.stdin.flush()
    while (line := popen.stdout.readline(_LONGEST_LINE)).isspace():
        pass
    lines.append(line)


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
