import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from speechmani.tract import Nose, Physics, Tract, transfer_function

HZ = np.linspace(7, 8000, 601)
K = 2 * np.pi * HZ / 35_300
LOSSLESS = Physics.lossless(sound_speed_m_s=353.0)
lengths, areas = st.floats(0.1, 20), st.floats(0.1, 20)


@given(lengths, areas, st.integers(1, 50))
def test_one_tube_has_its_closed_form_however_it_is_cut(length, area, sections):
    tube = Tract(length_cm=length / sections, area_cm2=[area] * sections)
    inverse = 1 / transfer_function(tube, HZ, physics=LOSSLESS)
    np.testing.assert_allclose(inverse, np.cos(K * length), rtol=0, atol=1e-11)


@given(lengths, lengths, areas, areas)
def test_two_tubes_have_their_closed_form(back, front, back_area, front_area):
    tubes = Tract(length_cm=[back, front], area_cm2=[back_area, front_area])
    a, b = K * back, K * front
    expected = np.cos(a) * np.cos(b) - back_area / front_area * np.sin(a) * np.sin(b)
    inverse = 1 / transfer_function(tubes, HZ, physics=LOSSLESS)
    np.testing.assert_allclose(inverse, expected, rtol=0, atol=1e-9)


def by_impedances(tract):
    """The default physics in CGS units, by the textbook's impedance transform."""
    rho, c, omega = 1.14e-3, 35_000, 2 * np.pi * HZ

    def through(length, area, load, gain):
        for step, a in zip(length[::-1], area[::-1], strict=True):
            circle = 2 * np.sqrt(np.pi * a)
            z = 1j * omega * rho / a + 2 * circle / a**2 * np.sqrt(1j * omega * rho * 1.86e-4)
            heat = 0.8 * circle / (rho * c**2) * np.sqrt(omega * 2300 / (2 * rho * 1.005e7))
            wall = circle / (1.5j * omega + 1600 + 3e5 / (1j * omega))
            y = 1j * omega * a / (rho * c**2) + heat + wall
            x = np.sqrt(z * y) * step
            own = z * step / x
            gain = gain / (np.cosh(x) + load / own * np.sinh(x))
            load = own * (load + own * np.tanh(x)) / (own + load * np.tanh(x))
        return load, gain

    def opening(a):
        reactance = 8j * omega * np.sqrt(a / np.pi) / (3 * np.pi * c)
        return rho * c / a / (1 / reactance + 9 * np.pi**2 / 128)

    length, area, nose = tract.length_cm, tract.area_cm2, tract.nose
    velum = nose.after_section
    mouth, oral = through(length[velum:], area[velum:], opening(area[-1]), 1)
    side, nasal = through(nose.length_cm, nose.area_cm2, opening(nose.area_cm2[-1]), 1)
    shared = (oral * side + nasal * mouth) / (mouth + side)
    load, gain = through(length[:velum], area[:velum], mouth * side / (mouth + side), shared)
    return gain / (1 + load * 0.05 * area[0] / (rho * c))


def test_all_losses_and_a_nose_agree_with_the_impedance_transform(nasalised):
    expected = by_impedances(nasalised)
    np.testing.assert_allclose(transfer_function(nasalised, HZ), expected, rtol=1e-8)


@pytest.mark.parametrize("physics", [Physics(), LOSSLESS, Physics.praat()])
def test_a_steady_flow_all_comes_out(nasalised, physics):
    assert transfer_function(nasalised, 0, physics=physics) == pytest.approx(1, abs=1e-9)


def test_a_shut_nose_is_no_nose(nasalised):
    sections = {"length_cm": nasalised.length_cm, "area_cm2": nasalised.area_cm2}
    shut = Tract(**sections, nose=Nose(length_cm=5, area_cm2=[0, 3], after_section=2))
    np.testing.assert_array_equal(
        transfer_function(shut, HZ), transfer_function(Tract(**sections), HZ)
    )


def test_a_closed_mouth_puts_a_zero_at_its_quarter_wavelength():
    nose = Nose(length_cm=11, area_cm2=3, after_section=1)
    m = Tract(length_cm=[9, 8, 0.1], area_cm2=[3, 3, 0], nose=nose)
    hz = np.arange(700.0, 1500)
    gain = transfer_function(m, hz, physics=Physics.lossless(viscosity_pa_s=1.86e-5))
    assert hz[np.abs(gain).argmin()] == pytest.approx(35_000 / (4 * 8), rel=0.02)


@pytest.mark.parametrize("physics", [Physics(), LOSSLESS, Physics.praat()])
@pytest.mark.parametrize("area", [[0, 3, 3], [3, 0, 3], [3, 3, 0], [0] * 170])
def test_nothing_passes_a_closure(area, physics):
    closed = Tract(length_cm=5.8, area_cm2=area)
    assert not transfer_function(closed, [0, *HZ], physics=physics).any()


def test_a_batch_on_threads_equals_its_tracts_one_by_one(rough_areas, monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    batch = Tract(length_cm=1.7, area_cm2=rough_areas(2, 70, 10))
    gain = transfer_function(batch, HZ[:600].reshape(2, 300))
    assert gain.shape == (2, 70, 2, 300)
    for index in (0, 0), (0, 69), (1, 35), (1, 69):
        np.testing.assert_allclose(
            gain[index].ravel(), transfer_function(batch[index], HZ[:600]), rtol=1e-8
        )


@pytest.mark.parametrize("physics", [Physics(), Physics.praat(), Physics.lossless()])
def test_a_batch_at_many_frequencies_equals_each_tract_alone(physics):
    area = np.exp(np.random.default_rng(0).normal(0.5, 1, (40, 44)))
    area[:5, 30] = [0, 1e-5, 1e-3, 1e-2, 0.1]
    nose = Nose(length_cm=1.0, area_cm2=[1] + [3] * 10, after_section=20)
    hz = np.linspace(0, 6000, 700)
    for tracts in (Tract(length_cm=0.4, area_cm2=area, nose=each) for each in (None, nose)):
        alone = [transfer_function(tracts[n], hz, physics=physics) for n in range(40)]
        np.testing.assert_allclose(transfer_function(tracts, hz, physics=physics), alone, rtol=1e-7)
