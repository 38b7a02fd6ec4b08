"""Fitting what a model decides by: calibration, thresholds, and what is familiar."""
