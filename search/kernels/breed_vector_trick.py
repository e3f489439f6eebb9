"""The trick of games that breed, on up to 64 at once and without a branch.

It counts tricks and not cards, which spares it every sum. A round is some short tricks, which pass
over any game that might fork or has an epoch to end; then `ready`, which does those things; and
then a full trick. Apart, those two need far fewer registers than they would as one.
"""

from typing import NamedTuple

from ...engine.kernels.lanes import Lanes
from ...engine.kernels.vector_hands import (
    Hands,
    Opening,
    Pile,
    Rows,
    collect,
    collect_short,
    lay,
    lay_short,
    opening_of,
)
from .breed_games import (
    BARREN,
    CLOCK,
    CODE,
    EPOCHS_LEFT,
    FORKING_CARDS,
    FORKS,
    LEADER_COURTS,
    MAX_FORKS,
    NAME_BYTES,
    OLD,
    ONE_PLAIN,
    ONE_STAGE,
    PATH,
    RANK,
    STAGE,
    TOKENS,
    YOUNG,
)

# Tables by a token's code. Those of 16 entries have a second half for when an epoch ends.
_EPOCH_ENDS = 8
_AGE = [max((code & STAGE) - YOUNG, 0) for code in range(8)]
_AGEING = [0] * 8 + [ONE_STAGE * (YOUNG <= code < OLD) for code in range(8)]
_OLD_LOWER, _OLD_HIGHER = 1, 2  # marks; a game needs both to fork
_BOTH_OLD = _OLD_LOWER | _OLD_HIGHER
_OLD_MARK = [
    {OLD: _OLD_LOWER, OLD + RANK: _OLD_HIGHER}.get(entry % 8 + _AGEING[entry], 0)
    for entry in range(16)
]
_PATH_BIT = [0x80 >> fork for fork in range(8)]


class PlanRows(NamedTuple):
    """`breed_games.Plan`, the same in every lane."""

    penalties: Lanes  # a table by code, of the gap that pays the card
    seeing_gap: Lanes  # a swapped card is seen when a gap this wide follows it
    pace: Lanes
    epoch: Lanes
    overdue: Lanes  # the clock at which an epoch can stay open no longer
    epochs_to_survive: Lanes


class Readied(NamedTuple):
    games: Rows
    children: Rows  # where none is born, the game itself
    born: Lanes  # unless the trick proves to decide the game
    survives: Lanes


def _hands(game: Rows) -> Hands:
    return Hands(game[TOKENS:], *game[LEADER_COURTS:TOKENS])


def _with(game: Rows, hands: Hands, changes: dict[int, Lanes]) -> Rows:
    header = [changes.get(row, lanes) for row, lanes in enumerate(game[:LEADER_COURTS])]
    return [*header, *hands[1:], *hands.tokens]


def _is_paid(laid: Rows, index: int, plan: PlanRows) -> tuple[Lanes, Lanes]:
    """Whether the gap after a token pays it, and what it asks for."""
    penalty = (laid[index] & CODE).look_up(plan.penalties)
    return ~laid[index + 1].is_under(penalty), penalty


def _is_seen(laid: Rows, index: int, plan: PlanRows) -> Lanes:
    return ~laid[index + 1].is_under(plan.seeing_gap)


def _measure_pile(laid: Rows, plan: PlanRows) -> Pile:
    """It ends at the first court card that the gap after it pays. Seen cards are young again."""
    courts, payment = laid[0].filled(len(laid)), laid[0].filled(0)
    for index in reversed(range(len(laid) - 1)):
        paid, penalty = _is_paid(laid, index, plan)
        courts, payment = paid.pick(index + 1, courts), paid.pick(penalty, payment)
    tokens = [
        _is_seen(laid, index, plan).pick(token - (token & CODE).look_up(_AGE), token)
        for index, token in enumerate(laid[:-1])
    ]
    return Pile(tokens, courts, payment)


def _stages_seen(laid: Rows, plan: PlanRows) -> Lanes:
    """The union of the stage bits of the pile's seen cards: no less than the highest stage."""
    stages = laid[0].filled(0)
    for index in reversed(range(len(laid) - 1)):
        seen_here = _is_seen(laid, index, plan).pick(laid[index], 0)
        stages = _is_paid(laid, index, plan)[0].pick(seen_here, stages | seen_here)
    return stages & STAGE


def play_short_trick(game: Rows, plan: PlanRows) -> Rows:
    """An epoch that is over may stay open for as long as no swapped card is seen: such a trick
    gives the same ages whether the cards grow older before it or after."""
    hands, clock = _hands(game), game[CLOCK]
    opening = opening_of(hands.tokens, ONE_PLAIN)
    laid = lay_short(hands, opening)
    highest_harmless = clock.is_under(plan.epoch).pick(game[BARREN] + (OLD - 1), 0)
    deadline = game[EPOCHS_LEFT].equals(1).pick(plan.epoch, plan.overdue)  # survivors stop in time
    # Three gaps of under 8 cards cannot add up to one that is too wide for a token.
    gaps = opening.answerers_share | hands.left_bottom | hands.right_bottom
    is_routine = gaps.is_under(8 * ONE_PLAIN) & clock.is_under(deadline)
    must_wait = (_stages_seen(laid, plan) > highest_harmless) | ~is_routine
    hands, waits = collect_short(hands, opening, _measure_pile(laid, plan), must_wait)
    return _with(game, hands, {CLOCK: waits.pick(clock, clock + plan.pace)})


def _first_old_card_seen(laid: Rows, plan: PlanRows) -> tuple[Lanes, Lanes]:
    """Its place in the pile, and its mark, which is 0 if there is no such card."""
    place, mark = laid[0].filled(0), laid[0].filled(0)
    for index in reversed(range(FORKING_CARDS)):
        its_mark = (laid[index] & CODE).look_up(_OLD_MARK)
        is_it = _is_seen(laid, index, plan) & (its_mark > 0)
        place = is_it.pick(index, place)
        mark = is_it.pick(its_mark, _is_paid(laid, index, plan)[0].pick(0, mark))
    return place, mark


def _swapped(tokens: Rows, marks: Rows, wanted: Lanes, seen_at: Lanes) -> Rows:
    """The first token with the `wanted` mark changes rank. So does the seen one, which is young.

    `seen_at` counts tokens in the order of laying, as if the leader opened.
    """
    swapped = []
    for token, mark in zip(tokens, marks, strict=True):
        swapped.append(token ^ (mark & wanted).at_most(RANK))
        wanted &= ~mark
    for place in range(FORKING_CARDS):
        row = ~(place // 2) if place % 2 else place // 2
        swapped[row] ^= seen_at.equals(place).pick(OLD ^ YOUNG ^ RANK, 0)
    return swapped


def _path_of_child(game: Rows, born: Lanes) -> dict[int, Lanes]:
    bit, byte = born.pick((game[FORKS] & 7).look_up(_PATH_BIT), 0), game[FORKS] & 0xF8
    return {
        row: byte.equals(8 * (row - PATH)).pick(game[row] + bit, game[row])
        for row in range(PATH, NAME_BYTES)
    }


def _is_too_wide(hands: Hands, opening: Opening, opener: Lanes) -> Lanes:
    """Whether the gap above the pile's first court card might overflow a byte, once collected."""
    left, right = hands.left_bottom, hands.right_bottom
    bottom = left.is_under(right).pick(right, left)
    return opener.is_under(opening.answerers_share) | (opener + bottom).is_under(bottom)


def ready(game: Rows, plan: PlanRows) -> Readied:
    """What comes before a full trick: the end of an epoch, and the birth of a child."""
    epoch_ends = ~game[CLOCK].is_under(plan.epoch)
    clock = epoch_ends.pick(game[CLOCK] - plan.epoch, game[CLOCK])
    epochs_left = epoch_ends.pick(game[EPOCHS_LEFT] - 1, game[EPOCHS_LEFT])
    half_of_tables = epoch_ends.pick(_EPOCH_ENDS, 0)
    tokens, marks, present = [], [], clock.filled(0)
    for token in game[TOKENS:]:
        entry = token & CODE | half_of_tables
        tokens.append(token + entry.look_up(_AGEING))
        marks.append(entry.look_up(_OLD_MARK))
        present |= marks[-1]
    hands = _hands(game)._replace(tokens=tokens)

    opening = opening_of(tokens, ONE_PLAIN)
    laid = lay_short(hands, opening)
    survives = epochs_left.equals(0) | _is_too_wide(hands, opening, laid[0])
    can_fork = present.equals(_BOTH_OLD) & (game[FORKS] < MAX_FORKS)
    place, seen_mark = _first_old_card_seen(laid, plan)
    born = can_fork & (seen_mark > 0) & ~survives
    seen_at = born.pick(opening.other_opens.pick(place ^ 1, place), FORKING_CARDS)
    swapped = _swapped(tokens, marks, born.pick(seen_mark ^ _BOTH_OLD, 0), seen_at)

    forks = born.pick(game[FORKS] + 1, game[FORKS])
    of_both = {FORKS: forks, CLOCK: clock, BARREN: can_fork.pick(0, 1)}
    of_child = {EPOCHS_LEFT: plan.epochs_to_survive, **_path_of_child(game, born)}
    return Readied(
        _with(game, hands, of_both | {EPOCHS_LEFT: epochs_left}),
        _with(game, hands._replace(tokens=swapped), of_both | of_child),
        born,
        survives,
    )


def play_full_trick(game: Rows, plan: PlanRows) -> tuple[Rows, Lanes]:
    """After `ready`: the games after any trick, and which of them it decides."""
    hands = _hands(game)
    hands, laid = lay(hands, opening_of(hands.tokens, ONE_PLAIN))
    hands, decided = collect(hands, _measure_pile(laid, plan))
    return _with(game, hands, {CLOCK: game[CLOCK] + plan.pace}), decided
