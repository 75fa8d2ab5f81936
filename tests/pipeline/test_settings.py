import getpass
import json
import shutil
import socket

import pytest

from gpu_evidence.backends.machine import gpu_device_files
from gpu_evidence.errors import SetupError
from gpu_evidence.pipeline.settings import Settings, read_settings
from support import cli, expect, read, run_folder, run_here, snakemake, snapshot


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"experiment": "a"}, "Did you mean 'experiments'"),
        ({"backends": "chrome,wpgu"}, "Did you mean 'wgpu'"),
        ({"clock": "corase"}, "Did you mean 'coarse'"),
        ({"backends": " , "}, "backends is empty"),
        ({"scale": ["quick"]}, "takes one value"),
        ({"deadline": "soon"}, "deadline"),
        ({"deadline": 0}, "deadline"),
        ({"label": "!!"}, "needs a letter"),
        ({"label": "x full"}, "another target"),
    ],
)
def test_bad_settings_name_their_cause(config, words):
    with pytest.raises(SetupError, match=words):
        read_settings(config)


@pytest.mark.parametrize("names", ["a,b", " a , b, a,", ["a", "b"], "[a, b]"])
def test_lists_as_people_type_them(names):
    assert read_settings({"experiments": names}).experiments == ("a", "b")


def test_a_misspelt_experiment_stops_before_any_job(tmp_path):
    expect(cli(tmp_path, "run", "--config", "experiments=wavefrnt"), 2, "Did you mean 'wavefront'")


def test_awkward_paths_and_labels_stay_text(project, tmp_path):
    home = shutil.move(project, tmp_path / """it's "my" 实验 $(touch x)""")
    evidence = "证据 {a} `b`"
    expect(run_here(home, evidence=evidence, label="007", source=home), 0)
    (record,) = (home / evidence).glob("runs/wgpu-*-007/tiny/record.json")
    assert read(record)["label"] == "007"
    for private in (str(tmp_path), f'"{getpass.getuser()}"', f'"{socket.gethostname()}"'):
        assert private not in record.read_text()


@pytest.mark.parametrize(("name", "encoding"), [("a.yaml", "utf-16"), ("a.json", "utf-8-sig")])
def test_a_config_file_as_windows_saves_it(project, name, encoding):
    expect(cli(project, "run", "--configfile", name), 2, "No such file")
    settings = {"source": ".", "backends": ["wgpu"], "adapter": "software", "evidence": "out"}
    yaml = "".join(f"{key}: {value}\r\n" for key, value in settings.items())
    text = yaml if name.endswith("yaml") else json.dumps(settings, indent="\t")
    (project / name).write_bytes(text.encode(encoding))
    expect(cli(project, "run", f"--configfile={name}"), 0)
    assert (project / "out/index.html").exists()


@pytest.mark.skipif(bool(gpu_device_files()), reason="this machine has a GPU")
def test_hardware_without_any_is_an_error_that_publishes_nothing(project):
    before = snapshot(project / "evidence")
    result = cli(project, "run", "--config", "source=.", "adapter=hardware")
    expect(result, 2, "Chrome has no such adapter", "wgpu has no such adapter")
    assert snapshot(project / "evidence") == before


def test_without_a_vulkan_driver_wgpu_takes_swiftshader_and_never_opengl(project):
    shutil.rmtree(project / "evidence")
    expect(run_here(project, env={"VK_DRIVER_FILES": "/nowhere.json"}), 0, "wgpu-swiftshader")
    adapter = read(run_folder(project) / "record.json")["adapter"]
    assert adapter["software"]
    assert adapter["details"]["backend_type"] == "Vulkan"


def test_a_folder_that_is_not_evidence_is_refused(project):
    (project / "photos").mkdir()
    (project / "photos/cat.jpg").write_text("cat")
    expect(run_here(project, evidence="photos"), 2, "not an evidence folder")
    (project / "photos/SHA256SUMS").write_text(f"{'0' * 64}  cat.jpg\n{'0' * 64}  index.html\n")
    expect(run_here(project, evidence="photos"), 2, "not an evidence folder")
    assert (project / "photos/cat.jpg").read_text() == "cat"


def test_evidence_inside_an_experiment_is_refused(project):
    expect(run_here(project / "tiny", source=".."), 2, "among its own sources")


def test_the_workflow_passes_snakemakes_lint(tmp_path):
    expect(snakemake(tmp_path, "--lint"), 0, "good condition")


def test_doctor_reports_what_it_finds_and_what_is_missing(tmp_path):
    expect(cli(tmp_path, "doctor"), 0, "chrome: ", "wgpu: ", "timestamps: yes")
    expect(cli(tmp_path, "doctor", "--browser", "/bin/false"), 2, "MISSING", "playwright install")


def test_the_help_of_run_lists_the_settings(tmp_path):
    names = (f"\n  {name} " for name in Settings.__struct_fields__)
    expect(cli(tmp_path, "run", "--help"), 0, "Usage: gpu-evidence run", *names)
