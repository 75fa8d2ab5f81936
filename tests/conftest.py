import os
import shutil
from contextlib import ExitStack
from functools import cache

import pytest
from filelock import FileLock
from hypothesis import settings

import support
from gpu_evidence.backends.browser.launch import launch
from gpu_evidence.backends.browser.server import serving
from gpu_evidence.pipeline.settings import Settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_machine_lock(tmp_path_factory):
    """No test asserts a speed, so one worker's timing jobs need not stall the others."""
    os.environ["GPU_EVIDENCE_LOCK"] = str(tmp_path_factory.mktemp("lock") / "machine.lock")


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for all workers."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def evidence_of(shared_folder):
    """Runs the workflow for one bundled experiment, once."""

    @cache
    def run(name):
        folder = shared_folder / f"bundled-{name}"
        folder.mkdir(exist_ok=True)
        with FileLock(folder / "lock"):
            support.expect(support.snakemake(folder, experiments=name, adapter="software"), 0)
        return folder / "evidence"

    return run


@pytest.fixture(scope="session")
def summaries_of(evidence_of):
    return lambda name: support.summaries(evidence_of(name), name)


@pytest.fixture(scope="session")
def browser():
    with launch(Settings(adapter="software")) as chrome:
        yield chrome.browser


@pytest.fixture
def open_page(browser):
    """Opens an address, and fails the test if the page throws."""
    errors = []
    with ExitStack() as stack:

        def open_(address, **options):
            page = stack.enter_context(browser.new_page(**options))
            page.set_default_timeout(120_000)
            page.on("pageerror", lambda error: errors.append(error.message))
            page.goto(address)
            return page

        yield open_
    assert not errors


@pytest.fixture
def page_of(evidence_of, open_page):
    with ExitStack() as stack:

        def open_(name):
            address = stack.enter_context(serving(evidence_of(name)))
            page = open_page(f"{address}/pages/{name}/")
            support.idle(page)
            assert page.locator("body[data-state=idle]").count(), page.text_content("#log")
            return page

        yield open_


@pytest.fixture(scope="session")
def green_project(shared_folder):
    """`gpu-evidence new tiny`, run on both backends. To change it, take `project`."""
    folder = shared_folder / "green-project"
    with FileLock(shared_folder / "green-project.lock"):
        if not (folder / "evidence").exists():
            folder.mkdir(exist_ok=True)
            support.expect(support.cli(folder, "new", "tiny"), 0)
            support.expect(support.run_here(folder, backends="chrome,wgpu"), 0)
    return folder


@pytest.fixture
def project(green_project, tmp_path):
    return shutil.copytree(green_project, tmp_path / "project")
