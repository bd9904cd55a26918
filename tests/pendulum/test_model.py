import math

import pytest

from formulasheet.errors import SheetError
from formulasheet.pendulum.model import read_pendulum

URDF = """<robot name="r"><link name="base"/>
<link name="arm">
  <inertial><origin xyz="0.3 0.1 0"/><mass value="2"/>
    <inertia ixx="0.01" iyy="0.02" izz="0.025" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><mesh filename="package://r/absent.stl"/></geometry></collision>
</link>
<joint name="pivot" type="continuous"><parent link="base"/><child link="arm"/><axis xyz="0 1 0"/></joint>
</robot>"""


def mjcf(joint="", more=""):
    return f"""<mujoco><worldbody><body><joint name="top" {joint}/>
    <inertial pos="0.5 0 0" mass="1" diaginertia="0.1 0.1 0.1"/>{more}</body></worldbody></mujoco>"""


@pytest.fixture
def read(tmp_path):
    def read(text, joint=None):
        path = tmp_path / ("model.urdf" if text.startswith("<robot") else "model.xml")
        path.write_text(text)
        return read_pendulum(path, joint)

    return read


def test_a_urdf_without_its_meshes_and_not_hanging(read):
    pendulum = read(URDF)
    assert (pendulum.mass, pendulum.depth, pendulum.inertia) == pytest.approx((2, 0.3, 0.02 + 2 * 0.3**2))


def test_a_tilted_axis_feels_part_of_gravity_and_armature_is_kept_apart(read):
    pendulum = read(mjcf('axis="0 1 1" armature="0.04"'))
    assert (pendulum.depth, pendulum.inertia, pendulum.armature) == pytest.approx(
        (0.5 / math.sqrt(2), 0.35, 0.04)
    )


def test_further_joints_are_locked(read):
    elbow = """<body pos="1 0 0"><joint name="elbow" axis="0 1 0"/>
    <inertial pos="0 0 0" mass="3" diaginertia="0.2 0.2 0.2"/></body>"""
    text = mjcf('axis="0 1 0"', elbow)
    pendulum = read(text, "top")
    assert (pendulum.mass * pendulum.depth, pendulum.inertia) == pytest.approx((3.5, 3.55))
    with pytest.raises(SheetError, match="Set joint to one of top, elbow"):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (mjcf(), "no torque"),
        (mjcf('type="slide"'), "no hinge"),
        (mjcf('axis="0 1 0" stiffness="1"'), "has a spring"),
        ("<mujoco><oops", "cannot load model.xml"),
    ],
)
def test_what_is_no_pendulum_is_refused(read, text, cause):
    with pytest.raises(SheetError, match=cause):
        read(text)


def test_a_mesh_with_a_mass_keeps_it_whatever_its_density(read):
    text = """<mujoco><asset><mesh name="m" vertex="0 0 0  .1 0 0  0 .1 0  0 0 .1"/></asset>
    <worldbody><body><joint axis="0 1 0"/><geom size=".01" pos="0 0 -.2" mass=".1"/>
    <geom type="mesh" mesh="m" pos="0 0 -.3" density="0" mass=".1"/></body></worldbody></mujoco>"""
    assert read(text).mass == pytest.approx(0.2)


def bob(joint="", body="", inside="", world="", top=""):
    """One kilogram, 0.5 m below its hinge, with I = 0.251 kg m²."""
    return f"""<mujoco>{top}<worldbody>{world}<body name="bob" {body}><joint name="top" axis="0 1 0" {joint}/>
    <geom name="ball" size="0.05" pos="0 0 -0.5" mass="1"/><site name="tip" pos="0 0 -0.5"/>{inside}</body>
    </worldbody></mujoco>"""


def tendon(attributes, more=""):
    return f'<tendon><fixed name="t" {attributes}><joint joint="top" coef="2"/></fixed></tendon>{more}'


def actuator(element):
    return f"<actuator><{element}/></actuator>"


ABSENT = '<asset><mesh name="m" file="absent.stl"/></asset>'
LOOKS = '<geom name="looks" type="mesh" mesh="m" mass="0"/>'
ROTOR = '<body pos="1 0 0"><joint name="rotor" axis="0 1 0"/><geom size="0.05"/></body>'
JAMMED = '<body><joint name="jammed" range="60 90"/><geom size="0.01" pos="0 0 -0.1" mass="2"/></body>'
FLOOR = '<geom name="floor" type="plane" size="1 1 1" pos="0 0 -0.549"/>'
HOOK = '<site name="hook" pos="1 0 -0.5"/>'
CORD = '<tendon><spatial {}><site site="hook"/><site site="tip"/></spatial></tendon>'

NOT_FREE = {
    "gravcomp": (bob(body='gravcomp="0.5"'), "gravcomp"),
    "a trace of gravcomp": (bob(body='gravcomp="1e-4"'), "gravcomp"),
    "gravcomp that turns it over": (bob(body='gravcomp="2"'), "gravcomp"),
    "gravcomp through the motor": (
        bob('actuatorgravcomp="true"', 'gravcomp="1"', top=actuator('motor joint="top"')),
        "gravcomp",
    ),
    "a tendon's spring": (bob(top=tendon('stiffness="0.1"')), "has a spring"),
    "a cord's spring": (bob(world=HOOK, top=CORD.format('stiffness="1"')), "has a spring"),
    "a cubic spring": (bob('stiffness="0 0 1"'), "has a spring"),
    "a position actuator": (bob(top=actuator('position joint="top" kp="1"')), "an actuator"),
    "a steady torque": (bob(top=actuator('motor joint="top" ctrlrange="0.1 1"')), "an actuator"),
    "water": (bob(top='<option density="1000"/>'), "a fluid"),
    "wind": (bob(top='<option density="1.2" wind="5 0 0"/>'), "a fluid"),
    "a spring behind a stop": (bob('stiffness="1" range="0 90"'), "has a spring"),
    "a geared rotor": (
        bob(world=ROTOR, top='<equality><joint joint1="rotor" joint2="top"/></equality>'),
        "equality",
    ),
    "a weld": (bob(top='<equality><weld body1="bob"/></equality>'), "equality"),
    "an inertia that varies": (bob(world=HOOK, top=CORD.format('armature="1"')), "inertia changes"),
    "an absent mesh with a mass": (
        bob(inside='<geom type="mesh" mesh="m" density="0" mass="0.3"/>', top=ABSENT),
        "depends on the mesh absent.stl",
    ),
}


@pytest.mark.parametrize("name", NOT_FREE)
def test_whatever_else_acts_on_the_hinge_is_refused(read, name):
    text, cause = NOT_FREE[name]
    with pytest.raises(SheetError, match=cause):
        read(text, "top")


SET_ASIDE = {
    "a limit at rest": (bob('range="0 90"'), "a limit"),
    "a range that keeps it from hanging": (bob('ref="90" range="-45 45"'), "a limit"),
    "a tendon's limit": (bob(top=tendon('range="-0.01 0.01"')), "a limit"),
    "the floor": (bob(world=FLOOR), "touches"),
    "the moon": (bob(top='<option gravity="0 0 -1.62"/>'), "1.62 m/s²"),
    "no gravity": (bob(top='<option gravity="0 0 0"/>'), "is 0 m/s²"),
    "gravity disabled": (bob(top='<option><flag gravity="disable"/></option>'), "is 0 m/s²"),
    "a rounded gravity": (bob(top='<option gravity="0 0 -10"/>'), "10 m/s²"),
}


@pytest.mark.parametrize("name", SET_ASIDE)
def test_stops_and_the_files_gravity_are_set_aside_with_a_warning(read, name):
    text, cause = SET_ASIDE[name]
    pendulum = read(text)
    assert (pendulum.mass, pendulum.depth, pendulum.inertia) == pytest.approx((1, 0.5, 0.251), rel=1e-12)
    assert [cause in warning for warning in pendulum.warnings] == [True]


FREE = {
    "air": bob(top='<option density="1.2" viscosity="1.8e-5"/>'),
    "damping and friction": bob(
        'damping="0.1" frictionloss="0.1"', top=tendon('damping="1" frictionloss="1"')
    ),
    "a motor and a brake": bob(
        top=actuator('motor joint="top" damping="1"') + actuator('velocity joint="top"')
    ),
    "a servo that is off": bob(
        top=actuator('position joint="top"') + '<option><flag actuation="disable"/></option>'
    ),
    "a spring that is off": bob('stiffness="1"', top='<option><flag spring="disable"/></option>'),
    "a coarse step": bob(
        top='<option timestep="0.5" integrator="implicitfast"><flag sleep="enable"/></option>'
    ),
    "a reference angle": bob('ref="200" range="150 250"'),
    "upside down, with room to fall": bob('range="-270 10"', 'euler="0 180 0"'),
    "y is up": bob(body='euler="-90 0 0"', top='<option gravity="0 -9.8 0"/>'),
    "a loose ball on the floor": bob(
        world=FLOOR.replace("0.549", "1") + '<body pos="1 0 -0.9"><freejoint/><geom size=".11"/></body>'
    ),
    "a massless absent mesh": bob(inside=LOOKS, top=ABSENT),
    "an absent mesh of no density": bob(inside=LOOKS.replace("mass", "density"), top=ABSENT),
    "an absent stand around the bob": bob(
        world='<body pos="0 0 -0.5"><geom type="mesh" mesh="m"/></body>', top=ABSENT
    ),
    "a pair that names a mesh": bob(
        inside=LOOKS,
        world='<geom name="pin" size="0.01"/>',
        top=ABSENT + '<contact><pair geom1="pin" geom2="looks"/></contact>',
    ),
    "an exclusion and a sensor": bob(
        inside=LOOKS,
        top=ABSENT
        + '<contact><exclude body1="world" body2="bob"/></contact>'
        + '<sensor><framepos objtype="geom" objname="looks"/></sensor>',
    ),
}


@pytest.mark.parametrize("name", FREE)
def test_what_leaves_the_pendulum_as_it_is_is_accepted(read, name):
    pendulum = read(FREE[name])
    assert (pendulum.mass, pendulum.depth, pendulum.inertia) == pytest.approx((1, 0.5, 0.251), rel=1e-12)
    assert (pendulum.armature, pendulum.warnings) == (0, ())


@pytest.mark.parametrize(
    "text",
    [
        bob('armature="0.04"'),
        bob(top=actuator('motor joint="top" gear="10" armature="0.0004"')),
        bob(top=tendon('armature="0.01"')),
        bob(top=tendon("", actuator('motor tendon="t" gear="2" armature="0.0025"'))),
    ],
    ids=["joint", "actuator", "tendon", "actuator on a tendon"],
)
def test_every_armature_is_kept_apart_from_the_links_inertia(read, text):
    pendulum = read(text)
    assert (pendulum.inertia, pendulum.armature) == pytest.approx((0.251, 0.04), rel=1e-12)


def test_a_further_joint_that_presses_on_its_stop_neither_disturbs_the_trial_nor_hides_a_limit(read):
    assert read(bob(inside=JAMMED), "top").mass == pytest.approx(3)
    assert "a limit" in read(bob('range="-4.9 90"', inside=JAMMED), "top").warnings[0]


def test_the_compilers_own_changes_to_the_mass_are_seen(read):
    assert read(bob(top='<compiler settotalmass="3"/>')).inertia == pytest.approx(3 * 0.251)
    stated = '<inertial pos="0 0 -1" mass="7" diaginertia="1 1 1"/>'
    assert read(bob(inside=stated)).inertia == pytest.approx(8)
    assert read(bob(inside=stated, top='<compiler inertiafromgeom="true"/>')).inertia == pytest.approx(0.251)


@pytest.mark.parametrize("name", ["model.mjcf", "MODEL.XML", "Model.URDF"])
def test_the_files_name_does_not_matter(tmp_path, name):
    (tmp_path / name).write_text(URDF if "URDF" in name else bob())
    assert read_pendulum(tmp_path / name, None).mass == pytest.approx(2 if "URDF" in name else 1)
