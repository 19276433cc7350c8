"""From Python's values to a command line. Models and arrays go to files in a temporary folder."""

from __future__ import annotations

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from ._errors import Error
from .results import LARGEST_MODEL, ModelResult

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from onnx import ModelProto

File: TypeAlias = "str | os.PathLike[str]"
Model: TypeAlias = "File | ModelProto | ModelResult"
# An option that may be repeated takes one value or several.
Names: TypeAlias = "str | Iterable[str] | None"
Files: TypeAlias = "File | Iterable[File] | None"
Sizes: TypeAlias = "Mapping[str, int] | Names"
Inputs: TypeAlias = "Mapping[str, ArrayLike | File] | NDArray[Any] | Iterable[Mapping[str, ArrayLike]] | Files"


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def spell(value: object) -> str:
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)


def write_array(value: Any, file: IO[bytes]) -> None:
    import numpy

    array = numpy.asarray(value)
    # A .npy file cannot name the types that ml_dtypes adds, such as bfloat16. The command narrows them again.
    if array.dtype.isbuiltin == 2:
        array = array.astype(numpy.int8 if "int" in array.dtype.name else numpy.float32)
    numpy.save(file, array, allow_pickle=False)


def serialize(model: Any) -> bytes:
    try:
        content: bytes | None = model.SerializeToString()
    except MemoryError:
        raise
    except Exception:  # Only its size can be at fault, for which each release of protobuf has another exception.
        content = None
    if content is None or len(content) > LARGEST_MODEL:
        raise Error(
            "A model over 2 GB cannot be passed as a ModelProto. Save it with "
            "`onnx.save(model, path, save_as_external_data=True)`, and pass the path."
        )
    return content


class Arguments:
    """The arguments of one call. `close` removes the files that they name."""

    def __init__(self) -> None:
        self.folder: str | None = None
        self.n_arrays = 0
        self.lacks_weights = False

    def close(self) -> None:
        if self.folder is not None:
            shutil.rmtree(self.folder)

    def temporary(self, name: str) -> Path:
        self.folder = self.folder or tempfile.mkdtemp(prefix="passlens-")
        return Path(self.folder, name)

    def hide_folder(self, text: str) -> str:
        return text.replace(self.folder + os.sep, "") if self.folder is not None else text

    def model(self, model: Any, name: str) -> str:
        if is_path(model):
            return spell(model)
        if isinstance(model, ModelResult):
            return str(model._as_file(self.temporary(name)))
        if type(model).__name__ != "ModelProto":
            raise TypeError(f"a model is a path, an onnx.ModelProto or a result of optimize, not {type(model).__name__}")
        self.lacks_weights |= any(tensor.data_location == tensor.EXTERNAL for tensor in model.graph.initializer)
        path = self.temporary(f"{name}.onnx")
        path.write_bytes(serialize(model))
        return str(path)

    def array(self, value: Any) -> str:
        if is_path(value):
            return spell(value)
        self.n_arrays += 1
        path = self.temporary(f"array_{self.n_arrays}.npy")
        with path.open("wb") as file:
            write_array(value, file)
        return str(path)

    def sample(self, arrays: Any, number: int) -> str:
        if is_path(arrays):
            return spell(arrays)
        if not isinstance(arrays, Mapping):
            raise TypeError(f"a sample is a dictionary of arrays by name, or a path, not {type(arrays).__name__}")
        path = self.temporary(f"{number}.npz")
        # numpy.savez would take an input named `file` for its own parameter.
        with zipfile.ZipFile(path, "w") as archive:
            for name, value in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    write_array(value, file)
        return str(path)

    def inputs(self, given: Any) -> list[str]:
        if isinstance(given, Mapping):
            return [f"{name}={self.array(value)}" for name, value in given.items()]
        if is_path(given) or hasattr(given, "__array__"):
            return [self.array(given)]
        return [self.sample(arrays, number) for number, arrays in enumerate(given)]

    def values(self, keyword: str, value: Any) -> list[str]:
        if keyword == "input":
            return self.inputs(value)
        if keyword == "against":
            return [self.model(value, "reference")]
        if isinstance(value, Mapping):
            return [f"{key}={item}" for key, item in value.items()]
        if not isinstance(value, Iterable) or isinstance(value, str | bytes):
            return [spell(value)]
        # Without the option, the default passes would run.
        return [spell(item) for item in value] or (["none"] if keyword == "passes" else [])

    def command_line(self, files: list[str], keywords: Mapping[str, Any]) -> list[str]:
        """A value is joined to its option, and the files follow `--`, so that neither can be taken for an option."""
        line = []
        for keyword, value in keywords.items():
            option = "--" + keyword.rstrip("_").replace("_", "-")
            if keyword == "args":
                if isinstance(value, str):
                    raise TypeError('args is a list, such as ["--opset", "17"]')
                line += [spell(item) for item in value]
            elif value is True:
                line.append(option)
            elif value is not None and value is not False:
                line += [f"{option}={item}" for item in self.values(keyword, value)]
        return [*line, "--", *files]
