"""The images that a run learns from: decoded, split and varied."""
