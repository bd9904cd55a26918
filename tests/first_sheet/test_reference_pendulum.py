"""The checks of modules 6 and 8 measure the known figures of the reference pendulum."""

import math

import numpy as np
import pytest
from pytest import approx

import friction
import mass_properties
import pendulum
import rig

I, K, B, F = 0.0058208, 0.344331, 1e-3, 5e-4
A = math.radians(5)


def test_stiffness_and_inertia_of_the_model():
    assert rig.stiffness(rig.reference()) == approx(K, rel=1e-12)
    assert rig.inertia(rig.reference()) == approx(I, rel=1e-12)


def test_the_parts_add_up_to_the_whole():
    rod = mass_properties.integrated_cylinder(0.02, 0.004, 0.15)["I_c"]
    ball = mass_properties.spun_sphere(0.2, 0.018)["I_c"]
    moved = mass_properties.offset_hinge(rod, 0.02, 0.075), mass_properties.offset_hinge(ball, 0.2, 0.168)
    assert sum(part["I"] for part in moved) == approx(I, rel=1e-12)
    assert ball / I == approx(0.0045, abs=5e-5)
    assert 0.22 * mass_properties.balance_point(0.02, 0.075, 0.2, 0.168)["d"] == approx(0.0351, abs=1e-12)


def test_it_swings_like_a_point_mass_just_above_its_ball():
    d = 0.0351 / 0.22
    assert pendulum.matching_string(0.22, d, I - 0.22 * d**2) == approx(
        {"I": I, "L_eq": 0.16583476}, rel=1e-7
    )


def test_period_and_frequency():
    assert pendulum.wide_swing(I, K, 1e-6)["T"] == approx(0.8169268027, rel=1e-9)
    assert pendulum.frequency(I, K)["omega_n"] == approx(7.691246372, rel=1e-9)
    assert rig.release(rig.reference(g=9.801388263), 1e-6).period() == approx(0.8172856097, rel=1e-9)


def test_what_five_degrees_adds_to_the_period_and_to_an_inertia_found_from_it():
    timed = pendulum.two_amplitudes(A, 9.81)
    ratio = timed["T"] / timed["T_0"]
    assert ratio - 1 == approx(0.04761725e-2, rel=1e-6)
    assert ratio**2 - 1 == approx(0.09525717e-2, rel=1e-6)


def test_energy_by_hand_is_the_engines_to_rounding():
    found = pendulum.engine_energy(np.random.default_rng(0))
    by_hand = I * found["theta_dot"] ** 2 / 2 + K * (1 - np.cos(found["theta"]))
    assert len(by_hand) == 200
    assert found["E"] == approx(by_hand, abs=1e-14)


def test_viscous_decay():
    assert friction.poles(I, K, B)["sigma"] == approx(0.08589884552, rel=1e-9)
    rung = friction.ring_down(I, K, B)
    assert rung["sigma"] == approx(0.08589884552, rel=2e-9)
    assert 1 - rung["omega_d"] / 7.691246372 == approx(6.2e-5, abs=1e-6)


def test_time_and_amplitude_after_sixteen_cycles():
    found = friction.decrement(B, 16)
    # The published pair takes 16 undamped periods, which is 6e-5 short of 16 damped ones.
    time = 16 * 0.8169268027
    assert time == approx(16 * found["T_d"], rel=7e-5)
    assert 5 * math.exp(-found["sigma"] * time) == approx(1.626888, rel=1e-6)
    assert 5 * found["A_N"] / found["A_0"] == approx(1.626888, rel=8e-5)


def test_the_dead_band_is_where_gravity_no_longer_beats_friction():
    edge = rig.boundary(lambda angle: friction.stays_put(K, F, angle)["holds"], start=1e-3)
    assert edge == approx(0.14521e-2, rel=1e-4)


def half_swings_until_rest(b):
    swing = rig.run(rig.reference(b=b, f=F), A, steps=26_000)
    stop = swing.time[np.abs(swing.speed) > 1e-5][-1]
    assert abs(swing.angle[-1]) < F / K
    return 1 + np.count_nonzero(swing.peaks()[0] < stop), stop


def test_dry_friction_stops_the_swing_after_thirty_half_swings():
    count, time = half_swings_until_rest(b=0)
    assert count == 30
    assert time == approx(12.256, rel=1e-3)  # MuJoCo's friction takes a few steps to grip.


def test_with_viscous_damping_too_it_stops_after_twenty_or_so():
    assert half_swings_until_rest(B)[0] in (20, 21)


def test_mujocos_default_friction_creeps_inside_the_dead_band():
    hard, soft = rig.reference(f=F, step=1e-3), rig.reference(f=F, step=1e-3)
    default = rig.spring(1, 1)
    soft.dof_solimp, soft.dof_solref = default.dof_solimp, default.dof_solref
    assert rig.run(soft, 1e-3, steps=20_000).angle[-1] == approx(0.29e-3, abs=5e-6)
    assert rig.run(hard, 1e-3, steps=2_000).angle[-1] == approx(1e-3, rel=1e-4)


@pytest.mark.parametrize("check", [friction.geared_rotor, friction.motor_armature])
def test_a_small_rotor_behind_nine_to_one_adds_seven_percent(check):
    assert check(I, 5e-6, 9)["I"] == approx(0.0062258, rel=1e-9)
