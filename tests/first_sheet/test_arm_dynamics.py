"""Our arm dynamics agree with MuJoCo, with Pinocchio, and with figures from a separately written routine."""

from pathlib import Path

import mujoco
import numpy as np
import pytest

from arm.dynamics import GRAVITY, gravity_torques, mass_matrix, newton_euler, velocity_torques
from arm.reading import load
from arm_control import closed_loop
from arm_motion import random_states
from formulasheet.simulation import guarded

MODELS = Path(__file__).parents[2] / "checks" / "models"
OURS = {
    "planar": MODELS / "arm_planar.urdf",
    "spatial": MODELS / "arm_spatial.urdf",
    "branched": Path(__file__).with_name("branched.urdf"),
}


@pytest.fixture(params=[*OURS, "ur5_robot", "double_pendulum_simple"])
def urdf(request):
    return (
        OURS.get(request.param) or request.getfixturevalue("shared_data") / "urdf" / f"{request.param}.urdf"
    )


def states(robot, count=100):
    return random_states(robot, count, np.random.default_rng(20260430))


def gap(ours, theirs):
    return np.abs(ours - theirs).max() / np.abs(theirs).max()


def worst(gaps, *names):
    """The largest of each kind of gap. It is printed: `pytest -rP` gives the manual's figures."""
    largest = np.max(gaps, axis=0)
    print(", ".join(f"{name} {value:.1e}" for name, value in zip(names, largest, strict=True)))
    return largest


def assert_agrees_with_mujoco(urdf, count):
    robot, simulator = load(str(urdf))
    gaps = []
    for q, q_dot, q_ddot in states(robot, count):
        M, tau = mass_matrix(robot, q), newton_euler(robot, q, q_dot, q_ddot)
        terms = M @ q_ddot + velocity_torques(robot, q, q_dot) + gravity_torques(robot, q)
        pairs = [
            (M, simulator.mass_matrix(q)),
            (tau, simulator.torque(q, q_dot, q_ddot)),
            (terms, tau),
            (q_dot @ M @ q_dot / 2, simulator.kinetic_energy(q, q_dot)),
            (q_ddot, simulator.acceleration(q, q_dot, tau)),
        ]
        gaps.append([gap(*pair) for pair in pairs])
        assert simulator.data.nefc == 0
    assert (worst(gaps, "M", "tau", "terms", "T", "q_ddot") < [1e-12, 1e-12, 1e-12, 1e-12, 1e-10]).all()


def test_agrees_with_mujoco(urdf):
    assert_agrees_with_mujoco(urdf, 100)


def test_agrees_with_pinocchio(urdf):
    pinocchio = pytest.importorskip("pinocchio", reason="Pinocchio (the pin package) is not installed")
    robot, _ = load(str(urdf))
    model = pinocchio.buildModelFromUrdf(str(urdf))
    model.gravity.linear = GRAVITY
    data = model.createData()
    order = [model.joints[model.getJointId(joint.name)].idx_v for joint in robot.joints]
    gaps = []
    for state in states(robot):
        q, q_dot, q_ddot = np.array(state)[:, np.argsort(order)]
        pose = pinocchio.integrate(model, pinocchio.neutral(model), q)  # A continuous joint is (cos, sin).
        upper = np.triu(pinocchio.crba(model, data, pose))
        M = (upper + np.triu(upper, 1).T)[np.ix_(order, order)]
        tau = pinocchio.rnea(model, data, pose, q_dot, q_ddot)[order]
        gaps.append([gap(mass_matrix(robot, state[0]), M), gap(newton_euler(robot, *state), tau)])
    assert (worst(gaps, "M", "tau") < 1e-12).all()


@pytest.mark.parametrize(
    ("arm", "g", "tau"),
    [
        (
            "planar",
            [-18.6082392455, -5.4921284319, -0.7500539636],
            [-17.7924962603, -5.2836143803, -0.6755746303],
        ),
        (
            "spatial",
            [1.0060780052, -2.1628951489, -0.3751940935],
            [0.8275794881, -1.9793995484, -0.3259516553],
        ),
    ],
)
def test_reproduces_the_figures_of_a_separately_written_routine(arm, g, tau):
    robot, _ = load(str(OURS[arm]))
    q, q_dot, q_ddot = np.array([[0.3, -0.7, 1.1], [1, -2, 1.5], [0.5, 1, -2]])
    assert gravity_torques(robot, q) == pytest.approx(g, abs=1e-9)
    assert newton_euler(robot, q, q_dot, q_ddot) == pytest.approx(tau, abs=1e-9)


def test_coordinates_run_depth_first_in_the_order_of_the_file():
    robot, _ = load(str(OURS["branched"]))
    expected = ["waist", "lift", "left_shoulder", "left_swivel", "right_shoulder", "right_reach", "turret"]
    assert [joint.name for joint in robot.joints] == expected


def test_separate_branches_do_not_couple_and_a_slide_carries_the_mass_beyond_it():
    robot, _ = load(str(OURS["branched"]))
    M = mass_matrix(robot, next(states(robot))[0])
    assert not M[2:4, 4:].any()
    assert not M[6, :6].any()
    assert M[1, 1] == pytest.approx(1.2 + 0.4 + 0.9 + 0.3 + 1.1 + 0.5, rel=1e-14)


def random_robot(rng):
    """A tree of up to eight links, with the near-zero offsets, tilts and products that CAD exports hold."""
    noise = 10 ** rng.uniform(-12, -5)

    def three(size):
        return " ".join(map(str, rng.normal(size=3) * rng.choice([size, noise, 0])))

    parts = ['<link name="0"/>']
    for i in range(1, rng.integers(2, 10)):
        a, b, c = rng.uniform(0.001, 0.01, 3)
        xy, xz, yz = rng.normal(size=3) * noise / 100
        kind = rng.choice(["revolute", "continuous", "prismatic", "fixed"][: 3 + (i > 1)])
        x, y, z = np.eye(3)[rng.integers(3)] + rng.normal(size=3) * rng.choice([1, noise, 0])
        parts.append(f"""
            <link name="{i}"><inertial><origin xyz="{three(0.1)}" rpy="{three(1)}"/><mass value="1.3"/>
              <inertia ixx="{a + b}" iyy="{b + c}" izz="{a + c}" ixy="{xy}" ixz="{xz}" iyz="{yz}"/>
            </inertial></link>
            <joint name="{i}" type="{kind}"><parent link="{rng.integers(i)}"/><child link="{i}"/>
              <origin xyz="{three(0.2)}" rpy="{three(1)}"/><axis xyz="{x} {y} {z}"/></joint>""")
    return f"<robot>{''.join(parts)}</robot>"


def test_random_trees_with_cad_noise_agree_with_mujoco(tmp_path):
    rng, file = np.random.default_rng(0), tmp_path / "robot.urdf"
    for _ in range(80):
        file.write_text(random_robot(rng), encoding="utf-8")
        assert_agrees_with_mujoco(file, 2)


@pytest.mark.parametrize(
    "inertia",
    [
        'ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"',
        'ixx="0" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"',
        'ixx="0.005" iyy="0.005" izz="0.01" ixy="0.005" ixz="0" iyz="0"',
        'ixx="0.1" iyy="0.7" izz="0.8" ixy="0" ixz="0" iyz="0"',
    ],
    ids=["point mass", "thin rod", "slanted rod", "flat plate"],
)
def test_ideal_bodies_that_mujoco_refuses_by_default_are_checked_as_they_are(tmp_path, inertia):
    text = OURS["planar"].read_text(encoding="utf-8")
    last = 'ixx="0.001" iyy="0.003333333" izz="0.003333333" ixy="0" ixz="0" iyz="0"'
    assert last in text
    (tmp_path / "robot.urdf").write_text(text.replace(last, inertia), encoding="utf-8")
    assert_agrees_with_mujoco(tmp_path / "robot.urdf", 10)


def test_computed_torque_brings_the_error_down_as_a_critically_damped_spring():
    points = closed_loop(str(OURS["spatial"]), K_p=100, K_d=20, rng=np.random.default_rng(0))
    first, last = (point["q_d"] - point["q"] for point in (points[0], points[-1]))
    time = 0.004 * (len(points) - 1)
    expected = (first + (points[0]["e_dot"] + 10 * first) * time) * np.exp(-10 * time)
    # Euler's steps are first order: an error of about ωh = 4 % of the 0.3 rad that the error starts from.
    assert last == pytest.approx(expected, abs=0.012)
    assert np.abs(last).max() < 0.15 * np.abs(first).max()


def as_mujoco_imports_it(text, q=(0.3, -0.7, 1.1)):
    """The spatial arm with MuJoCo's own defaults, under the torque that gives a rigid arm `wanted`."""
    model = mujoco.MjModel.from_xml_string(text)
    model.opt.gravity = GRAVITY
    data = mujoco.MjData(model)
    data.qpos, data.qvel, wanted = q, [1, -2, 1.5], np.array([0.5, 1, -2])
    data.qfrc_applied = newton_euler(load(str(OURS["spatial"]))[0], data.qpos, data.qvel, wanted)
    with guarded(data):
        mujoco.mj_forward(model, data)
    return model, np.abs(data.qacc - wanted).max()


def test_what_is_left_out_or_refused_would_really_change_mujocos_answer():
    text = OURS["spatial"].read_text(encoding="utf-8")
    assert as_mujoco_imports_it(text)[1] < 1e-10
    assert as_mujoco_imports_it(text, q=(0.3, -0.7, 5))[1] > 1000  # 1 rad beyond the limit
    for loss in ("damping", "friction"):
        assert as_mujoco_imports_it(text.replace("</joint>", f'<dynamics {loss}="0.1"/></joint>'))[1] > 1
    box = """<link name="box"><collision><geometry><box size="0.1 0.1 0.1"/></geometry></collision></link>
        <joint name="glue" type="fixed"><parent link="l3"/><child link="box"/></joint></robot>"""
    model, _ = as_mujoco_imports_it(text.replace("</robot>", box))
    assert model.body_mass.sum() == pytest.approx(4.5 + 1)
