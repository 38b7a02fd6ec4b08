"""What only one public data set needs."""
