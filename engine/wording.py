"""How a game goes, in the words that both the commands and the plots use."""

from .game import Game


def length_of(game: Game) -> str:
    return game.card_game.span(game.cards, game.tricks)


def outcome(game: Game) -> str:
    """In a sentence."""
    if game.status == "undecided":
        return "undecided: it neither ended nor was seen to repeat within the limit"
    if game.status == "finished":
        result = f"player {game.winner} wins" if game.winner else "a draw"
        return f"{result} after {length_of(game)}"
    lead_in = game.card_game.span(game.lead_in_cards, game.lead_in_tricks)
    period = game.card_game.span(game.period_cards, game.period_tricks)
    swap = " (the hands swap seats halfway)" if game.swaps_seats else ""
    return f"infinite: after {lead_in}, it repeats every {period}{swap}"
