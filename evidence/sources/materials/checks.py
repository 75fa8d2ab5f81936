"""The laws that the CPU's and the GPU's measurements must both obey."""

from collections.abc import Callable, Iterator

import numpy as np

import gpu_evidence.api as ge

from . import interface
from .controls import BUGS, signature
from .interface import CASES, GLASS, ORDINARY, UPRIGHT, Scattered
from .metal import ETA, K
from .scene import PARTS, Limits, Part

Result = Callable[[str, str], ge.Array]
"""What was measured under the named fault, or under none, by its name."""
EnergyCheck = Callable[[ge.Array], ge.Check]


def findings(result: Result, limits: Limits, energy_values: EnergyCheck) -> ge.Findings:
    def checks(fault: str, part: Part) -> Iterator[ge.Check]:
        found = result(fault, part)
        if part == "scattered":
            yield from ray_checks(Scattered.from_table(found), limits)
        elif part == "normalisation":
            yield ge.close("normalised", found, 1, *limits.normalised)
        else:
            yield _energy_bounds(found)
            yield energy_values(found)

    for part in PARTS:
        yield from checks("", part)
    glass = Scattered.from_table(result("", "scattered"))
    yield from conductor_checks(result("", "conductor")[:, :3], glass, limits)
    yield events_check(result("", "reflections"))
    for bug in BUGS:
        part = bug.options["part"]
        faulty, sound = result(bug.name, part), result("", part)
        yield bug.control(
            checks(bug.name, part), signature=signature(bug.name, faulty, sound, limits)
        )


def highlight_check(red: ge.Array) -> ge.Check:
    return ge.holds("highlight", np.diff(red.max(axis=(1, 2))) < 0, "a wider lobe peaks lower")


def _energy_bounds(energy: ge.Array) -> ge.Check:
    parts = [
        ge.at_least("not_negative", energy, 0, ""),
        ge.at_most("no_gain", energy, 1.002, ""),
        ge.close("grids_agree", energy[0], energy[1], 0.005, ""),
    ]
    reason = "no more light leaves than arrives, up to the grid's error, and the two grids agree"
    return ge.all_of("energy_bounds", parts, reason)


def ray_checks(found: Scattered, limits: Limits) -> Iterator[ge.Check]:
    reason = f"Fresnel's sine and tangent laws, exact where F is 1; {limits.value.reason}"
    expected = np.tile(fresnel_by_angles(), 2)
    tolerance = np.where(expected == 1, 0, limits.value.limit)
    yield ge.close("fresnel", found.fresnel[ORDINARY], expected, tolerance, reason)
    yield _directions(found, limits)
    refracts = found.refracted[[interface.BELOW_CRITICAL, interface.ABOVE_CRITICAL]].any(axis=1)
    reason = f"a refracted ray {limits.critical_step:g} rad below asin(2/3), and none above"
    yield ge.equal("critical", refracts, np.array([True, False]), reason)
    yield _weights(found, limits)


def fresnel_by_angles() -> ge.Array:
    """F of the cases, by a formula that shares nothing with the one under test."""
    incident, eta_i, _, eta_t = (column[UPRIGHT] for column in interface.rays(0))
    # The laws are 0 / 0 head-on; this close to it they have reached their limit.
    near = np.maximum(np.arcsin(incident[:, 0]), 1e-8)
    sine = np.sin(near) * eta_i / eta_t
    far = np.arcsin(np.minimum(sine, 1))
    r_s, r_p = np.sin(near - far) / np.sin(near + far), np.tan(near - far) / np.tan(near + far)
    return np.where(sine < 1, (r_s**2 + r_p**2) / 2, 1)


def _directions(found: Scattered, limits: Limits) -> ge.Check:
    incident, eta_i, normal, eta_t = (column[ORDINARY] for column in interface.rays(0))
    tangential = incident - np.vecdot(incident, normal)[:, None] * normal
    # Snell's law and unit length leave one choice on each side of the surface.
    bent = -(eta_i / eta_t)[:, None] * tangential
    depth2 = 1 - np.vecdot(bent, bent)[:, None]
    refracted = np.where(depth2 > 0, bent - np.sqrt(abs(depth2)) * normal, 0)
    reason = (
        "unit length, Snell's law and the opposite tangential side, about +z and +y;"
        f" {limits.value.reason}"
    )
    actual = [found.reflected[ORDINARY], found.refracted[ORDINARY]]
    return ge.close(
        "directions", actual, [incident - 2 * tangential, refracted], limits.value.limit, reason
    )


def _weights(found: Scattered, limits: Limits) -> ge.Check:
    entering, leaving = found.refraction_weight[[CASES["enter_0"], CASES["exit_0"]]]
    parts = {
        "reflection": (found.reflection_weight[ORDINARY], 1.0),
        "round_trip": (entering * leaving, 1.0),
        "entering": (entering, 1 / GLASS**2),
    }
    reason = f"reflection 1, in and out again 1, in alone 4/9; {limits.value.reason}"
    checks = (ge.close(name, *pair, limits.value.limit, reason) for name, pair in parts.items())
    return ge.all_of("weights", checks)


def conductor_checks(conductor: ge.Array, glass: Scattered, limits: Limits) -> Iterator[ge.Check]:
    """`conductor` answers `CONDUCTOR_QUERIES`."""
    head_on, matched, *as_glass = conductor
    reason = "matched media reflect nothing and bend nothing, even at grazing incidence"
    bend = glass.refracted[interface.MATCHED] + interface.rays(0).incident[interface.MATCHED]
    yield ge.equal("matched", [*matched, glass.fresnel[interface.MATCHED], *bend], 0, reason)
    closed_form = ((ETA - 1) ** 2 + K**2) / ((ETA + 1) ** 2 + K**2)
    expected = [closed_form, *glass.fresnel[interface.AT_COSINES, None] * np.ones(3)]
    reason = f"the closed form head-on, and the dielectric's F if k = 0; {limits.value.reason}"
    yield ge.close("conductor", [head_on, *as_glass], expected, limits.value.limit, reason)


def events_check(reflections: ge.Array) -> ge.Check:
    draws, share = reflections.shape[1] * interface.EVENT_DRAWS, fresnel_by_angles()
    reason = "5 binomial standard errors (false alarms: 6e-7 a case); exact under total reflection"
    tolerance = 5 * np.sqrt(share * (1 - share) / draws)
    return ge.close("events", reflections.sum(axis=1) / draws, share, tolerance, reason)
