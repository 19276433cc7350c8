#!/usr/bin/env python3
"""Prints onnx.inc, the table of operator definitions, from the schemas of the installed `onnx` package.

    python3 core/definitions/renew.py > core/definitions/onnx.inc

definition.h describes the notation of a signature.
"""

from collections.abc import Iterable
from itertools import groupby

import numpy
import onnx
from onnx.defs import OpSchema

DOMAINS = ("", "ai.onnx.ml")
ELEMENTS = {"float": "f32", "double": "f64", "bfloat16": "bf16", "bool": "bool", "string": "string"}
PREFIXES = (("float", "f"), ("uint", "u"), ("int", "i"), ("complex", "c"))
# As in signature.c, widest first.
GROUPS = {
    "plain": "f16 f32 f64 i8 i16 i32 i64 u8 u16 u32 u64 bool",
    "floats": "f16 f32 f64",
    "signed": "i8 i16 i32 i64",
    "unsigned": "u8 u16 u32 u64",
    "complex": "c64 c128",
    "f8": "f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz",
}

# The specification gives these three kinds of fact only in prose.
DEFAULT_FOR_EVERY_AXIS = {"dilations": 1, "strides": 1, "pads": 0, "output_padding": 0}
NAMES_AN_ELEMENT_TYPE = {"to", "dtype", "output_dtype", "output_datatype", "stash_type", "precision", "softmax_precision"}
RENAMED_AS_OPERAND = {("Pad", "constant_value"): "value", ("TopK", "K"): "k"}


def element(text: str) -> str:
    """`tensor(float16)` is f16. Of a sequence, optional or map, only that is kept."""
    container, _, rest = text.partition("(")
    if container != "tensor":
        return container
    name = rest.rstrip(")")
    return ELEMENTS.get(name) or next(short + name[len(long) :] for long, short in PREFIXES if name.startswith(long))


def types(texts: Iterable[str]) -> str:
    left, words = {element(text) for text in texts}, []
    for group, members in GROUPS.items():
        if left.issuperset(members.split()):
            left.difference_update(members.split())
            words.append(group)
    return ",".join(words + sorted(left))


def operand(schema: OpSchema, formal: OpSchema.FormalParameter) -> str:
    variadic = formal.option.name == "Variadic"
    mark = ("+" if formal.min_arity else "*") if variadic else "?" * (formal.option.name == "Optional")
    former = RENAMED_AS_OPERAND.get((schema.name, formal.name))
    allowed = {c.type_param_str: c.allowed_type_strs for c in schema.type_constraints}
    if formal.type_str not in allowed:
        kind = types([formal.type_str])
    elif variadic and not formal.is_homogeneous:
        kind = types(allowed[formal.type_str])
    else:
        kind = formal.type_str
    return f"{formal.name}{'/' + former if former else ''}{mark}:{kind}"


def scalar(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode()
    return str(numpy.float32(value)) if isinstance(value, float) else str(value)


def attribute(definition: OpSchema.Attribute) -> str:
    name, kind = definition.name, definition.type.name.lower()
    if kind in ("sparse_tensor", "type_proto"):
        kind = "other"
    elif kind == "int" and name in NAMES_AN_ELEMENT_TYPE:
        kind = "elem"
    if definition.required:
        return f"{name}:{kind}"
    if definition.default_value.type:
        value = onnx.helper.get_attribute_value(definition.default_value)
        return f"{name}:{kind}={','.join(map(scalar, value if isinstance(value, list) else [value]))}"
    if kind == "ints" and name in DEFAULT_FOR_EVERY_AXIS:
        return f"{name}:{kind}={DEFAULT_FOR_EVERY_AXIS[name]}..."
    return f"{name}?:{kind}"


def signature(schema: OpSchema) -> str:
    ports = [*(operand(schema, f) for f in schema.inputs), "->", *(operand(schema, f) for f in schema.outputs)]
    used = {port.partition(":")[2] for port in ports}
    variables = [f"{c.type_param_str}={types(c.allowed_type_strs)}" for c in schema.type_constraints if c.type_param_str in used]
    attributes = [attribute(schema.attributes[name]) for name in sorted(schema.attributes)]
    words = [*ports, *(["with", *attributes] if attributes else []), *(["where", *variables] if variables else [])]
    return " ".join(["deprecated"] * schema.deprecated + words)


def main() -> None:
    print(f"/* Written by renew.py from ONNX {onnx.__version__}, and sorted. A row holds until the operator's next. */")
    schemas = [s for s in onnx.defs.get_all_schemas_with_history() if s.domain in DOMAINS]
    schemas.sort(key=lambda s: (s.domain, s.name, s.since_version))
    for (domain, name, text), versions in groupby(schemas, lambda s: (s.domain, s.name, signature(s))):
        since, *revised = (schema.since_version for schema in versions)
        revisions = f", {{ {', '.join(map(str, revised))} }}" if revised else ""
        print(f'{{ "{domain}", "{name}", {since}, "{text}"{revisions} }},')


if __name__ == "__main__":
    main()
