"""CSV files and workbooks, and each kind of table that users give."""
