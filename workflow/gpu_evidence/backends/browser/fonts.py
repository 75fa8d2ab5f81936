"""Chrome aborts on a Linux host without a single font, as GPU servers often are."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from importlib.metadata import distribution

_CONFIGURATION = """<fontconfig>
  <include ignore_missing="yes">{system}</include>
  <dir>{fonts}</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
"""


@contextmanager
def with_fonts() -> Iterator[dict[str, str]]:
    """An environment that adds matplotlib's fonts to whatever the system has."""
    if sys.platform != "linux":
        yield {}
        return
    system = os.environ.get("FONTCONFIG_FILE", "/etc/fonts/fonts.conf")
    fonts = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".conf") as file:
        file.write(_CONFIGURATION.format(system=escape(system), fonts=escape(str(fonts))))
        file.flush()
        yield {"FONTCONFIG_FILE": file.name}
