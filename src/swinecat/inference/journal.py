"""The answers so far of a long `predict --output`, kept so that it can be resumed."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path

from swinecat.common.progress import log
from swinecat.common.text import count
from swinecat.decision.prediction import Prediction
from swinecat.images.reading import file_state
from swinecat.inference.predictor import Predictor


class Journal:
    """A hidden file beside the output, with a line for each answer.

    A line is reused only for the same model and an unchanged file, so it can never go stale.
    """

    def __init__(self, output: Path, model: Predictor) -> None:
        self._path, self._model = output.with_name(f".{output.name}.journal"), model
        self._lock = threading.Lock()
        self._places: dict[str, int] = {}
        self._file = os.fdopen(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "r+b")
        end = 0
        for line in self._file:
            if not line.endswith(b"\n"):  # cut short by a kill or a full disk
                break
            with suppress(ValueError, TypeError, KeyError):
                key, fields = json.loads(line)
                if Prediction.from_json(fields).model == model.name and "quality" in fields:
                    self._places[key] = end
            end += len(line)
        self._file.truncate(end)
        if self._places:
            log.info("Resuming after %s", count(len(self._places), "answer"))

    def answer(self, path: str) -> Prediction:
        """The model's answer, from the journal if it is there. Any thread may call it."""
        if (state := file_state(path)) is None:
            return self._model.answer((path, path))
        key = f"{state} {path}"
        if key in self._places:
            with self._lock:
                self._file.seek(self._places[key])
                return Prediction.from_json(json.loads(self._file.readline())[1])
        answer = self._model.answer((path, path))
        if answer.status != "error":  # the cause may be gone by next time
            with self._lock:
                self._file.seek(0, os.SEEK_END)
                self._file.write(json.dumps([key, answer.as_json()]).encode() + b"\n")
                self._file.flush()
        return answer

    def __enter__(self) -> "Journal":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with suppress(OSError):  # the failure itself is what must be reported
            self._file.close()
        if failure is None:
            self._path.unlink(missing_ok=True)
