"""Users' files to tables, and which column is which."""
