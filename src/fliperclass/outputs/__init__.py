"""What is made from results: plots, the report and exports."""
