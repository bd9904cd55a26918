"""A row of known values, and the rows of a table file, which are held as columns of numbers."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self, overload

import numpy as np

from formulasheet.quantities.arrays import Value
from formulasheet.tables.headers import HOLDS

_ByLine = Mapping[int, Mapping[str, float]]


@dataclass(frozen=True)
class Row:
    """Values in SI, and whether an inequality holds there, if the row says. Only a measured row has `u`."""

    values: Mapping[str, Value]
    holds: bool | None
    label: str
    u: Mapping[str, float] = field(default_factory=dict)
    line: int | None = None


class RowColumns(Sequence[Row]):
    """A file's rows. Each is made when it is asked for, so a long table whose verdict is cached costs nothing.

    `packed` is a line of JSON with the file's name and the columns', and then the numbers. Each row of those is
    its line, its values and their uncertainties, with NaN for what it does not give.
    """

    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        header, _, numbers = packed.partition(b"\n")
        self._file, self._names, self._uncertain = json.loads(header)
        self._numbers = np.frombuffer(numbers, "<f8").reshape(-1, 1 + len(self._names) + len(self._uncertain))

    @classmethod
    def of(cls, file: str, values: _ByLine, u: _ByLine) -> Self:
        names, uncertain = (
            list({name: None for row in part.values() for name in row}) for part in (values, u)
        )
        numbers = [
            [
                line,
                *(row.get(name, math.nan) for name in names),
                *(u[line].get(name, math.nan) for name in uncertain),
            ]
            for line, row in values.items()
        ]
        return cls(json.dumps([file, names, uncertain]).encode() + b"\n" + np.array(numbers, "<f8").tobytes())

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.packed).hexdigest()

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._every_row)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        chosen = self._numbers[index].tolist()
        return list(map(self._row, chosen)) if isinstance(index, slice) else self._row(chosen)

    @cached_property
    def _every_row(self) -> list[Row]:
        return self[:]

    def _row(self, numbers: list[float]) -> Row:
        def given(names: list[str], start: int) -> dict[str, float]:
            return {name: x for name, x in zip(names, numbers[start:], strict=False) if not math.isnan(x)}

        line, values = int(numbers[0]), given(self._names, 1)
        holds, u = values.pop(HOLDS, None), given(self._uncertain, 1 + len(self._names))
        return Row(values, None if holds is None else bool(holds), f"{self._file}:{line}", u, line)
