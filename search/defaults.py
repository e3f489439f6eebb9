"""What a new run gets where its settings leave it open, and what a resumed one must keep."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ..engine.errors import BadInputError
from ..engine.runs import AUTOMATIC, Run, Settings
from .breed.strategy import Breed
from .devices.device import CPU, CUDA
from .resolved import Search, resolve
from .strategies.climb import Climb
from .strategies.random_starts import Rewind
from .strategies.tail import tail_of

GPU_SURVIVOR_ONE_IN = 1 << 20  # so that one core of the host keeps up with several GPUs
_FLAGS = {"start": "--from", "version": "--strategy-version"}


def _with_strategy(settings: Settings, tell: Callable[[str], None]) -> Settings:
    if settings.strategy not in (AUTOMATIC, Breed.name):
        return settings
    without_breeding = replace(settings, strategy=Climb.name if settings.start else Rewind.name)
    if settings.strategy == AUTOMATIC and settings.version == Rewind.version:  # an older run's
        return without_breeding
    if obstacle := Breed.obstacle(settings, is_asked_for=settings.strategy == Breed.name):
        tell(f"Using {without_breeding.strategy}, since {obstacle}.")
        return without_breeding
    return replace(settings, strategy=Breed.name)


def new_search(
    settings: Settings, backend: str, tell: Callable[[str], None] = lambda _: None
) -> Search:
    """Every choice is written into the settings, so that the run can be repeated anywhere."""
    search = resolve(_with_strategy(settings, tell))
    settings = search.settings
    host_gets_all_survivors = search.strategy.screens and settings.strategy != Breed.name
    if backend == CUDA and host_gets_all_survivors and settings.survivor_cards is None:
        threshold = tail_of(settings.parsed_deck).cards_of_one_in(GPU_SURVIVOR_ONE_IN)
        return replace(search, settings=replace(settings, survivor_cards=threshold))
    return search


def _comes_to(settings: Settings, kept: Settings) -> bool:
    try:
        return new_search(settings, CPU).settings == kept
    except BadInputError:  # such as for another strategy, which lacks the run's version
        return False


def refuse_changes(
    run: Run, given: dict[str, Any], seed: int | None, changed_flags: Iterable[str] = ()
) -> None:
    """`given` are fields of `Settings`. `changed_flags` are those that the caller has compared."""
    changed = [*changed_flags, *["--seed"] * (seed not in (None, run.seed))]
    kept = new_search(run.settings.renewed, CPU).settings
    for name, value in sorted(given.items()):
        if not _comes_to(replace(kept, **{name: value}), kept):
            changed.append(_FLAGS.get(name, "--" + name.replace("_", "-")))
    if changed:
        raise BadInputError(
            f"run {run.run} was not started with this {changed[0]}, "
            "and a resumed run keeps its settings"
        )
