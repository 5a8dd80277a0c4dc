"""What distances between rows need: robust units, filled gaps and the search for neighbours."""
