"""A URDF file as people save it reads the same as a clean one, and a faulty one is named with its line."""

from pathlib import Path

import numpy as np
import pytest

from arm.dynamics import newton_euler
from arm.reading import load
from arm_motion import inverse_dynamics
from formulasheet.errors import SheetError

CLEAN = """\
<robot name="two">
<link name="base"/>
<link name="upper">
  <inertial>
    <origin xyz="0.2 0 0.01" rpy="0.1 0.2 0.3"/>
    <mass value="2"/>
    <inertia ixx="0.01" iyy="0.03" izz="0.035" ixy="0" ixz="0" iyz="0"/>
  </inertial>
</link>
<link name="lower">
  <inertial><origin xyz="0.1 0 0"/><mass value="1"/>
    <inertia ixx="0.002" iyy="0.004" izz="0.005" ixy="0" ixz="0" iyz="0"/></inertial>
</link>
<joint name="shoulder" type="revolute">
  <parent link="base"/><child link="upper"/>
  <axis xyz="0 1 0"/>
</joint>
<joint name="elbow" type="continuous">
  <parent link="upper"/><child link="lower"/>
  <origin xyz="0.4 0 0"/>
  <axis xyz="0 0 1"/>
</joint>
</robot>
"""
STATE = np.array([[0.3, -0.7], [1, -2], [0.5, 1]])
BOX = '<collision><geometry><box size="0.1 0.1 0.1"/></geometry></collision>'
LOWER_INERTIAL = CLEAN[CLEAN.index('<inertial><origin xyz="0.1') : CLEAN.rindex("\n</link>")]


def edited(old, new, text=CLEAN):
    assert text.count(old) == 1
    return text.replace(old, new)


def added(part):
    return edited("</robot>", f"{part}</robot>")


def joint(name, parent, child):
    return f'<joint name="{name}" type="fixed"><parent link="{parent}"/><child link="{child}"/></joint>'


@pytest.fixture
def save(tmp_path):
    def write(content):
        file = tmp_path / "my röbot.urdf"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(file)

    return write


ORDINARY = {
    "byte-order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": ('<?xml version="1.0" encoding="utf-16"?>\n' + CLEAN).encode("utf-16"),
    "Latin-1": ('<?xml version="1.0" encoding="ISO-8859-1"?>' + CLEAN.replace("upper", "öber")).encode(
        "latin-1"
    ),
    "licence above the declaration": '\n<!-- (c) -- ours ---->\n<?xml version="1.0"?>\n' + CLEAN,
    "a link commented out": added('<!-- <link name="old"/> -->'),
    "default namespace": edited('name="two"', 'name="two" xmlns="http://www.ros.org"'),
    "undeclared prefix": added("<gazebo><sensor:camera/></gazebo>"),
    "transmission": added('<transmission name="t"><joint name="elbow"/></transmission>'),
    "root named world": CLEAN.replace('"base"', '"world"'),
    "markup in a name": CLEAN.replace('"elbow"', '"&lt;b&gt; &amp; &quot;é"'),
    "loose numbers": edited('"0.4 0 0"', '" +.4\n\t0.  -0E0 "'),
    "axis of any length": edited('"0 0 1"', '"0 0 2.5"'),
    "empty frame": added('<link name="tool"/>' + joint("flange", "lower", "tool")),
    "missing meshes": edited(
        '<link name="lower">',
        '<link name="lower"><visual><geometry><mesh filename="package://a/b.dae"/></geometry></visual>'
        '<collision><geometry><mesh filename="gone.stl"/></geometry></collision>',
    ),
    "a shape on the base": edited('<link name="base"/>', f'<link name="base">{BOX}</link>'),
    "a shape of no size": added(
        f'<link name="dot">{BOX.replace("0.1", "0")}</link>' + joint("glue", "lower", "dot")
    ),
    "a mimic joint": edited(
        '<axis xyz="0 0 1"/>', '<axis xyz="0 0 1"/><mimic joint="shoulder" multiplier="2"/>'
    ),
    "limits and losses": edited(
        '<axis xyz="0 1 0"/>',
        '<axis xyz="0 1 0"/><limit lower="0" upper="0.1" effort="0.1"/><dynamics damping="1" friction="1"/>',
    ),
    "options that would repair it": added('<mujoco><compiler boundmass="5" boundinertia="1"/></mujoco>'),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_file_gives_the_same_torques_on_both_sides(save, name):
    expected = newton_euler(load(save(CLEAN))[0], *STATE)
    robot, simulator = load(save(ORDINARY[name]))
    assert newton_euler(robot, *STATE) == pytest.approx(expected, rel=1e-13)
    assert simulator.torque(*STATE) == pytest.approx(expected, rel=1e-13)
    assert simulator.acceleration(*STATE[:2], expected) == pytest.approx(STATE[2], rel=1e-12)


FAULTY = [
    (
        edited('izz="0.035"', 'izz="0.05"'),
        7,
        "link 'upper': its inertia is impossible: the principal moments",
    ),
    (edited('izz="0.035"', 'izz="0.0400001"'), 7, "by 1e-07"),
    (edited('izz="0.035" ixy="0"', 'izz="0.035" ixy="0.1"'), 7, "a principal moment is negative"),
    (edited('value="2"', 'value="-2"'), 6, "its mass is negative"),
    (edited('value="2"', 'value="0"'), 7, "inertia but no mass"),
    (edited(LOWER_INERTIAL, "\n"), 18, "joint 'elbow': it can move without moving any mass"),
    (edited("continuous", "continous"), 18, "Did you mean 'continuous'?"),
    (edited(' type="continuous"', ""), 18, "<joint> has no type"),
    (edited('"0 0 1"', '"0 0 0"'), 21, "its axis is zero"),
    (edited('"0.4 0 0"', '"0,4 0 0"'), 20, "a point for decimals"),
    (edited('"0.4 0 0"', '"0.4 0"'), 20, "is not three numbers"),
    (edited('value="2"', 'value="nan"'), 6, "is not a number"),
    (edited('value="2"', 'value="1e999"'), 6, "is not a number"),
    (edited('value="2"', 'value="2 kg"'), 6, "no unit names"),
    (edited('value="2"', 'value="${mass}"'), 6, "xacro robot.xacro"),
    (added('<xacro:include filename="hand.xacro"/>'), 23, "xacro template"),
    (edited(' iyy="0.03"', ""), 7, "<inertia> has no iyy"),
    (edited('<mass value="2"/>', ""), 4, "<inertial> has no <mass>"),
    (edited('<mass value="2"/>', '<mass value="2"/>\n<mass value="3"/>'), 7, "a second <mass>"),
    (edited('<origin xyz="0.4', '<orgin xyz="0.4'), 20, "Did you mean <origin>?"),
    (edited(LOWER_INERTIAL, LOWER_INERTIAL.replace("inertial", "intertial")), 11, "Did you mean <inertial>?"),
    (edited("rpy=", "ryp="), 5, "'ryp' is not supported in <origin>"),
    (edited('<child link="lower"', '<child link="lowr"'), 19, "Did you mean 'lower'?"),
    (added('<link name="upper"/>'), 23, "already used on line 3"),
    (added('<link name="stray"/>'), 23, "'base' and 'stray' both hang from no joint"),
    (added(joint("brace", "base", "lower")), 23, "closed chains are not supported"),
    (added(joint("back", "lower", "base")), 14, "run in a circle"),
    (CLEAN.replace("revolute", "fixed").replace("continuous", "fixed"), 1, "no moving joint"),
    ("<robot/>", 1, "no moving joint"),
    (edited("  </inertial>\n", ""), 8, "from <inertial> on line 4"),
    ("<!-- one\ntwo -->\n" + edited('value="2"', "value=2"), 8, "the XML is malformed"),
    (added("<!-- never closed"), 23, "the XML is malformed"),
    (CLEAN + "\0", 24, "Remove what follows </robot>"),
    ("", 1, "opens with <robot>"),
    ("<sdf/>", 1, "SDF is not read"),
    ("<mujoco/>", 1, "no moving joint"),
    ("<mujoco>\n<worldbody>\n<bodi/></worldbody></mujoco>", 3, "unrecognized element"),
    (
        "<mujoco>\n<worldbody><body>\n<joint/><geom size='-1'/></body></worldbody></mujoco>",
        3,
        "must be positive",
    ),
    ("<mujoco>\n<include file='gone.xml'/></mujoco>", 2, "gone.xml"),
    ("<mujoco>\n<worldbody", 2, "XML parse error"),
    (
        "<mujoco><worldbody><replicate count='34'><body><freejoint/><geom size='1'/></body>"
        "</replicate></worldbody></mujoco>",
        1,
        "204 coordinates",
    ),
    (edited(LOWER_INERTIAL, BOX.replace("0.1 0.1 0.1", "0.1 -0.1 0.1")), 11, "a negative size"),
    (edited(LOWER_INERTIAL, BOX.replace("collision", "colision")), 11, "Did you mean <collision>?"),
    ('<!DOCTYPE robot [<!ENTITY m "2">]>' + CLEAN, 1, "the XML entity 'm'"),
]


@pytest.mark.parametrize(("text", "line", "words"), FAULTY, ids=[words for *_, words in FAULTY])
def test_a_fault_is_named_with_file_line_cause_and_remedy(save, text, line, words):
    file = save(text)
    with pytest.raises(SheetError) as refusal:
        load(file)
    (problem,) = refusal.value.problems
    assert (problem.file, problem.line) == (file, line)
    assert words in str(problem)
    assert problem.remedy
    assert Path(file).read_text(encoding="utf-8") == text


def test_every_faulty_link_and_joint_is_named_at_once(save):
    text = edited("continuous", "flaoting", edited('value="2"', 'value="-2"', edited('"0 1 0"', '"0 0 0"')))
    with pytest.raises(SheetError) as refusal:
        load(save(text))
    assert [problem.line for problem in refusal.value.problems] == [6, 16, 18]


def test_what_only_mujoco_refuses_is_passed_on_in_its_words(save):
    with pytest.raises(SheetError, match=r"röbot\.urdf: MuJoCo refuses the robot \(.*world"):
        load(save(CLEAN.replace('"lower"', '"world"')))


def test_a_missing_file_is_named_with_its_nearest_neighbour(save, tmp_path):
    save(CLEAN)
    with pytest.raises(SheetError, match=r"my robot\.urdf: there is no such file\. Did you mean 'my röbot"):
        load(str(tmp_path / "my robot.urdf"))
    with pytest.raises(SheetError, match="this is a folder"):
        load(str(tmp_path))


@pytest.mark.parametrize("states", [0, 2.5, "many"])
def test_a_count_of_states_that_is_no_count_is_refused(save, states):
    with pytest.raises(SheetError, match="whole number"):
        inverse_dynamics(save(CLEAN), states, np.random.default_rng(0))
