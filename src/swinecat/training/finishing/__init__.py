"""From trained weights to what a model folder holds: its graph and its trust."""
