import math

import numpy as np
import pytest

from formulasheet.errors import SheetError
from formulasheet.pendulum.log import read_log
from formulasheet.pendulum.options import LogOptions
from logged_swings import clock, motion, table

TIME = clock(0, 3, 20)
ANGLE, RATE = motion(TIME)
DEGREES = np.degrees(ANGLE)
DEGREE = math.pi / 180
JITTER = np.random.default_rng(0).normal(0, 0.01, len(TIME))


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "log.txt").write_text(text, encoding="utf-8")
        return read_log(tmp_path / "log.txt", LogOptions(**options), "log.txt")

    return read


def assert_reads(log, values=ANGLE, signal="angle"):
    np.testing.assert_allclose(log.trace.time - log.trace.time[0], TIME, atol=1e-6)
    np.testing.assert_allclose(log.trace.values * (log.trace.unit.radians or 1), values, atol=1e-5)
    assert log.trace.signal == signal


@pytest.mark.parametrize(
    ("header", "per_second"),
    [
        *((header, 1) for header in ("Time (s)", "t", "time_s", "Zeit [s]", "Time in seconds", "t/s", "Sec")),
        *((header, 1e3) for header in ("t / ms", "millis", "timeMs", "TIME_MS", "time (milliseconds)", "ms")),
        *((header, 1e6) for header in ("t (µs)", "micros()", "timestamp_us")),
        ("stamp_ns", 1e9),
        *(
            (header, 1e3)
            for header in ("time {ms}", "Time <ms>", "Time [ms] Run 1", "time_ms_2", "ms_since_start")
        ),
        *(
            (header, 1e3)
            for header in ("Run 10: Time (ms)", "Time (ms) (raw)", '"Time, ms"', "t (in ms)", "t/ms #2")
        ),
        *((header, 1 / 60) for header in ("Time (min) Run #1", "Zeit in Minuten", "time_min_a")),
        *((header, 1 / 3600) for header in ("Time (h)", "t_h", "Zeit [Std]", "Time in hours", "t / hr")),
        ("Time (days)", 1 / 86400),
    ],
)
def test_spellings_of_time(read, header, per_second):
    assert_reads(read(table(f"theta_rad,{header}", ANGLE, TIME * per_second, digits=".12f")))


@pytest.mark.parametrize(
    ("header", "size", "signal"),
    [
        *(
            (h, DEGREE, "angle")
            for h in ("Angle (°)", "angle_deg", "θ / deg", "angleDeg", "Winkel in Grad", "deg")
        ),
        *(
            (h, 1, "angle")
            for h in ("theta_rad", "q [rad]", "Angle (radians)", "theta(rad)", "gyro_angle_rad")
        ),
        *(
            (h, 1, "rate")
            for h in ("omega_rad_s", "omega_rad/s", "w (rad s^-1)", "w / (rad/s)", "w_rad_per_s")
        ),
        *((h, DEGREE, "rate") for h in ("gz (°/s)", "gyro_dps", "rate [deg/sec]")),
        *((h, 1, "acceleration") for h in ("alpha (rad/s²)", "alpha_rad_s2", "a [rad/s^2]")),
        ("speed (rpm)", math.tau / 60, "rate"),
        *(
            (h, math.tau / 60, "rate")
            for h in ("w (rev/min)", "n [U/min]", "w_rev_per_min", "w (rev min^-1)")
        ),
        ("w (deg/ms)", 1e3 * DEGREE, "rate"),
        ("w (rps)", math.tau, "rate"),
        ("angle (arcmin)", DEGREE / 60, "angle"),
        *(
            (h, DEGREE, "angle")
            for h in ("Angle {deg}", "Angle <°> Run 2", "angle_deg (filtered)", "angle_deg_min")
        ),
        *(
            (h, 1, "angle")
            for h in ("Run 1 (20 deg): Angle (rad)", '"Angle, Ch 1+2 (rad) Run #10"', "arm/angle_rad")
        ),
        ("angle (mrad)", 1e-3, "angle"),
    ],
)
def test_spellings_of_the_signal(read, header, size, signal):
    assert_reads(read(table(f"t,{header}", TIME, ANGLE / size)), signal=signal)


@pytest.mark.parametrize(
    "options", [{"counts_per_turn": 4096}, {"unit": "4096 counts/rev"}, {"unit": "0.087890625 deg"}]
)
def test_counts(read, options):
    assert_reads(read(table("t,encoder_counts", TIME, ANGLE / math.tau * 4096), **options))


def test_counts_of_unknown_size_leave_the_amplitude_unknown(read):
    assert read(table("t,ticks", TIME, DEGREES)).trace.unit.radians is None


def test_a_phyphox_gyroscope_export(read):
    axes = ",".join(f'"Gyroscope {axis} (rad/s)"' for axis in "xyz")
    header = f'"Time (s)",{axes},"Absolute (rad/s)"'
    log = read(table(header, TIME, JITTER, RATE, -JITTER, abs(RATE), digits=".9E"))
    assert_reads(log, RATE, "rate")
    assert log.signal_source == "column 3 'Gyroscope y (rad/s)': rate in rad/s"


def test_a_tracker_export(read):
    x, y = 0.3 * np.sin(ANGLE), -0.3 * np.cos(ANGLE)
    text = table("mass A\nt\tx\ty\tθ", TIME, x, y, DEGREES, separator="\t").replace(".", ",")
    assert_reads(read(text, unit="deg"))
    assert_reads(read(table("mass A\nt,x,y", TIME, x, y), unit="m"), x)


def test_an_arduino_serial_monitor(read):
    lines = [
        f"09:15:{t + 0.01:06.3f} -> millis:{t * 1e3:.0f} angle_deg:{a:.4f}"
        for t, a in zip(TIME, DEGREES, strict=True)
    ]
    log = read("\n".join(["09:14:59.000 -> Ready", *lines]))
    assert_reads(log)
    assert log.time_source == "column 2 'millis' in ms"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (table("", TIME, DEGREES, separator=" "), {"unit": "deg"}),
        (table("", DEGREES), {"unit": "deg", "rate": 20}),
        (table("", TIME * 1000, DEGREES), {"unit": "°", "time_unit": "ms"}),
        (table("sample,angle (deg)", TIME * 20, DEGREES), {"rate": 20}),
        (table("n,time,angle (deg),Temp (°C)", TIME * 20, TIME, DEGREES, 20 + JITTER), {}),
        (table("t,a_rad,b_rad", TIME, JITTER, ANGLE), {"column": "3"}),
        (table("t,a_rad,b_rad", TIME, JITTER, ANGLE), {"column": "b", "time": "1"}),
        (table("t,theta_rad,omega_rad_s", TIME, ANGLE, RATE), {}),
        (table("time,t1", TIME, ANGLE), {"unit": "rad"}),
        (table("time_h_s,T (N)", TIME, ANGLE), {}),
        (table("t,theta_rad", TIME[::-1], ANGLE[::-1]), {}),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_choosing_columns(read, text, options):
    assert_reads(read(text, **options))


def test_a_missing_sample_keeps_its_place_in_a_log_without_times(read):
    log = read(table("", np.where(TIME == 1, np.nan, ANGLE)), rate=20, unit="rad")
    np.testing.assert_allclose(log.trace.time, TIME[TIME != 1])


def test_what_was_left_out_or_overruled_is_reported(read):
    lines = table("t,angle (deg)", TIME, ANGLE).splitlines()
    lines[5], lines[9] = "0.2,ovf", "reset"
    warnings = " ".join(read("\n".join([*lines, lines[-1]]), unit="rad").warnings)
    for words in ("'ovf' on line 6", "'reset' on line 10", "header gives the unit as deg", "repeat the time"):
        assert words in warnings


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (table("t,angle", TIME, ANGLE), {}, "--unit deg, --unit rad"),
        (table("Release at 20 deg\nt,angle", TIME, ANGLE), {}, "--unit deg, --unit rad"),
        (table("Released from 20 deg", ANGLE), {"rate": 20}, "--unit deg, --unit rad"),
        (table("angle_deg", DEGREES), {}, "--rate HZ"),
        (table("time,angle_deg", TIME * 1000, DEGREES), {}, "--time-unit"),
        (table("t,a_deg,b_deg", TIME, DEGREES, DEGREES[::-1]), {}, "Choose with --column"),
        (table("t1_s,t2_s,a_deg", TIME, TIME * 1.01, DEGREES), {}, "Choose with --time"),
        (table("t1_s,t2_s,a_deg", TIME, TIME + 1, DEGREES), {"window": (1, 3)}, "Choose with --time"),
        (table("angle_deg", DEGREES), {"rate": 20, "time_unit": "ms"}, "--rate and --time-unit both say"),
        (table("t,angle_deg", TIME, DEGREES), {"column": "angel_deg"}, "Did you mean 'angle_deg'"),
        (table("t,angle_deg", TIME % 2, DEGREES), {}, "log.txt:42: the clock jumps back from 1.95 s to 0 s"),
        (table("t,angle", TIME, DEGREES), {"unit": "dge"}, "--unit 'dge'"),
        (table("angle_deg", DEGREES), {"rate": math.nan}, "--rate is nan"),
        (table("t,angle_deg", TIME, DEGREES), {"window": (2, 1)}, "--window"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_is_ambiguous_asks_for_its_flag(read, text, options, message):
    with pytest.raises(SheetError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("comment", "simulated"), [("# SIMULATED in MuJoCo", True), ("# not simulated", False)]
)
def test_a_log_can_say_that_it_is_simulated(read, comment, simulated):
    assert read(table(f"{comment}\nt,theta_rad", TIME, ANGLE)).simulated is simulated


@pytest.mark.parametrize(
    ("header", "options", "cause"),
    [
        ("t (10 ms),theta_rad", {}, "unit of time in column 1"),
        ("t,theta_rad", {"time_unit": "10 ms"}, "is not known"),
        *(
            (f"{time},theta_rad", {}, "unit of time in column 1")
            for time in (
                "time_10ms",
                "t (1/100 s)",
                "Time (hh:mm:ss)",
                "Time (jiffies) Run 1",
                "Time in years",
            )
        ),
        *(
            (f"t,{h}", {}, "does not say its unit")
            for h in ("a (deg x100)", "a_deg_x10", "a (0.1 deg) Run 1")
        ),
        ("t,angle (0.1 deg)", {}, "does not say its unit"),
        ("t,angle", {"unit": "4096 counts/turn", "counts_per_turn": 1024}, "contradicts"),
    ],
)
def test_no_factor_of_a_unit_is_ignored(read, header, options, cause):
    with pytest.raises(SheetError, match=cause):
        read(table(header, TIME, ANGLE), **options)


def test_decimal_commas_in_only_some_columns_of_a_csv_are_refused(read):
    with pytest.raises(SheetError, match="the header has 2 columns and the rows have 3"):
        read(
            "t_ms,angle_deg\n"
            + "".join(f"{50 * n},{a:.2f}\n".replace(".", ",") for n, a in enumerate(DEGREES))
        )


@pytest.mark.parametrize(
    ("offset", "last"),
    [(0, lambda n: 7), (40, lambda n: 1), (40, lambda n: n % 2), (0, lambda n: n - 30)],
    ids=["a constant", "a constant after positive angles", "a flag", "signed numbers"],
)
def test_a_last_column_that_cannot_be_decimals_needs_no_name(read, offset, last):
    degrees = np.round(DEGREES).astype(int) + offset
    rows = "".join(f"{50 * n},{angle},{last(n)}\n" for n, angle in enumerate(degrees))
    assert_reads(read(f"t_ms,angle_deg\n{rows}"), np.radians(degrees))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("t_ms,angle_deg", lambda n, angle: f"{50 * n},{round(2 * angle) / 2}"),
        ("t_s,angle_deg", lambda n, angle: f"{n / 20:.2f},{round(angle)}"),
        ("t_ms,angle_deg,valid", lambda n, angle: f"{50 * n},{angle:.2f},1"),
    ],
    ids=["halves", "in the time", "before a named flag"],
)
def test_decimal_commas_are_not_taken_for_an_unnamed_column(read, header, row):
    rows = "".join(row(n, angle).replace(".", ",") + "\n" for n, angle in enumerate(DEGREES))
    with pytest.raises(SheetError, match="semicolons; otherwise name every column"):
        read(f"{header}\n{rows}")
