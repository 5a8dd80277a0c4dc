"""Figures in one style: data in, Axes out."""
