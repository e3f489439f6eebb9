"""Splits a text that holds nothing but two hands, of any deck."""

import re

from ...wording.errors import BadInputError
from .remarks import are_swapped, labels_in
from .symbols import Word, words_of

_MARKS = ("/", r"[|&\\]|\bvs\b\.?", r"[])}][\s,]*[\[({]", r"[\r\n]")  # separators, tried in order


def split_hands(text: str, undivided: bool) -> list[list[Word]]:
    """Returns a list of words for each hand. It splits the text at labels such as `p1:`, or else at
    a separator, or else between its words if there are just two.

    If nothing splits the text, the result has a single list. `undivided` says that one whole deck
    is expected, so that a line break or a space does not separate hands.
    """
    if len(labels := labels_in(text)) == 2:
        one, two = labels
        stretches = (one.end(), two.start()), (two.end(), len(text))
        hands = [words_of(text[start:end], start) for start, end in stretches]
        return hands[::-1] if are_swapped(one[0] + " ", two[0] + " ", "") else hands
    if labels:
        raise BadInputError("give each of the two hands one label, such as p1: and p2:, or none")
    if not (words := words_of(text)):
        raise BadInputError("no deal given")
    for mark in _MARKS[: -1 if undivided else None]:
        edges = [0, *(edge for cut in re.finditer(mark, text) for edge in cut.span()), len(text)]
        parts = (words_of(text[a:b], a) for a, b in zip(edges[::2], edges[1::2], strict=True))
        if len(hands := [hand for hand in parts if hand or mark == "/"]) > 2:
            count = "three" if len(hands) == 3 else len(hands)
            raise BadInputError(f"{count} hands, but a deal has two; only `play` takes more")
        if len(hands) == 2:
            return hands
    is_a_numbered_row = len(words) == 2 and words[0].text.isdigit() and len(words[1].text) >= 18
    is_a_pair = len(words) == 2 and not (undivided or is_a_numbered_row)
    return [[word] for word in words] if is_a_pair else [words]
