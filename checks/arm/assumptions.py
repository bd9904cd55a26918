"""The words in which the readers of URDF and MJCF say what they took for granted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

_NAMES_SHOWN = 4
_COORDINATES = {
    "floating": "three slides and three turns, each driven like any joint, so τ includes the force and moment on it",
    "planar": "two slides and a turn, each driven like any joint",
    "spherical": "three turns, about x, y and z in that order",
}


def named(kind: str, names: Sequence[str], plural: str = "s") -> str:
    """Such as "links 'a', 'b'"."""
    shown = ", ".join(f"'{name}'" for name in names[:_NAMES_SHOWN])
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return f"{kind}{plural if len(names) > 1 else ''} {shown}{more}"


def of_joints(kinds: Sequence[tuple[str, str]]) -> Iterator[str]:
    """What stands for the joints that have several coordinates. `kinds` has each joint's name and type."""
    for kind, coordinates in _COORDINATES.items():
        if names := [name for name, its in kinds if its == kind]:
            yield f"the coordinates of {named(f'the {kind} joint', names)} are {coordinates}"


def left_out(parts: Sequence[str]) -> Iterator[str]:
    if parts:
        yield f"only the rigid bodies count, so both sides leave out {', '.join(parts)}"
