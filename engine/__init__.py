"""The rules: notation, the plain reference, compiled kernels and backward play. No I/O."""
