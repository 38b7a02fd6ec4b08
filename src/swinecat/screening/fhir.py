"""A visit as FHIR R4 resources. Only the eye has a code; all else is given as text."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from swinecat.screening.records import Image, Setup, Visit

Resource = dict[str, Any]

# As in the EyeMatics implementation guide's value set for laterality.
_SITES = {
    "left": ("1290041000", "Entire left eye proper"),
    "right": ("1290043002", "Entire right eye proper"),
}
_NOTICE = "For research use only. Not a medical device."


class Bundle:
    """Entries whose ids are the same in every export of one record."""

    def __init__(self, record: uuid.UUID) -> None:
        self._record = record

    def device(self, setup: Setup) -> Resource:
        rules = f"Refers for {setup.refer_for}. Urgent for {setup.urgent_for or 'nothing'}."
        return self._entry(
            "Device",
            _device_key(setup),
            deviceName=[{"name": "swinecat", "type": "user-friendly-name"}],
            modelNumber=setup.model,
            version=[{"value": setup.version}],
            type={"text": "Software that screens colour fundus photographs"},
            note=[{"text": rules}, {"text": _NOTICE}],
        )

    def patient(self, visit: Visit, person: str) -> Resource:
        issuer = {"assigner": {"display": visit.issuer}} if visit.issuer else {}
        known = {"identifier": [{"value": visit.patient, **issuer}]} if visit.patient else {}
        return self._entry("Patient", person, **known)

    def visit(self, visit: Visit, person: str) -> list[Resource]:
        """The model's observations stay, and a person's grade is derived from them."""
        shared: Resource = {"subject": self._link("Patient", person)}
        with suppress(ValueError):
            if len(visit.visit) == len("2000-01-01"):
                shared["effectiveDateTime"] = date.fromisoformat(visit.visit).isoformat()
        entries = results = [*self._by_model(visit, shared)]
        said = f"{visit.outcome}: {visit.said.reason}"
        signed: Resource = {"issued": visit.time}
        if grade := visit.grade:
            results = [*self._by_grader(visit, shared, entries)] or entries
            entries = entries + results if grade.eyes else entries
            said = f"{grade.outcome}, as graded by {grade.grader}. The model said {said}"
            signed = {"issued": grade.time, "resultsInterpreter": [{"display": grade.grader}]}
        report = self._entry(
            "DiagnosticReport",
            visit.id,
            **({"identifier": [{"value": visit.visit}]} if visit.visit else {}),
            status=visit.status,
            code={"text": "Retinal screening by colour fundus photography"},
            **shared,
            **signed,
            result=[{"reference": entry["fullUrl"]} for entry in results],
            conclusion=f"{said}. {_NOTICE}",
            conclusionCode=[{"text": grade.outcome if grade else visit.outcome}],
        )
        return [*entries, report]

    def _by_model(self, visit: Visit, shared: Resource) -> Iterator[Resource]:
        unnamed = (i for i in visit.images if i.shot.eye is None and i.answer.probabilities)
        for number, eye in enumerate(visit.eyes):
            images = [image for image in visit.images if image.shot.eye == eye.eye]
            if eye.eye is None:
                images = [image] if (image := next(unnamed, None)) else []
            yield self._entry(
                "Observation",
                f"{visit.result} {number}",
                **_observed(eye.eye, eye.outcome, [*eye.findings], images),
                **shared,
                status="preliminary",
                issued=visit.time,
                note=[{"text": eye.reason}],
                device=self._link("Device", _device_key((images or visit.images)[-1].setup)),
            )

    def _by_grader(
        self, visit: Visit, shared: Resource, by_model: list[Resource]
    ) -> Iterator[Resource]:
        assert visit.grade is not None
        for eye in visit.grade.eyes:
            observed = _observed(eye.eye, eye.outcome, eye.summary, visit.sides[eye.eye])
            site = observed["bodySite"]
            sources = [e["fullUrl"] for e in by_model if e["resource"]["bodySite"] == site]
            yield self._entry(
                "Observation",
                f"grade {visit.grade.id} {eye.eye}",
                **observed,
                **shared,
                status=visit.status,
                issued=visit.grade.time,
                performer=[{"display": visit.grade.grader}],
                **({"derivedFrom": [{"reference": url} for url in sources]} if sources else {}),
            )

    def _link(self, kind: str, key: object) -> Resource:
        return {"reference": uuid.uuid5(self._record, f"{kind} {key}").urn}

    def _entry(self, kind: str, key: object, **fields: Any) -> Resource:
        url = self._link(kind, key)["reference"]
        resource = {"resourceType": kind, "id": url.removeprefix("urn:uuid:"), **fields}
        return {"fullUrl": url, "resource": resource}


def _device_key(setup: Setup) -> str:
    return f"{setup.model} {setup.version} {setup.urgent_for}"


def _observed(eye: str | None, outcome: str, findings: list[str], images: list[Image]) -> Resource:
    site: Resource = {"text": "Eye of unknown side"}
    if eye in _SITES:
        code, display = _SITES[eye]
        coding = {"system": "http://snomed.info/sct", "code": code, "display": display}
        site = {"coding": [coding], "text": f"{eye.capitalize()} eye"}
    parts = [("Finding", name) for name in findings]
    parts += [("Photograph's SHA-256", image.sha256) for image in images if image.sha256]
    components = [{"code": {"text": name}, "valueString": value} for name, value in parts]
    return {
        "code": {"text": "Retinal screening outcome"},
        "bodySite": site,
        "valueCodeableConcept": {"text": outcome},
        **({"component": components} if components else {}),
    }
