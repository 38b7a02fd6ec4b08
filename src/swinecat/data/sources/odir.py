"""ODIR's workbook (Li et al. 2021), whose labels are each eye's diagnostic keywords."""

import re

from swinecat.labels.names import spelling


def part_keywords(header: str, cell: str) -> str:
    """In a column of keywords, commas of either width part the labels."""
    keywords = spelling(header).endswith("keywords")
    return re.sub("[,\N{FULLWIDTH COMMA}]", "|", cell) if keywords else cell
