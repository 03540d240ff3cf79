// Checking an export of receipts.

import { invoke } from "./instance.js";
import { refuseUndefined, toJson } from "./json.js";
import { type Bytes, toBytes } from "./source.js";

export interface VerifyExportOptions {
  /** The texts of the only keys that may have signed: PEM, a JWK or a JWK Set. */
  readonly keys?: readonly string[];
  /** A checkpoint from before, since which the log may only have grown. */
  readonly checkpoint?: string;
}

/** What `symbolon receipts verify --format json` prints. */
export interface Verification {
  /** Whether all holds. */
  readonly verified: boolean;
  /** Whether the export also proves that no call of its range is left out. */
  readonly complete: boolean;
  /** Whether `keys` were given. Anyone can sign an export with keys of their own. */
  readonly keysChecked: boolean;
  /** The filter that the export states under its seal. */
  readonly filter: Readonly<Record<string, unknown>> | null;
  readonly log: {
    readonly origin: string;
    readonly size: number;
    /** Keep it for the next audit. */
    readonly checkpoint: string;
    readonly omitted: number;
    readonly expired: number;
    readonly latestExpired: string | null;
    readonly unlogged: number;
  } | null;
  /** How many receipts passed. */
  readonly receipts: number;
  /** How many verdicts a gate gave again. */
  readonly verdicts: number;
  /** How many verdicts are on envelopes of which only the digest was kept. */
  readonly withheld: number;
  /** How many receipts name a policy that the export lacks. */
  readonly withoutPolicy: number;
  /** The ids of the keys that signed. */
  readonly keys: readonly string[];
  /** The first 20. One with `limit` leaves its question open. */
  readonly problems: readonly { readonly line: number; readonly message: string; readonly limit: boolean }[];
}

/** Checks an export offline: its seal, its log, each signature and each verdict of a gate. */
export function verifyExport(file: string | Bytes, options: VerifyExportOptions = {}): Verification {
  refuseUndefined(options, "keys", "checkpoint");
  return JSON.parse(
    invoke("verifyExport", toBytes(file, "the export"), toJson(options, "the options")),
  ) as Verification;
}
