"""`import FILE`, as a lecturer uses it."""

import json
import tomllib

import pytest

import formulasheet
from formulasheet.cli import main
from formulasheet.loading.sheet import load_usable_part
from sheets import edit

NOTES = r"""\documentclass{article}
\newcommand{\vel}[1]{v_{#1}}
\begin{document}
\section{Motion}
\begin{equation}\label{eq:speed}
  \vel{1} = \vel{0} + a t
\end{equation}
where $a$ is the acceleration in m/s$^2$.
\begin{align}
  P &= I^2 R \label{eq:power} \\
  T &= m(g + a) \label{eq:lift}
\end{align}
\[ \nabla \cdot \mathbf{B} = 0 \]
\end{document}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def imported(folder, text, name="notes.md", *options):
    """Each record of the sheet by its ID, after importing this text."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    assert main(["import", name, *options]) == 0
    records = [tomllib.loads(path.read_text(encoding="utf-8")) for path in folder.glob("formulas/*/*.toml")]
    assert len({record["id"] for record in records}) == len(records)
    return {record["id"]: record for record in records}


def equations(records):
    return {id_: record.get("equations") for id_, record in records.items()}


def test_every_display_becomes_a_draft_that_loads_and_calculates(folder, capsys):
    records = imported(folder, NOTES, "notes.tex")
    assert equations(records) == {
        "eq-speed": ["v_1 = v_0 + a * t"],
        "eq-power": ["P = I^2 * R"],
        "eq-lift": ["T = m * (g + a)"],
        "notes-4": None,
    }
    assert records["notes-4"]["shown"] == [r"\nabla \cdot \mathbf{B} = 0"]
    assert all(record["draft"] and record["title"] == "Motion" for record in records.values())
    assert records["eq-speed"]["symbols"]["a"]["meaning"] == "acceleration"
    assert "4 drafts (4 new): 3 read whole, 0 in part, 1 only shown" in capsys.readouterr().out
    assert main(["verify", "--no-site"]) == 0
    results = json.loads((folder / "build/results.json").read_text(encoding="utf-8"))
    assert [(each["draft"], each["status"]) for each in results["formulas"]] == [(True, "unchecked")] * 4
    with pytest.warns(UserWarning, match="is a draft|are not known"):
        assert formulasheet.load(folder)["eq-power"].evaluate(I=3, R=2).value == pytest.approx(18)


def test_a_draft_keeps_its_source_and_its_doubts_in_a_comment(folder):
    imported(folder, NOTES, "notes.tex")
    text = (folder / "formulas/notes/eq-lift.toml").read_text(encoding="utf-8")
    assert "# From notes.tex:9:" in text and r"#     T &= m(g + a) \label{eq:lift}" in text
    assert "m(g + a) is read as a product; it could be a function" in text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "Text\n\n$$\nF = ma\n$$ (newton)\n"),
        ("a.md", "Text\n\n\\\\[ F = ma \\label{newton} \\\\]\n"),
        ("a.rst", "Text\n\n.. math::\n   :label: newton\n\n   F = ma\n"),
        (
            "a.ipynb",
            json.dumps({"cells": [{"cell_type": "markdown", "source": [r"$$F = ma \label{newton}$$"]}]}),
        ),
    ],
)
def test_each_format(folder, name, text):
    assert equations(imported(folder, text, name)) == {"newton": ["F = m * a"]}


def test_macros_come_from_a_file_and_from_the_sheet(folder):
    (folder / "defs.tex").write_text(r"\def\half{\frac12}")
    (folder / "formulas").mkdir()
    (folder / "formulas/sheet.toml").write_text("[macros]\nsq = '{#1}^2'\n")
    records = imported(folder, r"$$E = \half m \sq{v}$$", "a.md", "--macros", "defs.tex")
    assert equations(records) == {"a-1": ["E = 1 / 2 * m * v^2"]}


def test_a_macro_without_end_costs_only_its_own_display(folder):
    records = imported(folder, "\\def\\a{\\a\\a}\n\\[ x = \\a \\]\n\\[ y = 2z \\]", "a.tex")
    assert records["a-1"]["shown"] == [r"x = \a"]
    assert records["a-2"]["equations"] == ["y = 2 * z"]


def test_quantities_become_constants_and_bounds_give_their_unit(folder):
    text = r"$$W = 9.81\,\mathrm{m/s^2} \cdot m$$ and $$y = \sin(x + 30^\circ), \quad x < 10^\circ$$"
    first, second = (record for _, record in sorted(imported(folder, text).items()))
    assert first["equations"] == ["W = given * m"] and first["symbols"]["given"]["value"] == "9.81 m/s^2"
    assert second["equations"] == [{"is": "y = sin(x + (30 * pi / 180))", "when": "x < '10 °'"}]
    assert not load_usable_part(folder)[0].faulty_drafts


class TestTheSheetsSymbols:
    @pytest.fixture(autouse=True)
    def sheet(self, folder):
        (folder / "formulas").mkdir()
        (folder / "formulas/sheet.toml").write_text(
            "[symbols]\n"
            'm = { unit = "kg", meaning = "mass" }\n'
            'c = { unit = "m/s", meaning = "speed of light", value = "codata:c" }\n'
            'e = { unit = "C", meaning = "elementary charge", value = "codata:e" }\n'
            'KE = { unit = "J", meaning = "kinetic energy" }\n'
        )

    def test_are_taken(self, folder):
        (record,) = imported(folder, "$$KE = m c^2 e^{-x}$$").values()
        assert record["equations"] == ["KE = m * c^2 * exp(-x)"]
        assert list(record["symbols"]) == ["x"]

    def test_give_way_to_the_prose(self, folder):
        (record,) = imported(folder, "$$Q = m c$$ where $c$ is the specific heat.").values()
        assert record["symbols"]["c"] == {"unit": "?", "meaning": "specific heat"}

    def test_give_way_to_another_value(self, folder):
        (record,) = imported(folder, r"$$c = 343\,\mathrm{m/s}$$").values()
        assert record["symbols"]["c"]["value"] == "343 m/s"


class TestImportingAgain:
    TEXT = "$$F = ma$$\n\n$$p = mv$$\n"

    @pytest.fixture
    def second(self, folder):
        imported(folder, self.TEXT)
        return folder / "formulas/notes/notes-2.toml"

    def test_changes_nothing(self, folder, second, capsys):
        before = second.read_bytes()
        assert len(imported(folder, self.TEXT)) == 2
        assert second.read_bytes() == before and "(2 unchanged)" in capsys.readouterr().out

    def test_an_unedited_draft_follows_its_source(self, folder, second):
        assert imported(folder, "$$F = ma$$\n\n$$V = IR$$\n")["notes-2"]["equations"] == ["V = I * R"]

    def test_other_line_ends_are_no_edit(self, folder, second):
        second.write_bytes(second.read_bytes().replace(b"\n", b"\r\n"))
        assert imported(folder, self.TEXT.replace("mv", "mu"))["notes-2"]["equations"] == ["p = m * u"]

    @pytest.mark.parametrize(
        ("old", "new"),
        [('"?"', '"kg"'), ("draft = true\n", ""), ("# Imported", "# Mine\n# Imported"), ("# Imported", "#")],
    )
    def test_any_edit_is_kept_even_if_the_source_changes(self, folder, second, old, new):
        edited = edit(second, old, new)
        assert len(imported(folder, self.TEXT.replace("p = mv", "p = 2mv"))) == 2
        assert second.read_bytes() == edited

    def test_an_inserted_display_displaces_no_other(self, folder, second):
        edited = edit(second, 'id = "notes-2"', 'id = "momentum"')
        records = imported(folder, "$$V = IR$$\n\n$$F = ma$$\n\n$$p=m v$$\n")
        assert equations(records) == {
            "notes-1": ["F = m * a"],
            "momentum": ["p = m * v"],
            "notes-2": ["V = I * R"],
        }
        assert second.read_bytes() == edited

    def test_a_display_in_place_of_an_edited_one_gets_a_draft_of_its_own(self, folder, second, capsys):
        edit(second, '"?"', '"kg"')
        assert imported(folder, "$$F = ma$$\n\n$$V = IR$$\n")["notes-3"]["equations"] == ["V = I * R"]
        assert "notes-2.toml stays" in capsys.readouterr().out

    def test_a_new_label_becomes_the_id(self, folder, second):
        assert imported(folder, self.TEXT.replace("mv", r"mv \label{p}")).keys() == {"notes-1", "p"}

    def test_a_renamed_file_keeps_its_records(self, folder, second):
        (folder / "notes.md").unlink()
        assert imported(folder, self.TEXT, "mechanics.md").keys() == {"notes-1", "notes-2"}

    def test_files_of_one_name_and_labels_of_one_name_stay_apart(self, folder):
        imported(folder, "$$F = ma$$ (a)\n\n$$x = y$$", "week1/notes.md")
        records = imported(folder, "$$p = mv$$ (a)\n\n$$x = y$$", "week2/notes.md")
        assert records["a"]["equations"] == ["F = m * a"] and records["a-2"]["equations"] == ["p = m * v"]
        assert len(records) == 4


@pytest.mark.parametrize(
    "words", [[], ["a.md", "--module", "x"], ["a.md", "--accept"], ["missing.md"], ["a.docx"]]
)
def test_what_cannot_be_imported_is_an_error_and_writes_nothing(folder, words):
    (folder / "a.md").write_text("$$a = b$$")
    (folder / "a.docx").write_text("")
    assert main(["import", *words]) == 2
    assert not (folder / "formulas").exists()
