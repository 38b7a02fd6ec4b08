"""A screening programme's record: visits, the model's results, people's grades, and exports."""
