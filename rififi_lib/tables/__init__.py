"""Users' data in and out."""
