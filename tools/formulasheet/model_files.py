"""An MJCF or URDF file as MuJoCo compiles it, whatever its name, and with or without its meshes."""

import itertools
import re
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np

from formulasheet import limits
from formulasheet.errors import SheetError, require_legible
from formulasheet.files import read_text
from formulasheet.simulation import SimulationError, guarded

_CUBE = np.array(list(itertools.product((-0.025, 0.025), repeat=3)))
_OTHER_BOX = _CUBE * (2, 3, 4) + 0.1
_DECLARATION = re.compile(r"<\?xml [^>\n]*>")
_LINE = re.compile(r"(?:, line |Line number=)(\d+)")


@dataclass(frozen=True, eq=False)
class CompiledModel:
    """A model, with a 5 cm cube that touches nothing in place of each mesh that could not be read.

    `unweighed` has the bodies whose mass or inertia then came from a cube: each body's id, and that mesh's file.
    `warnings` are those of MuJoCo's parser and compiler.
    """

    model: mujoco.MjModel
    unweighed: Mapping[int, str]
    warnings: tuple[str, ...]


def read_model(path: Path) -> CompiledModel:
    """Compile a model file. One that MuJoCo refuses raises a `SheetError` with its line and MuJoCo's reason."""
    require_legible(path.absolute())
    said: list[str] = []
    try:
        with guarded(), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            mujoco.set_mju_user_warning(said.append)  # The parser warns in this way. The guard puts it back.
            model, unweighed = _compile(_parse(path))
    except SheetError:
        raise
    except (ValueError, SimulationError) as error:
        raise _refusal(path, str(error)) from None
    said += (str(warning.message) for warning in caught)
    return CompiledModel(model, unweighed, tuple(dict.fromkeys(" ".join(text.split()) for text in said)))


def _parse(path: Path) -> mujoco.MjSpec:
    if path.suffix == ".mjz":
        spec = mujoco.MjSpec.from_file(str(path))
    else:
        # MuJoCo picks its parser by a name's ending, and finds includes and meshes beside that name.
        name = f"{path.absolute()}.xml"
        text = read_text(path, str(path), limits.MODEL_BYTES)
        text = _DECLARATION.sub("", text)  # It is no longer true, and MuJoCo refuses a licence above it.
        spec = mujoco.MjSpec.from_file(name, include={name: text.encode()})
    for body in spec.bodies:
        body.simple = False  # That shortcut rounds a nearly diagonal mass matrix, and forbids later changes.
    for texture in spec.textures:  # Pictures have no bearing on motion, and may be absent.
        texture.name = texture.name or Path(texture.file).stem
        texture.file, texture.cubefiles, texture.content_type = "", [""] * 6, ""
        texture.builtin, texture.width, texture.height = mujoco.mjtBuiltin.mjBUILTIN_FLAT, 1, 1
        texture.gridsize, texture.nchannel = [1, 1], 3
    for skin in spec.skins:
        spec.delete(skin)
    return spec


def _compile(spec: mujoco.MjSpec) -> tuple[mujoco.MjModel, dict[int, str]]:
    """Whether a mesh gives a body mass is found by trial: it does if another shape gives another body."""
    files = {index: mesh.file for index, mesh in enumerate(spec.meshes) if mesh.file}
    try:
        return spec.copy().compile(), {}
    except ValueError:
        _with_cubes(spec, files)  # This raises whatever is wrong apart from the meshes.
    absent = [index for index in files if not _is_readable(spec, index, files)]
    model = _with_cubes(spec, absent)
    unweighed: dict[int, str] = {}
    for index in absent if _bodies_that_differ(model, _with_cubes(spec, absent, absent)) else ():
        other = _with_cubes(spec, absent, [index])
        unweighed |= dict.fromkeys(_bodies_that_differ(model, other), files[index])
    return model, unweighed


def _is_readable(spec: mujoco.MjSpec, mesh: int, meshes: Collection[int]) -> bool:
    try:
        _with_cubes(spec, [other for other in meshes if other != mesh])
    except ValueError:
        return False
    return True


def _with_cubes(
    spec: mujoco.MjSpec, meshes: Collection[int], reshaped: Collection[int] = ()
) -> mujoco.MjModel:
    """The model with cubes for some meshes. Nothing is deleted that a sensor or an exclusion might name."""
    spec = spec.copy()
    names = set()
    for index, mesh in enumerate(spec.meshes):
        if index in meshes:
            mesh.name = mesh.name or Path(mesh.file).stem
            mesh.file, mesh.content_type, mesh.scale = "", "", [1, 1, 1]
            mesh.uservert = (_OTHER_BOX if index in reshaped else _CUBE).ravel()
            names.add(mesh.name)
    cubes = [geom for geom in spec.geoms if geom.meshname in names]
    for pair in spec.pairs:
        if any(geom.name in (pair.geomname1, pair.geomname2) for geom in cubes):
            spec.delete(pair)
    for geom in cubes:
        geom.contype = geom.conaffinity = 0
    spec.compiler.discardvisual = False  # It would take the cubes for visual shapes.
    return spec.compile()


def _bodies_that_differ(one: mujoco.MjModel, other: mujoco.MjModel) -> list[int]:
    first, second = (
        np.column_stack([model.body_mass, model.body_inertia, model.body_mass[:, None] * model.body_ipos])
        for model in (one, other)
    )
    return [int(body) for body in np.flatnonzero((first != second).any(axis=1)) if body]


def _refusal(path: Path, message: str) -> SheetError:
    """The last line that MuJoCo names is one of this file. It gives 0 for whatever came from an included file."""
    lines = [int(number) for number in _LINE.findall(message)]
    reason = " ".join(message.replace(", line 0", " in an included file").split())
    cause = f"MuJoCo cannot load {path.name} ({re.sub(r'^(XML )?Error: ', '', reason)})"
    remedy = "Correct what it names; the file must be MJCF or URDF"
    return SheetError(cause, remedy, path, lines[-1] if lines and lines[-1] else None)
