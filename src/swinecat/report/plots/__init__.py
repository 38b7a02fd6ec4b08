"""Figures, in a style that suits a paper."""
