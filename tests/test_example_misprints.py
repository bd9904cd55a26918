"""A plausible misprint of each construct in the example sheet fails, against that sheet's own evidence."""

import shutil

import pytest

from sheets import result_of

#: The record, its text, and the misprint. The units still agree, so only the evidence can tell.
MISPRINTS = {
    "n for n - 1": ("S1", "/ (n - 1))", "/ n)"),
    "the wrong symbol held fixed": ("T7", "partial(T, V)_S", "partial(T, V)_p"),
    "a half lost before the ±": ("C5", "-R / (2 * L) ±", "-R / L ±"),
    "a sum that starts at 2": ("S1", "sum(x[i], i)", "sum(x[i], i, 2, n)"),
    "a slope's loads not centred": ("S2", "sum((x[i] - mean(x))^2, i)", "sum(x[i]^2, i)"),
    "a pseudoinverse with its sign lost": ("S2", "pinv(X)", "-pinv(X)"),
    "one tail for two": ("S3", "1 - α / 2", "1 - α"),
    "one factor too many": ("S4", "k, 1, n - 1)", "k, 1, n)"),
    "days drawn with replacement": ("S4", "binomial(N, n)", "binomial(N + n - 1, n)"),
    "an integral from the axis": ("M1", "x, -d, L - d)", "x, 0, L - d)"),
    "limits swapped": ("M2", "x, x_1, x_2)", "x, x_2, x_1)"),
    "a function at the wrong place": ("M2", "F(x)", "F(x - x_1)"),
    "a matrix's square dropped": ("M3", "skew(k)^2", "skew(k)"),
    "a cross product reversed": ("M3", "cross(k, v)", "cross(v, k)"),
    "a transposed block": ("M4", "[[R, p]", "[[R.T, p]"),
    "an inverse's offset not turned": ("M4", "-R.T @ p", "-p"),
    "a diagonal turned the wrong way": ("M5", "R @ diag(I_p) @ R.T", "R.T @ diag(I_p) @ R"),
    "an outer product added": ("M5", "- outer(r, r)", "+ outer(r, r)"),
    "a constant vector's digits swapped": ("M6", "[0, 0, -9.81]", "[0, 0, -9.18]"),
    "the identity for a zero block": ("K1", "[[A, B], [0, 0]] * T", "[[A * T, B * T], [0, eye]]"),
    "an exponential run backwards": ("K1", "exp(A * τ)", "exp(-A * τ)"),
    "the pole's mass left out": ("K2", "(M + m) * g", "M * g"),
    "a gain that ignores the noise": ("K3", "H.T + R)", "H.T)"),
    "a covariance that grows": ("K3", "eye - K @ H", "eye + K @ H"),
    "a matrix power off by one": ("K4", "A^(n - k)", "A^(n - k + 1)"),
    "minus j for j": ("C4", "1 / (j * ω * C)", "j / (ω * C)"),
    "a lost conjugate": ("C4", "conj(I)", "I"),
    "Fanning's factor for Darcy's": ("F3", "(64 / Re,", "(16 / Re,"),
    "a moved threshold": ("F3", "Re < 2300", "Re < 2000"),
    "branches swapped": ("F3", "Re < 2300", "Re > 2300"),
    "the exponent of the law in T and V": ("T3", "V_1^γ = p_2 * V_2^γ", "V_1^(γ - 1) = p_2 * V_2^(γ - 1)"),
    "a fit in kelvin": ("T4", 'unit = "°C", meaning = "temperature", example = 60, range = [1, 100]',
                        'unit = "K", meaning = "temperature", example = "60 °C", range = ["1 °C", "100 °C"]'),
    "a fit in hectopascals": ("T4", '"mmHg"', '"hPa"'),
    "Fermi's sign for Bose's": ("T5", "T)) - 1)", "T)) + 1)"),
    "the peak over wavelengths": ("T5", "3 + lambertw(-3 * exp(-3))", "5 + lambertw(-5 * exp(-5))"),
    "a series that starts at 1": ("T6", "k, 0, inf", "k, 1, inf"),
    "amplitudes added for powers": ("A1", "10 * log10(sum(10^(L[i] / 10)", "20 * log10(sum(10^(L[i] / 20)"),
    "a spectrum not folded": ("A2", "abs(mod(f + f_s / 2, f_s) - f_s / 2)", "mod(f, f_s)"),
}  # fmt: skip

#: The same, with the words that must name the place where the units disagree.
UNIT_MISPRINTS = {
    "m for 1/m": ("K2", "[0, 1 / M,", "[0, m,", "entry [2]"),
    "a length left out of one entry": ("K2", "g / (M * l)", "g / M", "entry [4, 3]"),
    "an entry declared in the wrong unit": ("K2", '"1/(kg m)"', '"m/kg"', "entry [4]"),
    "a covariance declared with m for 1/m": ("K3", 'columns = ["1/m", "s/m"] }, meaning = "covariance after',
                                             'columns = ["m", "s/m"] }, meaning = "covariance after', "entry [1, 1]"),
    "a lost transpose": ("K3", "P @ H.T @ inv", "P @ H @ inv", "entry ["),
    "an offset in the last row": ("M4", "[[R, p], [0, 1]]", "[[R, 0], [p.T, 1]]", "entry [4, 1]"),
    "a first moment for the second": ("M1", "m / L * x^2", "m / L * x", "integral("),
    "an exponent on one side only": ("T3", "V_2^γ", "V_2", "γ"),
}  # fmt: skip


@pytest.fixture(scope="module")
def misprinted(example_sheet, tmp_path_factory):
    """Verify one record with a misprint, alone in a sheet whose cache of evidence all these tests share."""
    root = tmp_path_factory.mktemp("misprints")
    shutil.copytree(example_sheet.root / "checks", root / "checks")
    (root / "formulas").mkdir()
    shutil.copy(example_sheet.root / "formulas" / "sources.toml", root / "formulas")

    def result(id_, right, wrong):
        text = example_sheet[id_].document.text
        assert text.count(right) == 1
        (root / "formulas" / "record.toml").write_text(text.replace(right, wrong), encoding="utf-8")
        return result_of(root, jobs=1)

    return result


@pytest.mark.parametrize(("id_", "right", "wrong"), MISPRINTS.values(), ids=MISPRINTS)
def test_a_misprint_fails_on_the_evidence(misprinted, id_, right, wrong):
    result = misprinted(id_, right, wrong)
    assert result.status == "failed"
    assert not result.unit_errors
    assert [check.error for check in result.checks if check.error] == []


@pytest.mark.parametrize(("id_", "right", "wrong", "place"), UNIT_MISPRINTS.values(), ids=UNIT_MISPRINTS)
def test_a_misprint_in_the_units_is_named(misprinted, id_, right, wrong, place):
    result = misprinted(id_, right, wrong)
    assert result.status == "failed"
    assert place in result.unit_errors[0]
