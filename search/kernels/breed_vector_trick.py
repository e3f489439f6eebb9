"""The trick of games that breed, on up to 64 at once and without a branch.

It counts tricks and not cards, which spares it every sum. The short trick only plays: a game whose
trick might fork it waits for the full one, which also ends epochs and makes the children.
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
    epochs_to_survive: Lanes


class Round(NamedTuple):
    """What a full trick does to the games of a block."""

    games: Rows
    children: Rows  # where none is born, the game as it stood before the trick
    born: Lanes
    survives: Lanes
    stops: Lanes  # as a survivor, or because it is decided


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
    once_over = game[EPOCHS_LEFT].equals(1).pick(-1, 0)  # a survivor stops where it is
    highest_harmless = clock.is_under(plan.epoch).pick(game[BARREN] + (OLD - 1), once_over)
    # Three gaps of under 8 cards cannot add up to one that is too wide for a token.
    gaps = opening.answerers_share | hands.left_bottom | hands.right_bottom
    must_wait = (_stages_seen(laid, plan) > highest_harmless) | ~gaps.is_under(8 * ONE_PLAIN)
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


def _is_too_wide(opened: Hands, opening: Opening, pile: Pile) -> Lanes:
    """Whether the gap above the pile's first court card, once collected, would overflow a byte."""
    first = opened.tokens[0]
    bottom = pile.courts.has_bit(1).pick(opened.left_bottom, opened.right_bottom)
    return first.is_under(opening.answerers_share) | (first + bottom).is_under(bottom)


def play_full_trick(game: Rows, plan: PlanRows) -> Round:
    # The end of an epoch: every swapped card grows older.
    epoch_ends = ~game[CLOCK].is_under(plan.epoch)
    clock = epoch_ends.pick(game[CLOCK] - plan.epoch, game[CLOCK])
    epochs_left = epoch_ends.pick(game[EPOCHS_LEFT] - 1, game[EPOCHS_LEFT])
    half = epoch_ends.pick(_EPOCH_ENDS, 0)
    entries = [token & CODE | half for token in game[TOKENS:]]
    tokens = [
        old + entry.look_up(_AGEING) for old, entry in zip(game[TOKENS:], entries, strict=True)
    ]
    marks = [entry.look_up(_OLD_MARK) for entry in entries]
    before = _hands(game)._replace(tokens=tokens)

    # The trick.
    opening = opening_of(tokens, ONE_PLAIN)
    opened, laid = lay(before, opening)
    pile = _measure_pile(laid, plan)
    after, decided = collect(opened, pile)
    survives = epochs_left.equals(0) | (~decided & _is_too_wide(opened, opening, pile))
    stops = survives | decided

    # The fork.
    present = marks[0]
    for mark in marks[1:]:
        present |= mark
    can_fork = present.equals(_BOTH_OLD) & (game[FORKS] < MAX_FORKS)
    place, seen_mark = _first_old_card_seen(laid, plan)
    born = can_fork & (seen_mark > 0) & ~stops
    seen_at = born.pick(opening.other_opens.pick(place ^ 1, place), FORKING_CARDS)
    child = _swapped(tokens, marks, born.pick(seen_mark ^ _BOTH_OLD, 0), seen_at)

    of_both = {FORKS: born.pick(game[FORKS] + 1, game[FORKS]), BARREN: can_fork.pick(0, 1)}
    of_parent = {CLOCK: clock + plan.pace, EPOCHS_LEFT: epochs_left}
    of_child = {CLOCK: clock, EPOCHS_LEFT: plan.epochs_to_survive, **_path_of_child(game, born)}
    return Round(
        _with(game, after, of_both | of_parent),
        _with(game, before._replace(tokens=child), of_both | of_child),
        born,
        survives,
        stops,
    )
