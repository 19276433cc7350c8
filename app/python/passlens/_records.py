"""JSON as objects with attributes, and how a result shows itself."""

from __future__ import annotations

import functools
import html
import keyword
import types
import typing
from typing import Any, TypeVar

T = TypeVar("T")


def decode(hint: Any, value: Any) -> Any:
    if isinstance(hint, types.UnionType):
        hint = typing.get_args(hint)[0]
    if isinstance(value, list) and typing.get_origin(hint) is list:
        return [decode(typing.get_args(hint)[0], item) for item in value]
    if isinstance(value, dict) and typing.get_origin(hint) is None and isinstance(hint, type) and issubclass(hint, Record):
        return hint(value)
    return value


class Record:
    """A JSON object whose keys are attributes. A key that Python reserves gains an underscore, as in `pass_`.

    A subclass declares its keys. One that the command leaves out is None.
    """

    def __init__(self, json: dict[str, Any]) -> None:
        self.json = json
        fields = self._fields()
        vars(self).update(dict.fromkeys(fields))
        for key, value in json.items():
            name = f"{key}_" if keyword.iskeyword(key) else key
            vars(self)[name] = decode(fields.get(name), value)

    @classmethod
    @functools.cache
    def _fields(cls) -> dict[str, Any]:
        return {name: hint for name, hint in typing.get_type_hints(cls).items() if not name.startswith("_")}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in self._fields())})"


class Result:
    """What a command gave. It shows itself as the command's own text."""

    def __init__(self) -> None:
        self.text = ""
        self.exit_status = 0

    @property
    def ok(self) -> bool:
        """Whether the command ended with status 0: it found no difference or problem, and left nothing undecided."""
        return self.exit_status == 0

    def __repr__(self) -> str:
        return self.text.rstrip("\n")

    def _repr_html_(self) -> str | None:
        # The classes keep MathJax from reading dollar signs in a name as a formula.
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(repr(self))}</pre>'


class RecordResult(Result, Record):
    def __init__(self, json: dict[str, Any]) -> None:
        Result.__init__(self)
        Record.__init__(self, json)


class ListResult(Result, list[T]):
    def __init__(self, kind: type[T], json: list[Any]) -> None:
        Result.__init__(self)
        self.json = json
        self.extend(decode(kind, item) for item in json)
