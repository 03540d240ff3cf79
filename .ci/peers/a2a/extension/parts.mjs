// The extension's parts, in A2A's JSON form. The readers throw at anything that the extension forbids.

import assert from "node:assert/strict";
import { a2a, instances, JSON_LD, only, parse, toJsonLd, toTurtle, TURTLE, type, xsd } from "./graph.mjs";
import { checkPin } from "./protocol.mjs";

export const EXTENSION = "https://w3id.org/jeswr/a2a-rdf/v1";
export const KIND = `${EXTENSION}/kind`;
export const PIN = `${EXTENSION}/protocolHash`;
export const ERROR = `${EXTENSION}/error`;
export const CODES = ["protocol-required", "validation-failed", "unknown-protocol", "hash-mismatch", "authorization-failed"];
const KINDS = ["upgrade-offer", "upgrade-response", "intent", "intent-response", "authorization"];

export function handshakePart(data) {
  return { data, mediaType: "application/json", metadata: { [KIND]: data.kind } };
}

export async function graphPart(kind, pin, graph, mediaType = TURTLE) {
  const content = mediaType === TURTLE ? { text: toTurtle(graph) } : { data: await toJsonLd(graph) };
  return { ...content, mediaType, metadata: { [KIND]: kind, [PIN]: pin } };
}

/** The extension's parts of a message or an artifact. */
export function extensionParts(holder) {
  const parts = (holder.parts ?? []).filter(({ metadata = {} }) => KIND in metadata || PIN in metadata);
  for (const { metadata } of parts) assert(KINDS.includes(metadata[KIND]), `${metadata[KIND]} is not a kind of part`);
  assert(parts.length === 0 || holder.extensions?.includes(EXTENSION), "`extensions` does not list the extension");
  return parts;
}

export function ofKind(parts, kind) {
  return parts.filter((part) => part.metadata?.[KIND] === kind);
}

/** The pin and the graph of an intent or of its response. */
export async function readGraphPart(part) {
  const inText = "text" in part;
  assert.equal(part.mediaType, inText ? TURTLE : JSON_LD, "Turtle belongs in `text`, and JSON-LD in `data`");
  const graph = await parse(inText ? part.text : JSON.stringify(part.data), part.mediaType);
  return { pin: checkPin(part.metadata[PIN]), graph };
}

async function handshakeOfGraph(part) {
  const graph = await parse(part.text, part.mediaType);
  const node = only([...instances(graph, a2a("UpgradeOffer")), ...instances(graph, a2a("UpgradeResponse"))], "handshake");
  const fields = { kind: graph.countQuads(node, type, a2a("UpgradeOffer"), null) ? "upgrade-offer" : "upgrade-response" };
  for (const name of ["protocolHash", "protocolSource", "required", "accept", "reason"]) {
    const values = graph.getObjects(node, a2a(name), null);
    if (values.length === 0) continue;
    const { value, datatype } = only(values, name);
    fields[name] = datatype?.equals(xsd("boolean")) ? { true: true, 1: true, false: false, 0: false }[value] : value;
  }
  return fields;
}

/** The members of an offer or of its answer. */
export async function readHandshakePart(part) {
  if ("data" in part) assert.equal(part.mediaType, "application/json");
  const fields = "data" in part ? part.data : await handshakeOfGraph(part);
  assert.equal(fields.kind, part.metadata[KIND], "the part's label is not its payload's kind");
  checkPin(fields.protocolHash);
  const isOffer = fields.kind === "upgrade-offer";
  const flag = isOffer ? "required" : "accept";
  assert.equal(typeof fields[flag], "boolean", `\`${flag}\` is not a boolean`);
  if (isOffer) assert.equal(typeof fields.protocolSource, "string", "the offer has no source");
  return fields;
}
