"""The settings of a race, which compares several runs (its entrants) from the same starting point."""

from dataclasses import dataclass

from logreg_core.optimizers import BATCH_DESCENT, OPTIMIZERS
from logreg_core.scaling import Scaling
from logreg_lab.config.setting import Setting
from logreg_lab.config.value_types import ChoiceType, NumberType, ValueType
from logreg_lab.limits import MAX_ITERATIONS
from logreg_lab.training.config import ModelConfig, OptimizerConfig

MAX_ENTRANTS = 6
PRESET_TITLES = {"rates": "Learning rates", "methods": "Methods", "scaling": "With and without scaling"}
# The settings that an entrant can override. `Entrant` must have a field with the name of each.
ENTRANT_SETTINGS = (OptimizerConfig.learning_rate, ModelConfig.scaling, OptimizerConfig.batch_size)


@dataclass(frozen=True)
class Entrant:
    """The settings of one run in a race."""

    solver: str = BATCH_DESCENT.name
    learning_rate: float | None = None  # None selects the automatic rate
    scaling: Scaling | None = None  # None keeps the model config's scaling
    batch_size: int | None = None  # None keeps the optimizer config's batch size


class _EntrantsType(ValueType):
    """The name of a preset, or a list of entrants such as `descent rate=0.1; minibatch batch_size=8 scaling=none`."""

    def parse_text(self, text: str) -> str | tuple[Entrant, ...]:
        preset_name = text.strip().casefold()
        if preset_name in PRESET_TITLES:
            return preset_name
        entries = [entry for entry in text.split(";") if entry.strip()]
        if not 1 <= len(entries) <= MAX_ENTRANTS:
            raise ValueError(f"{', '.join(PRESET_TITLES)}, or up to {MAX_ENTRANTS} runs with semicolons between")
        return tuple(map(_parse_entrant, entries))

    def format_value(self, value: str | tuple[Entrant, ...]) -> str:
        return value if isinstance(value, str) else "; ".join(map(_format_entrant, value))


def _parse_entrant(text: str) -> Entrant:
    """Parse a solver name followed by `key=value` pairs, whose keys are the URL keys of `ENTRANT_SETTINGS`."""
    solver_text, *assignments = text.split()
    settings = {setting.url_key: setting for setting in ENTRANT_SETTINGS}
    value_texts = {key: value for key, _, value in (assignment.partition("=") for assignment in assignments)}
    if value_texts.keys() - settings:
        raise ValueError(f"a method, followed by any of {', '.join(f'{key}=…' for key in settings)}")
    solver = ChoiceType.from_names(*OPTIMIZERS).parse_text(solver_text)
    values = {settings[key].name: settings[key].value_type.parse_text(value) for key, value in value_texts.items()}
    return Entrant(solver, **values)


def _format_entrant(entrant: Entrant) -> str:
    """Return the text that `_parse_entrant` converts back to `entrant`, without its unset settings."""
    tokens = [entrant.solver]
    for setting in ENTRANT_SETTINGS:
        if value := setting.get_value(entrant):
            tokens.append(f"{setting.url_key}={setting.value_type.format_value(value)}")
    return " ".join(tokens)


@dataclass(frozen=True)
class RaceConfig:
    """The entrants of a race, and the iteration at which its animation is paused."""

    entrants: Setting[str | tuple[Entrant, ...]] = Setting("rates", _EntrantsType(), "Race", url_key="race")
    iteration: Setting[int | None] = Setting(
        None,
        NumberType(0, MAX_ITERATIONS, is_integer=True),
        "Iteration",
        url_key="race_at",
        placeholder="the whole race",
    )
