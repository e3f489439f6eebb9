"""Questions about War that take many games: census, chain, statistics and the hunt."""
