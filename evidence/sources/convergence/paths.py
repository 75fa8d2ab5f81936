"""Full paths from one ray, in the box without its lamp and with a glowing ceiling.

A run's paths use one stream in turn, and each draws a different count of numbers, so where a path
starts is known only once the one before has ended. They can still be traced side by side: start
chains of paths all along the stream. Two chains that once start a path at the same place stay
together, so the true chain from 0 soon joins each of the others, and little work is wasted.
"""

import numpy as np

import gpu_evidence.api as ge

from ..shared.box import ALBEDOS, CEILING, MISS, WALLS, nearest_hit, require_count
from ..shared.hemisphere import cosine_direction
from ..shared.uniforms import Twister

ORIGIN = (-0.65, -0.8, 0.0)
CEILING_RADIANCE = 4.0
SURVIVAL = 0.8
FIRST_ROULETTE_HIT = 3
MOST_HITS = 4096
BLOCK = 1 << 20
"""The most numbers whose paths are traced at once."""
CHAIN_SPACING = 64


def path_mean(seed: int, paths: int, depth: int | None = None) -> ge.Array:
    """Mean RGB. Without a `depth`, Russian roulette ends the paths."""
    require_count("the number of paths", paths)
    if depth is not None:
        require_count("the depth limit", depth, least=2)
    stream, total, left = Twister(seed), np.zeros(3), paths
    lookahead = stream.uniforms(3 * MOST_HITS)
    while left:
        # A guess at the numbers still needed; a wrong one only costs time.
        span = min(BLOCK, left * (2 if depth == 2 else 7))
        uniforms = np.concatenate([lookahead, stream.uniforms(span)])
        radiance, ends = (column[:left] for column in _chain(uniforms, span, depth))
        total += radiance.sum(axis=0)
        left -= len(radiance)
        lookahead = np.concatenate([uniforms[ends[-1] :], stream.uniforms(max(ends[-1] - span, 0))])
    return total / paths


def _chain(uniforms: ge.Array, span: int, depth: int | None) -> tuple[ge.Array, ge.Array]:
    """Radiance and end of each path on the chain from 0 that starts before `span`."""
    radiance, end_of = np.empty((span, 3)), np.zeros(span, np.int32)
    starts = np.arange(0, span, CHAIN_SPACING)
    while starts.size:
        radiance[starts], ends = trace(uniforms, starts, depth)
        end_of[starts] = ends
        ends = np.sort(ends[ends < span])
        starts = ends[(end_of[ends] == 0) & (np.diff(ends, prepend=0) > 0)]
    # Pointer doubling, among the traced starts and one more entry that stands for "past the end".
    traced = np.flatnonzero(end_of)
    jump = np.append(np.searchsorted(traced, end_of[traced]), len(traced))
    chain = np.zeros(1, int)
    while chain[-1] < len(traced):
        chain, jump = np.concatenate([chain, jump[chain]]), jump[jump]
    chain = traced[chain[chain < len(traced)]]
    return radiance[chain], end_of[chain]


def trace(
    uniforms: ge.Array, starts: ge.Array, depth: int | None, most_hits: int = MOST_HITS
) -> tuple[ge.Array, ge.Array]:
    """The RGB of the path that draws from each start, and the first place that it leaves unused."""
    radiance, cursor = np.zeros((len(starts), 3)), starts.copy()
    alive, throughput = np.arange(len(starts)), np.ones((len(starts), 3))
    # Every path begins with the same ray.
    faces, at = nearest_hit(WALLS, np.reshape(ORIGIN, (3, 1)), np.reshape((0.0, -1.0, 0.0), (3, 1)))
    faces, at = faces.repeat(len(starts)), at.take(np.zeros(len(starts), int))
    for hit in range(1, most_hits):
        lit = faces == CEILING
        radiance[alive[lit]] = CEILING_RADIANCE * throughput[lit]
        going = np.flatnonzero(~lit & (faces != MISS) & (hit != depth))
        survival = 1.0
        if depth is None and hit >= FIRST_ROULETTE_HIT:
            draws = uniforms[cursor[alive[going]]]
            cursor[alive[going]] += 1
            going, survival = going[draws < SURVIVAL], SURVIVAL
        if not going.size:
            return radiance, cursor
        alive, at = alive[going], at.take(going)
        throughput = throughput[going] * ALBEDOS[faces[going]] / survival
        place = cursor[alive]
        directions = cosine_direction(at.normals.T, uniforms[place], uniforms[place + 1]).T
        cursor[alive] = place + 2
        faces, at = nearest_hit(WALLS, at.points, directions)
    raise RuntimeError(f"a path reached {most_hits} hits; cutting it short would bias the mean")
