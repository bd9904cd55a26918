"""The ways in which a check gets its evidence. A new one goes into `METHODS`, and its keys into `CheckRecord`."""

from formulasheet.evidence.consequence import Consequence, ConsequenceKeys
from formulasheet.evidence.function import FunctionKeys, SheetFunction
from formulasheet.evidence.library import CallKeys, LibraryCall
from formulasheet.evidence.measurement import MeasuredRows, MeasurementKeys
from formulasheet.evidence.rows import Rows
from formulasheet.evidence.special_case import SpecialCase, SpecialCaseKeys
from formulasheet.records.formula import Method
from formulasheet.records.models import CheckKeys

METHODS: tuple[type[Method], ...] = (SheetFunction, Rows, LibraryCall, SpecialCase, Consequence)
#: Those that a check of the kind `measurement` has in their place.
MEASURING: tuple[type[Method], ...] = (MeasuredRows,)


class CheckRecord(ConsequenceKeys, SpecialCaseKeys, CallKeys, MeasurementKeys, FunctionKeys, CheckKeys):
    """One [[checks]] table."""
