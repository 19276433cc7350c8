"""A function for each command.

The keywords that commands share are written out each time, so that editors and notebooks can list them. Each function
hands on its `locals()`, and a test holds its keywords to the command's options.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

from . import results
from ._arguments import Arguments, File, Files, Inputs, Model, Names, Sizes, spell
from ._errors import Error, Notice
from ._program import execute, find_program, read_answer
from ._window import Window

Target: TypeAlias = Literal["onnxruntime", "none"] | None
R = TypeVar("R", bound=results.Result)
F = TypeVar("F", bound=results.ModelResult | results.FileResult)


class Call(Arguments):
    """One run of a command."""

    def __init__(self, command: str, keywords: Mapping[str, Any]) -> None:
        super().__init__()
        self.start = [find_program(), command, "--json"]
        self.keywords = dict(keywords)
        self.notices: list[str] = []

    def __enter__(self) -> Call:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        self.close()
        for notice in self.notices if failure is None else []:
            warnings.warn(notice, Notice, stacklevel=3)

    def result(self, kind: Callable[[Any], R], *files: File) -> R:
        models = [self.model(self.keywords.pop(name), name) for name in ("model", "other") if name in self.keywords]
        done = execute([*self.start, "--with-text", *self.command_line([*models, *map(spell, files)], self.keywords)])
        messages = self.hide_folder(done.stderr)
        try:
            answer = read_answer(done.stdout, done.returncode, messages)
        except Error as error:
            hint = "\nThe ModelProto was loaded without its external weights. Pass the model's path instead."
            raise Error(self.hide_folder(str(error)) + hint * self.lacks_weights, error.status) from None
        self.notices = [message.strip() for message in re.split("^passlens: ", messages, flags=re.M) if message.strip()]
        result = kind(answer["result"])
        result.text, result.exit_status = self.hide_folder(answer["text"]), done.returncode
        return result

    def file_result(self, kind: type[F], name: str) -> F:
        """Without an `output`, the command writes to a temporary file of this name, which the result reads."""
        is_temporary = self.keywords["output"] is None
        if is_temporary:
            self.keywords["output"] = self.temporary(name)
        result = self.result(kind)
        if result.output is not None:
            result._take(Path(self.keywords["output"]), is_temporary)
        return result


def open(
    *models: Model,
    input: Inputs = None, input_dir: Files = None, seed: int | None = None, tolerance: float | None = None,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> Window:
    """Opens the workbench, and returns as soon as it has started. Several models are the steps of one timeline."""
    call = Call("open", locals())
    try:
        del call.keywords["models"]
        files = [call.model(model, f"model-{n}" if n else "model") for n, model in enumerate(models)]
        line = [*call.start, *call.command_line(files, call.keywords)]
    except BaseException:
        call.close()
        raise
    return Window(line, call.folder)


def info(
    model: Model, *,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> results.Info:
    """Describes a model: its inputs, outputs, operators and size."""
    with Call("info", locals()) as call:
        return call.result(results.Info)


def check(
    model: Model, *,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> results.Checked:
    """Lists the nodes that are not valid ONNX at the model's opset, or that cannot be converted to `opset`."""
    with Call("check", locals()) as call:
        return call.result(results.Checked)


def passes(
    name: str | None = None, *, all: bool = False, rules: Files = None, plugin: Files = None, args: Sequence[str] = (),
) -> results.ListResult[results.Pass]:
    """Lists the passes, or explains the one of this name."""
    with Call("passes", locals()) as call:
        names = [] if call.keywords.pop("name") is None else [str(name)]
        return call.result(lambda json: results.ListResult(results.Pass, json), *names)


def optimize(
    model: Model, output: File | None = None, *,
    verify: bool = False, costs: bool = False, expect: Mapping[str, int | str] | Names = None, trace: File | None = None,
    input: Inputs = None, input_dir: Files = None, seed: int | None = None, tolerance: float | None = None,
    reproducer: File | None = None,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> results.Optimized:
    """Runs optimisation passes. The result's `model` is the optimised model, which is also written to `output` if given.

    If `verify` finds that the numbers differ, there is no optimised model. The result's `verify` then names the rewrite
    at fault, and its `model` raises `Error`. If `output` could not be written for that reason, or if `expect` does not
    hold, the call itself raises `Error`, with the result in it.
    """
    with Call("optimize", locals()) as call:
        result = call.file_result(results.Optimized, "optimized.onnx")
        verdict = result.verify
        if verdict is not None and verdict.status != "same":
            call.notices.insert(0, f"verifying gave `{verdict.status}`: {verdict.message}")
        if result.exit_status == 1:
            result._absence = "\n".join(call.notices)
            if output is not None or expect or verdict is None or verdict.status != "differs":
                raise Error(result._absence, result.exit_status, result)
        return result


def why(
    model: Model, *, node: str | None = None, pass_: str | None = None,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> results.ListResult[results.Verdict]:
    """Explains why passes do or do not fire in the graph that `passes` leave: a verdict for each node and pass."""
    with Call("why", locals()) as call:
        return call.result(lambda json: results.ListResult(results.Verdict, json))


def draw(
    model: Model, output: File | None = None, *,
    side: Literal["before", "after", "diff"] | None = None, changes: bool = False, around: Names = None,
    radius: int | None = None, scope: str | None = None, body: str | None = None, expand: bool = False, fold: Names = None,
    fold_repeats: bool = False, fold_sizes: bool = False, no_shapes: bool = False, dark: bool = False,
    colour: Literal["time", "multiply-adds", "bytes", "non-finite", "error"] | None = None,
    against: Model | None = None, runtime_profile: File | None = None,
    input: Inputs = None, input_dir: Files = None, seed: int | None = None,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> results.Picture:
    """Draws a graph, or what the passes do to it. The picture is SVG, unless `output` ends in another format's name."""
    with Call("draw", locals()) as call:
        return call.file_result(results.Picture, "picture.svg")


def run(
    model: Model, input: Inputs = None, *, input_dir: Files = None, seed: int | None = None, repeat: int | None = None,
    output_dir: File | None = None, output_format: Literal["npy", "pb"] = "npy", memory_limit: int | str | None = None,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> results.Run:
    """Runs a model. `input` is a dictionary of arrays by name, or a list of them; the result's `arrays` are the outputs."""
    with Call("run", locals()) as call:
        if output_dir is None:
            call.keywords["output_dir"] = call.temporary("outputs")
        result = call.result(results.Run)
        for sample in [result, *(result.samples or [])]:
            for output in sample.outputs:
                output._take(is_temporary=output_dir is None)
        return result


def profile(
    model: Model, input: Inputs = None, *, input_dir: Files = None, seed: int | None = None, repeat: int | None = None,
    by: Literal["node", "scope", "op"] | None = None, depth: int | None = None, top: int | None = None,
    sort: Literal["time", "multiply-adds", "bytes", "non-finite", "order"] | None = None,
    runtime_profile: File | None = None,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> results.Profile:
    """Measures each node's time, memory and range of values, and finds where a NaN starts."""
    with Call("profile", locals()) as call:
        return call.result(results.Profile)


def verify(
    model: Model, other: Model, *, layers: bool = False, top: int | None = None,
    input: Inputs = None, input_dir: Files = None, seed: int | None = None, tolerance: float | None = None,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> results.Verified:
    """Compares the outputs of two models. The result's `status` is "same", "differs" or "unknown"."""
    with Call("verify", locals()) as call:
        return call.result(results.Verified)


def diff(
    model: Model, other: Model, *,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> results.Diff:
    """Lists the nodes, attributes and weights that differ between two models."""
    with Call("diff", locals()) as call:
        return call.result(results.Diff)


def extract(
    model: Model, output: File | None = None, *,
    around: str | None = None, radius: int | None = None, from_: Names = None, to: Names = None,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> results.Piece:
    """Cuts out the nodes `around` one node, or those between values. The result's `model` runs on its own."""
    with Call("extract", locals()) as call:
        return call.file_result(results.Piece, "piece.onnx")


def report(
    model: Model, output: File | None = None, *, no_verify: bool = False, reproducer: File | None = None,
    input: Inputs = None, input_dir: Files = None, seed: int | None = None, tolerance: float | None = None,
    edit: Names = None, edits: Files = None, dim: Sizes = None, opset: int | None = None, without: Names = None,
    target: Target = None, passes: Names = None, skip: Names = None, stop_after: int | None = None, then: Names = None,
    keep: Names = None, release: Names = None, fold_limit: int | str | None = None, rules: Files = None,
    plugin: Files = None, args: Sequence[str] = (),
) -> results.Report:
    """Makes a web page that shows what the passes changed, and where they did not fire."""
    with Call("report", locals()) as call:
        return call.file_result(results.Report, "report.html")


def test_rules(
    *files: File, output: File | None = None, rule: Names = None, graphs: int | None = None, seed: int | None = None,
    finite: bool = False, plugin: Files = None, args: Sequence[str] = (),
) -> results.ListResult[results.RuleTest]:
    """Looks for a counterexample to each rule in the files, or without files to each built-in rule."""
    with Call("test-rules", locals()) as call:
        return call.result(lambda json: results.ListResult(results.RuleTest, json), *call.keywords.pop("files"))


# pytest would take it for a test wherever it is imported.
vars(test_rules)["__test__"] = False
