"""Keeps the user's settings for every hunt, in one TOML file that only they can read."""

from pathlib import Path

import msgspec

from ..catalog.files.saving import replacing
from ..catalog.home import made_private, settings_folder
from ..wording.errors import BadInputError

_HEADING = b"""# The settings of every bmn hunt. `bmn setup` writes this file, and you may edit it.
# They take effect when a hunt next starts. A URL under `notify` is a secret: keep it to yourself.
"""


class UserSettings(msgspec.Struct, forbid_unknown_fields=True):
    finder: str = ""
    notify: list[str] = []
    team: str = ""  # a shared folder
    pause_for: list[str] = []
    on_battery: bool = False
    let_sleep: bool = False
    service: bool = False  # whether `setup` has the hunt started at each login


def settings_file() -> Path:
    return settings_folder() / "settings.toml"


def load() -> UserSettings:
    try:
        return msgspec.toml.decode(settings_file().read_text("utf-8-sig"), type=UserSettings)
    except (FileNotFoundError, NotADirectoryError):
        return UserSettings()
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise BadInputError(f"{settings_file()} cannot be read: {error}") from None


def save(settings: UserSettings) -> None:
    write_private(settings_file(), _HEADING + msgspec.toml.encode(settings))


def write_private(path: Path, content: bytes) -> None:
    """Replaces a file in one step, with one that only this user can read."""
    made_private(path.parent)
    with replacing(path) as file:
        Path(file.name).chmod(0o600)
        file.write(content)
