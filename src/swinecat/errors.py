"""Errors that the user can put right."""

from importlib.util import find_spec


class SwinecatError(Exception):
    """A wrong call or bad input. The message says how to fix it."""


class UnreadableImageError(SwinecatError):
    """One image can't be read. The message is the reason, without the file's name."""


def require_training() -> None:
    _require("train", "torch", "timm", "onnx", "onnxscript", "safetensors")


def require_web() -> None:
    _require("web", "fastapi", "uvicorn", "python_multipart")


def _require(extra: str, *modules: str) -> None:
    """Stop, with the command to run, unless an extra is installed."""
    if missing := [name for name in modules if find_spec(name) is None]:
        raise SwinecatError(
            f"This needs the {extra} extra ({', '.join(missing)} not installed). "
            f'In your checkout of swinecat, run: pip install ".[{extra}]"'
        )
