"""The types of results. Their attributes are the keys of the JSON that the manual's page on the command line describes."""

from __future__ import annotations

import functools
import html
import io
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ._errors import Error
from ._records import ListResult as ListResult
from ._records import Record as Record
from ._records import RecordResult
from ._records import Result as Result

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from onnx import ModelProto

# Protocol Buffers' limit on one message, in bytes.
LARGEST_MODEL = 2**31 - 1

Agreement = Literal["same", "differs", "unknown"]


class Port(Record):
    """An input or output, with a type such as "f32[batch,3]"."""

    name: str
    type: str


class Opset(Record):
    domain: str
    version: int


class Metadata(Record):
    key: str
    value: str


class Obstacle(Record):
    """An operator that Passlens cannot run, and the first node that has it."""

    op: str
    count: int
    node: str
    message: str


class Census(Record):
    operators: int
    by_type: dict[str, int]
    parameter_bytes: int
    multiply_adds: str


class Info(RecordResult, Census):
    producer: str | None
    description: str | None
    ir_version: int | None
    opset: int
    opsets: list[Opset]
    metadata: list[Metadata]
    functions: int
    missing_weights: str | None
    weight_files: list[str]
    parameters: int
    inputs: list[Port]
    outputs: list[Port]
    cannot_run: list[Obstacle]


class Problem(Record):
    node: str
    op: str
    message: str


class Checked(RecordResult):
    """It is true if the model is valid."""

    problems: list[Problem]

    def __bool__(self) -> bool:
        return self.ok


class Example(Record):
    graph: str
    node: str
    code: str | None


class Pass(Record):
    name: str
    summary: str
    pipeline: str
    identity: str | None
    description: str | None
    exact: bool
    reasons: dict[str, str]
    fires: Example | None
    declines: Example | None


class Condition(Record):
    text: str
    found: str
    ok: bool


class Remedy(Record):
    """Options that make a pass fire. To apply them, call a function with `args=remedy.args`."""

    args: list[str]
    message: str
    changes_interface: bool


class Verdict(Record):
    """Whether one pass fires at one node, and why."""

    node: str
    op: str
    pass_: str
    fires: bool
    near_miss: bool
    code: str | None
    blame: str | None
    cause: str | None
    message: str
    checks: list[Condition]
    remedies: list[Remedy]


class ValuePair(Record):
    """A value of the first model, and its counterpart in the second."""

    value: str
    node: str
    other_value: str
    other_node: str


class Difference(ValuePair):
    max_error: float


class Layer(ValuePair):
    main_node: str
    snr_db: float | None
    own_snr_db: float | None


class Judgement(Record):
    status: Agreement
    message: str
    max_error: float
    tolerance: float


class Comparison(Judgement):
    trials: int
    sizes: str | None
    never_ran: str | None
    untested: list[str]
    first_difference: Difference | None


class Verified(RecordResult, Comparison):
    """It is true only if the models were found to be the same."""

    layers: list[Layer] | None
    worst: Layer | None

    def __bool__(self) -> bool:
        return self.status == "same"


class Culprit(Record):
    """The first rewrite that changes the numbers."""

    index: int
    pass_: str
    node: str
    message: str


class Verification(Judgement):
    checked: int
    unchecked: int
    end_to_end: Comparison
    culprit: Culprit | None


class ModelResult(RecordResult):
    """The result of a command that makes a model. It can stand for that model in any other call."""

    output: str | None

    # The model is in the caller's file, or in memory as a name and content for each of its files. Otherwise there is none.
    _path: Path | None = None
    _files: dict[str, bytes] = {}
    _absence = ""

    def _take(self, path: Path, is_temporary: bool) -> None:
        if not is_temporary:
            self._path = path.absolute()
            return
        self.output = self.json["output"] = None
        files = [path, *path.parent.glob(f"{path.name}.*")]
        if sum(file.stat().st_size for file in files) > LARGEST_MODEL:
            self._absence = "the result is over 2 GB, so it cannot be kept as a ModelProto; give output= a path for it"
        else:
            self._files = {file.name: file.read_bytes() for file in files}

    def _as_file(self, spare_folder: Path) -> Path:
        if self._path is not None:
            return self._path
        if not self._files:
            raise Error(self._absence, self.exit_status)
        spare_folder.mkdir(exist_ok=True)
        for name, content in self._files.items():
            (spare_folder / name).write_bytes(content)
        return spare_folder / next(iter(self._files))

    @functools.cached_property
    def model(self) -> ModelProto:
        """The model, with all its weights. It needs the package onnx. If it was given an `output`, that file is read."""
        with tempfile.TemporaryDirectory(prefix="passlens-") as folder:
            path = self._as_file(Path(folder))
            if path.suffix.lower() != ".onnx":
                from ._commands import optimize

                return optimize(path, passes="none").model
            import onnx

            return onnx.load(str(path))


class Effect(Record):
    pass_: str | None
    first: int
    rewrites: int
    operators: int
    multiply_adds: int
    bytes: int
    parameter_bytes: int
    partial: list[str]


class Costs(Record):
    sizes: str
    runs: list[Effect]
    passes: list[Effect]
    total: Effect


class Optimized(ModelResult):
    before: Census
    after: Census
    edits: int
    rewrites: dict[str, int]
    verify: Verification | None
    costs: Costs | None


class Piece(ModelResult):
    operators: int
    inputs: list[Port]
    outputs: list[Port]


class Output(Port):
    file: str | None

    _content = b""
    _is_npy = True

    def _take(self, is_temporary: bool) -> None:
        path = Path(self.json["file"])
        self._content, self._is_npy = path.read_bytes(), path.suffix == ".npy"
        if is_temporary:
            self.file = self.json["file"] = None

    @functools.cached_property
    def array(self) -> NDArray[Any]:
        """The elements. It needs NumPy, which gets bf16 and the narrow types as float32, int8 or uint8."""
        array: NDArray[Any]
        if self._is_npy:
            import numpy

            array = numpy.load(io.BytesIO(self._content))
        else:
            import onnx.numpy_helper

            array = onnx.numpy_helper.to_array(onnx.load_tensor_from_string(self._content))
        return array


class Sample(Record):
    median_ms: float
    outputs: list[Output]
    sample: str | None

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """The outputs by name."""
        return {output.name: output.array for output in self.outputs}


class Run(RecordResult, Sample):
    """The outputs for the first sample. If there are several, `samples` has them all."""

    samples: list[Sample] | None


class Cost(Record):
    """A node, or the sum of `count` nodes. What was not measured is None."""

    name: str | None
    op: str | None
    multiply_adds: int | None
    bytes: int | None
    ms: float | None
    min: float | None
    max: float | None
    non_finite: int
    calls: int
    scope: str | None
    runtime_op: str | None
    count: int | None


class NonFinite(Record):
    node: str
    value: str
    op: str
    inner_node: str | None
    sample: str | None
    nan: int
    infinite: int


class Profile(RecordResult):
    nodes: list[Cost]
    total: Cost
    peak_bytes: int
    peak_node: str | None
    first_non_finite: NonFinite | None
    times: Literal["passlens", "onnxruntime"]
    samples: int
    obstacle: str | None


class Change(Record):
    before: str
    after: str
    what: str


class Diff(RecordResult):
    """It is true if anything differs."""

    added: list[str]
    removed: list[str]
    changed: list[Change]
    notes: list[str]

    def __bool__(self) -> bool:
        return not self.ok


class RuleTest(Record):
    rule: str
    fired: int
    compared: int
    message: str
    counterexample: str | None
    args: list[str]


class FileResult(RecordResult):
    """The result of a command that makes a file. `content` has its bytes."""

    output: str | None

    def __init__(self, json: dict[str, Any]) -> None:
        super().__init__(json)
        self.content = b""
        self._suffix = ""

    def _take(self, path: Path, is_temporary: bool) -> None:
        self.content, self._suffix = path.read_bytes(), path.suffix.lower()
        if is_temporary:
            self.output = self.json["output"] = None

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.output or self._suffix}, {len(self.content)} bytes>"


class Picture(FileResult):
    """A notebook shows it if it is SVG or PNG."""

    def _repr_html_(self) -> None:
        """A notebook would prefer any HTML to the picture."""

    def _repr_svg_(self) -> str | None:
        return self.content.decode() if self._suffix == ".svg" else None

    def _repr_png_(self) -> bytes | None:
        return self.content if self._suffix == ".png" else None


class Report(FileResult):
    verify: Verification | None

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's styles and keys cannot reach the notebook. The base keeps its links in there.
        page = self.content.decode().replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            '<iframe title="Passlens report" sandbox="allow-scripts" style="width: 100%; height: 640px; border: 0" '
            f'srcdoc="{html.escape(page)}"></iframe>'
        )
