"""Measurements that store nothing: statistics of random deals, and the benchmark."""
