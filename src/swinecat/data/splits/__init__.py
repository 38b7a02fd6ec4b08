"""Dealing images into training, validation and test parts."""
