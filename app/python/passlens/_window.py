"""A window that outlives the call that opened it, and Python too."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from typing import Any

from ._errors import Error
from ._program import read_answer

# The window holds the other end of this program's input, which therefore ends when the window does, however it does.
REMOVE_AT_END = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


def detach(command: list[str], **streams: Any) -> subprocess.Popen[bytes]:
    """Starts a program that an interrupt or a restart of the notebook does not reach."""
    try:
        process = subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL, **streams)
    except OSError as error:
        raise Error(f"cannot start {command[0]}: {error.strerror}") from None
    threading.Thread(target=process.wait, daemon=True).start()
    return process


class Window:
    """A running window. It stays open when Python ends."""

    def __init__(self, command: list[str], folder: str | None) -> None:
        """Takes over `folder`, which holds the window's temporary files."""
        self._remover = None
        with ExitStack() as stack:
            held = []
            if folder is not None:
                reader, writer = os.pipe()
                stack.callback(os.close, reader)
                stack.callback(os.close, writer)
                held.append(writer)
                try:
                    self._remover = detach(
                        [sys.executable, "-I", "-c", REMOVE_AT_END, folder], stdin=reader, stdout=subprocess.DEVNULL
                    )
                except Error:
                    shutil.rmtree(folder)
                    raise
            self._process = detach(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, pass_fds=held)
        assert self._process.stdout is not None
        with self._process.stdout as output:
            line = output.readline().decode()
        self.pid: int = read_answer(line, 0 if line.startswith('{"pid"') else self.wait())["pid"]

    def wait(self, timeout: float | None = None) -> int:
        """Waits until the window is closed, and gives its exit status."""
        status = self._process.wait(timeout)
        if self._remover is not None:
            self._remover.wait()
        return status

    def close(self) -> None:
        """Ends the window without asking about anything that is not saved."""
        self._process.terminate()
        self.wait()

    def __repr__(self) -> str:
        return f"<Passlens window, process {self.pid}>"
