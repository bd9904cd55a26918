"""The table of the functions that an equation may call."""

from formulasheet.equations.functions import arrays, elementary, special

#: What an author can type, by its main name.
FUNCTIONS = {row.name: row for row in (*elementary.TYPED, *special.TYPED, *arrays.TYPED)}
#: Every function of a tree: those that are typed, their forms for matrices and complex numbers, and those of slopes.
ALL_FUNCTIONS = FUNCTIONS | {
    row.name: row for row in (*elementary.MEANT, *arrays.MEANT, *special.IN_SLOPES, *arrays.IN_SLOPES)
}
