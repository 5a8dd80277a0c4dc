"""The forest's numba kernels: plain arrays in, plain arrays out."""
