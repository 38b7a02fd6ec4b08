"""What one cell of a table means."""

import ast
import json
import re
import unicodedata
from contextlib import suppress

_BLANK = re.compile(r"|-|\?|#?n/?a|nan|null|<na>|#[a-z/0]+[!?]", re.IGNORECASE)
_NO_LABEL = re.compile(r"(no|not|un)[\s_-]*label+(s|ed)?|unsorted|uncategori[sz]ed", re.IGNORECASE)
_YES_NO = {
    **dict.fromkeys(("1", "yes", "y", "true"), True),
    **dict.fromkeys(("0", "no", "n", "false"), False),
}
# Where labelling tools keep the names, in their JSON.
_LABEL_KEYS = ("choices", "labels", "label", "taxonomy", "classes", "name", "value", "result")


def is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell))


def means_unlabelled(name: str) -> bool:
    return bool(_NO_LABEL.fullmatch(name))


def plain_number(cell: str) -> str:
    """Programs write the whole number 2 as 2.0 in a column that has gaps."""
    whole = re.fullmatch(r"\+?(-?\d+)([.,]00?)?", cell)
    return unicodedata.normalize("NFKC", whole[1]) if whole else cell


def whole_number(cell: str) -> int | None:
    return int(plain) if re.fullmatch(r"-?\d{1,9}", plain := plain_number(cell)) else None


def yes_or_no(cell: str) -> bool | None:
    return _YES_NO.get(plain_number(cell).casefold())


def label_names(cell: str) -> list[str]:
    """Names parted by `|` or `;`, or in a list or object as Python or JSON writes it."""
    names = re.split("[|;]", cell)
    if cell[:1] + cell[-1:] in ("[]", "{}", "()"):
        # NumPy and R write a list with no commas.
        for parse in (json.loads, lambda text: ast.literal_eval(re.sub(r"'\s+'", "', '", text))):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                names = _names_in(parse(cell))
                break
    cleaned = (plain_number(" ".join(name.split())) for name in names)
    return [name for name in cleaned if name and not means_unlabelled(name)]


def _names_in(value: object) -> list[str]:
    if isinstance(value, dict):
        return _names_in(next((value[key] for key in _LABEL_KEYS if key in value), []))
    if isinstance(value, list | tuple | set):
        return [name for item in value for name in _names_in(item)]
    return [] if value is None else [str(value)]
