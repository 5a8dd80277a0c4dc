"""`rififi report`: from a user's file to findings, and from findings to a page, a workbook and lists."""
