"""What the tests in Python share: the project's paths, and a runner that speaks Meson's protocol."""

import importlib
import os
import sys
import traceback
import unittest
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType

SOURCE = Path(os.environ["G_TEST_SRCDIR"])
BUILD = Path(os.environ["G_TEST_BUILDDIR"])

os.environ["PATH"] = f"{BUILD / 'app'}:{os.environ['PATH']}"
os.environ.pop("PASSLENS", None)


def need(*modules: str) -> list[ModuleType]:
    """Imports the modules, or skips the test. ./dev installs them."""
    try:
        return [importlib.import_module(module) for module in modules]
    except ImportError as error:
        raise unittest.SkipTest(f"{sys.executable} has no {error.name}") from None


def run(tests: Iterable[tuple[str, Callable[[], None]]]) -> None:
    """Runs the tests whose names hold one of the program's arguments, or all, and ends the program."""
    chosen = [(name, test) for name, test in tests if len(sys.argv) < 2 or any(part in name for part in sys.argv[1:])]
    failed = False
    print(f"1..{len(chosen)}")
    for number, (name, test) in enumerate(chosen, 1):
        try:
            test()
            print(f"ok {number} {name}", flush=True)
        except unittest.SkipTest as reason:
            print(f"ok {number} {name} # SKIP {reason}", flush=True)
        except Exception:
            failed = True
            traceback.print_exc()
            print(f"not ok {number} {name}", flush=True)
    sys.exit(failed)
