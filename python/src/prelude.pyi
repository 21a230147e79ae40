import os
from collections.abc import Callable, Mapping, Sequence
from types import TracebackType
from typing import Any, Literal, NamedTuple, TypeAlias, final

_AttributeLike: TypeAlias = (
    "bool | int | float | str | Attribute | Type | Sequence[_AttributeLike] | Mapping[str, _AttributeLike]"
)
_Sizes: TypeAlias = "Sequence[int | Handle | list[int]]"
_Body: TypeAlias = "Callable[..., Handle | Sequence[Handle] | PendingOp | None] | Sequence[PendingOp] | str"

class Location(NamedTuple):
    """A place in a file. For a call from Python, the column is 0."""

    file: str
    line: int
    column: int

class Diagnostic(NamedTuple):
    """A message about a place, with notes about other places."""

    severity: Literal["error", "warning", "remark", "note"]
    message: str
    location: Location | None
    notes: tuple[Diagnostic, ...]

class Error(Exception):
    """The base of this package's exceptions. The call that raised one has changed nothing."""

    diagnostics: tuple[Diagnostic, ...]

class InvalidIRError(Error):
    """Text does not parse, or the verifier rejects a payload, a script or the arguments of a call."""

class SilenceableFailure(Error):
    """The payload does not suit the transform. A search goes on with its next candidate."""

class DefiniteFailure(Error):
    """A transform or a pass failed in a way that would end a script."""

class StaleError(DefiniteFailure):
    """A handle was consumed, or a handle, op or value was erased or undone."""

class EvaluationError(Error):
    """A function has undefined behaviour, reaches a limit, or has an op that cannot be evaluated."""

class TransformWarning(UserWarning):
    """A step has warned, as of a misspelt op name."""
