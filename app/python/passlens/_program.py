"""Finding the `passlens` program, and reading its answers."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
from typing import Any

from ._errors import Error
from ._version import VERSION

HOW_TO_INSTALL = (
    f"In a checkout of Passlens {VERSION}, run `./dev package && sudo apt install ./build/passlens_*.deb`, "
    "or run `./dev build` and set the environment variable PASSLENS to the full path of build/app/passlens."
)


def execute(command: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        raise Error(f"cannot start {command[0]}: {error.strerror}") from None


def find_program() -> str:
    name = os.environ.get("PASSLENS") or "passlens"
    program = shutil.which(name)
    if program is None:
        raise Error(f"This package calls the program {name}, which was not found. {HOW_TO_INSTALL}")
    done = execute([program, "--version"])
    if done.stdout.split() != ["passlens", VERSION]:
        raise Error(
            f"This package needs passlens {VERSION}, but `{program} --version` says: {(done.stdout or done.stderr).strip()}\n"
            f"{HOW_TO_INSTALL} To keep the program instead, run `pip install ./app/python` in the checkout that it came from."
        )
    return program


def read_answer(output: str, status: int, messages: str = "") -> dict[str, Any]:
    """The JSON that the program printed. Raises its failure, and a crash as well."""
    if status < 0:
        raise Error(f"passlens was ended by a signal: {signal.strsignal(-status)}\n{messages}".strip(), status)
    try:
        answer: dict[str, Any] = json.loads(output)
    except ValueError:
        raise Error(f"passlens ended with status {status} and gave no result\n{messages}".strip(), status) from None
    if "error" in answer:
        raise Error(answer["error"]["message"], answer["error"]["status"])
    return answer
