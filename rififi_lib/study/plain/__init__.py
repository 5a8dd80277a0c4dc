"""The methods in plain Python, short enough to read and change. They are the fast code's oracles."""
