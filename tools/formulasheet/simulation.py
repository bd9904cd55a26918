"""The one guarded way to run MuJoCo.

Left to itself, MuJoCo answers a diverging simulation by resetting the state, writing a line to the console
and to MUJOCO_LOG.TXT, and carrying on with plausible numbers. Here that is an error, and nothing is written.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import mujoco
import numpy as np
from mujoco import rollout
from numpy.typing import ArrayLike

from formulasheet.quantities.arrays import Floats


class SimulationError(RuntimeError):
    """MuJoCo diverged, warned or gave up, so none of the run's numbers can be trusted."""


@dataclass(frozen=True, eq=False)
class Trace:
    """A run of n steps, as read-only arrays of n + 1 rows. Row 0 is the initial state."""

    time: Floats
    qpos: Floats
    qvel: Floats


@contextmanager
def guarded(*data: mujoco.MjData) -> Iterator[None]:
    """Silence MuJoCo within the block, and raise `SimulationError` on leaving it if anything went wrong.

    Use it around compiling, `mj_forward` or a feedback loop. Pass each `MjData` that the block works on:
    MuJoCo inspects a state only when it steps from it, and words each warning only once for one `MjData`.
    Any `UserWarning` in the block counts as MuJoCo's, since that is how its compiler warns.
    The handler that is swapped belongs to the process, so guard one thread at a time.
    """
    messages: list[str] = []
    previous = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(messages.append)
    try:
        with warnings.catch_warnings():
            # The compiler's warnings bypass the handler and arrive as Python warnings.
            warnings.filterwarnings("error", category=UserWarning)
            yield
    except (mujoco.FatalError, UserWarning) as error:
        raise SimulationError(_report([*messages, str(error)])) from error
    except Exception as error:
        if messages:  # The reset state is the likely cause of whatever broke next.
            raise SimulationError(_report(messages)) from error
        raise
    finally:
        mujoco.set_mju_user_warning(previous)
    if faults := messages or [fault for one in data for fault in _faults(one)]:
        raise SimulationError(_report(faults))


def simulate(
    model: mujoco.MjModel,
    steps: int,
    *,
    qpos: ArrayLike | None = None,
    qvel: ArrayLike | None = None,
    force: ArrayLike | None = None,
) -> Trace:
    """Take `steps` steps of the model's own timestep and integrator, and log the state after each.

    The run starts from `qpos` and `qvel`, by default at rest in the model's reference pose. `force` is a
    torque or force on each degree of freedom (`qfrc_applied`): one row for the whole run, or a row for each
    step, held during that step. A model with one coordinate takes plain numbers, and a flat list of forces.

    Raises `SimulationError` if the run diverges or MuJoCo warns of anything.
    """
    if isinstance(steps, bool) or not isinstance(steps, int | np.integer) or steps < 0:
        raise ValueError(f"steps must be a whole number, 0 or more, not {steps!r}")
    data = mujoco.MjData(model)
    if qpos is not None:
        data.qpos[:] = _row("qpos", qpos, model.nq)
    if qvel is not None:
        data.qvel[:] = _row("qvel", qvel, model.nv)
    forces = None if force is None else _forces(force, steps, model.nv)[np.newaxis]

    physics = mujoco.mjtState.mjSTATE_FULLPHYSICS
    states = np.empty((steps + 1, mujoco.mj_stateSize(model, physics)))
    mujoco.mj_getState(model, data, states[0], physics)
    with guarded(data):
        if steps:
            # The loop runs in C and writes straight into `states`, so logging costs next to nothing.
            rollout.rollout(
                model,
                data,
                states[0],
                forces,
                control_spec=mujoco.mjtState.mjSTATE_QFRC_APPLIED.value,
                nstep=int(steps),
                state=states[np.newaxis, 1:],
            )
    states.flags.writeable = False
    time, positions, velocities, _ = np.split(states, np.cumsum([1, model.nq, model.nv]), axis=1)
    return Trace(time[:, 0], positions, velocities)


def _row(name: str, values: ArrayLike, size: int) -> Floats:
    row = np.atleast_1d(np.asarray(values, dtype=float))
    if row.shape != (size,):
        raise ValueError(f"{name} has shape {row.shape}, but the model needs ({size},)")
    if not np.isfinite(row).all():
        raise ValueError(f"{name} must be finite, not {row}")
    return row


def _forces(force: ArrayLike, steps: int, size: int) -> Floats:
    forces = np.atleast_1d(np.asarray(force, dtype=float))
    if size == 1 and forces.shape == (steps,):
        forces = forces[:, np.newaxis]
    if forces.shape not in ((size,), (steps, size)):
        raise ValueError(f"force has shape {forces.shape}, but the run needs ({size},) or ({steps}, {size})")
    if not np.isfinite(forces).all():
        raise ValueError("force must be finite")
    return np.broadcast_to(forces, (steps, size))


def _faults(data: mujoco.MjData) -> Iterator[str]:
    for kind in np.flatnonzero(data.warning.number):
        yield mujoco.mju_warningText(int(kind), int(data.warning.lastinfo[kind]))
    for name in ("qpos", "qvel", "qacc"):
        if not (np.abs(getattr(data, name)) <= mujoco.mjMAXVAL).all():
            yield f"Nan, Inf or huge value in {name.upper()}. The simulation is unstable."


def _report(messages: list[str]) -> str:
    return "MuJoCo: " + " ".join(dict.fromkeys(message.strip() for message in messages))
