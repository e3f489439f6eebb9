"""Breeding: a search in which games have children that inherit their past.

A child is its parent's position with two cards swapped, say a king and an ace, whose difference has
long had no effect on play. `reference` states that rule in plain Python, and is the module to read
first. `circuit` states it as logic gates, which `vector_code` translates for `cpu`, and `gpu_code`
for `gpu`. A hunt calls `strategy`.

These words are used throughout:

    island     32 games that are played side by side, each in a *lane*, and a stack of waiting games
    root       a game that is dealt rather than bred, from a position that is called its *origin*
    round      a few steps of play, and then a *service*, in which games are born, leave and enter
    epoch      the unit of a card's age; the *pace* is how much of an epoch a round counts for
    tick       the unit of a game's age, a fixed number of rounds
    trunk      the part of a game in which both hands end in a court card and the cards that paid it
    leaver     a game that leaves its island; a *survivor* is one that leaves because of its age
    candidate  a leaver whose trunk, as the *second stage* measures it, is long enough to rewind
"""
