"""Hands out the batches of a run, to threads or to a cluster, and takes them back in order."""
