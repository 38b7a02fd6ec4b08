"""Which eye and day a file's name speaks of, and what stands before them."""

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
# Year first, and perhaps with the time. Eight bare digits at the start are more likely an id.
_DATE = re.compile(
    r"(?:(?<=[^\W_])[-_ .]+|^(?=\d{4}\D))((?:19|20)\d\d)([-_.]?)(0[1-9]|1[0-2])\2"
    r"(0[1-9]|[12]\d|3[01])(?:[-_ T]?[0-2]\d([-.]?)[0-5]\d\5[0-5]\d)?(?![^\W_])"
)


def eye_named(text: str) -> str | None:
    """`left` or `right`, for any usual way to write one."""
    return _EYES.get(re.sub(r"[\W_]", "", text).casefold())


def id_and_eye(path: str) -> tuple[str, str] | None:
    file = PurePosixPath(path.replace("\\", "/"))
    name = file.stem if any(map(str.isalpha, file.suffix)) else file.name
    if len(name) > 255:
        return None
    undated = _DATE.sub("", name, 1).lstrip("_- .")
    parts = _NAME.fullmatch(undated)
    # In IMG_20260105_left the date is all that tells it from the others.
    if not parts or not any(map(str.isdigit, parts["id"])):
        parts = _NAME.fullmatch(name) or parts
    if not parts:
        return None
    return parts["id"].rstrip("_- .("), _EYES[(parts["word"] or parts["letter"]).casefold()]


def date_in_path(path: str) -> str | None:
    """The day in the file's name, or else in that of its folder or the one above."""
    for name in path.replace("\\", "/").split("/")[:-4:-1]:
        if found := _DATE.search(f"day {name}" if name.isdigit() else name):
            return "-".join(found.group(1, 3, 4))
    return None


def eye_in_name(path: str) -> str | None:
    return found[1] if (found := id_and_eye(path)) else None
