"""Writes the parts of a proof of a game of War: its rules in words, and a program that plays it."""

from textwrap import fill

from ...engine.war.rules import Pack, Rules

_REPLAY = """\
def replay(*written):
    hands, moves, seen = [list(hand) for hand in written], 0, {{}}
    while all(hands):
        if str(hands) in seen:
            return "infinite", seen[str(hands)], moves - seen[str(hands)]
        seen[str(hands)], moves = moves, moves + 1
        laid, rounds, count = [[], []], [], 1
        while not rounds or laid[0][-1] == laid[1][-1]:
            sizes = [len(hand) for hand in hands]
            if rounds and {is_short}:
                return "finished", {winner_if_short}, moves
            rounds.append([[hand.pop(0) for _ in hand[:count]] for hand in hands])
            laid = [cards + more for cards, more in zip(laid, rounds[-1])]
            count = {count}
        left, right = laid[0][-1], laid[1][-1]
        winner = int({right_wins})
        first = {first}
        hands[winner] += {pile}
    return "finished", winner + 1, moves\
"""
_LARGER_HAND = "None if sizes[0] == sizes[1] else 1 + sizes.index(max(sizes))"

# By each rule's value: its code, and its words.
_SHORT = {
    "lose": (
        ("min(sizes) < count", _LARGER_HAND),
        "If a player cannot lay them all, the one with more cards wins, and equal hands draw.",
    ),
    "draw": (("min(sizes) < count", "None"), "If a player cannot lay them all, it is a draw."),
    "last-card": (
        ("not any(hands)", "None"),
        "A player who runs out plays on with their last card, and if both do it is a draw.",
    ),
    "reduce": (
        ("not all(hands)", _LARGER_HAND),
        "Both lay fewer if one has fewer. A player with none loses, or draws if both have none.",
    ),
}
_FIRST = {
    "winner": ("winner", "the winner's"),
    "loser": ("1 - winner", "the loser's"),
    "left": ("0", "player 1's"),
    "right": ("1", "player 2's"),
    "high": ("winner", ""),
}
_PILE = {
    "blocks": ("laid[first] + laid[1 - first]", "with all {} cards first, as they were laid"),
    "latest-first": (
        "[card for both in rounds[::-1] for card in both[first] + both[1 - first]]",
        "from the latest round back to the first, in each with {} cards first",
    ),
    "deciders-first": (
        "[laid[first].pop(), laid[1 - first].pop()] + [\n"
        "            cards[n] for n in range(max(map(len, laid))) for cards in laid if cards[n:]]",
        "with the deciding cards first, {} before the other, and then the rest as they were laid",
    ),
}


def _pile(rules: Rules) -> tuple[str, str]:
    if rules.order == "high":
        return f"sorted(laid[0] + laid[1], reverse={not rules.one_high})", "highest card first"
    code, words = _PILE[rules.pile]
    return code, words.format(_FIRST[rules.order][1])


def program(pack: Pack, rules: Rules) -> str:
    """Returns the Python source of `replay(left, right)`, which plays two hands of War. The rules
    must fix the order in which won cards are picked up, and not leave it to chance."""
    is_short, winner_if_short = _SHORT[rules.short][0]
    right_wins, count = "left > right" if rules.one_high else "left < right", rules.face_down + 1
    if rules.low_beats_high:
        right_wins = f"({right_wins}) != ({{left, right}} == {{{pack.lowest}, {pack.highest}}})"
    return _REPLAY.format(
        is_short=is_short,
        winner_if_short=winner_if_short,
        count=f"min({count}, *map(len, hands))" if rules.short == "reduce" else count,
        right_wins=right_wins,
        first=_FIRST[rules.order][0],
        pile=_pile(rules)[0],
    )


def convention(pack: Pack, rules: Rules) -> str:
    """Returns the rules in words."""
    lowest = pack.highest if rules.one_high else pack.lowest
    upset = ", but it beats the highest" if rules.low_beats_high else ""
    face_down = f"{rules.face_down} face down and one face up" if rules.face_down else "one more"
    sentences = [
        "Hands are written top card first. Both players lay a card, and the higher takes the pile.",
        f"The lowest card is {lowest}{upset}.",
        f"After equal cards, each lays {face_down}. {_SHORT[rules.short][1]}" * (pack.suits > 1),
        f"The pile goes under the winner's hand {_pile(rules)[1]}.",
        "A move is one pile, with all its ties. The game ends when a player has no card,",
        "and it is infinite when the same hands return.",
    ]
    return fill(" ".join(filter(None, sentences)), 78)
