"""What a run leaves behind: tables, plots, the report and exports."""
