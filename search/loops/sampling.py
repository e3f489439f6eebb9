"""Version 1 of the builders, which samples layouts and ranks, and so also serves large decks.

Its parts are `enumeration` and `assembly`.
"""

import re
from collections.abc import Iterable, Iterator

from ...engine.cards import Deck, Position
from ...engine.game import replay, trace
from ...engine.notation import read_deal
from ...engine.pieces import Piece, room_for_pieces
from ...engine.runs import Find, Settings
from ..kernels.pieces import MAX_PIECE
from ..strategy import Batch, Strategy, Tally, register
from . import enumeration
from .assembly import CycleAssembler
from .enumeration import CASELLAS_HAND, SHORT, SMALL_HANDS, Stage
from .starts import Builder, read_known

_MOST_CUT, _FREE_CARDS = 14, 17  # in an extension: taken off a known piece, and then enumerated
_MOST_EXTENSIONS = 32


class _Sampling(Builder):
    def warm_up(self, settings: Settings) -> None:
        assembler = CycleAssembler(
            Batch(Settings(deck="6:J2"), seed=0, index=0, first_game=0, games=1)
        )
        assembler.combine(shortest := Piece("--J", CASELLAS_HAND), "")
        assembler.mutate(shortest.alone, "")


@register
class SamplingLoops(_Sampling):
    """From nothing: each batch enumerates some pieces and completes each with short ones."""

    name = "loops"

    def checked(self, settings: Settings) -> Settings:
        return Strategy.checked(self, super().checked(settings))

    def total_games(self, settings: Settings) -> int:
        return enumeration.batch_count(settings.parsed_deck) - settings.first_batch

    def search(self, batch: Batch) -> Iterable[Find | Tally]:
        if batch.index >= enumeration.batch_count(batch.deck):
            return ()
        assembler, (stage, part) = CycleAssembler(batch), enumeration.task(batch.deck, batch.index)
        if stage.is_short:
            short = enumeration.short_pieces(batch.deck, stage.hand)
            of_stage = [one for one in short if one.piece.cards.count("J") == stage.jacks]
            found = of_stage[part :: stage.parts]
        else:
            found = enumeration.find(batch.deck, stage, part)
        kept = [piece for piece, leads_its_orbit in found if leads_its_orbit]
        for piece in kept:
            assembler.combine(piece, "enumerated piece")
        return assembler.results(list(map(str, kept)))


@register
class SamplingFromKnown(_Sampling):
    """From known cycles and pieces, in turn: recombines and extends pieces, and mutates cycles."""

    name = "loops-from-known"

    def checked(self, settings: Settings) -> Settings:
        read_known(settings.start, settings.parsed_deck)
        return super().checked(settings)

    def search(self, batch: Batch) -> Iterable[Find | Tally]:
        known, assembler = read_known(batch.settings.start, batch.deck), CycleAssembler(batch)
        rounds, turn = divmod(batch.index, len(known))
        is_piece, text, credit = known[turn]
        if is_piece:
            phases = _phases(Piece.parse(text).alone)
        else:
            phases = _phases(position := read_deal(text).position)
            assembler.mutate(position, f"mutation of {credit}")
        kept = []
        if phases:
            for piece in _pieces_in(phases[assembler.below(len(phases))], batch.deck):
                if rounds == 0:
                    assembler.combine(piece, f"piece of {credit}")
                for longer in _extensions(piece, assembler):
                    if assembler.combine(longer, f"extension of a piece of {credit}"):
                        kept.append(str(longer))
        return assembler.results(kept)


def _phases(on_cycle: Position) -> list[Position]:
    """The positions of a cycle that are between passes against the smallest hand that it has."""
    game = replay(on_cycle)
    positions = [Position(t.hand1, t.hand2).led_by(t.winner) for t in trace(game) if game.cycle]
    for hand in SMALL_HANDS:
        if phases := [p for p in positions if p.hand2 == hand and re.fullmatch("-.*J-", p.hand1)]:
            return phases
    return []


def _pieces_in(phase: Position, deck: Deck) -> Iterator[Piece]:
    """The longest stretch of the big hand that is a piece, with its ranks set free."""
    stretches = re.findall("[^J]*J", phase.hand1)
    runs = {
        "".join(stretches[start : start + jacks])
        for jacks in SHORT
        for start in range(len(stretches))
    }
    for cards in sorted(runs, key=lambda cards: (-len(cards), cards)):
        if len(cards) < MAX_PIECE:
            stage = Stage(phase.hand2, cards.count("J"), len(cards), len(cards), parts=1)
            if found := enumeration.find(deck, stage, beginning=cards):
                return iter([piece for piece, _ in found])
    return iter(())


def _extensions(piece: Piece, assembler: CycleAssembler) -> list[Piece]:
    """A sample of the pieces that begin like this one."""
    kept = piece.cards[: max(len(piece.cards) - 1 - assembler.below(_MOST_CUT), 1)]
    longest = min(len(kept) + _FREE_CARDS, sum(room_for_pieces(assembler.deck, piece.hand)))
    stage = Stage(piece.hand, piece.cards.count("J"), len(kept) + 1, longest, parts=1)
    found = [one.piece for one in enumeration.find(assembler.deck, stage, beginning=kept)]
    return [
        found.pop(assembler.below(len(found))) for _ in range(min(len(found), _MOST_EXTENSIONS))
    ]
