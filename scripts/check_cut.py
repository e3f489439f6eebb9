"""Counts the long families that breeding loses by its cut, which judges a survivor by its trunk.

    python scripts/check_cut.py BATCHES

It rewinds every survivor of the standard deck exactly, and then asks the cut what it would keep.
"""

import sys
from collections import Counter

import numpy as np

import bmn
from bmn.engine.game import MAX_TRICKS
from bmn.engine.kernels import families
from bmn.engine.kernels.backward import new_workspace
from bmn.engine.kernels.forward import Outcome
from bmn.search.breed import cpu
from bmn.search.breed.islands import Survivors
from bmn.search.breed.rows import positions_of
from bmn.search.breed.strategy import Breed
from bmn.search.resolved import resolve

LENGTHS = (2500, 3000, 3500, 4000)


def main(batches: int) -> None:
    search, met, lost, excess = resolve(bmn.Settings("breed")), Counter[int](), Counter[int](), 0
    work = new_workspace(52, 16, families.STACK_DEPTH)
    for index in range(batches):
        job = Breed().job_for(search.batch_at(1, index))
        survivors = Survivors.joined(cpu.grow(job))
        positions = positions_of(survivors.rows, job.plan, work.tables[0])
        outcomes = families.climb_families(work, *positions, 1, MAX_TRICKS)
        lengths = outcomes[:, Outcome._fields.index("cards")]
        excess = max(excess, int((lengths - survivors.trunks)[lengths >= min(LENGTHS)].max()))
        for cards in LENGTHS:
            kept = set(map(bytes, survivors.hopefuls(job._replace(min_cards=cards)).rows))
            wanted = np.flatnonzero(lengths >= cards)
            met[cards] += len(wanted)
            lost[cards] += sum(bytes(survivors.rows[row]) not in kept for row in wanted)
    print(f"{batches * search.batch_games:.3g} games")
    for cards in LENGTHS:
        print(f"{cards}: {lost[cards]} lost of {met[cards]}")
    print(f"a family of {min(LENGTHS)} or more was at most {excess} cards longer than its trunk")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
