"""The exit code is 0 if everything holds, 1 if a check failed, and 2 for bad input or set-up."""

import io
import sys

from .. import __version__
from ..errors import SetupError
from ..memory import tune_memory
from ..report.verdicts import printable

_COMMANDS = {
    "run": "run:run",
    "check": "check:check",
    "mutate": "mutate:mutate",
    "verify": "verify:verify",
    "timings": "timings:timings",
    "compare": "compare:compare",
    "import": "targets:import_",
    "remove": "targets:remove",
    "serve": "serve:serve",
    "accept": "accept:accept",
    "new": "new:new",
    "doctor": "doctor:doctor",
    "verdicts": "verdicts:verdicts",
    "quotes": "quotes:quotes",
}


def main() -> None:
    tune_memory()
    # Users' names may hold letters that the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(_dispatch(sys.argv[1:]))
    except (SetupError, OSError) as error:
        print(f"ERROR: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _dispatch(arguments: list[str]) -> int:
    # Its arguments are Snakemake's, and go there untouched.
    if arguments[:1] == ["run"]:
        from .run import run

        return run(*arguments[1:])
    from cyclopts import App, CycloptsError, Parameter

    app = App(
        name="gpu-evidence",
        help=f"Evidence for claims about GPU programs. {__doc__}",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    # A command's module is imported only when it is called, or to list it in the help.
    for name, target in _COMMANDS.items():
        app.command(f"{__package__}.{target}", name=name)
    if not arguments or arguments[0] in ("-h", "--help"):
        for name in _COMMANDS:
            app[name]
    try:
        return int(app(arguments, exit_on_error=False) or 0)
    except CycloptsError:
        return 2
