"""From any table or folder to samples."""
