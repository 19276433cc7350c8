from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .results import Optimized


class Error(Exception):
    """A command failed. `status` is its exit status, or None if it did not run.

    If `optimize` ran but refused to write its model, `result` says what it did.
    """

    def __init__(self, message: str, status: int | None = None, result: Optimized | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.result = result


class Notice(UserWarning):
    """A remark of a command that did not fail, such as that it made up the inputs."""
