"""What the tools on filtered data share."""
