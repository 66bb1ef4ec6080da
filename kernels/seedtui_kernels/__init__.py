"""Numba kernels: arrays in, arrays out. Nothing here knows of seedtui or pandas."""
