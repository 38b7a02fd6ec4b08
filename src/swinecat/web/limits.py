"""What one request may bring, and how much may wait."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """The limit on pixels is the reader's, and holds for each file."""

    files: int = 500
    request_bytes: int = 256 * 2**20
    csv_bytes: int = 32 * 2**20  # about 25,000 answers
    waiting_requests: int = 128
    waiting_bytes: int = 1024 * 2**20
    silent_seconds: float = 30  # in the middle of an upload
