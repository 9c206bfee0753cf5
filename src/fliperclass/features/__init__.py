"""From a segment to the numbers that models read."""
