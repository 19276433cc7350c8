"""Finds what a page of the manual shows: commands with their output, Python, and files to save."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

BLOCK = re.compile(r"^```(?P<language>\w*)\n(?P<fenced>(?s:.*?))^```$|(?<=\n\n)(?P<indented>(?:    .*\n+)+)", re.M)
SAVED_AS = re.compile(r"[Ss]ave (?:this|it)\b[^`]* as\s+`([\w.-]+)`")
# A program's name or path after any variables, and then anything but the rest of an assignment.
COMMAND = re.compile(r"(\w+=\S+ )*[a-z.][\w./+-]*( +[^= ].*)?$")
# Lines of graphs, rules and edits look like that too.
NOTATION = re.compile(r"(passlens-rules|rule|pattern|where|version|opset|rename|type|output|drop|input|constant|set|bypass) ")


@dataclass
class Command:
    text: str
    output: list[str] = field(default_factory=list)


@dataclass
class Python:
    text: str


@dataclass
class File:
    name: str
    text: str


@dataclass
class Mention:
    """A command within a sentence, which may be incomplete or have placeholders."""

    text: str


def is_python(text: str) -> bool:
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return False
    return any(
        isinstance(node, ast.Import | ast.ImportFrom)
        or isinstance(node, ast.Call) and re.match(r"print|(passlens|onnx|onnxruntime|numpy)\.", ast.unparse(node))
        for node in ast.walk(tree)
    )


def commands_in(text: str) -> list[Command]:
    """After a prompt, the lines that have none are output. In a block without prompts, every line is a command."""
    lines = [line for line in re.sub(r"\\\n\s*", "", text).splitlines() if line.strip()]
    if not lines[0].startswith("$ "):
        return [Command(line) for line in lines if not line.startswith("#")]
    commands: list[Command] = []
    for line in lines:
        if line.startswith("$ "):
            commands.append(Command(line[2:]))
        else:
            commands[-1].output.append(line)
    return commands


def mentions_in(prose: str) -> Iterator[Mention]:
    for span in re.findall(r"`([^`]+)`", prose):
        if re.match(r"(passlens|passlens-gui|\./dev|meson|ninja|pip|sudo)\s", span):
            yield Mention(" ".join(span.split()))


def read(page: str) -> Iterator[Command | Python | File | Mention]:
    end = 0
    for block in BLOCK.finditer(page):
        before, after = page[end : block.start()], page[block.end() :]
        text = block["fenced"] or re.sub(r"^    ", "", block["indented"], flags=re.M)
        first = next((line for line in text.splitlines() if not line.startswith("#")), "")
        end = block.end()
        yield from mentions_in(before)
        if block["language"] == "python" or is_python(text):
            yield Python(text)
        elif first.startswith("$ ") or COMMAND.match(first) and not NOTATION.match(first):
            yield from commands_in(text)
        elif name := SAVED_AS.search(before.strip().split("\n\n")[-1]) or SAVED_AS.search(after.strip().split("\n\n")[0]):
            yield File(name[1], text)
    yield from mentions_in(page[end:])


def line_matches(shown: str, printed: str) -> bool:
    """Whether a line of the manual stands for one that was printed.

    `…` stands for any text, and a time for any time. Computed numbers depend a little on the processor's BLAS kernels,
    so they may be 5% off, and an error, which is all rounding, by half.
    """
    time = r"[\d.]+ [µm]?s\b(?: +\d+%)?"
    number = r"(?<![\w.])-?(?:\d+\.\d+(?:e[-+]\d+)?|\d+e[-+]\d+|\d{5,})(?![\w]|\.\d)"
    pattern, expected = "", []
    for part in re.split(f"(…|{time}|{number})", " ".join(shown.split())):
        if part == "…":
            pattern += ".*"
        elif re.fullmatch(time, part):
            pattern += time
        elif re.fullmatch(number, part):
            pattern += r"(-?\d[\d.]*(?:e[-+]\d+)?)"
            expected.append(float(part))
        else:
            pattern += re.escape(part)
    found = re.fullmatch(pattern, " ".join(printed.split()))
    slack = 0.5 if "error" in shown else 0.05
    return found is not None and all(abs(float(a) - b) <= slack * abs(b) for a, b in zip(found.groups(), expected, strict=True))


def first_missing(shown: list[str], printed: str) -> str | None:
    """The first of the lines shown that does not appear, in order, among those printed."""
    rest = iter(printed.splitlines())
    return next((line for line in shown if line.strip() != "…" and not any(line_matches(line, other) for other in rest)), None)
