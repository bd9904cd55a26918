"""A pendulum's inertia, from a balance and a swing."""


def example(sheet):
    reading, lever = "208.9 ± 0.1 g", "168 ± 0.5 mm"
    stiffness = sheet["F9.01"].solve("k", {"m_read": reading, "g": 9.8014, "L_s": lever}, draws=0)
    inertia = sheet["F9.02"].solve("I", {"k": stiffness, "omega_n": "7.688 ± 0.004 rad/s"}, draws=0)
    return {"reading": reading, "lever": lever, "stiffness": stiffness, "inertia": inertia}
