"""Limits on what a record may ask for. Each is far above real use, so that a refusal can be quick."""

RECORD_BYTES = 1_000_000
SOURCES_BYTES = 20_000_000
MODEL_BYTES = 200_000_000
EQUATIONS = 50
SYMBOLS = 200
EQUATION_LENGTH = 2_000
NESTING = 30
TREE_DEPTH = 120
EXPONENT = 1_000
DERIVATIVE_ORDER = 4
DERIVATIVE_NODES = 200_000
UNIT_LENGTH = 200
UNIT_EXPONENT = 20
MATRIX_SIDE = 1_000
POINTS = 10_000
ROWS = 100_000
EVIDENCE_NUMBERS = 20_000_000
TIMEOUT_SECONDS = 86_400
JUDGING_SECONDS = 20
ADVICE_SECONDS = 5
#: Of one sum or product at one point. Sums inside each other share it.
TERMS = 1_000_000
INTEGRAL_NESTING = 3
#: Of a vector or a matrix whose entries differ in their units.
MIXED_SIDE = 50
#: What authors' macros may put into one piece of math: characters in all, and uses of a macro.
MACRO_TEXT = 50_000
MACRO_USES = 2_000
#: Of a document that is imported. A notebook also holds its pictures.
DOCUMENT_BYTES = 20_000_000
NOTEBOOK_BYTES = 200_000_000
#: The files that one document takes in, and how deep they lie in each other.
DOCUMENT_FILES = 1_000
DOCUMENT_NESTING = 20
#: The characters of one display or one definition in a document.
DISPLAY_LENGTH = 20_000
