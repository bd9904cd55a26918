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
