"""The ways in which a check gets its evidence. To add one, write its module and name it twice below."""

from formulasheet.evidence.call import CallKeys, LibraryCall
from formulasheet.evidence.consequence import Consequence, ConsequenceKeys
from formulasheet.evidence.function import FunctionKeys, SheetFunction
from formulasheet.evidence.rows import RowKeys, Rows
from formulasheet.evidence.special_case import SpecialCase, SpecialCaseKeys
from formulasheet.records.formula import Method
from formulasheet.records.models import CheckKeys

METHODS: tuple[type[Method], ...] = (SheetFunction, Rows, LibraryCall, SpecialCase, Consequence)


class CheckRecord(ConsequenceKeys, SpecialCaseKeys, CallKeys, RowKeys, FunctionKeys, CheckKeys):
    """One [[checks]] table."""
