// RDF on its way into the module.

import type { Quad, Term } from "@rdfjs/types";

import { invoke } from "./instance.js";
import { kindOf, text } from "./json.js";
import type { TermFields } from "./terms.js";

/** A document as text or bytes; or RDF/JS quads, in an array, a dataset or a store. */
export type Rdf = string | Bytes | Iterable<Quad>;

export type Bytes = Uint8Array | ArrayBuffer;

const POOL_BYTES = 64 << 10;
const MOST_BYTES_PER_UNIT = 3;

const encoder = new TextEncoder();
let pool = new Uint8Array(0);

/** UTF-8. Short texts share a buffer, since making one for each slows the gate. */
function encode(content: string): Uint8Array {
  const room = content.length * MOST_BYTES_PER_UNIT;
  if (room > POOL_BYTES) return encoder.encode(content);
  if (room > pool.length) pool = new Uint8Array(POOL_BYTES);
  const bytes = pool.subarray(0, encoder.encodeInto(content, pool).written);
  pool = pool.subarray(bytes.length);
  return bytes;
}

/** The bytes and the media type of a document, or of quads. */
export function source(rdf: Rdf, mediaType: string = "text/turtle"): [Uint8Array, string] {
  if (typeof rdf === "string" || isBytes(rdf)) return [toBytes(rdf, "the RDF"), text(mediaType, "the media type")];
  return [nQuads(rdf), "application/n-quads"];
}

export function toBytes(content: string | Bytes, what: string): Uint8Array {
  if (!isBytes(content)) return encode(text(content, what));
  return ArrayBuffer.isView(content) ? content : new Uint8Array(content);
}

export function nQuads(quads: Iterable<Quad>): Uint8Array {
  if (!isIterable(quads)) throw new TypeError(`expected RDF/JS quads, not ${kindOf(quads)}`);
  const terms = Array.from(quads, (quad) => [quad?.subject, quad?.predicate, quad?.object, quad?.graph].map(fields));
  return invoke("toNQuads", JSON.stringify(terms));
}

export function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.iterator in value;
}

/** `instanceof` would fail on the bytes of another realm, as under some test runners. */
export function isBytes(value: unknown): value is Bytes {
  return ["Uint8Array", "ArrayBuffer"].includes(kindOf(value));
}

function fields(term: Term | undefined): TermFields {
  if (typeof term?.termType !== "string") throw new TypeError("a quad needs four RDF/JS terms");
  if (term.termType !== "Literal") return [term.termType, term.value, "", ""];
  if (term.direction) throw new TypeError("a literal with a base direction is no term of RDF 1.1");
  // jsonld.js leaves out an empty language.
  return [term.termType, term.value, term.language ?? "", term.datatype?.value];
}
