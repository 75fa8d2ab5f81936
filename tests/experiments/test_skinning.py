import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shown
from experiments.shared.transforms import rotation_y, rotation_z, translation
from experiments.skinning.scene import (
    RING_WEIGHTS,
    closed_form,
    correct,
    radii,
    ring_radius,
    twisted,
)
from experiments.skinning.skin import pose

REJECTIONS = {
    "inverse_omitted": {"bind_pose", "positions", "heights", "end_rings", "hand"},
    "order_reversed": {"hand"},
    "weights_exchanged": {"positions", "end_rings"},
    "palette_transposed": {"positions", "end_rings", "hand"},
}
DEGREES = st.floats(-720, 720)


def test_cpu_and_gpu_reject_each_bug_by_the_same_checks(summaries_of):
    summaries = summaries_of("skinning")
    assert summaries["reference"]["figures"]["collapsed_triangles_at_180"] == 48
    assert len(summaries) > 1
    for target, summary in summaries.items():
        own = {"no_bounds_check": {"guard", "bounds"} if "strict" in target else {"guard"}}
        if target == "reference":
            own = {"weights_unchecked": {"bad_input"}, "weights_renormalised": {"bad_input"}}
        assert {c["name"]: set(c["rejected_by"]) for c in summary["controls"]} == REJECTIONS | own


def test_page_twists_the_cylinder_on_the_gpu(page_of):
    page = page_of("skinning")
    assert shown.text(page, "Middle ring") == "radius 0.7071 at height 1.00"
    assert shown.plotted_points(page, "The cylinder, skinned on the GPU")[:2] == [1200, 48]
    assert shown.plotted_points(page, "Radius against height") == [9, 9]
    shown.slide(page, "Twist (degrees)", 180)
    assert shown.text(page, "Middle ring") == "radius 0.0000 at height 1.00"
    shown.slide(page, "Twist (degrees)", 120)
    for bug in REJECTIONS:
        shown.choose(page, "Planted bug", bug)
        height = 2 if bug == "inverse_omitted" else 1
        assert shown.text(page, "Middle ring") == f"radius 0.5000 at height {height}.00"


@given(DEGREES)
def test_any_twist_follows_the_closed_form(degrees):
    rig = twisted(degrees)
    posed = pose(*correct(rig))
    assert np.abs(posed - closed_form(rig.skin.points, degrees)).max() < 1e-12
    squared = 1 - 4 * RING_WEIGHTS * (1 - RING_WEIGHTS) * np.sin(np.radians(degrees) / 2) ** 2
    assert radii(posed)[:, 0] ** 2 == pytest.approx(squared, abs=1e-12)
    assert ring_radius(RING_WEIGHTS, degrees) ** 2 == pytest.approx(squared, abs=1e-12)


@settings(max_examples=20)
@given(DEGREES, st.floats(-3, 3))
def test_moving_every_joint_moves_the_mesh_rigidly(degrees, amount):
    skin, palette = correct(twisted(degrees))
    move = translation(amount, 1, 2) @ rotation_y(amount) @ rotation_z(1)
    moved = pose(skin, palette) @ move[:3, :3].T + move[:3, 3]
    assert np.abs(pose(skin, move @ palette) - moved).max() < 1e-12


def test_every_target_answers_the_question(summaries_of):
    for summary in summaries_of("skinning").values():
        assert summary["answer"].startswith("It is a property of linear blending")
