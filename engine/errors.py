"""The two ways in which bmn says no."""


class BadInputError(ValueError):
    """A deal, deck, option or file cannot be used as given. The message names the cause."""


class WorkError(RuntimeError):
    """The input was good, but a check failed or the work could not be done."""


def printable(text: str) -> str:
    """Somebody's text with its control characters written out, so that a terminal shows them."""
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    )


def quoted(text: object, limit: int = 60) -> str:
    """Somebody's text, made short and printable for an error message."""
    text = str(text)
    return repr(text if len(text) <= limit else text[: limit - 3] + "...")


def whole_number(name: str, value: object, least: int, most: int = 2**63 - 1) -> int:
    """`value` as an int, if it is a whole number from `least` to `most`."""
    to_int = getattr(value, "__index__", None)
    if to_int is None and isinstance(value, float) and value.is_integer():
        to_int = value.__int__
    if to_int is None or isinstance(value, bool):
        raise BadInputError(f"{name} must be a whole number, not {quoted(value)}")
    number: int = to_int()
    if not least <= number <= most:
        bound = f"at least {least:,}" if number < least else f"at most {most:,}"
        raise BadInputError(f"{name} must be {bound}")
    return number
