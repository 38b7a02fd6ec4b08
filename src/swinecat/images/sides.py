"""Which eye a file's name speaks of, and what stands before that."""

import re
from pathlib import PurePosixPath

_EYES = {
    **dict.fromkeys(("left", "l", "os", "le", "oi", "lefteye"), "left"),
    **dict.fromkeys(("right", "r", "od", "re", "righteye"), "right"),
}
# An id, the side, and perhaps the number of the shot: 10_left, RET002OD, P7-L-2.
_NAME = re.compile(
    r"(?P<id>.*?)(?:(?<![a-z])(?P<word>left|right|os|od)|(?<=[\d_ -])(?P<letter>l|r|oi))"
    r"(?:[\W_]*eye)?(?:[\W_]+[a-z]{0,6}[\W_]{0,2}\d{0,8}\W?|\d)?",
    re.IGNORECASE,
)


def eye_named(text: str) -> str | None:
    """`left` or `right`, for any usual way to write one."""
    return _EYES.get(re.sub(r"[\W_]", "", text).casefold())


def id_and_eye(path: str) -> tuple[str, str] | None:
    file = PurePosixPath(path.replace("\\", "/"))
    name = file.stem if any(map(str.isalpha, file.suffix)) else file.name
    if len(name) > 255 or not (parts := _NAME.fullmatch(name)):
        return None
    return parts["id"].rstrip("_- .("), _EYES[(parts["word"] or parts["letter"]).casefold()]


def eye_in_name(path: str) -> str | None:
    return found[1] if (found := id_and_eye(path)) else None
