"""Recipes, the training loop, checkpoints and export."""
