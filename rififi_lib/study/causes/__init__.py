"""One small experiment for each cause of a difference from the papers. Notebook 23 shows them."""
