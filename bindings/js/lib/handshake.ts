// The upgrade handshake: an offer of a pinned protocol, and the answer to it.

import type { Quad } from "@rdfjs/types";

import { invoke } from "./instance.js";
import { toJson, withoutNulls } from "./json.js";
import { serialize } from "./rdf.js";
import { type Rdf, source } from "./source.js";
import { toQuads } from "./terms.js";

/** An offer to go on in RDF, under a pinned protocol. */
export interface UpgradeOffer {
  readonly kind: "upgrade-offer";
  readonly protocolHash: string;
  /** The HTTP(S) URL of the Protocol Document. */
  readonly protocolSource: string;
  /** Whether the exchange must end if the offer is declined. The default is false. */
  readonly required?: boolean;
  readonly protocolName?: string;
}

/** The answer to an offer. */
export interface UpgradeResponse {
  readonly kind: "upgrade-response";
  readonly protocolHash: string;
  readonly accept: boolean;
  readonly reason?: string;
}

export type HandshakeMessage = UpgradeOffer | UpgradeResponse;

/** Makes an offer. It throws a `TypeError` for what `decodeUpgradeOffer` would refuse. */
export function encodeUpgradeOffer(args: Omit<UpgradeOffer, "kind">): UpgradeOffer {
  return decodeUpgradeOffer({ ...args, kind: "upgrade-offer" });
}

/** Checks an offer that a peer sent, and throws a `TypeError` if it is malformed. */
export function decodeUpgradeOffer(input: unknown): UpgradeOffer {
  return JSON.parse(invoke("decodeOffer", toJson(input, "the offer"))) as UpgradeOffer;
}

/** Makes a response. It throws a `TypeError` for what `decodeUpgradeResponse` would refuse. */
export function encodeUpgradeResponse(args: Omit<UpgradeResponse, "kind">): UpgradeResponse {
  return decodeUpgradeResponse({ ...args, kind: "upgrade-response" });
}

/** Checks a response that a peer sent, and throws a `TypeError` if it is malformed. */
export function decodeUpgradeResponse(input: unknown): UpgradeResponse {
  return JSON.parse(invoke("decodeResponse", toJson(input, "the response"))) as UpgradeResponse;
}

/** Whether the exchange may go on in words: only if this very offer was optional, and was declined. */
export function mayDowngradeToNl(offer: UpgradeOffer, response: UpgradeResponse): boolean {
  try {
    return invoke("mayDowngrade", toJson(offer, "the offer"), toJson(response, "the response"));
  } catch (error) {
    // A malformed answer ends the exchange.
    if (error instanceof TypeError) return false;
    throw error;
  }
}

/** The triples of an offer or a response. */
export function handshakeToRdf(message: HandshakeMessage): Quad[] {
  return toQuads(invoke("handshakeToRdf", toJson(message, "the message")));
}

/** An offer or a response as Turtle, or in another format of `serialize`. */
export async function handshakeToTurtle(message: HandshakeMessage, format?: string): Promise<string> {
  return serialize(handshakeToRdf(message), format);
}

/** The offer or response in a graph, or `undefined` unless it holds exactly one that is well formed. */
export async function handshakeFromRdf(input: Rdf, contentType?: string): Promise<HandshakeMessage | undefined> {
  return withoutNulls(invoke("readHandshake", ...source(input, contentType)));
}
