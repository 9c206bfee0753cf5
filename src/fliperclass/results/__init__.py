"""Result tables: as CSV, ECSV, Parquet or FITS, and on a terminal. Each format's library loads only when used."""

from fliperclass.results.reading import as_frame, is_result_table, read_results
from fliperclass.results.records import files_of
from fliperclass.results.writing import write_table

__all__ = ["as_frame", "files_of", "is_result_table", "read_results", "write_table"]
