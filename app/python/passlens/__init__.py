"""Passlens from Python: a function for each command of the `passlens` program, which must be installed.

    result = passlens.optimize("model.onnx", opset=17, verify=True)
    onnx.save(result.model, "optimised.onnx")

A model is a path, an `onnx.ModelProto`, or the result of `optimize` or `extract`. Keywords are named after the command's
options, which `passlens COMMAND --help` explains. Results have the keys of the command's JSON as attributes, and show
themselves in a notebook. A failure raises `passlens.Error`.
"""

from . import results as results
from ._commands import check, diff, draw, extract, info, optimize, passes, profile, report, run, test_rules, verify, why
from ._commands import open as open
from ._errors import Error, Notice
from ._version import VERSION
from ._window import Window

__version__ = VERSION

# Without `open`, so that `from passlens import *` leaves Python's own alone.
__all__ = [
    "Error", "Notice", "Window", "check", "diff", "draw", "extract", "info", "optimize", "passes", "profile", "report",
    "run", "test_rules", "verify", "why",
]
