"""The Python package. Each test runs in an empty folder, and fails on an unexpected warning or a temporary file left."""

import html.parser
import inspect
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
import warnings
from functools import partial
from pathlib import Path
from unittest import mock

import passlens
import tap

LSTM, RESNET = (tap.SOURCE / f"data/samples/{name}.onnx" for name in ("lstm", "resnet50"))
UNSOUND = tap.SOURCE / "data/rules/unsound.json"
TWICE = "x = Input f32[n,2]; a = Neg(x); b = Neg(a); c = Relu(b); y = Output(c)"
ABS = "x = Input f32[8]; wrong = Abs(x); e = Exp(wrong); y = Output(e)"
FOREIGN = "x = Input f32[8]; o = other.Op(x) f32[8]; y = Output(o)"

fails = partial(unittest.TestCase().assertRaisesRegex, passlens.Error)
mistyped = partial(unittest.TestCase().assertRaisesRegex, TypeError)
remarks = partial(unittest.TestCase().assertWarnsRegex, passlens.Notice)


def graph(text, name="in.graph"):
    Path(name).write_text(text.replace("; ", "\n"))
    return name


def temporary_files():
    return [path.name for path in Path(tempfile.gettempdir()).rglob("*") if path.is_file()]


def wait_until(condition):
    while not condition():
        time.sleep(0.02)


def help_of(*command):
    return subprocess.run(["passlens", *command, "--help"], capture_output=True, text=True, check=True).stdout


def elements(text):
    """The tags of some HTML, each with its attributes."""
    found, parser = [], html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(text)
    return found


def test_keywords_are_the_options():
    commands = re.findall(r"^  ([a-z-]+)  +[A-Z]", help_of(), re.M)
    assert len(commands) >= 14
    for command in commands:
        options = set(re.findall(r"^  (?:-., )?--([a-z-]+)", help_of(command), re.M)) - {"help", "json"}
        parameters = inspect.signature(getattr(passlens, command.replace("-", "_"))).parameters
        keywords = {name.rstrip("_").replace("_", "-") for name in parameters}
        keywords -= {"model", "models", "other", "name", "files", "args"}
        assert keywords == options, f"app/python/passlens/_commands.py and `passlens {command}` differ in {keywords ^ options}"


def assert_declared(value):
    if isinstance(value, list):
        for item in value:
            assert_declared(item)
    elif isinstance(value, passlens.results.Record):
        declared = {name.rstrip("_") for name in value._fields()}
        assert set(value.json) <= declared, f"passlens.results.{type(value).__name__} lacks {set(value.json) - declared}"
        for name, hint in value._fields().items():
            item = getattr(value, name)
            assert item is not None or "None" in str(hint), f"{type(value).__name__}.{name} can be None"
            assert not isinstance(item, dict) or "dict" in str(hint), f"{type(value).__name__}.{name} is not a record"
            assert_declared(item)


def test_results_declare_their_keys():
    warnings.simplefilter("ignore", passlens.Notice)
    a, b = graph(ABS), graph(ABS.replace("Abs", "Relu"), "b.graph")
    for result in (
        passlens.info(LSTM), passlens.info(graph(FOREIGN, "foreign.graph")), passlens.check(LSTM, opset=7),
        passlens.passes(all=True), passlens.why(LSTM, passes="default"), passlens.optimize(a, rules=UNSOUND, verify=True),
        passlens.draw(a), passlens.run(a), passlens.profile(graph(ABS.replace("Abs", "Log"), "log.graph")),
        passlens.profile(a, by="op"), passlens.verify(a, b, layers=True), passlens.extract(a, around="e"),
        passlens.diff(a, graph(ABS.replace("8", "9"), "c.graph")), passlens.report(a),
        passlens.test_rules(UNSOUND, output="found"),
    ):
        assert_declared(result)
        assert repr(result).strip()


def test_optimize_by_path():
    result = passlens.optimize(RESNET, "out.onnx", dim={"batch": 1}, skip=["fuse-gemm", "fuse-pad"], stop_after=0)
    assert result.ok and result.output == "out.onnx" and result.before.operators == result.after.operators == 172
    assert passlens.info("out.onnx").inputs[0].type.startswith("f32[1,")
    assert passlens.optimize(graph(TWICE)).after.by_type == {"Relu": 1}
    assert passlens.optimize(graph(TWICE), passes=[]).after.operators == 3


def test_text_is_the_commands():
    printed = subprocess.run(["passlens", "why", LSTM, "--passes", "default"], capture_output=True, text=True).stdout
    assert passlens.why(LSTM, passes="default").text == printed != ""


def test_model_protos():
    [onnx] = tap.need("onnx")
    model = onnx.load(str(LSTM))
    result = passlens.optimize(model, verify=True)
    passlens.optimize(LSTM, "out.onnx")
    assert result.verify.status == "same" and result.output is None and temporary_files() == []
    assert result.model == onnx.load("out.onnx")
    assert not passlens.diff(passlens.optimize(model, "out.json").model, "out.onnx")
    assert model == onnx.load(str(LSTM))
    assert passlens.verify(model, result) and passlens.diff(model, result.model) and not passlens.diff(result, "out.onnx")
    assert len(passlens.extract(model, around="/head/Add", radius=0).model.graph.node) == 1
    assert b"<svg" in passlens.draw(result, against=model).content
    with mistyped("not GraphProto"):
        passlens.info(model.graph)


def test_external_weights():
    [onnx] = tap.need("onnx")
    onnx.save(onnx.load(str(LSTM)), "split.onnx", save_as_external_data=True, location="split.bin")
    result, whole = passlens.optimize("split.onnx"), passlens.optimize(LSTM)
    with fails("without its external weights"):
        passlens.optimize(onnx.load("split.onnx", load_external_data=False), passes="none")
    assert passlens.optimize("split.onnx", "out.onnx").model == result.model
    os.remove("split.bin")
    assert passlens.info(result).weight_files and passlens.verify(result, whole)
    assert [t.raw_data for t in result.model.graph.initializer] == [t.raw_data for t in whole.model.graph.initializer]
    assert not any(tensor.external_data for tensor in result.model.graph.initializer)


def test_large_models_go_by_path():
    [onnx] = tap.need("onnx")
    model = onnx.load(str(LSTM))
    with mock.patch("passlens._arguments.LARGEST_MODEL", 1000), fails("over 2 GB.*pass the path"):
        passlens.info(model)
    with mock.patch("passlens.results.LARGEST_MODEL", 1000):
        result = passlens.optimize(LSTM)
        assert passlens.optimize(LSTM, "out.onnx").model.graph.node
    with fails("over 2 GB.*output="):
        _ = result.model


def test_wrong_model_is_withheld():
    with remarks("differs"):
        result = passlens.optimize(graph(ABS), rules=UNSOUND, verify=True)
    assert not result.ok and (result.verify.culprit.pass_, result.verify.culprit.node) == ("drop-abs", "wrong")
    with fails("drop-abs"):
        _ = result.model
    with fails("drop-abs"):
        passlens.info(result)

    Path("out.onnx").write_text("old")
    with fails("out.onnx was not written") as caught:
        passlens.optimize(graph(ABS), "out.onnx", rules=UNSOUND, verify=True)
    assert caught.exception.result.verify.status == "differs" and Path("out.onnx").read_text() == "old"


def test_unverified_model_is_remarked_on():
    with remarks("unknown") as caught:
        result = passlens.optimize(graph(FOREIGN), verify=True)
    assert caught.filename == __file__ and result.exit_status == 3 and passlens.info(result).operators == 1


def test_expect():
    assert passlens.optimize(graph(TWICE), expect={"remove-no-ops": "1+", "fuse-gemm": 0}).ok
    with fails("fuse-gemm fired 0 times"):
        passlens.optimize(graph(TWICE), expect={"fuse-gemm": 1})


def test_findings_are_results():
    a, b = graph(ABS), graph(ABS.replace("Abs", "Relu"), "b.graph")
    comparison = passlens.verify(a, b)
    assert not comparison and comparison.status == "differs" and comparison.first_difference.node == "wrong"
    assert passlens.check(a) and not passlens.check(graph("x = Input f32[2]; e = Erf(x); Output(e)"), opset=7)
    assert any(test.counterexample and Path(test.counterexample).exists() for test in passlens.test_rules(UNSOUND, output="o"))


def test_remedy_applies():
    model = graph("x = Input f32[batch,3]; shape = Shape(x); Output(shape)")
    [verdict] = passlens.why(model, node="shape", pass_="fold-dimensions")
    assert not verdict.fires and not verdict.checks[-1].ok
    assert passlens.optimize(model, args=verdict.remedies[0].args).after.operators == 0


def test_failures():
    with fails("no-such-pass") as caught:
        passlens.optimize(LSTM, passes="no-such-pass")
    assert caught.exception.status == 2
    with fails("other.Op") as caught:
        passlens.run(graph(FOREIGN))
    assert caught.exception.status == 3
    with fails("memory"):
        passlens.run(RESNET, memory_limit="1K")
    with fails("--opset"):
        passlens.info(LSTM, opset="new")
    with mistyped("not bytes"):
        passlens.info(LSTM.read_bytes())


def test_names_stay_data():
    name = "--help; $(touch made) é.graph"
    graph('x = Input f32[2]; "--json" = Neg(x); "-o" = Exp("--json"); y = Output("-o")', name)
    assert passlens.why(name, node="--json")[0].node == "--json"
    assert passlens.extract(name, "-piece.onnx", from_="--json", to="-o").operators == 1
    assert sorted(os.listdir()) == [name, "-piece.onnx"]
    with fails("no pass named --all"):
        passlens.passes("--all")


def test_arrays():
    [numpy] = tap.need("numpy")
    model = graph('file = Input f32[n,2]; "a/b=c" = Input f32[]; s = Mul(file, "a/b=c"); y = Output(s)')
    x = numpy.arange(6, dtype="f4").reshape(2, 3).T
    feed = {"file": x, "a/b=c": numpy.float32(2)}
    result = passlens.run(model, feed)
    assert result.outputs[0].file is None and numpy.array_equal(result.arrays["y"], 2 * x)
    samples = passlens.run(model, [feed, feed | {"file": x[:0]}], output_dir="out").samples
    assert [sample.arrays["y"].shape for sample in samples] == [(3, 2), (0, 2)]
    assert numpy.array_equal(numpy.load(samples[0].outputs[0].file), 2 * x)
    assert passlens.profile(model, feed).nodes[0].max == 10
    with fails("f64"):
        passlens.run(model, feed | {"file": x.astype("f8")})
    with fails("did you mean file"):
        passlens.run(model, {"fiel": x})

    a, b = graph(ABS), graph(ABS.replace("Abs", "Relu"), "b.graph")
    assert numpy.array_equal(passlens.run(a, numpy.zeros(8, "f4")).arrays["y"], numpy.ones(8))
    assert passlens.verify(a, b, input={"x": numpy.ones(8, "f4")}).status != "differs"
    assert passlens.verify(a, b, input={"x": -numpy.ones(8, "f4")}).status == "differs"
    tap.need("onnx")
    assert passlens.run(a, numpy.zeros(8, "f4"), output_format="pb").arrays["y"].sum() == 8


def test_needs_no_other_package():
    script = "import passlens as p, sys; m = p.optimize(sys.argv[1]); p.draw(m); print(p.run(m).outputs[0].name)"
    done = subprocess.run([sys.executable, "-SB", "-c", script, graph(TWICE)], capture_output=True, text=True)
    assert done.stdout == "y\n" and "the inputs are random" in done.stderr, done.stderr


def test_notebook():
    name = "<script>alert(1)</script>&amp;"
    model = graph(f'"{name}" = Input f32[2]; a = Neg("{name}"); b = Neg(a); c = Exp(b); y = Output(c)')
    shown = passlens.info(model)._repr_html_()
    assert [tag for tag, _ in elements(shown)] == ["pre"] and name in html.unescape(shown)

    picture = passlens.draw(model)
    assert picture._repr_html_() is picture._repr_png_() is None
    assert not {"script", "style"} & {tag for tag, _ in elements(picture._repr_svg_())}
    assert passlens.draw(model, "a.png")._repr_png_() == Path("a.png").read_bytes()

    [(tag, frame)] = elements(passlens.report(model)._repr_html_())
    assert tag == "iframe" and frame["sandbox"] == "allow-scripts"
    inside = [tag for tag, _ in elements(frame["srcdoc"])]
    assert inside.count("script") == 1 and inside.index("base") < inside.index("meta")


def test_says_what_to_install():
    assert passlens.__version__ in subprocess.check_output(["passlens", "--version"], text=True).split()
    Path("other").write_text('#!/bin/sh\necho "passlens 0.1.0"\n')
    Path("crashes").write_text(f'#!/bin/sh\n[ "$1" = --version ] || kill -KILL $$\necho passlens {passlens.__version__}\n')
    for name in os.listdir():
        os.chmod(name, 0o755)
    with mock.patch.dict(os.environ, PATH="."), fails("not found.*apt install"):
        passlens.info(LSTM)
    with mock.patch.dict(os.environ, PASSLENS="./other"), fails(f"(?s)needs passlens {passlens.__version__}.*0.1.0.*install"):
        passlens.info(LSTM)
    with mock.patch.dict(os.environ, PASSLENS="./crashes"), fails("signal"):
        passlens.info(LSTM)


def test_window():
    model = passlens.optimize(graph(TWICE), passes="none")
    window = passlens.open(model, dim={"n": 1})
    assert len(temporary_files()) == 1 and b"passlens-gui" in Path(f"/proc/{window.pid}/cmdline").read_bytes()
    window.close()
    with mock.patch.dict(os.environ, DISPLAY=""), fails("no display"):
        passlens.open(model)
    with fails("--opset"):
        passlens.open(model, opset=-1)
    with mistyped("not int"):
        passlens.open(model, 3)


def test_window_outlives_python():
    script = "import passlens as p, sys; print(p.open(p.optimize(sys.argv[1])).pid)"
    pid = int(subprocess.check_output([sys.executable, "-B", "-c", script, graph(TWICE)]))
    ended = os.pidfd_open(pid)
    try:
        assert len(temporary_files()) == 1 and select.select([ended], [], [], 0)[0] == []
    finally:
        os.close(ended)
        os.kill(pid, signal.SIGKILL)
    wait_until(lambda: os.listdir(tempfile.gettempdir()) == [])


def isolated(test):
    work, temporary = tempfile.mkdtemp(), tempfile.mkdtemp()
    try:
        os.chdir(work)
        with warnings.catch_warnings(), mock.patch.dict(os.environ, TMPDIR=temporary):
            warnings.simplefilter("error", passlens.Notice)
            with mock.patch("tempfile.tempdir", temporary):
                test()
        assert os.listdir(temporary) == [], "temporary files are left"
    finally:
        os.chdir("/")
        shutil.rmtree(work)
        shutil.rmtree(temporary)


tap.run(
    (f"/python/{name[5:].replace('_', '-')}", partial(isolated, test))
    for name, test in dict(globals()).items()
    if name.startswith("test_")
)
