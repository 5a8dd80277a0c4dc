"""`ValueChecker`: suspect values and what was expected. Inside, arrays hold a column in each row."""
