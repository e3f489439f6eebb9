"""Makes any text safe and short enough to stand in a message."""


def printable(text: str) -> str:
    """Replaces the unprintable characters of untrusted text by escapes, so that a terminal shows
    them and does not act on them."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def in_one_line(cause: object) -> str:
    return " ".join(str(cause).split())


def quoted(text: object, limit: int = 60) -> str:
    """Quotes untrusted text for an error message, escaped and cut to `limit` characters."""
    text = str(text)
    return repr(text if len(text) <= limit else text[: limit - 3] + "...")


def sentence(cause: object) -> str:
    """Returns an error's message with a capital letter and a full stop."""
    text = str(cause).removesuffix(".")
    return f"{text[:1].upper()}{text[1:]}."
