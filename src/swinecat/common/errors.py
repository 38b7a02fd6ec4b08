"""Errors that the user can put right."""

from collections.abc import Collection
from importlib.util import find_spec


class SwinecatError(Exception):
    """A wrong call or bad input. The message says how to fix it."""


class UnreadableImageError(SwinecatError):
    """One image can't be read. The message is the reason, without the file's name."""


class NotAPhotographError(UnreadableImageError):
    """The file is sound, but holds something else, such as a report or an OCT scan."""


def require_training() -> None:
    _require("train", "torch", "timm", "onnx", "onnxscript", "safetensors")


def require_web() -> None:
    _require("web", "fastapi", "uvicorn", "python_multipart")


def _require(extra: str, *modules: str) -> None:
    """Stop, with the command to run, unless an extra is installed."""
    if missing := [name for name in modules if find_spec(name) is None]:
        raise SwinecatError(
            f"This needs the {extra} extra ({', '.join(missing)} not installed). Run "
            f'pip install "swinecat[{extra}]" beside the installed package, or '
            f'pip install ".[{extra}]" in a checkout.'
        )


def check_shares(**shares: float | None) -> None:
    for name, share in shares.items():
        if share is not None and not (isinstance(share, int | float) and 0 < share < 1):
            raise SwinecatError(
                f"{_option(name)} is a fraction between 0 and 1, such as 0.05 for 5%, not {share}."
            )


def check_whole(least: int, most: int, **numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and not (hasattr(number, "__index__") and least <= number <= most):
            raise SwinecatError(
                f"{_option(name)} is a whole number from {least} to {most:,}, not {number!r}."
            )


def check_choice(choices: Collection[str], **chosen: str | None) -> None:
    for name, choice in chosen.items():
        if choice is not None and choice not in choices:
            raise SwinecatError(f"{_option(name)} is one of {', '.join(choices)}, not {choice!r}.")


def _option(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")
