"""How long computations report progress, without the mathematics knowing who listens."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Reporter = Callable[[Sequence[Any], str], Iterable[Any]]

_reporter: ContextVar[Reporter | None] = ContextVar("reporter", default=None)


def progress[Item](items: Iterable[Item], label: str) -> Iterable[Item]:
    """Iterate over the chunks of a long job."""
    reporter = _reporter.get()
    return items if reporter is None else reporter(list(items), label)


@contextmanager
def reporting(reporter: Reporter) -> Iterator[None]:
    """Within this block, pass each long job's chunks and label through `reporter`, such as tqdm."""
    token = _reporter.set(reporter)
    try:
        yield
    finally:
        _reporter.reset(token)
