"""What the prose beside a display says of its symbols."""

import pytest

from formulasheet.quantities.unit import declared_unit

DISPLAY = r"$$ F = m g x T_{0} \mathrm{Re} \vec{v} $$"


def glosses(findings):
    return [(each.latex, each.meaning, each.unit) for each in findings.displays[-1].glosses]


@pytest.mark.parametrize(
    ("after", "found"),
    [
        (
            r"where $m$ is the mass in kg, $g$ the acceleration of gravity, "
            r"and $\mathrm{Re}$ denotes the Reynolds number.",
            [
                ("m", "mass", "kg"),
                ("g", "acceleration of gravity", ""),
                (r"\mathrm{Re}", "Reynolds number", ""),
            ],
        ),
        (
            "Here $m$ is mass and $x(t)$ is the **position**, in m.",
            [("m", "mass", ""), ("x", "position", "m")],
        ),
        (r"with $\vec v$ the velocity, which is small.", [(r"\vec v", "velocity", "")]),
        ("where $T_0$ (K) is the temperature of the wall", [("T_0", "temperature of the wall", "K")]),
        ("where\n\n- $x$: position (m)\n- $F$ – force [N]", [("x", "position", "m"), ("F", "force", "N")]),
        ("| Sign | Name | Unit |\n|-|-|-|\n| $m$ | mass | kg |", [("m", "mass", "kg")]),
        ("-\u00a0$x$:\u00a0position", [("x", "position", "")]),
        ("where $q$ is the charge.", []),
        ("where $m$ is small and $g$ is fixed.", []),
        ("where $m$ is a constant and $g$ is the same as before.", []),
        ("where $m$ and $g$ are the mass and the gravity.", []),
        ("The product of $m$ and $g$ is the weight.", []),
        ("The slope of $x$ is the speed.", []),
        ("where $m g$ is the weight and $x^2$ the area.", []),
        ("Done.\n\nLater, $m$ is the order.", []),
        ("# Next\n\n- $m$: order", []),
    ],
)
def test_the_prose_after(find, after, found):
    assert glosses(find("a.md", f"{DISPLAY}\n\n{after}")) == found


@pytest.mark.parametrize(
    ("phrase", "unit"),
    [
        ("speed ($m s^{-1}$)", "m s⁻¹"),
        (r"flux (W\,m$^{-2}$)", "W m⁻²"),
        (r"speed in \si{\metre\per\second}", "m s⁻¹"),
        (r"width in $\mu m$", "μm"),
        (r"resistance in $\Omega$", "Ω"),
        ("angle, measured in degrees", "degrees"),
        ("ratio (dimensionless)", "1"),
        ("speed ($ms^{-1}$)", ""),
        ("temperature in degrees", ""),
        ("pressure in water", ""),
        ("change in $T$", ""),
        (r"flux in $\Omega$", ""),
        ("length (L)", ""),
        ("force (F)", ""),
        ("load (2)", ""),
    ],
)
def test_only_a_stated_unit_is_taken(find, phrase, unit):
    ((_, _, found),) = glosses(find("a.tex", f"{DISPLAY} where $F$ is the {phrase}."))
    assert found == unit and declared_unit(found or "1")


def test_the_prose_before_and_a_list_in_tex(find):
    text = rf"""
        \def\vel{{\vec{{v}}}} \[ m \] where $m$ is the order. Let $x$ be the length. % $g$ is the gap
        {DISPLAY}
        \begin{{description}} \item[$\vel$] velocity \item $F$ -- force~(N) \end{{description}}
        """
    assert glosses(find("a.tex", text)) == [
        (r"\vec{v}", "velocity", ""),
        ("F", "force", "N"),
        ("x", "length", ""),
    ]
