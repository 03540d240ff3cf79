// The errors that the package throws, beside `TypeError` for an argument of the wrong form.

import { dropNulls } from "./json.js";
import type { ValidationResultEntry } from "./report.js";

/** Why a call has no answer, whichever side found it. */
export type CallErrorCode =
  | "unresolved"
  | "unknown-protocol"
  | "pin-mismatch"
  | "not-conforming"
  | "upgrade-required"
  | "denied"
  | "limit"
  | "conflict"
  | "upstream-failed"
  | "outcome-unknown"
  | "approval-required";

/** Why there is no result. */
export type ErrorCode = CallErrorCode | "unreadable" | "ill-formed" | "internal";

/** The approval that a request waits for. */
export interface Approval {
  /** The id by which an approver finds it. */
  readonly id: string;
  /** A page for the approver, if the agent has one. */
  readonly url?: string;
  /** In RFC 3339. */
  readonly expiresAt: string;
}

/** Input that cannot be used, or a limit that left a question open. */
export class SymbolonError extends Error {
  override name = "SymbolonError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** A call that has no answer. */
export class CallError extends SymbolonError {
  override name = "CallError";
  declare readonly code: CallErrorCode;
  /** Whether the action ran. A new message id is safe only after `no`, and not while it waits for approval. */
  readonly ran: "no" | "yes" | "unknown";
  /** The id under which the same call gives the outcome, if that is unknown or waits for approval. */
  declare readonly messageId?: string;
  /** The id of the receipt that the agent kept. */
  declare readonly receipt?: string;
  /** What a gate found. */
  declare readonly results?: readonly ValidationResultEntry[];
  /** The HTTP status with which the service behind the agent refused or failed. */
  declare readonly status?: number;
  /** What that service said. */
  declare readonly details?: unknown;
  /** For words that were declined, the nearest sentence that is read exactly. */
  declare readonly suggestion?: string;

  constructor(code: CallErrorCode, message: string, ran: CallError["ran"], options?: ErrorOptions) {
    super(code, message, options);
    this.ran = ran;
  }
}

/** A call that waits at the agent for a person's approval. It has not run, and may yet. */
export class ApprovalRequiredError extends CallError {
  override name = "ApprovalRequiredError";
  declare readonly code: "approval-required";
  readonly approval: Approval;

  constructor(message: string, approval: Approval) {
    super("approval-required", message, "no");
    this.approval = approval;
  }
}

interface Failure {
  code: ErrorCode | "argument";
  message: string;
  ran?: CallError["ran"];
  approval?: Approval;
  results?: unknown;
}

/** The error for a failure that the module threw as JSON text. */
export function errorFrom(failure: string): Error {
  const { code, message, ran, approval, results, ...facts } = JSON.parse(failure) as Failure;
  if (code === "argument") return new TypeError(message);
  if (ran === undefined) return new SymbolonError(code, message);
  const error =
    approval && code === "approval-required"
      ? new ApprovalRequiredError(message, approval)
      : new CallError(code as CallErrorCode, message, ran);
  return Object.assign(error, facts, results === undefined ? {} : { results: dropNulls(results) });
}
