"""How fast every public operation is. `operations` lists them, and `timing` runs the list."""
