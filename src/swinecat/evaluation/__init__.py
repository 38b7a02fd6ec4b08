"""A model's answers and the labels: their scores, and the decisions fitted to them."""
