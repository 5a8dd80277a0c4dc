"""Our own methods against their peers: quality and speed."""
