"""Puts games, times and chances into words for the commands, the plots and the report."""

from collections.abc import Iterable

from .card_games import card_game
from .game import Game
from .runs import DeviceRate


def length_of(game: Game) -> str:
    return card_game(game.deck).span(game.cards, game.tricks)


def outcome(game: Game) -> str:
    if game.status == "undecided":
        return "undecided: it neither ended nor was seen to repeat within the limit"
    if game.status == "finished":
        result = f"player {game.winner} wins" if game.winner else "a draw"
        return f"{result} after {length_of(game)}"
    lead_in = card_game(game.deck).span(game.lead_in_cards, game.lead_in_tricks)
    period = card_game(game.deck).span(game.period_cards, game.period_tricks)
    swap = " (the hands swap seats halfway)" if game.swaps_seats else ""
    return f"infinite: after {lead_in}, it repeats every {period}{swap}"


def sentence(cause: object) -> str:
    """Turns the message of an error into a sentence."""
    text = str(cause).removesuffix(".")
    return f"{text[:1].upper()}{text[1:]}."


def duration(seconds: float) -> str:
    units = (("year", 31_557_600), ("day", 86_400), ("hour", 3600), ("minute", 60))
    name, length = next((unit for unit in units if seconds >= 2 * unit[1]), ("second", 1))
    count = seconds / length
    decimals = 1 if count < 10 else 0
    return f"{count:.1e} {name}s" if count >= 1e9 else f"{count:,.{decimals}f} {name}s"


def abridged(count: float) -> str:
    """Writes a count to three digits, as in 4.19M."""
    count = float(f"{count:.3g}")
    prefixes = (("E", 1e18), ("P", 1e15), ("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3))
    prefix, size = next((pair for pair in prefixes if count >= pair[1]), ("", 1))
    return f"{count / size:.3g}{prefix}"


def percentage(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def odds_in_words(chance: float) -> str:
    if chance >= 0.1:
        return "over 99%" if chance > 0.99 else f"{chance:.0%}"
    if chance < 1e-15:
        return "next to none"
    return f"1 in {float(f'{1 / chance:.2g}'):,.0f}"


def device_at_work(device: DeviceRate) -> str:
    pace = f"{abridged(device.games_per_second)} games/s, {device.busy:.0%} busy"
    return f"{device.name}: {pace if device.is_in_use else 'NOT IN USE'}"


def device_lines(devices: Iterable[DeviceRate]) -> dict[str, str]:
    """Returns a labelled line for each device."""
    return {f"device {number}": device_at_work(one) for number, one in enumerate(devices, 1)}


def rings_done(bits_by_passes: dict[str, int]) -> str:
    """Says how far the ring search of the cycle builder has come."""
    names = {"1": "one pass", "2": "two passes"}
    return "; ".join(
        f"{names[passes]} done to {bits} bits" for passes, bits in bits_by_passes.items()
    )
