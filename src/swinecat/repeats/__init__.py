"""Telling which photographs show the same eye, by its vessels."""
