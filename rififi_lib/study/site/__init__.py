"""One site from the executed notebooks, the docs and the docstrings."""
