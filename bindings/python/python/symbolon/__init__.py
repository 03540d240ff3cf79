"""Contracts that agents can trust.

`Agent` serves functions, and `Client` calls them. `validate`, `hash`, `parse` and `Protocol` work on their own.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._documents import Source, canonicalize, hash
from ._errors import (
    ApprovalRequiredError,
    CallError,
    ConflictError,
    DeniedError,
    Error,
    InputError,
    LimitError,
    NotConformingError,
    OutcomeUnknownError,
    PinMismatchError,
    UndecidedError,
    UnknownProtocolError,
    UnresolvedError,
    UpgradeRequiredError,
    UpstreamFailedError,
)
from ._native import VERSION
from ._protocol import Protocol
from ._validation import Report, Shapes, ValidationResult, validate
from ._words import Intent, Prompt, Reading, parse

__version__ = VERSION

if TYPE_CHECKING:
    from ._agent import Agent
    from ._client import AsyncClient, Client, Result, Skill
    from ._handler import Refusal
    from ._server import Server
    from ._signature import Call
else:
    # Importing asyncio and pydantic takes longer than most commands and validations do.
    _LAZY = {
        "Agent": "._agent",
        "AsyncClient": "._client",
        "Call": "._signature",
        "Client": "._client",
        "Refusal": "._handler",
        "Result": "._client",
        "Server": "._server",
        "Skill": "._client",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY[name], __name__), name)

    def __dir__() -> list[str]:
        return [*globals(), *_LAZY]


__all__ = [
    "Agent",
    "ApprovalRequiredError",
    "AsyncClient",
    "Call",
    "CallError",
    "Client",
    "ConflictError",
    "DeniedError",
    "Error",
    "InputError",
    "Intent",
    "LimitError",
    "NotConformingError",
    "OutcomeUnknownError",
    "PinMismatchError",
    "Prompt",
    "Protocol",
    "Reading",
    "Refusal",
    "Report",
    "Result",
    "Server",
    "Shapes",
    "Skill",
    "Source",
    "UndecidedError",
    "UnknownProtocolError",
    "UnresolvedError",
    "UpgradeRequiredError",
    "UpstreamFailedError",
    "ValidationResult",
    "canonicalize",
    "hash",
    "parse",
    "validate",
]
