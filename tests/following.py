"""Follows a page of the manual as a reader would.

An `sh` block holds commands, and a `text` block their output, where `...` is anything.
"""

import os
import re
import subprocess
from urllib.request import urlopen

from markdown_it import MarkdownIt

import support


def steps(text):
    """Each block of commands, with the lines that it has to print."""
    found = []
    for token in MarkdownIt().parse(text):
        if token.info == "sh":
            found.append((token.content, []))
        elif token.info == "text":
            found[-1][1].extend(filter(None, token.content.splitlines()))
    return found


def serve(commands, folder, env):
    """Does not end by itself, so it is stopped once it has served the report and the page."""
    start = ["sh", "-ec", f"exec {commands}"]
    env = os.environ | support.ENVIRONMENT | env
    with subprocess.Popen(start, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            output = server.stdout.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+/", output)[0]
            assert b"report/poly.html" in fetch(address)
            assert b"pages/poly/" in fetch(f"{address}report/poly.html")
            assert b"Horner" in fetch(f"{address}pages/poly/")
        finally:
            server.terminate()
    return output


def fetch(address):
    with urlopen(address) as response:
        return response.read()


def follow(chosen, folder, env):
    for commands, expected in chosen:
        if commands.startswith("gpu-evidence serve"):
            output = serve(commands, folder, env)
        else:
            output = support.expect(support.call("sh", "-ec", commands, cwd=folder, env=env), 0)
        for line in expected:
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert re.search(f"^{pattern}$", output, re.MULTILINE), f"{line}\nnot in\n{output}"


def save_files(text, folder):
    """Saves each block that is introduced with "as `path`:"."""
    for path, code in re.findall(r"as\s+`(\S+)`:\n\n```\w+\n(.*?)```", text, re.DOTALL):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(code)
