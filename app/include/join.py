"""join.py ROOT FOLDER: writes the installed headers into FOLDER, and a file of their dependencies.

Each joins some of the project's own headers, without the functions that lack PL_API and the types that only those use.
"""

import re
import sys
from pathlib import Path

# In the order in which they depend on each other.
HEADERS = {
    "pl-base.h": ("Errors, progress and text.", "core/api core/graph/error core/graph/text"),
    "pl-tensor.h": (
        "Sizes, types and tensors.",
        "core/graph/dim core/graph/type core/graph/floats core/graph/tensor",
    ),
    "pl-graph.h": (
        "Attributes, nodes, values and models.",
        "core/graph/attr core/graph/node core/graph/model core/graph/walk core/graph/find core/graph/copy",
    ),
    "pl-files.h": ("Reading and writing models and tensors.", "core/formats/file core/formats/notation"),
    "pl-operator.h": (
        "Operators: their definitions, shape rules and kernels.",
        "core/definitions/definition core/eval/op core/eval/call core/eval/infer",
    ),
    "pl-run.h": ("Running a model.", "core/eval/executor core/eval/feed kernels/openblas"),
    "pl-pass.h": (
        "Passes: their conditions and their edits.",
        "core/rewrite/pass core/rewrite/rewriter core/rewrite/match core/rewrite/rule-function",
    ),
    "pl-support.h": (
        "What the built-in passes share.",
        "passes/support/arguments passes/support/arithmetic passes/support/blocks passes/support/branches "
        "passes/support/layers passes/support/reshapes passes/support/slices",
    ),
    "pl-plugin.h": ("The entry point of a plug-in.", "core/rewrite/plugin"),
    "pl-session.h": (
        "Running passes, stepping through their rewrites, and asking why.",
        "core/rewrite/options core/rewrite/journal core/rewrite/session core/rewrite/verdict core/rewrite/explain",
    ),
    "pl-compare.h": (
        "Verifying, diffing, extracting, drawing and reporting.",
        "core/compare/verify core/compare/diff core/compare/extract core/diagram/draw core/report/report",
    ),
    "passlens.h": ("libpasslens. Programs and plug-ins include this one header.", "app/passlens"),
}

# In formatted code: a comment, a directive, a definition in braces, a declaration, any other line.
ITEM = re.compile(
    r"""^/\*.*?\*/\n
      | ^\#(?:[^\n]*\\\n)*[^\n]*\n
      | ^(?:static\ inline[^{]*|[^\n]*)\{\n.*?^\}[^\n]*\n
      | ^(?!G_DEFINE)\w[^;]*;[^\n]*\n
      | ^[^\n]*\n""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
FUNCTION = re.compile(r"(?!typedef|static|#|/\*)[^{]*?\b(pl_\w+)(?: \(|\)\n)")
TYPE = re.compile(r"typedef (?:struct .*\b(Pl\w+);[^\n]*\n\Z|[^{]*?\(\*(Pl\w+)\))", re.DOTALL)


def is_public(item: str, exported: set[str]) -> bool:
    """A cleanup macro goes with the function that it names."""
    function = FUNCTION.match(item)
    return not item.startswith(("#pragma", "#include")) and (function is None or function[1] in exported)


def split(text: str) -> list[tuple[str, list[str]]]:
    """Each comment, or blank line, with the declarations under it."""
    runs: list[tuple[str, list[str]]] = [("", [])]
    for item in ITEM.findall(text):
        if item == "\n" or item.startswith("/*"):
            runs.append((item if runs[-1][1] or item == "\n" else runs.pop()[0] + item, []))
        else:
            runs[-1][1].append(item)
    return runs


def drop_unused_types(runs: list[tuple[str, list[str]]]) -> None:
    while True:
        text = "".join(comment + "".join(items) for comment, items in runs if items)
        unused = [
            (items, item)
            for _, items in runs
            for item in items
            if (name := TYPE.match(item))
            and (word := rf"\b{name[1] or name[2]}\b")
            and len(re.findall(word, text)) == len(re.findall(word, item))
        ]
        if not unused:
            return
        for items, item in unused:
            items.remove(item)


def main(root: Path, folder: Path) -> None:
    paths = {name: [root / f"{part}.h" for part in parts.split()] for name, (_, parts) in HEADERS.items()}
    texts = {path: path.read_text(encoding="utf-8") for parts in paths.values() for path in parts}
    exported = set(re.findall(r"^PL_API\b[^(]*\b(pl_\w+) \(", "".join(texts.values()), re.MULTILINE))
    runs = {
        path: [(comment, [item for item in items if is_public(item, exported)]) for comment, items in split(text)]
        for path, text in texts.items()
    }
    drop_unused_types([run for each in runs.values() for run in each])

    includes = ["<gio/gio.h>", "<gmodule.h>", "<stdbool.h>"]
    for name, (summary, _) in HEADERS.items():
        text = f"/* {summary} */\n#pragma once\n\n" + "".join(f"#include {include}\n" for include in includes)
        for path in paths[name]:
            preface = texts[path].partition("#pragma once")[0] if name != "passlens.h" else ""
            body = "".join(comment + "".join(items) for comment, items in runs[path] if items)
            text += f"\n{preface}\n{body}"
        (folder / name).write_text(re.sub(r"\n{3,}", "\n\n", text), encoding="utf-8")
        includes = [include for include in includes if include[0] == '"'] + [f'"{name}"']
    sources = " ".join(str(path).replace(" ", "\\ ") for path in texts)
    (folder / "headers.d").write_text(f"{folder / next(iter(HEADERS))}: {sources}\n", encoding="utf-8")


main(Path(sys.argv[1]), Path(sys.argv[2]))
