"""What a user says of a log: as flags of `swing`, or as keys of a bench record."""

from dataclasses import dataclass
from typing import Literal

Signal = Literal["angle", "rate", "acceleration"]
SIGNALS: tuple[Signal, ...] = ("angle", "rate", "acceleration")


@dataclass(frozen=True)
class Wording:
    """Names an option in a message in the way that the user would give it: as a flag, or as a key."""

    as_flags: bool = True

    def __call__(self, option: str, value: str = "", *, placeholder: str = "") -> str:
        """Such as `--time-unit ms`, or `time_unit = "ms"`. Only a flag shows the `placeholder` for a value."""
        if self.as_flags:
            return f"--{option.replace('_', '-')} {value or placeholder}".rstrip()
        return f'{option} = "{value}"' if value else f"'{option}'"

    def of_springs(self, advice: str) -> str:
        """Advice that names --spring. A bench record has no such key, and so gets none."""
        return advice if self.as_flags else ""


FLAGS, KEYS = Wording(), Wording(as_flags=False)


@dataclass(frozen=True)
class LogOptions:
    """How to read a log. `name` gives an option as its user would type it, for messages."""

    time: str | None = None
    time_unit: str | None = None
    rate: float | None = None
    column: str | None = None
    unit: str | None = None
    counts_per_turn: float | None = None
    signal: Signal | None = None
    window: tuple[float, float] | None = None
    spring: bool = False
    name: Wording = FLAGS
    table: str | None = None
