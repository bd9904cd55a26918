"""An error that stops the judge, in words for the author. It becomes one formula's result, and the run goes on."""

from formulasheet import limits
from formulasheet.deadline import OutOfTime
from formulasheet.errors import Problem, SheetError
from formulasheet.quantities.formatting import PLAIN
from formulasheet.records.formula import Formula


def seconds_for(formula: Formula) -> float:
    """How long each stage of judging may take."""
    return max([limits.JUDGING_SECONDS, *(check.timeout for check in formula.checks)])


def mishap(error: Exception) -> Problem:
    simplify = "Split the equation and name its parts, or give fewer points"
    match error:
        case SheetError():
            return error.problems[0]
        case OutOfTime():
            return Problem(
                f"judging took more than {PLAIN.value(error.args[0])} s", f"{simplify}; or raise timeout"
            )
        case MemoryError() | RecursionError():
            return Problem("the equation or its evidence is too large to judge", simplify)
    cause = f"the judge met a fault of its own ({type(error).__name__}: {error})"
    return Problem(cause, "Write the equation in another way, and report this with the record")
