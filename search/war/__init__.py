"""Holds all of War that takes many games: censuses, Markov chains, statistics and hunts."""
