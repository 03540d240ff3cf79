// Intents, to and from RDF.

import type { Quad } from "@rdfjs/types";

import { invoke } from "./instance.js";
import { optionalText, toJson, withoutNulls } from "./json.js";
import { serialize } from "./rdf.js";
import { type Rdf, source } from "./source.js";
import { toQuads } from "./terms.js";

/** A built-in action. */
export type IntentAction =
  "read" | "create" | "update" | "append" | "delete" | "list" | "grant" | "subscribe" | "query";

/** An access mode of WAC. */
export type AclMode = "Read" | "Write" | "Append" | "Control";

/** A named value that goes with a request. A key may repeat. */
export interface IntentParameter {
  readonly key: string;
  readonly value: string;
}

/** One request: an action, and what it acts on. Every IRI is absolute. */
export interface Intent {
  readonly id: string;
  /** A built-in action, or the IRI of an action's type. */
  readonly action: IntentAction | `${string}:${string}`;
  readonly target?: string;
  /** Who gains from a grant. */
  readonly recipient?: string;
  readonly modes?: readonly AclMode[];
  readonly parameters?: readonly IntentParameter[];
  /** Who asks. */
  readonly agent?: string;
}

/** The triples of an intent. */
export function intentToRdf(intent: Intent): Quad[] {
  return toQuads(invoke("intentToRdf", toJson(intent, "the intent")));
}

/** An intent as Turtle, or in another format of `serialize`. */
export async function intentToTurtle(intent: Intent, format?: string): Promise<string> {
  return serialize(intentToRdf(intent), format);
}

/** An intent as JSON-LD with an inline context. */
export function intentToJsonLd(intent: Intent): Record<string, unknown> {
  return JSON.parse(invoke("intentToJsonLd", toJson(intent, "the intent"))) as Record<string, unknown>;
}

/** The intent in some quads, or `undefined` unless they hold exactly one and nothing else. */
export function intentFromRdf(dataset: Iterable<Quad>): Intent | undefined {
  return withoutNulls(invoke("readIntent", ...source(dataset)));
}

/** The same for a document. It checks no protocol: act only on what `Protocol.admit` gives. */
export async function parseIntentGraph(
  input: Rdf,
  contentType?: string,
  baseIRI?: string,
): Promise<Intent | undefined> {
  return withoutNulls(invoke("readIntent", ...source(input, contentType), optionalText(baseIRI, "baseIRI")));
}
