"""From a training set to a model: recipes, the loop and checkpoints."""
