"""Keeping a screening folder's exports abreast of its grades."""

import threading
import time

from swinecat.api.screening import Screening
from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log

_REST = 20  # times as long as an export took, so that a large record never slows the graders


class Exporter:
    def __init__(self, screening: Screening) -> None:
        self._screening, self._stopping = screening, threading.Event()
        self._woken, self._due = threading.Event(), False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def soon(self) -> None:
        self._due = True
        self._woken.set()

    def finish(self) -> None:
        """Write what is still due, and stop."""
        self._stopping.set()
        self._woken.set()
        self._thread.join()

    def _run(self) -> None:
        while self._due or not self._stopping.is_set():
            if not (self._due or self._stopping.is_set()):
                self._woken.wait()
            self._woken.clear()
            if self._due:
                self._due, start = False, time.monotonic()
                try:
                    self._screening.export()
                except (SwinecatError, OSError) as error:
                    log.warning("The grades are saved, but their exports are not: %s", error)
                self._stopping.wait(_REST * (time.monotonic() - start))
