"""Write a SIMULATED bench into a folder: two logs made by MuJoCo, the model, and the record.

    python examples/bench/simulate.py FOLDER [--screw GRAMS]

`--screw` adds a mass at the bob that the model does not know of.
"""

from __future__ import annotations

import argparse
import math
import shutil
from pathlib import Path

import mujoco
import numpy as np

from formulasheet import guarded, simulate

HERE = Path(__file__).parent
GRAVITY = 9.80139  # at 40° N and 100 m
LEVER = 0.168
ROTOR = 2.5e-4
COUNTS = 4096
STEP, RATE, SECONDS = 5e-4, 100, 13


def build(screw: float, *, on_motor: bool) -> mujoco.MjModel:
    """The stand-in for the hardware: the model, plus what a model leaves out."""
    with guarded():
        spec = mujoco.MjSpec.from_file(str(HERE / "pendulum.xml"))
        if screw:
            spec.body("pendulum").add_geom(size=[0.003, 0, 0], pos=[0, 0, -LEVER], mass=screw)
        model = spec.compile()
    model.opt.gravity[2], model.opt.timestep = -GRAVITY, STEP
    model.dof_damping[0] = 1e-3
    model.dof_frictionloss[0] = 3e-4 if on_motor else 0
    model.dof_armature[0] = ROTOR if on_motor else 0
    model.dof_solimp[0, :2], model.dof_solref[0, 0] = 0.9999, 2 * STEP  # Friction that sticks.
    return model


def scale_reading(model: mujoco.MjModel) -> float:
    """What a scale under the level arm would show, in grams."""
    data = mujoco.MjData(model)
    data.qpos[0] = math.pi / 2
    with guarded(data):
        mujoco.mj_forward(model, data)
    return float(1e3 * abs(data.qfrc_bias[0]) / LEVER / GRAVITY)


def write_log(model: mujoco.MjModel, path: Path) -> None:
    """Half a second's hold at 5°, then the swing, on an encoder whose zero is three counts off."""
    run = simulate(model, round(SECONDS / STEP), qpos=math.radians(5))
    angles = run.qpos[:: round(1 / (RATE * STEP)), 0]
    counts = np.round(np.pad(angles, (RATE // 2, 0), "edge") * COUNTS / math.tau + 3).astype(int) % COUNTS
    rows = "".join(f"{1000 * index // RATE},{count}\n" for index, count in enumerate(counts))
    text = f"# SIMULATED in MuJoCo by simulate.py; not a measurement\ntime (ms),angle (counts)\n{rows}"
    path.write_text(text, encoding="utf-8", newline="\n")


def write_bench(folder: Path, screw: float = 0.0) -> None:
    """The logs, the model and a record whose scale readings are those of the same stand-in."""
    folder.mkdir(parents=True, exist_ok=True)
    free = build(screw, on_motor=False)
    write_log(free, folder / "simulated-free.csv")
    write_log(build(screw, on_motor=True), folder / "simulated-motor.csv")
    record = (HERE / "bench.toml").read_text(encoding="utf-8")
    for key, friction in (("from_above", -0.2), ("from_below", 0.2)):
        start = record.index(f'{key} = "') + len(f'{key} = "')
        record = f"{record[:start]}{scale_reading(free) + friction:.1f}{record[record.index(' ', start) :]}"
    (folder / "bench.toml").write_text(record, encoding="utf-8", newline="\n")
    if folder.resolve() != HERE.resolve():
        shutil.copyfile(HERE / "pendulum.xml", folder / "pendulum.xml")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--screw", type=float, default=0.0, metavar="GRAMS")
    arguments = parser.parse_args()
    record = arguments.folder / "bench.toml"
    if record.exists() and "simulated = true" not in record.read_text(encoding="utf-8"):
        parser.error(f"{record} is a real record; name another folder")
    write_bench(arguments.folder, arguments.screw / 1e3)
    print(f"Wrote the simulated bench {record}")
