"""Hands a run's batches to threads, GPUs or a cluster, and takes the results back in order.

In this package a card is a graphics card, and "the cores" are the CPU when it hunts beside cards.
"""
