"""What one thread of a GPU does to breed. It also compiles for the CPU, where it is tested.

A launch plays one generation: each thread takes its share of the parents, and adds their children
to the next launch's. In the device's memory a game is a row of GAME_WORDS words:

    leader's tokens (2) | other's tokens (2) | path | header

The header's bytes, from the lowest, are _HEADER_BYTES of `breed_games`.
"""

from typing import NamedTuple

import numpy as np

from ...engine.kernels.instructions import Half, Word, next_number
from ...engine.kernels.jit import Bytes, Integers, as_bool, as_int64, inline, step
from ...engine.kernels.word_trick import MAX_COURTS, PackedHand, Small
from .breed_games import (
    CLOCK,
    FORKS,
    LEADER_BOTTOM,
    LEADER_COURTS,
    MAX_FORKS,
    NAME_BYTES,
    OTHER_BOTTOM,
    PATH,
    ROOT,
    TOKENS,
    Plan,
    Survived,
)
from .breed_word_trick import gap_tests, grown_older, play_trick, swapped
from .device import Words

GAME_WORDS = 6
TRICKS_IN_A_TURN = 6

_HEADER_BYTES = [LEADER_COURTS, LEADER_BOTTOM, OTHER_BOTTOM, CLOCK, FORKS, ROOT, ROOT + 1]
_PATH_WORD, _HEADER_WORD = 4, 5
_FORKS_BITS = 8 * _HEADER_BYTES.index(FORKS)


def to_words(games: Bytes) -> Words:
    """From the form of `breed_games`."""
    words, tokens = np.zeros((len(games), GAME_WORDS, 8), np.uint8), games[:, TOKENS:]
    hands, courts = words.reshape(len(games), 3, MAX_COURTS), tokens.shape[1]
    is_leaders = np.arange(courts) < games[:, [LEADER_COURTS]]
    hands[:, 0, :courts], hands[:, 1, :courts] = (
        tokens * is_leaders,
        (tokens * ~is_leaders)[:, ::-1],
    )
    words[:, _PATH_WORD] = games[:, PATH:NAME_BYTES][:, ::-1]
    words[:, _HEADER_WORD, : len(_HEADER_BYTES)] = games[:, _HEADER_BYTES]
    return words.view(np.uint64)[:, :, 0]


def survivors_in(rows: Words, courts: int) -> Survived:
    return Survived(*(_from_words(half, courts) for half in np.hsplit(rows, 2)))


def _from_words(rows: Words, courts: int) -> Bytes:
    games = np.zeros((len(rows), TOKENS + courts), np.uint8)
    words = np.ascontiguousarray(rows).view(np.uint8).reshape(len(rows), GAME_WORDS, 8)
    hands = words.reshape(len(rows), 3, MAX_COURTS)[:, :, :courts]
    games[:, TOKENS:] = hands[:, 0] | hands[:, 1, ::-1]
    games[:, PATH:NAME_BYTES] = words[:, _PATH_WORD, ::-1]
    games[:, _HEADER_BYTES] = words[:, _HEADER_WORD, : len(_HEADER_BYTES)]
    return games


class Shelf(NamedTuple):
    """Games that all threads add to. `added` goes on rising when the rows are full."""

    rows: Words
    added: Integers  # of one element


class _Game(NamedTuple):
    leader: PackedHand
    other: PackedHand
    clock: Small


class _Name(NamedTuple):
    path: Word
    forks_and_root: Half  # the upper half of the header


class _Sighting(NamedTuple):
    """A game before a trick that sees an old card, kept until the turn is over."""

    game: _Game
    old_seen: Half  # as in `Trick`; 0 if there is none
    other_opens: bool


@inline
def _byte(word: Word | Half, place: int) -> Small:
    return Small((Word(word) >> Word(8 * place)) & Word(255))


@inline
def _fetch(games: Words, number: int, courts: int) -> tuple[_Game, _Name]:
    words = games[np.uint64(number)]
    header = words[_HEADER_WORD]
    leader = PackedHand(words[0], words[1], _byte(header, 0), _byte(header, 1))
    other = PackedHand(words[2], words[3], Small(courts - leader.courts), _byte(header, 2))
    name = _Name(words[_PATH_WORD], Half(header >> Word(_FORKS_BITS)))
    return _Game(leader, other, _byte(header, 3)), name


@inline
def _add(shelf: Shelf, game: _Game, name: _Name) -> int:
    """Returns the game's row."""
    number, (leader, other, clock) = next_number(shelf.added), game
    if number < len(shelf.rows):
        words = shelf.rows[np.uint64(number)]
        words[0], words[1], words[2], words[3] = leader.low, leader.high, other.low, other.high
        lower_half = Half(leader.courts | leader.bottom << 8 | other.bottom << 16 | clock << 24)
        words[_PATH_WORD] = name.path
        words[_HEADER_WORD] = Word(lower_half) | Word(name.forks_and_root) << Word(_FORKS_BITS)
    return as_int64(number)


@inline
def _fork(sighting: _Sighting, name: _Name, children: Shelf) -> _Name:
    """Shelves the child, if there is one. Returns the parent's name from then on."""
    (game, old_seen, other_opens), forks = sighting, _byte(name.forks_and_root, 0)
    leader, other, has_partner = swapped(game.leader, game.other, old_seen, other_opens)
    if has_partner & (forks < MAX_FORKS):
        name = _Name(name.path, Half(name.forks_and_root + 1))
        path = name.path | Word(1) << Word(MAX_FORKS - 1 - forks)
        _add(children, _Game(leader, other, game.clock), _Name(path, name.forks_and_root))
    return name


@step
def grow_share(
    parents: Words,
    share: tuple[int, int, int],
    courts: int,
    plan: Plan,
    shelves: tuple[Shelf, Shelf],
) -> None:
    """Plays the parents in the range `share`, which is not empty, and shelves their children and
    the survivors. The row of a survivor has room for a second game: itself as it was born.

    As in `device.screen_share`, it is one loop, a few tricks a turn. All that is rare waits for the
    start of a turn, where the threads that need it do it together.
    """
    (number, end, stride), (children, survivors), tests = share, shelves, gap_tests(plan.lower)
    game, name = _fetch(parents, number, courts)
    sighting = _Sighting(game, Half(0), as_bool(False))
    epochs_left, is_decided, survives = Small(plan.epochs_to_survive), False, False
    while number < end:
        if sighting.old_seen:
            name = _fork(sighting, name, children)
            sighting = _Sighting(sighting.game, Half(0), sighting.other_opens)
        if is_decided | survives:
            if survives:
                row = _add(survivors, game, name)
                for word in range(GAME_WORDS * (row < len(survivors.rows))):
                    survivors.rows[row, GAME_WORDS + word] = parents[number, word]
            number += stride
            game, name = _fetch(parents, min(number, end - 1), courts)
            epochs_left = Small(plan.epochs_to_survive)
        elif game.clock >= plan.epoch:
            clock, epochs_left = Small(game.clock - plan.epoch), Small(epochs_left - 1)
            game = _Game(grown_older(game.leader), grown_older(game.other), clock)

        tricks, is_decided, survives = Small(TRICKS_IN_A_TURN), False, epochs_left == 0
        while (tricks > 0) & (game.clock < plan.epoch) & (not survives):
            trick = play_trick(game.leader, game.other, tests)
            survives, is_decided = trick.is_too_wide, trick.is_decided
            is_second_sighting = (trick.old_seen != 0) & (sighting.old_seen != 0)
            if survives | is_decided | is_second_sighting:
                break
            if trick.old_seen:
                sighting = _Sighting(game, trick.old_seen, trick.other_opens)
            game = _Game(trick.winner, trick.loser, Small(game.clock + plan.pace))
            tricks = Small(tricks - 1)
