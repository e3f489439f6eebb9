"""States the rules of a trick and of breeding as a fixed circuit that plays 32 games at once.

This code plays no game itself. `gates` runs it once and records its bitwise operations, which are
then compiled for a CPU or a GPU. The circuit has three parts:

    step     moves one or two court cards of every game
    depart   chooses the games that go on the stack or leave, and ages the others
    arrive   takes in games from the stack, and turns each parent's lane into its child

A *round* is a few steps and then the *service*, which is `depart` and `arrive`. There is no pile. A
step looks ahead to see who will win the trick, and moves the cards straight to that hand's tail. A
game that is to have a child, or to leave, waits before its next trick until the round ends. Between
`depart` and `arrive`, the island moves whole games to and from its stack. A game *leaves* the
island once its *age*, the time that it has played, makes it a survivor, or if its next trick is too
large for the circuit.

The players are A and B. A `Plane` holds one truth value for each game, and a `Token` is a court
card with the *gap* of plain cards above it. A hand's *bottom* is the plain cards under its last
token. A trick's *opening* is the plain cards laid before its first court card, which the *opener*
lays. A card's *penalty* is the number of cards that it demands.

Breeding swaps cards of two neighbouring ranks (see `reference`). Such a card is *seen* when play
depends on which of the two it is, *old* if it has long gone unseen, and *sighted* if it is old and
the coming trick will see it. A *child* is its parent with a sighted card and an old card of the
other rank swapped.
"""

from collections.abc import Callable
from typing import NamedTuple

from .games import Games, Token
from .gates import (
    ALL,
    NONE,
    Number,
    Plane,
    Program,
    add,
    any_of,
    at_least,
    majority,
    pick,
    pick_each,
    pick_of_four,
    subtract,
    swapped,
    traced,
)
from .layout import GAP_BITS, LOOKAHEAD, PLANES, SIGHT
from .mapping import with_three_inputs

A, B = True, False


class Opening(NamedTuple):
    """The plain cards that the players lay in turn, until one turns up a court card."""

    a_opens: Plane  # whether A lays that card; in the middle of a trick, the next one
    answerers_gap: Number  # the plain cards then left above the other player's first court card


class Answer(NamedTuple):
    """The plain cards with which a player answers a court card."""

    gap: Number  # the two low bits of their count
    is_long: Plane  # there are four or more, or no court card follows them

    def pays(self, penalty: Number) -> Plane:
        """Tells whether these cards pay in full. `penalty` is the cards demanded, minus one."""
        return self.is_long | majority(self.gap[1], ~penalty[1], self.gap[0] & ~penalty[0])

    def tells_apart(self, lower: int) -> Plane:
        """Tells whether a card that demands `lower` would play unlike one that demands one more."""
        return self.is_long | at_least(self.gap, lower)


class Card(NamedTuple):
    """One of the next court cards of a hand, and what happens to it if the trick lays it."""

    token: Token
    is_paid: Plane
    is_seen: Plane


class Trick(NamedTuple):
    opening: Opening
    pairs: list[tuple[Card, Card]]  # A's card and B's, from the top down
    a_wins: Plane
    first_gap: Number  # of the pile's first token: the winner's last plain cards plus the opening
    is_too_large: Plane  # that gap overflows, or the pile has over LOOKAHEAD pairs
    sighted: list[Plane]  # old cards that it sees: A's first, B's first, A's second, and so on


def _opening(games: Games) -> Opening:
    gap_a, gap_b = games.token(A, 0).gap, games.token(B, 0).gap
    a_has_left, a_is_first = subtract(gap_a, gap_b, borrow=games.a_leads)
    a_opens = pick(games.mid, games.a_leads, a_is_first)
    left = [bit ^ a_is_first for bit in a_has_left]  # inverted, it is what B has left
    return Opening(a_opens, pick_each(games.mid, pick_each(games.a_leads, gap_b, gap_a), left))


def _answer(games: Games, opening: Opening, hand: bool, depth: int) -> Answer:
    """Returns the plain cards that a hand lays just before its token number `depth`, from 0."""
    if depth == 0:
        return Answer(opening.answerers_gap[:2], any_of(opening.answerers_gap[2:]))
    gap = games.token(hand, depth).gap
    return Answer(gap[:2], any_of(gap[2:]) | ~games.holds(hand, depth))


def _card(games: Games, opening: Opening, hand: bool, depth: int) -> Card:
    """Works out whether a hand's court card number `depth`, from 0, is paid in full and is seen.

    The players lay court cards in turn. So the opener's card is answered by the gap of the other
    hand's token number `depth`, and the other player's card by that of the opener's `depth + 1`.
    """
    opens = opening.a_opens if hand == A else ~opening.a_opens
    same, deeper = (_answer(games, opening, not hand, at) for at in (depth, depth + 1))
    answer = Answer(
        pick_each(opens, same.gap, deeper.gap), pick(opens, same.is_long, deeper.is_long)
    )
    token = games.token(hand, depth)
    return Card(token, answer.pays(token.penalty(games.lower)), answer.tells_apart(games.lower))


def _winner(pairs: list[tuple[Card, Card]], a_opens: Plane) -> Plane:
    """Tells whether A wins the trick, which it does if the first card to be paid is A's."""
    a_wins = a_opens
    for of_a, of_b in reversed(pairs):
        if_alike = pick(of_a.is_paid, a_opens, a_wins)  # both are paid, or neither is
        a_wins = majority(of_a.is_paid, ~of_b.is_paid, if_alike)
    return a_wins


def _first_gap(games: Games, a_opens: Plane, a_wins: Plane) -> tuple[Number, Plane]:
    """Returns the gap that the pile's first token will have once it is in the winner's hand.

    The second result marks the games in which that gap is too wide to store.
    """
    openers_gap = pick_each(a_opens, games.token(A, 0).gap, games.token(B, 0).gap)
    opening = [a_opens ^ games.a_leads, *openers_gap]  # twice the gap, +1 if the other player led
    bottom = pick_each(a_wins, games.bottom_a, games.bottom_b)
    gap, carry = add(opening[:GAP_BITS], bottom, carry=ALL)
    return gap, carry | opening[GAP_BITS]


def _sightings(pairs: list[tuple[Card, Card]], a_opens: Plane) -> list[Plane]:
    sighted, goes_on = [], ALL
    for of_a, of_b in pairs[:SIGHT]:
        is_laid = goes_on & (a_opens | ~of_b.is_paid), goes_on & (~a_opens | ~of_a.is_paid)
        for card, where in zip((of_a, of_b), is_laid, strict=True):
            sighted.append(card.token.is_old & card.is_seen & where)
        goes_on &= ~(of_a.is_paid | of_b.is_paid)
    return sighted


def _look_ahead(games: Games) -> Trick:
    opening = _opening(games)
    pairs = [
        (_card(games, opening, A, depth), _card(games, opening, B, depth))
        for depth in range(LOOKAHEAD)
    ]
    a_wins = _winner(pairs, opening.a_opens)
    first_gap, overflows = _first_gap(games, opening.a_opens, a_wins)
    is_paid = any_of(of_a.is_paid | of_b.is_paid for of_a, of_b in pairs)
    sighted = _sightings(pairs, opening.a_opens)
    return Trick(opening, pairs, a_wins, first_gap, overflows | ~is_paid, sighted)


def step(games: Games) -> None:
    """Plays the next two court cards of each game's trick, or one if that is the last.

    A game stays as it is if a hand has no court card left, or if it waits for the service.
    """
    trick = _look_ahead(games)
    waits = trick.is_too_large | games.due | (games.fertile & any_of(trick.sighted))
    goes = games.is_alive & (games.mid | ~waits)
    a_opens, (of_a, of_b) = trick.opening.a_opens, trick.pairs[0]
    both_lay = goes & ~pick(a_opens, of_a.is_paid, of_b.is_paid)
    ends = goes & (of_a.is_paid | of_b.is_paid)

    _lay_the_opening(games, trick, goes & ~games.mid)
    laid = games.token(A, 0).seen(of_a.is_seen), games.token(B, 0).seen(of_b.is_seen)
    a_lays, b_lays = both_lay | (goes & a_opens), both_lay | (goes & ~a_opens)
    _move_to_the_winner(games, laid, (a_lays, b_lays), trick)
    games.split = [games.split[0] ^ both_lay, *games.split[1:]]
    _pay(games, of_a.token, of_b.token, ends & trick.a_wins, ends & ~trick.a_wins)

    games.a_leads = pick(ends, trick.a_wins, pick(goes, a_opens, games.a_leads))
    games.mid, games.moved = goes & ~ends, goes


def _lay_the_opening(games: Games, trick: Trick, starts: Plane) -> None:
    """Plays the opening, in the games where a trick `starts`.

    Its plain cards leave both hands' top gaps, and go with the opener's token to the winner.
    """
    a_opens, left = trick.opening
    gaps = [swapped(a_opens, *bits) for bits in zip(left, trick.first_gap, strict=True)]
    for row, gap in zip((0, -1), zip(*gaps, strict=True), strict=True):
        token = games.tokens[row]
        games.tokens[row] = token._replace(gap=pick_each(starts, gap, token.gap))


def _move_to_the_winner(
    games: Games, laid: tuple[Token, Token], lays: tuple[Plane, Plane], trick: Trick
) -> None:
    """Moves the tokens that are laid from the tops of the hands to the tail of the winner's hand.

    `laid` has A's top token and B's, and `lays` says in which games each is laid. Both hands share
    the list `games.tokens`, with their tops at its ends (see `layout`). A hand that lays a token
    closes up, which leaves a hole at its tail. The laid tokens land in the holes, which then belong
    to the winner. Two holes are neighbours, so one has an even index and one an odd.
    """
    a_lays, b_lays = lays
    a_lands_odd = games.split[0] ^ ~(trick.opening.a_opens ^ trick.a_wins)
    pairs = zip(laid[0].bits, laid[1].bits, strict=True)
    landing = list(zip(*(swapped(a_lands_odd, *pair) for pair in pairs), strict=True))

    before, last = games.tokens.copy(), len(games.tokens) - 1
    in_a = [ALL, *games.in_a[1:-1], NONE]  # in a live game, each hand holds its top row
    games.in_a = list(games.in_a)
    for row, token in enumerate(before):
        above, below = max(row - 1, 0), min(row + 1, last)
        moves = b_lays ^ (in_a[row] & (a_lays ^ b_lays))  # a `pick`, in fewer gates
        is_a_hole = moves & in_a[above] & ~in_a[below]
        # Only hand A can close up into the first two rows, and only hand B into the last two.
        closes_upwards = ALL if row < 2 else NONE if row > last - 2 else in_a[row]
        sources = token.bits, landing[row % 2], before[below].bits, before[above].bits
        bits = zip(*sources, strict=True)
        games.tokens[row] = Token.of(
            [pick_of_four(~moves, is_a_hole, closes_upwards, *its) for its in bits]
        )
        games.in_a[row] = pick(is_a_hole, trick.a_wins, games.in_a[row])


def _pay(games: Games, of_a: Token, of_b: Token, a_collects: Plane, b_collects: Plane) -> None:
    """Pays for a trick's last court card, with cards from the loser's top gap.

    They become the winner's bottom. `of_a` and `of_b` are the tokens that A and B laid last.
    """
    for_a, for_b = of_a.penalty(games.lower), of_b.penalty(games.lower)
    for row, penalty, pays in ((-1, for_a, a_collects), (0, for_b, b_collects)):
        token = games.tokens[row]
        gap, _ = subtract(token.gap, [bit & pays for bit in penalty], borrow=pays)
        games.tokens[row] = token._replace(gap=gap)
    games.bottom_a = pick_each(a_collects, for_a, games.bottom_a)
    games.bottom_b = pick_each(b_collects, for_b, games.bottom_b)


def depart(games: Games) -> None:
    """Marks the games that have a child or leave the island, and the lanes that become free.

    It also adds the round to each game's age, and to the time that its cards have gone unseen.
    """
    trick, is_between_tricks = _look_ahead(games), games.is_alive & ~games.mid
    leaves = is_between_tricks & (trick.is_too_large | games.due)
    games.leavers = leaves & at_least(games.age, games.age_to_keep)
    games.free = leaves | ~games.is_alive
    games.sighted = _first_sighted(trick, is_between_tricks & games.fertile & ~leaves)

    _let_time_pass(games)
    games.sighted_is_high = NONE
    for row, where in _sighted_rows(games):
        games.tokens[row] = games.tokens[row].seen(where)
        games.sighted_is_high |= where & games.tokens[row].high
    has_a_partner = any_of(_is_a_partner(games, token) for token in games.tokens)
    games.parents = any_of(games.sighted) & has_a_partner & games.may_breed
    games.split = [games.split[0], *(_bit_of_the_split(games, bit) for bit in (1, 2, 3))]


def _first_sighted(trick: Trick, where: Plane) -> list[Plane]:
    """Keeps, of each game's sighted cards, only the one that is laid first."""
    first, b_opens = [], ~trick.opening.a_opens
    for of_a, of_b in zip(trick.sighted[::2], trick.sighted[1::2], strict=True):
        first += [where & of_a & ~(of_b & b_opens), where & of_b & ~(of_a & ~b_opens)]
        where &= ~(of_a | of_b)
    return first


def _sighted_rows(games: Games) -> list[tuple[int, Plane]]:
    places = [(hand, depth) for depth in range(SIGHT) for hand in (A, B)]
    return [(games.row_of(*at), where) for at, where in zip(places, games.sighted, strict=True)]


def _let_time_pass(games: Games) -> None:
    games.clock, epoch_ends = add(games.clock, [bit & games.ran for bit in games.pace])
    games.tokens = [token.older(epoch_ends) for token in games.tokens]
    games.age, _ = add(games.age, [games.ticks & games.ran & ~games.due & ~games.free])


def _is_a_partner(games: Games, token: Token) -> Plane:
    return token.is_old & (token.high ^ games.sighted_is_high)


def _bit_of_the_split(games: Games, bit: int) -> Plane:
    """Returns bit number `bit` of the count of tokens in hand A.

    It is the parity of how many multiples of 2**bit the count has reached.
    """
    value, parity = 1 << bit, NONE
    for reached in games.in_a[value - 1 :: value]:
        parity ^= reached
    return parity


def arrive(games: Games) -> None:
    """Readies the games that came from the stack for play, and turns each parent into its child.

    A lane that got no game holds zeros.
    """
    rows = len(games.tokens)
    games.in_a = [*(at_least(games.split, row) for row in range(1, rows)), NONE]
    games.mid &= ~games.free
    _become_the_child(games)
    old = [(token.is_old & ~token.high, token.is_old & token.high) for token in games.tokens]
    games.fertile = any_of(low for low, _ in old) & any_of(high for _, high in old)
    games.due = at_least(games.age, games.age_to_survive)


def _become_the_child(games: Games) -> None:
    """Swaps the rank of the sighted card with that of the first old card of the other rank."""
    wanted = games.parents
    for row, token in enumerate(games.tokens):
        is_it = wanted & _is_a_partner(games, token)
        games.tokens[row], wanted = token.with_other_rank(is_it), wanted & ~is_it
    for row, where in _sighted_rows(games):
        games.tokens[row] = games.tokens[row].with_other_rank(where & games.parents)
    games.age = [bit & ~games.parents for bit in games.age]


def programs(courts: int, lower: int, gate_inputs: int) -> dict[str, Program]:
    """Returns the gates of `step`, `depart` and `arrive` by name, for `courts` court cards.

    Breeding swaps cards of two ranks, whose penalties are `lower` and `lower + 1`. `gate_inputs` is
    how many inputs one logic instruction of the machine can take: 2, or 3 as with AVX-512.
    """

    def program(part: Callable[[Games], None]) -> Program:
        def on_planes(planes: list[Plane]) -> None:
            games = Games.read(planes, courts, lower)
            part(games)
            games.write(planes)

        gates = traced(on_planes, PLANES, gate_inputs)
        return with_three_inputs(gates) if gate_inputs == 3 else gates

    return {part.__name__: program(part) for part in (step, depart, arrive)}
