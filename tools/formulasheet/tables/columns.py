"""Cells to numbers, a block of rows at a time, so that a long log is never held as strings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from formulasheet.errors import SheetError
from formulasheet.quantities.numbers import could_be_thousands
from formulasheet.tables.cells import is_missing, read_cell
from formulasheet.tables.layout import split_header
from formulasheet.tables.table import Column, Skipped


@dataclass
class Tally:
    """Counts what is left out, and keeps the first."""

    skipped: Skipped | None = None

    def add(self, line: int, text: str) -> None:
        first = self.skipped or Skipped(0, line, text.strip()[:60])
        self.skipped = replace(first, count=first.count + 1)


@dataclass
class ColumnReader:
    """Gathers one column, and what its cells have shown of their decimal mark and unit."""

    number: int
    header: str
    decimal: str | None = None
    cell_unit: str | None = None
    unreadable: Tally = field(default_factory=Tally)
    blocks: list[NDArray[np.float64]] = field(default_factory=list)

    def read(
        self, cells: Sequence[str], lines: Sequence[int], table_decimal: str | None, strict: bool
    ) -> NDArray[np.float64]:
        """The next block's values. `table_decimal` is the mark that the other columns use."""
        joined = "\n".join(cells)
        decimal = self.decimal or table_decimal
        if self.decimal is None and decimal != ".":
            self._refuse_ambiguous(cells, lines, joined, "." if decimal else ",")
        # NumPy reads a block of plain numbers at once. It would take '1_000' for a number too.
        thousands = "." if decimal == "," else ","
        if "_" not in joined and thousands not in joined and not self.cell_unit:
            try:
                values = np.array(joined.replace(",", ".").split("\n") if "," in joined else cells, float)
            except ValueError:
                pass
            else:
                if not np.isinf(values).any():
                    self.cell_unit = ""
                    return values
        return self._read_each(cells, lines, decimal or ".", strict)

    def column(self) -> Column:
        name, unit = split_header(self.header)
        header = self.header
        if self.cell_unit and unit is None:
            header, unit = f"{header} ({self.cell_unit})".strip(), self.cell_unit
        values = np.concatenate(self.blocks)
        self.blocks.clear()
        return Column(self.number, header, name, unit, values, self.unreadable.skipped)

    def _refuse_ambiguous(self, cells: Sequence[str], lines: Sequence[int], joined: str, mark: str) -> None:
        if mark not in joined:
            return
        for line, cell in zip(lines, cells, strict=True):
            if could_be_thousands(cell, mark):
                text = cell.strip()
                raise SheetError(
                    f"'{text}' could be {text.replace(mark, '.')} or {text.replace(mark, '')}",
                    "Save the table with one decimal mark and no thousands separators",
                    line=line,
                )

    def _read_each(
        self, cells: Sequence[str], lines: Sequence[int], decimal: str, strict: bool
    ) -> NDArray[np.float64]:
        known = {cell: read_cell(cell, decimal) for cell in set(cells)}
        stated = split_header(self.header)[1]
        if self.cell_unit is None:
            units = Counter(number.unit for cell in cells if (number := known[cell]))
            self.cell_unit = units.most_common(1)[0][0] if units else None
            if stated and self.cell_unit and self.cell_unit != stated:
                raise SheetError(
                    f"column '{self.header}' holds values in {self.cell_unit}",
                    "Give the unit in the header only",
                    line=lines[0],
                )
        allowed = {self.cell_unit, stated, "" if stated or not strict else None}
        values = [np.nan] * len(cells)
        for index, cell in enumerate(cells):
            number = known[cell]
            if number and number.unit in allowed:
                values[index] = number.value
            elif not is_missing(cell):
                self.unreadable.add(lines[index], cell)
        return np.array(values)
