"""Hunt, verify and catalogue long games of Beggar-My-Neighbour.

The public names are listed in `__init__.pyi`. Each is loaded on first use, so that playing a game
does not wait for numba or SQLite.
"""

import lazy_loader

from .version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
