"""Arithmetic, intervals and tests of significance, on plain arrays."""
