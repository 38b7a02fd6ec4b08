"""Changing the weights: every one of them, or the last layer alone."""
