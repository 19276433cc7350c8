"""Runs what the README and the manual show, each page from its top in a folder that looks like the checkout.

A command must end with status 0 and print the lines shown below it, unless a table here says otherwise. The tables are
keyed by a part of the command, and an entry that no page needs any longer is a failure.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from unittest import mock

import pages
import tap

HERE = Path(__file__).parent.resolve()

# What is not run, and why.
NOT_RUN = {
    "./dev run": "It opens the window as `passlens open` does, after a build that this test must not start",
    "./dev test": "This test is a part of it",
    "./dev package &&": "It installs for the whole system; .ci/run builds the package, and tests/app/installed tries it",
    "./dev build &&": "It installs into the home folder; the manual's plug-in is built here against such an installation",
    "meson test -C build": "This test is a part of it",
    "./dev bench": "A benchmark, which needs the other optimisers",
    "tests/bench/runtime.py": "A benchmark, which needs ONNX Runtime and a large model",
    "ninja -C build tools": "./dev lint builds that target",
    "build/tests/bench/bench-": "Benchmarks, which take minutes",
    "build/tests/ui/bench-window": "A benchmark, which takes minutes",
    "onnxscript.optimizer": "Debian has no ONNX Script; theirs.onnx beside this file is what the command wrote",
    "onnxruntime.InferenceSession": "Debian has no ONNX Runtime",
}

STATUSES = {
    "check data/samples/bert.onnx --opset 9": 1,
    "diff data/samples/resnet50.onnx out.onnx": 1,
    "test-rules data/rules/unsound.json": 1,
    "--verify --reproducer bug.onnx": 1,
    "test-rules square.rules": 1,
    "verify resnet50.onnx theirs.onnx": 1,
    "diff resnet50.onnx theirs.onnx": 1,
    "verify cnn.onnx cnn_qdq.onnx": 1,
    "verify data/samples/precision/cnn.onnx": 1,
}

# What the text around a command asks the reader to do first, or supposes them to have.
PREPARATIONS = {
    "why bert.onnx --passes default": "cp data/samples/*.onnx data/samples/precision/*.onnx .",
    "--pass square --node": "sed -i 's/Pow(x, 2)/Pow(x, 3)/' square.rules",
    "--verify --reproducer bug.onnx": "sed -i 's/Pow(x, 3)/Pow(x, 2)/; s/Mul(x, x)/Add(x, x)/' square.rules",
    "verify resnet50.onnx theirs.onnx": 'cp "$HERE/theirs.onnx" .',
    # ONNX Runtime 1.24 converted it as the page says.
    "mended.onnx": 'cp "$HERE/mended.onnx" .',
    "before.onnx after.onnx": "cp model.onnx before.onnx && passlens optimize before.onnx -o after.onnx",
    "onnxruntime_profile.json": """echo '[{"cat": "Node", "name": "/head/Add_kernel_time", "tid": 1, "ts": 1, "dur": 5,
        "args": {"op_name": "Add"}}]' >onnxruntime_profile.json""",
    "pkg-config": 'meson install -C "$G_TEST_BUILDDIR" --no-rebuild --quiet --destdir "$PWD/installed" '
    '&& ln -s "$(dirname "$(find "$PWD/installed" -name passlens.pc)")" pkgconfig',
    "pip install": 'mkdir app && cp -r "$G_TEST_SRCDIR/app/python" app',
}

# pip installs into the page's folder, with the tools that are there. It reads "no" as the value of `build_isolation`.
SHELL_SETUP = """
export PKG_CONFIG_PATH=$PWD/pkgconfig PIP_TARGET=$PWD/site PIP_NO_INDEX=1 PIP_NO_BUILD_ISOLATION=no PIP_NO_CACHE_DIR=1
pip() { "$PYTHON" -m pip "$@"; }
"""
PROGRAMS = ("passlens", "cc", "gdbus", "pip")
WINDOW = "--session -d org.passlens.Passlens -o /org/passlens/Passlens/window/1"
PATIENCE_SECONDS = 200


def look_up(table, text):
    return [value for part, value in table.items() if part in text]


def shell(line):
    return subprocess.run(["bash", "-ec", SHELL_SETUP + line], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def wait_until(condition, failure):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, failure
        time.sleep(0.05)


def has_graph():
    return "((true," in shell(f"gdbus call {WINDOW} -m org.gtk.Actions.Describe export-to").stdout


def open_window(line, stack):
    """Leaves the window open until `stack` ends. It must show a graph if the command names a file."""
    line = line.split(" #")[0].strip()
    window = stack.enter_context(subprocess.Popen(["bash", "-c", f"exec {line} --json"], stdout=subprocess.PIPE))
    stack.callback(window.terminate)
    assert "pid" in json.loads(window.stdout.readline()), f"`{line}` fails"
    if line != "passlens open":
        wait_until(lambda: window.poll() is not None or has_graph(), f"`{line}` shows no graph")
    assert window.poll() is None, f"`{line}` ends with status {window.returncode}"


def run_command(command):
    assert command.text.split()[0] in PROGRAMS, f"`{command.text}` must be added to PROGRAMS or NOT_RUN in {__file__}"
    for line in look_up(PREPARATIONS, command.text):
        done = shell(line)
        assert done.returncode == 0, f"`{line}` fails:\n{done.stdout}"
    with ExitStack() as stack:
        if command.text.startswith("passlens open"):
            return open_window(command.text, stack)
        if command.text.startswith("gdbus"):
            open_window("passlens open model.onnx", stack)
        done = shell(command.text)
        [status] = look_up(STATUSES, command.text) or [0]
        assert done.returncode == status, f"`{command.text}` ends with status {done.returncode}:\n{done.stdout}"
        missing = pages.first_missing(command.output, done.stdout)
        assert missing is None, f"`{command.text}` does not print\n{missing}\nbut\n{done.stdout}"
        for name in re.findall(r"(?: -o (?!/)|\$PWD/)([\w./-]+)", command.text) if status == 0 else []:
            wait_until(Path(name).exists, f"`{command.text}` does not write {name}")


@cache
def help_of(*program):
    done = subprocess.run([*program, "--help"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_mention(text):
    """A mention that is a whole command is run. Of any other, the command and the options must exist."""
    program, command, *rest = text.split()
    if program == "./dev":
        assert f"\n  {command} " in help_of(tap.SOURCE / "dev"), f"./dev has no command {command}"
    elif program != "passlens" or ".onnx" in text and not re.search(r"\b[A-Z]{2,}\b|…", text):
        run_command(pages.Command(text))
    elif command != "COMMAND" and not command.startswith("--"):
        for option in (word.split("=")[0] for word in ["--help", *rest] if word.startswith("--")):
            assert re.search(f" {option}[ =]", help_of(program, command)), f"`{text}` has an unknown option"


def items_of(page):
    # The reference of passes is all identities and graphs, which tests/passes runs.
    return list(pages.read(page.read_text().split("<!-- The rest is generated")[0]))


def run_page(page):
    namespace = {}
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, TMPDIR=folder):
        os.chdir(folder)
        shutil.copytree(tap.SOURCE / "data", "data")
        # The names that stand for the reader's own files.
        shutil.copy("data/samples/lstm.onnx", "model.onnx")
        shutil.copy("data/rules/examples.rules", "mine.rules")
        for item in items_of(page):
            if isinstance(item, pages.File):
                Path(item.name).write_text(item.text)
            elif look_up(NOT_RUN, item.text):
                continue
            elif isinstance(item, pages.Command):
                run_command(item)
            elif isinstance(item, pages.Mention):
                check_mention(item.text)
            else:
                tap.need(*re.findall(r"^import (onnx|numpy)$", item.text, re.M))
                exec(compile(item.text, page.name, "exec"), namespace)


def test_tables_are_needed():
    texts = [item.text for page in PAGES for item in items_of(page)]
    stale = [part for part in [*NOT_RUN, *STATUSES, *PREPARATIONS] if not any(part in text for text in texts)]
    assert not stale, f"no page has {stale}"


def test_reading():
    page = "Text `passlens why`.\n\n    X=1 docker run \\\n      it\n\nSave it as `a.graph`:\n\n    x = Input f32[1]\n\n"
    assert list(pages.read(page + "So:\n\n    $ ls\n    a\n")) == [
        pages.Mention("passlens why"), pages.Command("X=1 docker run it"), pages.File("a.graph", "x = Input f32[1]\n\n"),
        pages.Command("ls", ["a"]),
    ]
    printed = "12 nodes in 3.1 ms\nlayer.0   1.51\n"
    assert pages.first_missing(["12 … 80 µs", "…", "layer.0 1.5"], printed) is None
    for wrong in (["13 nodes …"], ["layer.0 1.7"], ["layer.1 1.51"], ["layer.0 …", "12 …"]):
        assert pages.first_missing(wrong, printed) == wrong[-1]


PAGES = [tap.SOURCE / "README.md", *sorted(tap.SOURCE.glob("docs/*.md"))]
os.environ.update(HERE=str(HERE), PYTHON=sys.executable)
tap.run([
    ("/manual/reading", test_reading),
    ("/manual/tables-are-needed", test_tables_are_needed),
    *((f"/manual/{page.stem}", partial(run_page, page)) for page in PAGES),
])
