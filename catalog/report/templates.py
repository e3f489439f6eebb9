"""Fills in the templates of `data/`, to make HTML pages that carry their own style and script.

Jinja escapes the text that comes from a database, and a page's content security policy lets only
its own style and script run.
"""

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files

import jinja2

from ...version import VERSION
from ...wording.amounts import odds_in_words, percentage, plural
from ...wording.times import duration, last_heard, now
from .credit import link_to

_DATA = files(__package__) / "data"
VIEWER_SCRIPTS = ("rules.js", "notation.js", "viewer.js", "address.js", "copying.js")
_LARGE_NUMBERS = {1e15: "quadrillion", 1e12: "trillion", 1e9: "billion", 1e6: "million"}


def _in_words(number: float) -> str:
    for size, word in _LARGE_NUMBERS.items():
        if number >= size:
            return f"{number / size:,.1f} {word}"
    return f"{number:,.0f}"


def _roughly(number: float) -> str:
    """Writes a number in words to two significant digits, as suits an estimate."""
    return _in_words(float(f"{number:.2g}")).replace(".0 ", " ")


def _day(moment: str | None) -> str:
    return str(moment or "")[:10]


def _csp_hash(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def _shown(value: object) -> object:
    """Formats every value that a template prints: integers get commas, and None is blank."""
    return f"{value:,}" if type(value) is int else "" if value is None else value


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(str(__package__), "data"),
    autoescape=True,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    in_words=_in_words,
    duration=duration,
    odds=odds_in_words,
    day=_day,
    last_heard=last_heard,
    roughly=_roughly,
    csp_hash=_csp_hash,
    plural=plural,
    link=link_to,
    percentage=percentage,
)


def render(template: str, scripts: Iterable[str] = VIEWER_SCRIPTS, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(
        version=VERSION,
        today=_day(now()),
        style=(_DATA / "report.css").read_text(encoding="utf-8"),
        script="\n".join((_DATA / part).read_text(encoding="utf-8") for part in scripts),
        **values,
    )
