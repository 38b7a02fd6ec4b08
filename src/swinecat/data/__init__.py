"""From a folder or a table to labelled samples and their split."""
