"""What any package may use: errors, files, text, threads and messages."""
