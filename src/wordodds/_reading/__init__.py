"""Users' files to tables, and which column is which. `core.table` and `core.columns` call it."""
