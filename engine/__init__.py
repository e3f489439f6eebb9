"""The rules of both games: notation, reference play, kernels and backward play.

Its only input and output is the cache of compiled kernels on disk.
"""
