"""Bytes become text in one place, and every encoding that the manual promises opens."""

import random

import pytest

from formulasheet import SheetError, read_text
from formulasheet.pendulum.log import read_log
from formulasheet.pendulum.options import LogOptions
from formulasheet.tables.reading import read_table

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
WESTERN = ["angle (°)", "I (kg m²)", "t (µs)", "Höhe (µm)", "durée (s)", "ángulo (°)", "x ± 0.1 – y", "ä"]
BODY = "".join(f"{row / 100},{row * 37 % 100 / 10}\n" for row in range(500))


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file").write_bytes(content)
        return tmp_path / "file"

    return save


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize("rows", [BODY, "1,2\n3,4\n"], ids=["long", "short"])
def test_western_text_opens_in_every_encoding_with_any_line_ends(saved, encoding, rows):
    for header, line_end in zip(WESTERN, ["\n", "\r\n", "\r"] * 3, strict=False):
        text = f"n,{header}\n{rows}"
        file = saved(text.replace("\n", line_end).encode(encoding))
        assert read_text(file, "file", 10**6) == text
        assert read_table(file).columns[1].header == header


def test_utf_8_is_never_taken_for_a_code_page_however_dense_its_symbols(saved):
    rng = random.Random(0)
    for _ in range(300):
        text = f'title = "{"".join(rng.choices("ωθ₀²±×−≈≤°µΩ√πaxyz =*", k=rng.randint(1, 60)))}"\n'
        assert read_text(saved(text.encode()), "file", 10**6) == text


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1252", "Zeit (µs),Winkel (°)"),
        ("cp1250", "Čas (µs),Úhel výchylky (°)"),
        ("cp1251", "Время измерения (µs),Угол отклонения (°)"),
        ("cp1253", "Χρόνος (µs),Γωνία (°)"),
        ("cp932", "時間 (us),角度 (deg)"),
        ("cp949", "시간 (us),각도 (deg)"),
        ("gb18030", "时间 (us),角度 (deg)"),
    ],
)
def test_a_log_in_a_windows_code_page_gives_its_numbers_and_units(saved, encoding, header):
    plain = read_log(saved(f"t (us),angle (deg)\n{BODY}".encode()), LogOptions()).trace
    found = read_log(saved(f"{header}\n{BODY}".encode(encoding)), LogOptions()).trace
    assert (found.time.tolist(), found.values.tolist(), found.unit) == (
        plain.time.tolist(),
        plain.values.tolist(),
        plain.unit,
    )


def test_a_log_with_units_in_russian(saved):
    log = read_log(
        saved(f"Время измерения (мс),Угол отклонения (градусы)\n{BODY}".encode("cp1251")), LogOptions()
    )
    assert (log.time_source, log.trace.unit.text) == ("column 1 'Время измерения (мс)' in ms", "deg")


def test_line_noise_before_a_log_costs_no_row(saved):
    log = read_log(saved(b"\xff\x81\x98\xfd\x03\r\n" + f"t (s),angle (deg)\n{BODY}".encode()), LogOptions())
    assert len(log.trace.time) == 500


def test_what_is_no_text_is_refused_with_its_place(saved):
    with pytest.raises(SheetError, match=r"a\.toml:1: this is not text in a known encoding\. Save it"):
        read_text(saved(bytes(range(256))), "a.toml", 1000)
