"""The architectures. Importing this package registers ours with timm."""

from swinecat.models import entrypoints
from swinecat.models.swinecat import SwinECAT

__all__ = ["SwinECAT", "entrypoints"]
