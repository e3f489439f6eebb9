"""Puts counts, shares and chances into words."""


def plural(count: int | None, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def abridged(count: float) -> str:
    """Writes a count to three significant digits with a metric suffix, as in 4.19M."""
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
