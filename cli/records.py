"""Formats the banner for a new record, and the lines that give the odds of finding one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..engine.card_games import length_of
from ..wording.amounts import odds_in_words
from ..wording.quoting import printable
from ..wording.times import duration
from .hints import hint

if TYPE_CHECKING:
    from ..catalog.store.stored import StoredGame
    from ..catalog.team.outlook import Outlook

NO_LIST = "No list of records is known for this deck and these rules."


def banner(*lines: str) -> str:
    rule = "*" * 58
    return "\n".join([rule, *(f"***  {printable(line)}" for line in lines), rule])


def record_banner(game: StoredGame) -> str:
    day = f" on {game.found_at[:10]}" if game.found_at else ""
    return banner(
        f"NEW RECORD: {length_of(game)}, on the {game.deck} deck",
        "It is longer than every published game.",
        game.deal,
        f"Found by {game.finder or 'somebody unnamed'}{day}.",
        "To prove it: " + hint("prove", game.family),
    )


def outlook_lines(outlook: Outlook, label: str) -> dict[str, str]:
    """Returns the lines on a hunt's odds, as {label: text}.

    They give the target length, the chance that the games so far reach it (under `label`), and the
    expected wait. The wait is left out if the runs have no known odds, or if a new record has
    reached the target.
    """
    record = f"the published record is {outlook.record}"
    lines = {
        "target": f"{outlook.target} cards of the standard deck; {record}",
        label: f"{odds_in_words(outlook.chance)} that the games so far give it",
    }
    if not (wait := outlook.wait):
        no_odds = {label: "no odds: they are known for hunts of the standard deck"}
        return lines if outlook.record_beaten else lines | no_odds
    soon, even, late = (duration(wait.until(chance)) for chance in (0.1, 0.5, 0.9))
    return lines | {
        "wait": f"about {duration(wait.mean)} {outlook.basis_of_the_wait} (extrapolated)",
        "spread": f"10% within {soon}, 50% within {even}, 90% within {late}",
    }
