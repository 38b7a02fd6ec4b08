"""What a model is for, and labels that may be unknown."""
