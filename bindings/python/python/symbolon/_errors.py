"""The exceptions, one for each thing that a caller would do about it."""

import json
from collections.abc import Sequence
from typing import Any, Literal

# The command's advice names its flags, and these are the arguments that stand for them.
_ARGUMENTS = {
    "--lenient reads": "lenient=True reads",
    "--max-steps raises": "max_steps raises",
    "with --base IRI": "with base=IRI",
    "list it in a --catalog": "list it in one of the catalogs",
    "give it with --context": "add it to contexts, as",
}


class Error(Exception):
    """The base of this package's exceptions."""


class InputError(Error, ValueError):
    """An argument, a file or a setting cannot be used. Nothing was sent. The command exits 2 for these."""


class UndecidedError(Error):
    """There is no verdict: a limit was reached, or a query, a port or a database failed. The command exits 3."""


class CallError(Error):
    """A request was refused, here or by the agent, or its result cannot be given."""

    code: str = ""
    """The cause, as every Symbolon client names it, such as `not-conforming`."""
    ran: Literal["no", "yes", "unknown"] = "no"
    """Whether the action ran. Only after `no` is a new message id safe, and not while approval is awaited."""
    receipt: str | None = None
    """The id of the receipt that the agent kept."""
    message_id: str | None = None
    """The id under which to ask again, if an answer was lost or the request waits for approval."""
    results: Sequence[dict[str, Any]] = ()
    """What the gate found. For JSON, each has `pointer` and `message`."""
    status: int | None = None
    """The HTTP status of a refusal by the service behind the agent."""
    details: Any = None
    """What that service, or the function, said."""
    suggestion: str | None = None
    """For words that were declined or not confirmed, the nearest sentence that is read exactly."""


class UnresolvedError(CallError):
    """The words have no single reading."""

    code = "unresolved"


class UnknownProtocolError(CallError):
    """The agent has no such skill or protocol."""

    code = "unknown-protocol"


class PinMismatchError(CallError):
    """A Protocol Document does not have the hash that was named."""

    code = "pin-mismatch"


class NotConformingError(CallError):
    """The gate or the service refused the request's content."""

    code = "not-conforming"


class UpgradeRequiredError(CallError):
    """The action needs a pinned protocol, and none was agreed."""

    code = "upgrade-required"


class DeniedError(CallError):
    """The credential, the policy or an approver does not allow it."""

    code = "denied"


class LimitError(CallError):
    """A limit on size, rate or work was reached."""

    code = "limit"


class ConflictError(CallError):
    """The message id was used for other content, or the target has changed."""

    code = "conflict"


class UpstreamFailedError(CallError):
    """The agent or its service failed, or broke its contract. See `ran`."""

    code = "upstream-failed"


class OutcomeUnknownError(CallError):
    """The change may have run. Do not send it again under a new message id."""

    code = "outcome-unknown"


class ApprovalRequiredError(CallError):
    """The request waits for a person, and runs if they approve. Ask again under `message_id` for the outcome."""

    code = "approval-required"
    approval_id: str = ""
    """What `symbolon approvals` takes."""
    approval_url: str | None = None
    """The page for the approver."""
    expires_at: str | None = None
    """When it stops waiting, in RFC 3339."""


_BY_CODE = {kind.code: kind for kind in CallError.__subclasses__()}


def from_json(text: str) -> Error:
    """Makes the exception that the native module describes."""
    fields = json.loads(text)
    message = fields.pop("message")
    if fields["code"] in ("input", "undecided"):
        for flag, argument in _ARGUMENTS.items():
            message = message.replace(flag, argument)
        return InputError(message) if fields["code"] == "input" else UndecidedError(message)
    if approval := fields.pop("approval", None):
        fields.update(approval_id=approval["id"], approval_url=approval.get("url"), expires_at=approval["expiresAt"])
    error = _BY_CODE.get(fields["code"], CallError)(message)
    vars(error).update((name, value) for name, value in fields.items() if value is not None)
    return error
