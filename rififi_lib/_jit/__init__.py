"""Threads, vector lanes and raw memory: the only place for numba's unstable API."""
