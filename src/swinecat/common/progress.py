"""Messages and progress, on standard error."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

Item = TypeVar("Item")

log = logging.getLogger("swinecat")

_SECONDS_BETWEEN_LINES = 30


def speaks() -> bool:
    """False in each of torchrun's processes but the first."""
    return log.isEnabledFor(logging.WARNING)


@contextmanager
def silenced() -> Iterator[None]:
    """For a trial of work whose messages will come when it is done in earnest."""
    was, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Pass `items` through while showing the time left: a bar on a terminal, else log lines."""
    if not log.isEnabledFor(logging.INFO):
        return iter(items)
    return _bar(items, label, total) if sys.stderr.isatty() else _lines(items, label, total)


def _bar(items: Iterable[Item], label: str, total: int | None) -> Iterator[Item]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(label, total=total)
        for item in items:
            yield item
            bar.advance(task)


def _lines(items: Iterable[Item], label: str, total: int | None) -> Iterator[Item]:
    started = spoke = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if (now := time.monotonic()) - spoke < _SECONDS_BETWEEN_LINES:
            continue
        spoke = now
        if total:
            left = timedelta(seconds=round((now - started) / done * (total - done)))
            log.info("%s: %d/%d, %s left", label, done, total, left)
        else:
            log.info("%s: %d done", label, done)
