"""A model folder, opened for prediction."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from swinecat.common.errors import NotAPhotographError, UnreadableImageError
from swinecat.common.parallel import ordered_map
from swinecat.decision.prediction import Graded, Prediction
from swinecat.decision.readings import Readings, joined
from swinecat.decision.verdicts import Judge
from swinecat.folder.layout import MANIFEST, damaged
from swinecat.folder.manifest import Manifest, read_graph
from swinecat.images.decode import Photograph, Source, opened
from swinecat.images.preprocess import Framed
from swinecat.images.sides import eye_in_name
from swinecat.images.sources import named
from swinecat.inference.runtimes.protocol import Outputs, Runtime


class Sight(NamedTuple):
    """The frame of a photograph that is answered for, and what the network made of it."""

    framed: Framed
    outputs: Outputs
    readings: Readings
    frames: int
    eye: str | None


def cpu_runtime(folder: Path, manifest: Manifest, *, features: bool = False) -> Runtime:
    """`features` asks for them from a graph that has no such output."""
    from swinecat.inference.runtimes.compiling import Job
    from swinecat.inference.runtimes.cpu import CpuRuntime

    job = Job(read_graph(folder, manifest), manifest.framing.size, manifest.graph, features, True)
    try:
        runtime = CpuRuntime(job, softmax=bool(manifest.task.rival_outputs))
    except RuntimeError as error:
        raise damaged(folder / MANIFEST, "its graph can't run as described") from error
    if runtime.logit_count != len(manifest.outputs):
        raise damaged(folder / MANIFEST, "its classes don't match its graph")
    trust = manifest.trust
    for rows in filter(None, (trust.adjustment, trust.familiar and trust.familiar["axes"])):
        if len(rows) != runtime.feature_count:
            raise damaged(folder / MANIFEST, "its features don't match its graph")
    return runtime


def readings_of(outputs: Outputs, severities: np.ndarray, task_outputs: int) -> Readings:
    logits, gate = outputs.logits[None, :task_outputs], outputs.logits[None, task_outputs:]
    return Readings(logits, gate, outputs.features[None], severities[None])


class Predictor:
    """Gives answers. One instance can serve many threads.

    Attributes:
        classes: The class names, in the order of each answer's probabilities.
        image_size: The side, in pixels, of the square that the model sees.
        name: What each answer carries as `model`.
    """

    def __init__(self, folder: Path, manifest: Manifest, runtime: Runtime) -> None:
        self.folder, self.manifest, self.runtime = folder, manifest, runtime
        self.task, self.trust, self.name = manifest.task, manifest.trust, manifest.name
        self.judge = Judge(self.task, self.trust, manifest.gate)
        self.classes = list(self.task.classes)
        self.framing = manifest.framing
        self.image_size = self.framing.size
        # More threads than streams, so that a core never waits while a file is read.
        self.workers = runtime.streams + 2

    def stream(self, images: Source | Iterable[Source]) -> Iterator[Prediction]:
        """Like `predict`, but it yields answers as they come, in constant memory."""
        return ordered_map(self.answer, named(images), self.workers)

    def answer(self, image: tuple[str, Source]) -> Prediction:
        """The answer for one image and its name."""
        try:
            with opened(image[1]) as photograph:
                return self.conclude(image[0], self.look(photograph))
        except UnreadableImageError as error:
            return self.failure(image[0], error)

    def look(self, photograph: Photograph) -> Sight:
        """Of several frames, the gradable one that is likeliest to be referred."""
        frames, sights = self.framing.frames(photograph), []
        for framed in frames:
            outputs = self.runtime(framed.pixels)
            readings = readings_of(outputs, framed.severities, len(self.task.outputs))
            sights.append(Sight(framed, outputs, readings, len(frames), photograph.eye))
        if len(sights) == 1:
            return sights[0]
        verdicts = self.judge.verdicts(joined([sight.readings for sight in sights]))
        spoiled = (verdicts.status == "rejected") | (verdicts.quality < 0.5)
        risk = verdicts.opinions.risk * self.judge.rule.decides
        return sights[np.where(spoiled, verdicts.quality - 2, risk).argmax()]

    def conclude(self, name: str, sight: Sight) -> Prediction:
        verdict = self.judge.verdicts(sight.readings)
        known = Prediction(
            name,
            verdict.status.item(),
            refer=None if verdict.refer is None else verdict.refer.item(),
            eye=sight.eye or eye_in_name(name),
            frame=sight.framed.frame + 1 if sight.frames > 1 else None,
            model=self.name,
            quality=verdict.quality.item(),
        )
        if known.status == "rejected":
            return replace(known, reason=verdict.why(0))
        probabilities, calls = verdict.opinions[:2]
        (chances,), (top,) = probabilities.classes, calls.top
        return replace(
            known,
            label=self.task.classes[top],
            confidence=chances[top].item(),
            probabilities=dict(zip(self.task.classes, chances.tolist(), strict=True)),
            caution=verdict.why(0),
            labels=self.task.listed(calls.named[0], chances),
            grades={
                grade.name: Graded(
                    calls.grades[0, n].item(), probabilities.of_levels(n)[0].tolist()
                )
                for n, grade in enumerate(self.task.grades)
            },
        )

    def failure(self, name: str, error: UnreadableImageError) -> Prediction:
        if isinstance(error, NotAPhotographError):  # no fault of the file's, and no eye to refer
            return Prediction(name, "rejected", reason=str(error), model=self.name, quality=0.0)
        return Prediction(name, "error", reason=str(error), eye=eye_in_name(name), model=self.name)
