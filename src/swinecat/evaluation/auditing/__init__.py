"""What in a data set would make scores mislead."""
