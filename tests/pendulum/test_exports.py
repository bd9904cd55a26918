"""Logs in the layouts that loggers export, in an English and a German locale."""

import json
import re
import shlex
import struct
import zipfile

import numpy as np
import pytest

from formulasheet.cli import main
from logged_swings import PERIOD, clock, motion

TIME = clock(0, 6, 40)
ANGLE, RATE = motion(TIME)
DEGREES = np.degrees(ANGLE)
NOISE = np.random.default_rng(0).normal(0, 0.003, (3, len(TIME)))
LATE = 0.001 + np.abs(NOISE[0])  # s, from a sample to its arrival at the computer
EPOCH = 1_700_000_000
NANOSECONDS = [EPOCH * 10**9 + round(time * 1e9) for time in TIME]
# A second run, which is shorter, is sampled faster, and is of a pendulum with half the period.
TIME_2, ANGLE_2 = TIME[:160] / 2, ANGLE[:160]
# Readings have four decimals and 32 samples a cycle, which leaves 1e-5. Gyroscope noise of 0.1 % leaves 3e-5.
CLOSE = 1e-4


def rows(header, *columns, separator=","):
    """A column may be one word for all rows, or shorter than the others."""

    def cell(column, row):
        value = column if isinstance(column, str) else column[row] if row < len(column) else ""
        return f"{value:.4f}" if isinstance(value, float) else str(value)

    lines = (separator.join(cell(column, row) for column in columns) for row in range(len(TIME)))
    return "\n".join([header, *lines] if header else lines) + "\n"


def of_day(times, mark="."):
    return [f"14:07:{time:06.3f}".replace(".", mark) for time in times]


def german(text):
    """As a German computer saves it."""
    if "\t" not in text:
        text = text.replace(",", ";")
    for english, word in {
        "Time": "Zeit",
        "Angular Velocity": "Winkelgeschwindigkeit",
        "Angle": "Winkel",
        "Run #": "Durchlauf Nr. ",
        "Run": "Messung",
        "Latest": "Aktuell",
        "Gyroscope": "Drehrate",
        "Absolute": "Betrag",
    }.items():
        text = text.replace(english, word)
    return re.sub(r"(?<=\d)\.(?=\d)", ",", text)


def two_runs(header, **options):
    return rows(header, TIME_2, ANGLE_2, TIME, ANGLE, **options)


GYROSCOPE = '"Time (s)","Gyroscope x (rad/s)","Gyroscope y (rad/s)","Gyroscope z (rad/s)","Absolute (rad/s)"'
LVM = (
    "LabVIEW Measurement\t\nWriter_Version\t2\nSeparator\tTab\nX_Columns\tOne\nTime_Pref\tRelative\n"
    "Date\t2024/03/05\nTime\t14:07:00.25\n***End_of_Header***\t\n\nChannels\t1\t\nSamples\t240\t\n"
    "X_Dimension\tTime\t\nX0\t0.0000000000000000E+0\t\nDelta_X\t0.025000\t\n***End_of_Header***\t\t\n"
)
SECONDS, FRACTIONS = zip(*(divmod(stamp, 10**9) for stamp in NANOSECONDS), strict=True)

# The text, and the flags that it needs.
LOCALISED = {
    "phyphox": (rows(GYROSCOPE, TIME, NOISE[0], NOISE[1], RATE, abs(RATE)), ""),
    "phyphox, tilted": (rows(GYROSCOPE, TIME, 0.6 * RATE, NOISE[1], -0.8 * RATE, abs(RATE)), ""),
    "Capstone": (
        rows(
            "Time (s) Run #1,Angle (rad) Run #1,Angular Velocity (rad/s) Run #1,Position (m) Run #1",
            *(TIME, ANGLE, ["", "", *RATE[2:]], 0.024 * ANGLE),
        ),
        "",
    ),
    "Capstone, two runs": (
        two_runs("Time (s) Run #1,Angle (rad) Run #1,Time (s) Run #10,Angle (rad) Run #10"),
        "--column 4",
    ),
    "Capstone, runs above the header": (
        two_runs(
            "Run #1\tRun #1\tRun #2\tRun #2\nTime (s)\tAngle (rad)\tTime (s)\tAngle (rad)", separator="\t"
        ),
        "--column 4",
    ),
    "SPARKvue": (
        rows(
            "Date and Time Run 1,Time (s) Run 1,Angle (°) Run 1",
            *([f"2024-03-05 14:07:{int(time):02}" for time in TIME], TIME, DEGREES),
        ),
        "",
    ),
    "Logger Pro": (
        two_runs('"Run 2: Time (s)","Run 2: Angle (rad)","Latest: Time (s)","Latest: Angle (rad)"'),
        "--column 4",
    ),
    "Logger Pro, as text": (
        rows(
            "Vernier Format 2\nswing.cmbl 5/3/2024 14:07:00\nRun 1\nTime\tAngle\nt\tAng\ns\trad\n",
            *(TIME, ANGLE),
            separator="\t",
        ),
        "",
    ),
    "Graphical Analysis": (
        two_runs("Data Set 1:Time(s),Data Set 1:Angle(rad),Data Set 2:Time(s),Data Set 2:Angle(rad)"),
        "--time 3",
    ),
    "Tracker": (
        rows("mass A\nt\tx\ty\tθr", TIME, np.sin(ANGLE), -np.cos(ANGLE), DEGREES - 90, separator="\t"),
        "--unit deg",
    ),
    "Physics Toolbox": (
        rows("time,wx (rad/s),wy (rad/s),wz (rad/s),", TIME, NOISE[0], RATE, NOISE[1], ""),
        "",
    ),
    "Physics Toolbox, with the time of day": (
        rows(
            "time,gFx,gFy,gFz,wx,wy,wz",
            *(of_day(TIME, ":"), 0.1 * ANGLE, 3 * np.cos(ANGLE), NOISE[2], NOISE[0], NOISE[1], RATE),
        ),
        "--unit rad/s",
    ),
    "LabVIEW": (rows(LVM + "X_Value\tAngle\tComment", TIME, DEGREES, separator="\t"), "--unit deg"),
    "LabVIEW, a graph": (
        rows("Time - Plot 0\tAmplitude - Plot 0", TIME, DEGREES, separator="\t"),
        "--unit deg",
    ),
    "a time of day": (rows("Time (hh:mm:ss),Angle (deg)", of_day(TIME), DEGREES), ""),
    "a column of text": (rows("Time (s),State,Angle (deg),Note", TIME, "free", DEGREES, ["let go"]), ""),
    "turns a minute": (
        rows("Time [min],w (rev/min)", [f"{t / 60:.8f}" for t in TIME], RATE * 30 / np.pi),
        "",
    ),
}
EXPORTS = {
    **LOCALISED,
    **{f"{name}, German": (german(text), flags) for name, (text, flags) in LOCALISED.items()},
    "PlotJuggler": (
        rows(
            "__time,/joint_states/header/stamp,/joint_states/arm/position,/joint_states/hinge/position,"
            "/joint_states/hinge/velocity",
            *(EPOCH + TIME + LATE, EPOCH + TIME, 0.25 + 0.0015 * (NOISE[1] > 0), ANGLE, RATE),
        ),
        "--unit rad",
    ),
    "PlotJuggler, ROS 2": (
        rows(
            "__time,/js/header/stamp/nanosec,/js/header/stamp/sec,/js/hinge/position",
            *(EPOCH + TIME + LATE, FRACTIONS, SECONDS, ANGLE),
        ),
        "--unit rad",
    ),
    "rostopic": (
        rows(
            "%time,field.header.seq,field.header.stamp,field.header.frame_id,field.name0,field.position0,"
            "field.velocity0",
            [stamp + round(late * 1e9) for stamp, late in zip(NANOSECONDS, LATE, strict=True)],
            *(range(len(TIME)), NANOSECONDS, "", "hinge", ANGLE, RATE),
        ),
        "--unit rad",
    ),
    "ros2 topic echo": (rows("", SECONDS, FRACTIONS, "base", "hinge", ANGLE, "0.0"), "--unit rad"),
    "Sensor Logger": (
        rows("time,seconds_elapsed,z,y,x", NANOSECONDS, TIME + 0.07, RATE, NOISE[0], NOISE[1]),
        "--unit rad/s",
    ),
    "Arduino": (
        rows("time,angle", [round(1e3 * time) for time in TIME], DEGREES),
        "--time-unit ms --unit deg",
    ),
    "Arduino, with stamps": (
        rows("", of_day(TIME), "->", "Angle:", DEGREES, "deg", separator=" "),
        "",
    ),
    "Arduino, with stamps and its own clock": (
        rows("", of_day(TIME + 2 * LATE), "-> millis:", 1e3 * TIME, "angle:", DEGREES, separator=" "),
        "--unit deg",
    ),
}


@pytest.fixture
def swing(tmp_path, capsys):
    """Runs the command on a text, and gives its results or else its message."""

    def swing(text, flags="", command=None):
        path = tmp_path / "Gyroscope 1.csv"
        path.write_text(text, encoding="utf-8")
        status = main(command or ["swing", str(path), "--json", "--no-plot", *shlex.split(flags)])
        output = capsys.readouterr()
        return output.err if status == 2 else json.loads(output.out)

    return swing


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_period(swing, name):
    found = swing(*EXPORTS[name])
    assert isinstance(found, dict), found
    assert found["period_s"] == pytest.approx(PERIOD, rel=CLOSE)
    assert found["warnings"] == []


@pytest.mark.parametrize(
    "name", ["PlotJuggler", "rostopic", "ros2 topic echo", "Sensor Logger", "Arduino", "Tracker", "LabVIEW"]
)
def test_the_one_message_ends_with_a_command_that_works(swing, name):
    text, flags = EXPORTS[name]
    message = swing(text)
    assert all(flag in message for flag in re.findall(r"--\S+ \S+", flags))
    _, *command = shlex.split(message.splitlines()[-1])
    assert swing(text, command=command)["period_s"] == pytest.approx(PERIOD, rel=CLOSE)


def xls(headers, *columns):
    """An Excel 97 workbook with one worksheet, of between 4 and 60 kB."""

    def record(kind, layout="", *fields):
        return struct.pack(f"<HH{layout}", kind, struct.calcsize(f"<{layout}"), *fields)

    def start(part):
        return record(0x809, "HH12x", 0x600, part)

    book = start(5) + record(0x85, "IHBB8s", 44, 0, 8, 0, b"Raw Data") + record(0xA) + start(0x10)
    for place, (header, column) in enumerate(zip(headers, columns, strict=True)):
        book += record(0x204, f"4HB{len(header)}s", 0, place, 0, len(header), 0, header.encode())
        book += b"".join(record(0x203, "3Hd", row, place, 0, value) for row, value in enumerate(column, 1))
    book += record(0xA)
    # The container: a header, and then sectors with the table of sectors, the directory and the workbook.
    sectors = -(-len(book) // 512)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x8i", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0
    )
    chain = struct.pack(f"<{sectors + 2}i", -3, -2, *range(3, sectors + 2), -2)
    directory = b"".join(
        struct.pack("<64sHBB3i36xiQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, -1, -1, *place)
        for name, kind, place in (("Root Entry", 5, (1, -2, 0)), ("Workbook", 2, (-1, 2, len(book))))
    )
    tables = (header + bytes(4)).ljust(512, b"\xff") + chain.ljust(512, b"\xff")
    return tables + directory.ljust(512, b"\0") + book.ljust(512 * sectors, b"\0")


@pytest.mark.parametrize("name", ["export.xls", "export.zip"])
def test_phyphoxs_workbook_and_archive_need_no_flag(swing, tmp_path, name):
    (tmp_path / "export.xls").write_bytes(xls(["Time (s)", "Rotation z (rad/s)"], TIME, RATE))
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("Raw Data.csv", EXPORTS["phyphox, German"][0])
        archive.writestr("meta/device.csv", "property;value\nversion;1.1.16\n")
    found = swing("", command=["swing", str(tmp_path / name), "--json", "--no-plot"])
    assert found["period_s"] == pytest.approx(PERIOD, rel=CLOSE)


def test_the_clock_the_column_and_the_units_are_asked_for_together(swing):
    faster = motion(1.1 * TIME)[0]
    message = swing(rows("time_a,time_b,p,q", 1e3 * TIME, 1.1e3 * TIME, ANGLE, faster), "--window 0 5")
    *problems, _, command = message.splitlines()
    causes = ["the swing could be", "the time could be", "unit of time", "does not say its unit"]
    assert all(cause in problem for cause, problem in zip(causes, problems, strict=True))
    assert {"--time", "--time-unit", "--column", "--unit", "--window"} < set(command.split())


def test_what_cannot_be_guessed_is_left_to_fill_in(swing):
    message = swing(rows("", [round(650 * angle) for angle in ANGLE]))
    assert "fill in HZ and N" in message
    assert "--rate HZ --counts-per-turn N" in message


def test_runs_that_differ_are_listed_with_their_periods(swing):
    message = swing(EXPORTS["Logger Pro"][0])
    assert (
        "'Run 2: Angle (rad)', which gives 0.4 s, or column 4 'Latest: Angle (rad)', which gives 0.8 s"
        in message
    )


def test_what_was_taken_without_asking_is_said(swing):
    found = swing(*EXPORTS["PlotJuggler"])
    assert re.match(r"column 2 .* since 1970; it keeps pace with column 1 '__time'", found["time_source"])
    assert re.match(
        r"column 4 .*; column 3 '/joint_states/arm/position' barely moves", found["signal_source"]
    )
    found = swing(rows("t,a_deg,b_rad,noise_deg", TIME, DEGREES, -ANGLE, 10 + 500 * NOISE[0]))
    assert found["period_s"] == pytest.approx(PERIOD, rel=CLOSE)
    assert re.search(r"gives 0.8 s; column 4 'noise_deg' shows no free swing", found["signal_source"])


@pytest.mark.parametrize(
    ("rival", "flag"),
    [
        (rows("t,a_rad,b_rad", TIME, ANGLE, motion(TIME, sigma=0.2)[0]), "--column"),
        (rows("t,a_rad,b_rad", TIME, ANGLE, motion(1.002 * TIME)[0]), "--column"),
        (rows("t,a_rad,b_rad", TIME, 0.02 * ANGLE, ANGLE * (TIME < 1)), "--column"),
        (rows("__time,/js/header/stamp,/js/angle_rad", EPOCH + 2 * TIME, TIME, ANGLE), "--time"),
    ],
    ids=["another decay", "another period", "a larger swing, cut short", "a simulation at half speed"],
)
def test_a_choice_that_makes_a_difference_is_asked_for(swing, rival, flag):
    assert f"Choose with {flag}" in swing(rival)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (rows("n,t (s),a (rad),t (s),a (rad)", range(len(TIME)), TIME, ANGLE, TIME / 2, ANGLE), 3),
        (rows("n,t (s),a (rad),t (s),a (rad)", range(len(TIME)), TIME / 2, ANGLE, TIME, ANGLE), 5),
        (rows("a (rad),t (s),a (rad),t (s)", ANGLE, TIME / 2, ANGLE, TIME), 3),
        (rows("t1 (s),t2 (s),a1 (rad),a2 (rad)", TIME / 2, TIME, ANGLE, ANGLE), 4),
    ],
    ids=["first of two", "second of two", "clocks last", "clocks together"],
)
def test_runs_of_one_length_keep_their_own_clocks(swing, text, column):
    assert swing(text, f"--column {column}")["period_s"] == pytest.approx(PERIOD, rel=CLOSE)


def test_the_clock_of_another_run_is_warned_of(swing):
    found = swing(EXPORTS["Logger Pro"][0], "--time 1 --column 4")
    assert "seems to be column 3 'Latest: Time (s)'" in " ".join(found["warnings"])
    assert "Left out 80 reading(s) that have no time" in " ".join(found["warnings"])


@pytest.mark.parametrize(("unit", "step", "period"), [("min", 0.05, 120), ("s", 1, 30), ("h", 0.01, 1080)])
def test_a_slow_swing_keeps_the_unit_before_its_run(swing, unit, step, period):
    seconds = step * {"s": 1, "min": 60, "h": 3600}[unit] * np.arange(len(TIME))
    angle = motion(seconds * PERIOD / period)[0]
    found = swing(rows(f"Time ({unit}) Run #1,Angle (rad) Run #1", float(step) * np.arange(len(TIME)), angle))
    assert found["period_s"] == pytest.approx(period, rel=CLOSE)
