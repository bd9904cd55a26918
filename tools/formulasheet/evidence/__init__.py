"""The ways in which a check gets its evidence. A new one goes into `METHODS`, and its keys into `CheckRecord`."""

from formulasheet.evidence.consequence import Consequence, ConsequenceKeys
from formulasheet.evidence.function import FunctionKeys, SheetFunction
from formulasheet.evidence.library import CallKeys, LibraryCall
from formulasheet.evidence.rows import RowKeys, Rows
from formulasheet.evidence.special_case import SpecialCase, SpecialCaseKeys
from formulasheet.records.formula import Method
from formulasheet.records.models import CheckKeys

METHODS: tuple[type[Method], ...] = (SheetFunction, Rows, LibraryCall, SpecialCase, Consequence)


class CheckRecord(ConsequenceKeys, SpecialCaseKeys, CallKeys, RowKeys, FunctionKeys, CheckKeys):
    """One [[checks]] table."""
