// RDF for the peer: reading within limits, writing, and the names that it needs.

import jsonld from "jsonld";
import { DataFactory, Parser, Store, Writer } from "n3";

export const TURTLE = "text/turtle";
export const JSON_LD = "application/ld+json";
export const MAX_BYTES = 1_000_000;

const namespace = (base) => (name) => DataFactory.namedNode(base + name);
export const a2a = namespace("https://w3id.org/jeswr/a2a#");
export const odrl = namespace("http://www.w3.org/ns/odrl/2/");
export const schema = namespace("https://schema.org/");
export const sh = namespace("http://www.w3.org/ns/shacl#");
export const xsd = namespace("http://www.w3.org/2001/XMLSchema#");
export const type = DataFactory.namedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type");

function documentLoader(url) {
  throw new Error(`a remote context is not fetched: ${url}`);
}

/** Reads Turtle or JSON-LD text. Whatever is too long or malformed throws. */
export async function parse(text, mediaType, base) {
  if (Buffer.byteLength(text) > MAX_BYTES) throw new Error(`the graph is over ${MAX_BYTES} bytes`);
  if (mediaType === TURTLE) return new Store(new Parser({ format: TURTLE, baseIRI: base }).parse(text));
  if (mediaType !== JSON_LD) throw new Error(`${mediaType} is neither Turtle nor JSON-LD`);
  const quads = await jsonld.toRDF(JSON.parse(text), { format: "application/n-quads", safe: true, documentLoader, base });
  return new Store(new Parser({ format: "N-Triples" }).parse(quads));
}

/** Writes N-Triples, which is Turtle too. */
export function toTurtle(graph) {
  return new Writer({ format: "N-Triples" }).quadsToString([...graph]);
}

export function toJsonLd(graph) {
  return jsonld.fromRDF(toTurtle(graph), { format: "application/n-quads" }).then((nodes) => ({ "@graph": nodes }));
}

export function instances(graph, kind) {
  return graph.getSubjects(type, kind, null);
}

/** The one member of a list. */
export function only(list, what) {
  if (list.length !== 1) throw new Error(`expected one ${what}, found ${list.length}`);
  return list[0];
}
