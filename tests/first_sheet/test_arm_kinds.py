"""Floating bases, mimic joints, bare shapes and MJCF, and what is assumed of them."""

from pathlib import Path

import mujoco
import numpy as np
import pytest

from arm.dynamics import gravity_torques, mass_matrix, newton_euler
from arm.reading import load
from arm_motion import holding_still, random_states
from formulasheet import Estimate, SheetError

G = 9.80665
BODY = """<inertial><origin xyz="0.1 0 0"/><mass value="1"/>
    <inertia ixx="0.002" iyy="0.004" izz="0.005" ixy="0" ixz="0" iyz="0"/></inertial>"""
MESH = '<collision><geometry><mesh filename="gone.stl"/></geometry></collision>'


def urdf(*parts):
    """A chain. Each part is a joint's type, more of that joint, and the content of its link."""
    links = (
        f"""<link name="l{i}">{link}</link><joint name="j{i}" type="{kind}"><parent link="l{i - 1}"/>
        <child link="l{i}"/>{more if "<axis" in more else more + '<axis xyz="0 1 0"/>'}</joint>"""
        for i, (kind, more, link) in enumerate(parts, 1)
    )
    return f'<robot name="r"><link name="l0"/>{"".join(links)}</robot>'


def after_a_hinge(kind, link, more=""):
    return urdf(("continuous", "", BODY), (kind, f'<origin xyz="0.2 0 0"/>{more}', link))


@pytest.fixture
def read(tmp_path):
    """Load a robot, and hold our dynamics to MuJoCo's on it."""

    def read(text, name="robot.xml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        robot, simulator = load(str(tmp_path / name))
        for q, q_dot, q_ddot in random_states(robot, 2, np.random.default_rng(0)):
            M, tau = mass_matrix(robot, q), newton_euler(robot, q, q_dot, q_ddot)
            assert np.abs(simulator.mass_matrix(q) - M).max() <= 1e-12 * M.max()
            assert np.abs(simulator.torque(q, q_dot, q_ddot) - tau).max() <= 1e-12 * np.abs(tau).max()
            assert simulator.kinetic_energy(q, q_dot) == pytest.approx(q_dot @ M @ q_dot / 2, rel=1e-12)
            error = np.abs(simulator.acceleration(q, q_dot, tau) - q_ddot)
            assert (error <= 1e-10 + 5 * simulator.rounding(q, tau)).all()
        return robot

    return read


def at_zero(robot):
    q = np.zeros(len(robot.joints))
    return mass_matrix(robot, q), gravity_torques(robot, q)


def test_a_mimic_joint_is_a_joint_of_its_own(read):
    robot = read(after_a_hinge("continuous", BODY, '<mimic joint="j1" multiplier="1.5"/>'))
    assert at_zero(robot)[0] == pytest.approx(np.array([[0.108, 0.034], [0.034, 0.014]]))
    assert robot.assumed == ("<mimic> is left out of joint 'j2': every joint moves and is driven by itself",)


def test_a_link_that_is_only_a_shape_weighs_as_water(read):
    robot = read(
        after_a_hinge("fixed", '<collision><geometry><sphere radius="0.02"/></geometry></collision>')
    )
    mass = 1000 * 4 / 3 * np.pi * 0.02**3
    M, g = at_zero(robot)
    assert (M[0, 0], g[0]) == pytest.approx((0.014 + mass * (0.04 + 0.4 * 0.02**2), -G * (0.1 + 0.2 * mass)))
    (assumed,) = robot.assumed
    assert "link 'l2' are solids of 1000 kg/m³, as in MuJoCo: 0.0335 kg" in assumed


@pytest.mark.parametrize(("link", "more"), [(MESH, ""), ("", '<mimic joint="j1"/>')])
def test_a_joint_that_carries_only_a_mesh_or_only_mimics_is_held(read, link, more):
    robot = read(after_a_hinge("revolute", link, more))
    assert at_zero(robot)[0] == pytest.approx(np.array([[0.014]]))
    assert robot.assumed[-1] == "no mass hangs from joint 'j2', which both sides hold fixed"


def test_a_robot_of_meshes_alone_is_refused(read):
    with pytest.raises(
        SheetError, match=r"robot\.xml:1: no mass hangs from joint 'j1'.*a mesh is not weighed"
    ):
        read(urdf(("revolute", "", MESH)))


@pytest.mark.parametrize(
    ("mass", "moment", "product"),
    [(0, 0.1, 0), (1e-3, 1e-6, 1e-6), (1e-3, 0, 1e-6)],
    ids=["no mass", "all alike", "negative"],
)
def test_a_placeholder_inertia_on_a_fixed_link_is_taken_as_written(read, mass, moment, product):
    entries = [
        f'i{axes}="{moment if axes[0] == axes[1] else product}"'
        for axes in ("xx", "yy", "zz", "xy", "xz", "yz")
    ]
    robot = read(
        after_a_hinge("fixed", f'<inertial><mass value="{mass}"/><inertia {" ".join(entries)}/></inertial>')
    )
    assert at_zero(robot)[0][0, 0] == pytest.approx(0.014 + moment + 0.04 * mass, rel=1e-12)
    assert robot.assumed == ("the inertia of the fixed link 'l2' is as written, though no body can have it",)


FREE_MJCF = """<mujoco><worldbody><body><freejoint name="j1"/>
    <inertial pos="0.1 0 0" mass="1" diaginertia="0.002 0.004 0.005"/></body></worldbody></mujoco>"""


@pytest.mark.parametrize("text", [urdf(("floating", "", BODY)), FREE_MJCF], ids=["URDF", "MJCF"])
def test_a_floating_base_has_six_coordinates_and_bears_its_weight(read, text):
    robot = read(text)
    M, g = at_zero(robot)
    assert np.diag(M) == pytest.approx([1, 1, 1, 0.002, 0.014, 0.015])
    assert g == pytest.approx([0, 0, G, 0, -0.1 * G, 0])
    assert "the floating joint 'j1' are three slides and three turns" in robot.assumed[-1]


@pytest.mark.parametrize("axis", ["0 0 1", "0 0 -1", "1 0 0", "0 -1 0", "1 2 -3"])
def test_a_planar_base_moves_across_its_axis(read, axis):
    robot = read(urdf(("planar", f'<axis xyz="{axis}"/>', BODY), ("revolute", "", BODY)))
    first, second, turn, _ = robot.joints
    assert np.cross(first.slide, second.slide) == pytest.approx(turn.turn)


def three(rng, size):
    return " ".join(map(str, rng.normal(size=3) * size))


def test_random_urdf_chains_of_every_joint_and_shape_agree_with_mujoco(read):
    rng = np.random.default_rng(0)

    def origin():
        return f'<origin xyz="{three(rng, 0.1)}" rpy="{three(rng, 1)}"/>'

    def solid():
        a, b, c = rng.uniform(0.02, 0.2, 3)
        rod = f'radius="{a}" length="{b}"'
        shape = rng.choice(
            [f'box size="{a} {b} {c}"', f'sphere radius="{a}"', f"cylinder {rod}", f"capsule {rod}"]
        )
        return f'<collision name="same">{origin()}<geometry><{shape}/></geometry></collision>'

    kinds = ["revolute", "prismatic", "floating", "planar", "spherical"]
    for _ in range(40):
        parts = [
            (
                kind,
                f'{origin()}<axis xyz="{three(rng, 1)}"/>',
                "".join(solid() for _ in range(rng.integers(1, 4))),
            )
            for kind in rng.choice(kinds, 3)
        ]
        assert len(read(urdf(*parts)).joints) >= 3


def test_random_mjcf_chains_with_several_joints_in_a_body_agree_with_mujoco(read):
    rng = np.random.default_rng(0)
    stacks = [[], ["hinge"], ["ball"], ["slide", "ball"], ["ball", "slide"], ["hinge", "slide", "hinge"]]
    for _ in range(40):
        text = ""
        for kinds in [
            ["free"] if rng.random() < 0.5 else ["hinge"],
            *(stacks[i] for i in rng.integers(6, size=3)),
        ]:
            text += f'<body pos="{three(rng, 0.2)}" euler="{three(rng, 60)}">'
            text += f'<geom type="box" size=".03 .05 .1" pos="{three(rng, 0.1)}" euler="{three(rng, 60)}"/>'
            for kind in kinds:
                place = "" if kind == "free" else f'pos="{three(rng, 0.1)}"'
                ref = 'ref="0.3"' if kind in ("hinge", "slide") else ""
                text += f'<joint type="{kind}" {place} {ref} axis="{three(rng, 1)}" armature="0.01"/>'
        assert read(f"<mujoco><worldbody>{text}{'</body>' * 4}</worldbody></mujoco>").joints


def test_mjcf_says_all_that_is_left_out(read):
    robot = read(Path(__file__).with_name("walker.mjcf").read_text(encoding="utf-8"), "Walker.MJCF")
    assert [joint.armature for joint in robot.joints] == pytest.approx(
        [0] * 6 + [0.01, 0.01, 0.028] + [0] * 3
    )
    assert "read the MJCF file for both sides" in robot.assumed[0]
    assert "gravity is 9.80665 m/s² along −z, and not what the file says" in robot.assumed
    assert robot.assumed[-1].endswith(
        "leave out equality constraints, tendons, actuators, gravcomp, springs, damping, friction, the fluid, limits, "
        "contacts, the armature of tendons, ball joints and free joints"
    )


def test_mjcf_gives_the_mass_matrix_of_the_model_that_mujoco_loads_by_itself(read, tmp_path):
    (tmp_path / "arm.part").write_text(
        """<mujocoinclude><body><joint name="a" axis="0 1 0"/><joint name="b" pos="0 0 .1"/>
        <geom size=".05" pos=".2 0 0"/></body></mujocoinclude>""",
        encoding="utf-8",
    )
    robot = read("""<mujoco><compiler settotalmass="3"/><default><joint armature=".01"/></default>
        <worldbody><include file="arm.part"/></worldbody>
        <actuator><motor joint="b" gear="5" armature=".002"/></actuator></mujoco>""")
    with pytest.warns(UserWarning, match="settotalmass"):
        model = mujoco.MjSpec.from_file(str(tmp_path / "robot.xml")).compile()
    assert np.diag(at_zero(robot)[0]) == pytest.approx(model.dof_M0, rel=1e-12)
    assert model.dof_M0 == pytest.approx([3 * 0.041 + 0.01, 3 * 0.041 + 0.06])
    assert any("settotalmass" in assumed for assumed in robot.assumed)


def test_an_absent_mesh_that_gives_mass_is_named(read):
    robot = read("""<mujoco><asset><mesh file="hand.stl"/><mesh file="stand.stl"/></asset><worldbody>
        <body><geom type="mesh" mesh="stand"/><body><joint/><geom type="mesh" mesh="hand"/></body></body>
        </worldbody></mujoco>""")
    assert "a 5 cm cube stands in for the absent mesh 'hand.stl', so some masses" in robot.assumed[1]


def test_a_robot_that_mujoco_cannot_move_is_the_files_fault(read):
    dust = '<inertial><mass value="1e-20"/><inertia ixx="0" iyy="1e-20" izz="1e-20" '
    dust += 'ixy="0" ixz="0" iyz="0"/></inertial>'
    with pytest.raises(SheetError, match=r"robot\.xml: MuJoCo cannot simulate the robot"):
        read(urdf(("revolute", "", dust)))


def test_rounding_is_allowed_for_only_where_inertias_differ_widely():
    def held(name):
        return holding_still(str(Path(__file__).with_name(name)), 5, np.random.default_rng(0))

    assert not any(isinstance(point["q_ddot_hold"], Estimate) for point in held("branched.urdf"))
    points = held("walker.urdf")
    assert "standard error" in points[0]["assumed"][-1]
    values, errors = (
        np.abs([getattr(point["q_ddot_hold"], part) for point in points]) for part in ("value", "u")
    )
    assert (values <= 5 * errors).all() and errors.max() < 1e-4
