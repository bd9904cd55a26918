"""The lesson on checking a model against reality."""

import math
import re
import shutil
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest

from formulasheet import simulate
from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.lessons.directives import read_page
from sheets import copy_records_and_checks

MODEL = "checks/models/pendulum.xml"


@pytest.fixture(scope="module")
def lesson_with(repository, tmp_path_factory, pages_of):
    """The lesson's HTML, and its model, in a copy of the sheet where only the bob's mass is edited."""

    def build(mass):
        root = copy_records_and_checks(repository, tmp_path_factory.mktemp("lesson"))
        (root / "site").mkdir()
        for file in (repository / "site").glob("validation.*"):
            shutil.copy(file, root / "site")
        model = (root / MODEL).read_text(encoding="utf-8")
        assert model.count('mass="0.200"') == 1
        (root / MODEL).write_text(model.replace('mass="0.200"', f'mass="{mass}"'), encoding="utf-8")
        return pages_of(load_sheet(root))[0]["lessons/validation.md"].body, root / MODEL

    return build


@pytest.fixture(scope="module")
def lesson(lesson_with):
    return lesson_with("0.200")[0]


@pytest.fixture(scope="module")
def heavier(lesson_with):
    return lesson_with("0.500")


@pytest.fixture(scope="module")
def source(repository):
    return (repository / "site" / "validation.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def shown(source, text_of):
    """What a page shows for each @value and @step, by the name of the value."""

    def read(body):
        patterns = {
            "value": r'<span class="fs-value">(?![^<]*</span><span class="fs-meaning)(.*?)</span>',
            "step": r'<div class="fs-step">.*?(<math(?:(?!<math).)*?</math>)</div>\s*</div>'
            r'(?!\s*<div class="fs-step-line">)',
        }
        found = {}
        for directive, pattern in patterns.items():
            names = re.findall(rf"@{directive}\((\w+)", source)
            for name, html in zip(names, re.findall(pattern, body, re.DOTALL), strict=True):
                found.setdefault(name, text_of(html).replace(" ", "").removeprefix("="))
        return found

    return read


def test_it_shows_the_reference_figures(lesson, shown):
    expected = {
        "k_model": "0.34433 N m/rad",
        "inertia": "0.0058208 kg m²",
        "period_model": "0.81693 s",
        "period_site": "0.81729 s",
        "g_site": "9.8014 m/s2",
        "k_site": "0.34403 N m/rad",
        "reading": "208.9 g",
        "t_zero": "2.3 ms",
        "t_peak": "49 ms",
        "peak_over_zero": "21.3",
        "best_cycles": "15.8",
        "cycles": "16",
        "duration": "13.1 s",
        "last_amplitude": "1.6°",
        "t_last": "7.0 ms",
        "relative_u_period": "0.057 %",
        "term_scale": "0.048 %",
        "term_lever": "0.30 %",
        "term_period": "0.11 %",
        "g_doubt": "0.01 %",
        "relative_u": "0.32 %",
        "largest": "the ruler",
        "relative_u_calipers": "0.14 %",
        "largest_with_calipers": "the period",
        "linear_sum": "0.47 %",
        "latitude_of_model": "49.2°",
        "g_excess": "0.088 %",
        "excess_in_anomalies": "8.6",
        "period_shift": "0.044 %",
        "amplitude_on_period": "0.048 %",
        "amplitude_on_inertia": "0.095 %",
        "friction_share": "0.15 %",
        "false_alarms": "4.55 %",
        "runs_per_alarm": "22",
    }
    found = shown(lesson)
    assert {name: found[name] for name in expected} == {
        name: text.replace(" ", "") for name, text in expected.items()
    }


def test_the_budget_has_the_four_instruments_largest_first(lesson):
    effects = re.findall(r"</th><td>(.*?)</td>", lesson)
    assert effects == ["0.30 %", "0.11 %", "0.048 %", "0.010 %", "0.32 %"]


def test_it_tells_the_limit_from_the_gap_that_is_surely_detected(lesson, text_of):
    text = text_of(lesson)
    assert re.search(r"wrong by exactly 0\.64 %,[^.]* detected only half the time", text)
    assert "To be caught 95 % of the time, it must be 1.17 %" in text


def test_it_says_what_its_figures_rest_on_and_no_step_leaves_a_claim(lesson, text_of):
    text = text_of(lesson)
    assert "This plan assumes that the friction then averages out" in text
    assert "Both the 4.55 % and the 95 % hold only if the stated uncertainties are true" in text
    assert "Warning:" not in text


def test_it_has_every_part_and_every_formula_of_its_module(lesson, text_of):
    parts = [text_of(heading) for heading in re.findall("<h2.*?</h2>", lesson)]
    assert [part.partition(":")[0] for part in parts] == [
        *("Key ideas", "The formulas", "Worked example", "Good practice", "Questions and answers"),
        *("To watch", "To read", "Sources"),
    ]
    assert sorted(re.findall('data-id="(.*?)"', lesson)) == [f"F9.0{number}" for number in range(1, 9)]


def test_every_element_is_closed(lesson, source):
    as_xml = re.sub(
        r"<math[^>]*>", "<math>", re.sub(r" data-[\w-]+(?=[ >])| hidden(?=>)|&nbsp;", "", str(lesson))
    )
    assert len(
        ElementTree.fromstring(f"<body>{as_xml}</body>").findall("div[@class='fs-step']")
    ) == source.count("@step")


def test_no_number_is_typed_into_the_prose(source):
    blocks = read_page(source)
    prose = [
        part.content
        for before, block in zip([blocks[0], *blocks], blocks, strict=False)
        for part in block.children or ()
        if part.type == "text" and before.type != "heading_open"
    ]
    assert re.findall(r"\d+", re.sub(r"F\d+\.\d+|steps 3 to 6", "", " ".join(prose))) == []


def test_changing_the_bobs_mass_changes_every_dependent_number(lesson, heavier, shown, text_of):
    before, after = shown(lesson), shown(heavier[0])
    assert {name for name in before if before[name] != after[name]} >= {
        *("bob_mass", "k_model", "inertia", "period_model", "k_site", "period_site", "reading", "sigma"),
        *("best_cycles", "cycles", "duration", "u_period", "relative_u_period", "timed_period"),
        *("corrected_period", "inertia_bench", "sigma_on_inertia", "term_scale", "term_period", "relative_u"),
        *("relative_u_perfect_scale", "relative_u_calipers", "largest_with_calipers", "linear_sum", "limit"),
        *("sure_gap", "sure_gap_calipers", "friction_share"),
    }
    independent = (
        "g_site",
        "latitude_of_model",
        "peak_over_zero",
        "term_lever",
        "false_alarms",
        "period_shift",
    )
    assert [after[name] for name in independent] == [before[name] for name in independent]
    stale = (
        "0.34433",
        "0.0058208",
        "0.81693",
        "0.81729",
        "208.9",
        "0.20893",
        "0.057 %",
        "0.64 %",
        "there are 16",
    )
    assert [text for text in stale if text not in text_of(lesson) or text in text_of(heavier[0])] == []


def test_the_new_numbers_are_those_of_the_edited_model_in_mujoco(heavier, shown):
    model = mujoco.MjModel.from_xml_path(str(heavier[1]))
    data = mujoco.MjData(model)
    data.qpos = 1.5707963267948966
    mujoco.mj_forward(model, data)
    trace = simulate(model, 1000, qpos=1e-4)
    after = int((trace.qpos[:, 0] < 0).argmax())
    above, below = trace.qpos[after - 1 : after + 1, 0]
    quarter = trace.time[after] + model.opt.timestep * below / (above - below)
    found = shown(heavier[0])
    assert found["k_model"] == f"{data.qfrc_bias[0]:#.5g}Nm/rad"
    assert found["inertia"] == f"{-data.qfrc_bias[0] / data.qacc[0]:#.5g}kgm²"
    assert found["period_model"] == f"{4 * quarter:#.5g}s"


@pytest.fixture(scope="module")
def figure(lesson, shown):
    """The number that the lesson shows for a value, without its unit."""
    found = shown(lesson)
    return lambda name: float(re.match(r"[\d.]+", found[name])[0])


@pytest.fixture(scope="module")
def growth(repository):
    """By how many percent MuJoCo's stiffness and inertia grow when one text of the model is replaced."""
    text = (repository / MODEL).read_text(encoding="utf-8")

    def properties(xml):
        model = mujoco.MjModel.from_xml_string(xml)
        data = mujoco.MjData(model)
        data.qpos = math.pi / 2
        mujoco.mj_forward(model, data)
        return np.array([data.qfrc_bias[0], -data.qfrc_bias[0] / data.qacc[0]])

    return lambda old, new: 100 * (properties(text.replace(old, new)) / properties(text) - 1)


def test_half_the_difference_of_the_two_readings_is_the_friction_and_their_mean_the_weight(figure):
    lowered, raised = figure("reading_lowered"), figure("reading_raised")
    per_gram = figure("g_site") * figure("lever") / 1000  # mN m
    rounding = 0.05  # g
    assert (raised - lowered) / 2 * per_gram == pytest.approx(figure("friction"), abs=rounding * per_gram)
    assert (raised + lowered) / 2 == pytest.approx(figure("reading"), abs=rounding)
    errors = np.random.default_rng(1).normal(0, figure("scale"), (2, 100_000))
    scatter = np.std((errors[1] - errors[0]) / 2 * per_gram) / figure("friction")
    assert 100 * scatter == pytest.approx(figure("friction_doubt"), abs=0.5)


def test_with_an_uncertain_model_only_the_wider_limit_keeps_the_rate_of_false_alarms(figure, growth):
    assert growth("-0.168", "-0.1685")[1] == pytest.approx(figure("u_model"), abs=0.005)
    rng = np.random.default_rng(1)
    for bench, limit in (("relative_u", "wide_limit"), ("relative_u_calipers", "wide_limit_calipers")):
        gaps = abs(rng.normal(0, figure(bench), 200_000) - rng.normal(0, figure("u_model"), 200_000))
        assert 100 * np.mean(gaps > figure(limit)) == pytest.approx(figure("false_alarms"), abs=0.3)
        assert np.mean(gaps > figure("limit")) > 0.25


def test_each_fault_moves_the_stiffness_and_the_inertia_as_in_mujoco(figure, growth):
    def row(fault):
        return [figure(f"{fault}_on_stiffness"), figure(f"{fault}_on_inertia")]

    def rounded(shares):
        return [float(f"{share:.2g}") for share in shares]

    assert row("slip") == rounded(growth("-0.168", "-0.169"))
    assert row("mass") == rounded(growth('mass="0.200"', 'mass="0.202"'))
    assert row("scale") == [figure("excess")] * 2
    assert rounded(growth("<joint ", '<joint armature="5e-5" ')) == [0, figure("rotor_on_inertia")]


def test_readings_across_one_period_of_cogging_give_its_peak_and_average_to_gravity(figure):
    """The motor is a ring of magnets, each of which is drawn to every tooth that is near."""
    teeth, magnets = (np.arange(figure(name)) * math.tau / figure(name) for name in ("slots", "poles"))

    def torque(angles):
        apart = np.add.outer(angles, np.subtract.outer(magnets, teeth))
        return -np.sum(np.sin(apart) * np.exp(1000 * (np.cos(apart) - 1)), axis=(1, 2))

    turn = torque(np.linspace(0, math.tau, 8192, endpoint=False))
    period = math.tau / np.abs(np.fft.rfft(turn)).argmax()
    assert math.degrees(period) == pytest.approx(figure("cogging_period"), abs=0.05)
    peak = figure("cogging") / (figure("g_site") * figure("lever") / 1000)  # g
    assert peak == pytest.approx(figure("cogging_reading"), abs=0.05)
    assert 100 * peak / figure("reading") == pytest.approx(figure("cogging_share"), abs=0.005)
    for start in (0, 0.003, 0.02):
        shares = torque(start + np.arange(figure("positions")) * period / figure("positions")) / turn.max()
        assert abs(shares.mean()) < 1e-6
        assert 0.9 < np.ptp(shares) / 2 < 1.001


def test_it_says_what_to_do_when_bench_and_model_disagree(lesson, text_of):
    section = text_of(lesson).partition("7. If they disagree")[2].partition("Carry it out")[0]
    assert re.search("Measure again.*Test the bench.*Change only what you can confirm.*on new data", section)
