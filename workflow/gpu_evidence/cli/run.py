import sys
import tempfile
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from ..errors import SetupError
from ..paths import PROFILES, PROJECT

_FILE_OPTIONS = ("--profile", "--configfile", "--configfiles")
_HELP = """\
Usage: gpu-evidence run [EXPERIMENT ...] [--config SETTING=VALUE ...]

{about}
`snakemake --help` lists its options, such as --cores, --dry-run and --forceall.

Settings:
{settings}

To run the experiments in this folder on a real GPU:
  gpu-evidence run --config source=. adapter=hardware"""


def run(*snakemake_arguments: str) -> int:
    """Measure and judge the experiments, and write evidence/. All arguments go to Snakemake."""
    if snakemake_arguments in (("-h",), ("--help",)):
        print(_help())
        return 0
    from snakemake.cli import main

    from ..pipeline.console import Console, drop_greeting

    drop_greeting()
    snakefile = ["--snakefile", str(PROJECT / "Snakefile")]
    profile = ["--workflow-profile", str(PROFILES / "default")]
    with tempfile.TemporaryDirectory() as scratch:
        sys.argv = [
            "snakemake",
            *snakefile,
            *profile,
            *_prepared(snakemake_arguments, Path(scratch)),
        ]
        try:
            main(sys.argv[1:])
        except SystemExit as end:
            if end.code:
                # Snakemake has one code for a failed check and for an error.
                return 1 if Console.latest and Console.latest.has_verdict else 2
    return 0


def _help() -> str:
    from ..pipeline.settings import config_schema

    settings = config_schema()["properties"].items()
    lines = (f"  {name:<13}{about['description']}" for name, about in settings)
    return _HELP.format(about=run.__doc__, settings="\n".join(lines))


def _prepared(arguments: Sequence[str], scratch: Path) -> Iterator[str]:
    option = ""
    for argument in arguments:
        joined = argument.partition("=")[0] in _FILE_OPTIONS
        for word in argument.split("=", 1) if joined else [argument]:
            if word.startswith("-"):
                option = word
            elif option == "--profile" and _is_bundled_only(word):
                _require_executor(word)
                word = str(PROFILES / word)
            elif option.startswith("--configfile"):
                word = str(_as_utf8(Path(word), scratch))
            yield word


def _is_bundled_only(name: str) -> bool:
    """`--profile slurm` works from any folder, unless the user has a profile of that name."""
    own = (Path(name), Path.home() / ".config/snakemake" / name)
    return (PROFILES / name).is_dir() and not any(path.exists() for path in own)


def _require_executor(profile: str) -> None:
    if profile == "slurm" and not find_spec("snakemake_executor_plugin_slurm"):
        raise SetupError("Slurm needs Snakemake's plugin: install the extra `gpu-evidence[slurm]`")


def _as_utf8(config: Path, scratch: Path) -> Path:
    """Snakemake reads plain UTF-8 only, which is not what PowerShell or Notepad may write."""
    from ..text import decode

    data = config.read_bytes()
    try:
        plain = decode(data).encode()
    except ValueError as error:
        raise SetupError(f"{config}: {error}") from None
    if plain == data:
        return config
    copy = Path(tempfile.mkdtemp(dir=scratch), config.name)
    copy.write_bytes(plain)
    return copy
