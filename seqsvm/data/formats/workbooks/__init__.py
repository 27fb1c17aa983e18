"""Spreadsheets. openpyxl reads .xlsx, as it knows how numbers are shown, and calamine the others."""
