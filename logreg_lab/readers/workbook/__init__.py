"""Workbooks in the .xlsx, .xls and .ods formats."""
