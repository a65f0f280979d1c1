"""Every example of the manual runs, page by page, in a scratch folder that holds a copy of examples/.

A ```python block runs in the page's one namespace. In a ```console block, each command that starts with or pipes into
`slufst` runs, and must succeed unless an `Error:` is shown under it. A block with title="NAME" is written to NAME.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
import types
from pathlib import Path

import pytest

from slufst.errors import MissingDependencyError

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^( *)```(?P<language>\w*)(?: title="(?P<name>[^"]+)")?.*\n(?P<body>(?:.*\n)*?)\1```$', re.M)
COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.M)
RUNS_SLUFST = re.compile(r"slufst\b|(echo|printf|cat) .*\|[\s\\]*slufst\b", re.S)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+)")


def run_console(body):
    environment = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    for command, shown in COMMAND.findall(body):
        if RUNS_SLUFST.match(command):
            shell = ["bash", "-o", "pipefail", "-c", command]
            done = subprocess.run(shell, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            if "which is not installed" in done.stderr:
                pytest.skip(done.stderr)
            assert "Traceback" not in done.stderr, f"{command}\n{done.stderr}"
            assert bool(done.returncode) == bool(re.search("^Error:", shown, re.M)), f"{command}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        body = textwrap.dedent(block["body"])
        if block["name"]:
            Path(block["name"]).parent.mkdir(parents=True, exist_ok=True)
            Path(block["name"]).write_text(body, encoding="utf-8")
        if block["language"] == "console":
            run_console(body)
        elif block["language"] == "python":
            lines_above = "\n" * text.count("\n", 0, block.start("body"))
            try:
                exec(compile(lines_above + body, str(page), "exec"), vars(module))
            except MissingDependencyError as error:
                pytest.skip(str(error))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [link for link in LINK.findall(prose) if not (page.parent / link).exists()] == []


def test_ci_runs_the_test_command_of_the_readme():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    command = next(line for line in readme.splitlines() if "pytest" in line)
    assert command.strip() in (ROOT / ".ci" / "run").read_text(encoding="utf-8")
