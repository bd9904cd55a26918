"""A model file loads whatever its name and encoding, and with or without its meshes."""

import pytest

from formulasheet import SheetError, read_model

BALL = '<mujoco model="é"><worldbody><body><joint/><geom size=".1" mass="2"/></body></worldbody></mujoco>'
#: A tetrahedron of 1/6 litre.
OBJ = "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="model.xml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_model(tmp_path / name)

    return read


@pytest.mark.parametrize("name", ["a.mjcf", "A.XML", "A.MJCF", "mödel 1.txt", "model"])
def test_any_name_loads_with_its_includes_and_meshes(read, tmp_path, name):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "bob.obj").write_text(OBJ)
    (tmp_path / "parts" / name).write_text(
        '<mujoco><worldbody><body><geom type="mesh" mesh="bob"/></body></worldbody></mujoco>'
    )
    text = '<mujoco><compiler meshdir="parts"/><asset><mesh file="bob.obj"/></asset>'
    text += f'<include file="parts/{name}"/></mujoco>'
    assert read(text, name).model.body_mass[1] == pytest.approx(1 / 6)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_loads(read, encoding):
    assert read(BALL.encode(encoding)).model.body_mass[1] == 2


def test_a_licence_may_stand_above_the_declaration(read):
    assert read(f'<!-- ours -->\n<?xml version="1.0"?>\n{BALL}').model.body_mass[1] == 2


def test_a_warning_is_passed_on_and_refuses_nothing(read, tmp_path):
    (tmp_path / "part.xml").write_text(BALL.replace("<body>", '<body name="ball">'), encoding="utf-8")
    compiled = read("""<mujoco><asset><model name="part" file="part.xml"/></asset>
        <worldbody><body><attach model="part" body="ball" prefix=""/></body></worldbody></mujoco>""")
    assert compiled.model.body("ball").mass == 2
    assert any("empty prefix" in warning for warning in compiled.warnings)


def test_a_name_that_mujoco_cannot_be_handed_is_refused(tmp_path):
    with pytest.raises(SheetError, match="not in UTF-8"):
        read_model(tmp_path / "caf\udce9.xml")


def test_only_a_mesh_that_is_both_absent_and_heavy_leaves_a_body_unweighed(read, tmp_path):
    (tmp_path / "here.obj").write_text(OBJ)
    compiled = read("""<mujoco><compiler inertiagrouprange="0 2"/><default><geom type="mesh"/></default>
        <asset><mesh file="here.obj"/><mesh file="looks.dae"/><mesh file="heavy.stl" scale=".001 .001 .001"/></asset>
        <worldbody><geom mesh="heavy"/>
        <body><geom mesh="here"/><geom mesh="looks" mass="0"/><geom mesh="looks" group="3"/></body>
        <body><geom mesh="heavy" density="0" mass="0.3"/></body>
        <body><geom mesh="heavy"/><inertial pos="0 0 0" mass="4" diaginertia="1 1 1"/></body>
        </worldbody></mujoco>""")
    assert compiled.model.body_mass[1:] == pytest.approx([1 / 6, 0.3, 4])
    assert compiled.unweighed == {2: "heavy.stl"}


def test_a_fault_beside_an_absent_mesh_is_the_one_reported(read, tmp_path):
    text = (
        '<mujoco><asset><mesh file="gone.stl"/></asset>\n<worldbody>\n<geom size="-1"/></worldbody></mujoco>'
    )
    with pytest.raises(SheetError, match="must be positive") as refusal:
        read(text)
    (problem,) = refusal.value.problems
    assert (problem.file, problem.line) == (str(tmp_path / "model.xml"), 3)
