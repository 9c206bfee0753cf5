"""From inputs to rows: one batch at a time, on any number of processes, resumably."""
