// Hashing and writing quads.

import type { Quad } from "@rdfjs/types";

import { invoke } from "./instance.js";
import { text } from "./json.js";
import { type Rdf, nQuads, source } from "./source.js";

/** The function behind every hash. */
export const PROTOCOL_HASH_ALGORITHM = "sha256";

/** How every hash starts. */
export const PROTOCOL_HASH_PREFIX = "sha256:";

/** The canonical form by RDFC-1.0. Text is Turtle unless `contentType` says otherwise. */
export async function canonicalNQuads(quads: Rdf, contentType?: string): Promise<string> {
  return invoke("canonicalNQuads", ...source(quads, contentType));
}

/** `sha256:` and the SHA-256 of that form, as `symbolon hash` prints it. */
export async function hashQuads(quads: Rdf, contentType?: string): Promise<string> {
  return invoke("hash", ...source(quads, contentType));
}

/** Writes one graph as Turtle, N-Triples or JSON-LD. `format` is a name or a media type. */
export async function serialize(quads: Iterable<Quad>, format: string = "text/turtle"): Promise<string> {
  return invoke("serialize", nQuads(quads), text(format, "the format"));
}
