"""Bringing the JSON of an earlier `model.json` to today's format, one step at a time."""

import hashlib
from typing import Any

Json = dict[str, Any]

_TRUST_OF_FORMAT_2: Json = {
    "temperature": 1.0,
    "offsets": None,
    "thresholds": None,
    "healthy": [],
    "limits": {},
    **dict.fromkeys(("error_rate", "most_doubt", "sensitivity", "refer_above")),
    "validation": [],
}


def migrate(fields: Json) -> Json:
    for version, step in ((1, _from_1), (2, _from_2), (3, _from_3)):
        if fields["format_version"] == version:
            fields = step(fields) | {"format_version": version + 1}
    return fields


def _from_1(fields: Json) -> Json:
    return fields | {"trust": {}}


def _from_2(fields: Json) -> Json:
    trust = _TRUST_OF_FORMAT_2 | fields["trust"]
    name = _name_in_format_2(fields, trust)
    task = {
        "kind": "one class" if trust["thresholds"] is None else "independent labels",
        "healthy": [fields["classes"][index] for index in trust.pop("healthy")],
        "grades": [],
    }
    return fields | {"task": task, "trust": trust, "gate": [], "name": name}


def _from_3(fields: Json) -> Json:
    preprocessing = {"decoded_side": None, "one_way": False} | fields["preprocessing"]
    trust = {"miss_cost": 3} | fields["trust"]
    if trust.get("familiar"):
        trust["familiar"] |= {"by_direction": False}
    return fields | {"preprocessing": preprocessing, "trust": trust}


def _name_in_format_2(fields: Json, trust: Json) -> str:
    """Answers on file carry it, so it is kept. It was a hash of this very text."""
    framing = "Framing(crop={crop!r}, size={size!r})".format(**fields["preprocessing"])
    values: Json = trust | {"validation": []}
    fitted = ", ".join(f"{key}={value!r}" for key, value in values.items())
    text = (
        f"[{fields['graph']['sha256']!r}, {fields['classes']!r}, {framing}, "
        f"<class 'swinecat.inference.runtime.Runtime'>, Trust({fitted})]"
    )
    return f"{fields['architecture']['name']}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
