"""From answers and labels to scores, with their intervals."""
