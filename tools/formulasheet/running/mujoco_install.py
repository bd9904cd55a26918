"""Which MuJoCo an import would find, and whether it is whole, without importing it.

The distributions `mujoco` and `mujoco-core` own the same folder, and pip does not mind. Installing one over the other
mixes two versions, and uninstalling either deletes files of both.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from formulasheet.errors import SheetError

# From MuJoCo's changelog. Its other repair, which reinstalls all three in one command, leaves a mix broken.
_REPAIR = """\
MuJoCo's own repair is:
  pip uninstall -y mujoco mujoco-studio && pip install --force-reinstall --no-deps mujoco-core
After that, 'pip install mujoco' adds its viewers.
"""
_KEEP = """\
To keep MuJoCo {version} for your own work, install formulasheet in a virtual environment of its own, and here run:
  pip uninstall -y mujoco-core && pip install --force-reinstall --no-deps mujoco=={version}
"""


@dataclass(frozen=True)
class MujocoInstall:
    """`version` is that of the code that would run: empty where none would, or no installer has recorded it."""

    version: str = ""
    trouble: SheetError | None = None


def find_mujoco(import_path: Iterable[str]) -> MujocoInstall:
    """The MuJoCo in the first of these folders that has one, or what is left of one."""
    for folder in map(Path, import_path):
        records = [*folder.glob("mujoco-*.dist-info"), *folder.glob("mujoco_core-*.dist-info")]
        if records or (folder / "mujoco" / "__init__.py").is_file():
            return _inspected(folder, records)
    return MujocoInstall()


def _inspected(folder: Path, records: list[Path]) -> MujocoInstall:
    names = [record.stem.replace("-", " ", 1).replace("_", "-") for record in records]
    versions = [record.stem.partition("-")[2] for record in records]
    if len(set(versions)) > 1:
        cause = f"MuJoCo is a mix of {' and '.join(names)}, which share the folder {folder / 'mujoco'}"
        return MujocoInstall("", _trouble(cause, _REPAIR + _KEEP.format(version=versions[0])))
    version = versions[0] if versions else ""
    if lost := [file for record in records for file in _modules_of(record) if not (folder / file).exists()]:
        cause = (
            f"MuJoCo has lost {folder / lost[0]}, as it does when one of mujoco and mujoco-core is removed"
        )
        return MujocoInstall(version, _trouble(cause, _REPAIR))
    return MujocoInstall(version)


def _trouble(cause: str, commands: str) -> SheetError:
    return SheetError(cause, f"{commands}Then run the command again")


def _modules_of(record: Path) -> list[str]:
    """The modules that were installed at the top of the package. Not every installer leaves a list."""
    listing = record / "RECORD"
    text = listing.read_text("utf-8", "replace") if listing.is_file() else ""
    return re.findall(r"(?m)^(mujoco/_[^/,]+\.(?:py|so|pyd)),", text)
