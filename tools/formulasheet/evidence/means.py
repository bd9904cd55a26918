"""What a check can have run on: a library, by its name, or one of the means here.

Each of these has a space, which no library's name has. Scripts read them in results.json, so they may not change.
"""

OWN_CODE = "own code"
RANDOM_DRAWS = "random draws"
KNOWN_VALUES = "known values"
PROOF = "symbolic proof"
REAL_READINGS = "real readings"
SIMULATED_READINGS = "simulated readings"

MEANINGS = {
    OWN_CODE: "a function of the sheet that was seen to use no library but NumPy and Python's own",
    RANDOM_DRAWS: "its function drew random numbers, be it a few poses or a large sample",
    KNOWN_VALUES: "rows that stand in the record or in a table file",
    PROOF: "algebra on the equation itself, done by SymPy",
    REAL_READINGS: "rows that were measured on a real thing",
    SIMULATED_READINGS: "rows that are judged as a measurement, but come from a simulation",
}
_SPELLINGS = {
    name.lower(): name for name in ("MuJoCo", "NumPy", "SciPy", "SymPy", "Pinocchio", "Boule", "Pint")
}


def library_name(imported_as: str) -> str:
    return _SPELLINGS.get(imported_as, imported_as)


def meaning_of(means: str) -> str:
    return MEANINGS.get(means) or f"the check used {means} while it ran"
