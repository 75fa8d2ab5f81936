import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import support
from experiments.path_tracer.checks import Estimate, pooled_tests, z_test
from experiments.path_tracer.controls import BUGS
from experiments.path_tracer.intersect import distances, dot, outward_normals
from experiments.path_tracer.peers import Mitsuba
from experiments.path_tracer.plan import Renderer
from experiments.path_tracer.scatter import scatter
from experiments.path_tracer.scene import CORNELL, Form, Kind, Material, Shape
from gpu_evidence.api import SetupError

METAL = Material(Kind.METAL, (0.2, 0.9, 1.5), k=(3.9, 2.5, 1.8), alpha=0.35)
TRIPLES = st.tuples(*[st.floats(0.1, 2)] * 3)


def test_every_backend_passes_and_catches_every_bug(summaries_of):
    reference, *runs = summaries_of("path_tracer").values()
    # Mitsuba 3.9 gives 0.14708 at 1024 x 1024 and 256 samples.
    assert reference["figures"]["cornell_mean"] == pytest.approx(0.14708, rel=0.02)
    assert reference["figures"]["segments_per_path"]["mixed"] > 8
    assert len(runs) == 3
    for summary in runs:
        assert {c["name"] for c in summary["controls"] if c["caught"]} == {bug.name for bug in BUGS}
        assert "mixed-timed/same_paths" in {check["name"] for check in summary["checks"]}
        assert summary["answer"].startswith("In 2 of 2 scenes both schedules")


def test_mitsuba_renders_the_same_images(evidence_of, tmp_path):
    # The reference need not be computed again.
    shutil.copytree(evidence_of("path_tracer").parent / ".gpu-evidence", tmp_path / ".gpu-evidence")
    run = support.snakemake(
        tmp_path, experiments="path_tracer", backends="peers", adapter="software"
    )
    support.expect(run, 0)
    _, summary = support.summaries(tmp_path / "evidence", "path_tracer").values()
    assert {"cornell/pixels", "mixed/pixels"} <= {check["name"] for check in summary["checks"]}
    errors = {check["name"]: check["observed"] for check in summary["checks"]}
    assert 0.9 < errors["race/median_tile_error"] <= 1.1
    assert "paths_over_mitsuba" not in summary["figures"]
    assert summary["answer"].startswith("In 2 of 2 scenes")


def test_the_page_converges_pauses_and_starts_again(page_of):
    page = page_of("path_tracer")
    progress = page.get_by_role("figure", name="Progress").get_by_role("paragraph")

    def samples():
        support.idle(page)
        return int(progress.inner_text().rpartition(" ")[2])

    assert samples() == 1
    page.get_by_role("button", name="Converge").click()
    page.get_by_role("figure", name="Noise").wait_for()
    page.get_by_role("button", name="Pause").click()
    paused = samples()
    page.get_by_role("button", name="Add one sample").click()
    assert samples() == paused + 1 > 2
    page.get_by_role("button", name="Start again").click()
    assert samples() == 1
    page.get_by_label("Schedule").select_option("wavefront")
    page.get_by_label("Scene").select_option("mixed")
    assert samples() == 1
    assert page.get_by_role("figure", name="Live image").is_visible()


def test_sampled_metal_reflects_the_energy_that_quadrature_gives():
    up = np.tile([[0.0], [0], [1]], 100_000)
    _, weights, _ = scatter(METAL, up, up, np.random.default_rng(0).random((2, 100_000)))
    # The integrals of the materials experiment at normal incidence.
    assert weights.mean(axis=1) == pytest.approx([0.793537, 0.529221, 0.307124], rel=0.01)


@given(st.sampled_from([Form.BOX, Form.SPHERE]), TRIPLES, TRIPLES, st.floats(-180, 180))
def test_a_ray_from_the_centre_leaves_through_the_surface(form, centre, scale, degrees):
    shape = Shape(form, METAL, centre, scale, degrees=degrees)
    directions = np.random.default_rng(0).normal(size=(3, 50))
    origins = np.tile(np.array(centre)[:, None], 50)
    points = origins + distances([shape], origins, directions)[0] * directions
    local = shape.to_unit @ np.vstack([points, np.ones(50)])
    assert np.linalg.norm(local, np.inf if form == Form.BOX else 2, axis=0) == pytest.approx(1)
    assert (dot(outward_normals(shape, points), directions) > 0).all()


def test_z_tests_accept_skewed_noise_and_see_a_bias_that_pixels_hide():
    rng = np.random.default_rng(0)
    first, second = (Estimate.of_samples(rng.lognormal(size=(64, 64, 64, 3))) for _ in range(2))
    assert all(check.passed for check in [z_test("", first, second), *pooled_tests(first, second)])
    biased = replace(second, mean=1.03 * second.mean)
    assert z_test("", first, biased).passed
    assert not all(check.passed for check in pooled_tests(first, biased))
    second.mean[5, 7, 1] *= 4
    assert not z_test("", first, second).passed


def test_impossible_scenes_and_sizes_are_refused():
    with pytest.raises(ValueError, match="by form"):
        replace(CORNELL, shapes=CORNELL.shapes[::-1])
    with pytest.raises(ValueError, match="up to 2048"):
        Renderer(CORNELL, 4096)


def test_a_missing_mitsuba_names_the_fix(monkeypatch):
    monkeypatch.setitem(sys.modules, "mitsuba", None)
    with pytest.raises(SetupError, match="pip install mitsuba"):
        Mitsuba("scalar_rgb")
