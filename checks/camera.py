"""Evidence for where a point falls in a camera's picture, from traced rays and from MuJoCo's own cameras."""

from __future__ import annotations

import math

import mujoco
import numpy as np

import rig

PIXEL = 3e-6  # m


def traced_rays(
    X: float, Y: float, Z: float, f: float, c_x: float, c_y: float, b: float, H: float
) -> dict[str, float]:
    """Put a screen of 3 µm pixels f pixels behind two holes, and let MuJoCo cast a ray from the point through each.

    Count pixels to where each ray lands, backwards, since a hole's picture is upside down.
    The field of view is the angle between the rays that reach the picture's top and bottom.
    """
    model = rig.build(f'<geom type="plane" size="0 0 1" pos="0 0 {-f * PIXEL}"/>')
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)

    def pixel(hole: rig.Array) -> rig.Array:
        way = hole - (X, Y, Z)
        way /= np.linalg.norm(way)
        reach = mujoco.mj_ray(model, data, hole, way, None, True, -1, np.zeros(1, np.int32))
        return np.asarray((c_x, c_y) - reach * way[:2] / PIXEL)

    left, right = pixel(np.zeros(3)), pixel(np.array([b, 0, 0]))
    top, bottom = (data.geom_xpos[0] + (0, edge * PIXEL, 0) for edge in np.linspace(-H, H, 2) / 2)
    fov = math.acos(top @ bottom / (np.linalg.norm(top) * np.linalg.norm(bottom)))
    return {"u": left[0], "v": left[1], "d": left[0] - right[0], "theta_v": fov}


def built_in_cameras(X: float, Y: float, Z: float, b: float, H: int, theta_v: float) -> dict[str, float]:
    """Give two of MuJoCo's cameras this field of view, and read its `camprojection` sensors.

    The principal point is where a second point, straight ahead, falls.
    """
    lens = f'fovy="{math.degrees(theta_v)}" resolution="752 {H}"'
    cameras = "".join(
        f'<camera name="{name}" pos="{x} 0 0" xyaxes="1 0 0 0 -1 0" {lens}/>'
        for name, x in (("left", 0), ("right", b))
    )
    sensors = "".join(
        f'<camprojection site="{site}" camera="{camera}"/>'
        for site, camera in (("point", "left"), ("point", "right"), ("ahead", "left"))
    )
    model = rig.build(
        f'{cameras}<site name="point" pos="{X} {Y} {Z}"/><site name="ahead" pos="0 0 1"/>',
        more=f"<sensor>{sensors}</sensor>",
    )
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    u, v, u_right, _, c_x, c_y = data.sensordata
    return {"u": u, "v": v, "d": u - u_right, "c_x": c_x, "c_y": c_y}
