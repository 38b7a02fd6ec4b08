"""Errors that the user can put right."""

from importlib.util import find_spec

_TRAINING_MODULES = ("torch", "timm", "onnx", "onnxscript", "safetensors")


class SwinecatError(Exception):
    """A wrong call or bad input. The message says how to fix it."""


class UnreadableImageError(SwinecatError):
    """One image can't be read. The message is the reason, without the file's name."""


def require_training() -> None:
    """Stop, with the command to run, unless the `train` extra is installed."""
    if missing := [name for name in _TRAINING_MODULES if find_spec(name) is None]:
        raise SwinecatError(
            f"This needs the training extra ({', '.join(missing)} not installed). "
            'In your checkout of swinecat, run: pip install ".[train]"'
        )
