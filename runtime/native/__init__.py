"""All pointer work and all use of Numba's internals."""
