"""The first sheet's figures are what their code draws, and are labelled with their records' symbols."""

import importlib
from xml.etree import ElementTree

import pytest


@pytest.fixture
def kit(repository, monkeypatch):
    monkeypatch.syspath_prepend(repository)
    importlib.import_module("drawings.kit.finding")
    return importlib.import_module("drawings.kit")


def test_the_committed_figures_are_what_the_code_draws(kit, repository, first_sheet):
    folder = repository / "formulas"
    drawn = {
        f"{name}.svg": kit.finding.drawn(first_sheet, name, draw).svg()
        for name, draw in kit.finding.drawers()
    }
    stored = {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.svg")}
    stale = sorted(name for name in drawn | stored if drawn.get(name) != stored.get(name))
    assert drawn and not stale, "Run python drawings/draw.py"


def test_each_drawing_is_its_own_records_figure(repository, first_sheet):
    formulas = first_sheet.formulas.values()
    named = {repository / each.file: each.figure.file for each in formulas if each.figure}
    assert named == {path.with_suffix(".toml"): path.name for path in repository.glob("formulas/*/*.svg")}


@pytest.mark.parametrize("label", ["M", "m * h", "pivot"])
def test_a_label_is_made_of_the_records_symbols(kit, label):
    with pytest.raises(ValueError, match="is none of m, g"):
        kit.Drawing({"m": "m", "g": "g"}).label(0, label)


def test_a_label_takes_its_symbols_sign(kit):
    drawing = kit.Drawing({"w": r"\ddot{\boldsymbol{\omega}}_{\mathrm{in}}"})
    drawing.label(0, "w")
    root = ElementTree.fromstring(drawing.svg())
    letter, subscript = root.findall(".//{*}text")
    assert (letter.text, letter.get("font-style"), letter.get("font-weight")) == ("ω", "italic", "bold")
    assert (subscript.text, subscript.get("font-style")) == ("in", None)
    assert float(subscript.get("y")) > float(letter.get("y"))
    assert len(root.findall(".//{*}path")) == 2


def test_collisions_are_named(kit):
    drawing = kit.Drawing({"a": "a", "b": "b", "c": "c"})
    drawing.line(-50, 50)
    drawing.label(0, "a")
    drawing.label(30, "b", side=90)
    drawing.label(33, "c", side=90)
    assert list(drawing.collisions()) == ["'b' overlaps 'c'", "a line runs through 'a'"]


def test_a_drawing_too_wide_for_a_phone_is_refused(kit):
    drawing = kit.Drawing({})
    drawing.line(0, 400)
    with pytest.raises(ValueError, match="must fit 360"):
        drawing.svg()
