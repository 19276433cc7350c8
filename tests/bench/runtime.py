"""runtime.py PASSLENS MODEL AXIS=SIZE…: how long ONNX Runtime takes on a model, as it is and as Passlens writes it.

The runtime's own optimisations are on. The models take turns, and each figure is the median of $RUNS runs.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

import numpy
import onnxruntime

OPTIONS = ["", "--opset 23", "--target onnxruntime"]
TYPES = {"tensor(float)": "f4", "tensor(float16)": "f2", "tensor(int64)": "i8", "tensor(int32)": "i4"}


def load(path):
    options = onnxruntime.SessionOptions()
    # Otherwise the threads of the model that ran last go on using the cores.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options)


def milliseconds(session, feed):
    start = time.perf_counter()
    session.run(None, feed)
    return 1000 * (time.perf_counter() - start)


def main(passlens, model, *axes):
    sizes = {name: int(size) for name, size in (axis.split("=") for axis in axes)}
    sessions = {"the original": load(model)}
    with tempfile.TemporaryDirectory() as folder:
        for index, options in enumerate(OPTIONS):
            result = f"{folder}/{index}.onnx"
            command = [passlens, "optimize", model, "-o", result, *options.split()]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            sessions[f"optimize {options}"] = load(result)

    feed = {
        given.name: numpy.ones([sizes.get(size, size) for size in given.shape], TYPES[given.type])
        for given in sessions["the original"].get_inputs()
    }
    runs = int(os.environ.get("RUNS", "21"))
    rounds = [[milliseconds(session, feed) for session in sessions.values()] for _ in range(runs)]
    for name, times in zip(sessions, zip(*rounds, strict=True), strict=True):
        print(f"{name:32}{statistics.median(times):10.3f} ms")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
