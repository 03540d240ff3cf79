// Protocol Documents and their gates.

import type { Quad } from "@rdfjs/types";

import { SymbolonError } from "./errors.js";
import { type Instance, type Wasm, instance, invoke } from "./instance.js";
import type { Intent } from "./intent.js";
import { dropNulls, jsonText, optionalText, refuseOthers, refuseUndefined, text, toJson } from "./json.js";
import { serialize } from "./rdf.js";
import type { ValidationResultEntry } from "./report.js";
import { type Rdf, isIterable, nQuads, source } from "./source.js";
import { type Triple, toQuads } from "./terms.js";
import type { Exports } from "./wasm/glue.js";

/** What a document says of itself. */
export interface ProtocolMeta {
  readonly id: string;
  readonly name?: string;
  readonly description?: string;
  readonly version?: string;
}

export interface ProtocolDocumentInput {
  readonly requestShape: Iterable<Quad>;
  readonly responseShape?: Iterable<Quad>;
  readonly meta: ProtocolMeta;
}

export interface LoadOptions {
  /** The hash that the document must have. Give it for any document that is not your own. */
  readonly pin?: string;
  /** The default is Turtle. */
  readonly mediaType?: string;
}

/** A message that has passed the gate. */
export interface Admitted {
  readonly admitted: true;
  readonly protocolHash: string;
  /** The request's one reading, if it is an intent. */
  readonly intent?: Intent;
  /** Triples that the shapes allow and `intent` does not hold. Honour them, or refuse the request. */
  readonly extras?: readonly Quad[];
  /** The request as it was checked, under a protocol from JSON Schema. */
  readonly jsonText?: string;
  /** What the source of the shapes asked for, and the gate does not check. */
  readonly unchecked?: readonly string[];
}

/** A message that has not. */
export interface Refused {
  readonly admitted: false;
  readonly reason: string;
  /** Empty unless the message broke the shapes. */
  readonly results: readonly ValidationResultEntry[];
}

/** What a gate says. If a limit leaves that open, it throws instead. */
export type Verdict = Admitted | Refused;

type Load = (wasm: Wasm) => Exports.Protocol;

/** A Protocol Document whose hash has been computed from its own triples, and whose shapes are compiled. */
export class Protocol {
  /** Its pin. */
  readonly hash: string;
  readonly meta: Partial<ProtocolMeta>;
  readonly #load: Load;
  #loaded?: [Instance, Exports.Protocol];
  #quads?: readonly Quad[];

  /** Loads a document, and with a pin, only if it has that hash. */
  static load(document: Rdf, options: LoadOptions = {}): Protocol {
    const { pin, mediaType, ...others } = options;
    refuseOthers(others);
    refuseUndefined(options, "pin");
    const expected = optionalText(pin, "the pin");
    const [bytes, type] = source(document, mediaType);
    const copy = new Uint8Array(bytes);
    return new Protocol((wasm: Wasm) => wasm.Protocol.load(copy, type, expected));
  }

  protected constructor(load: unknown) {
    this.#load = load as Load;
    const about = JSON.parse(this.use((protocol) => protocol.about())) as Pick<Protocol, "hash" | "meta">;
    this.hash = about.hash;
    this.meta = about.meta;
  }

  /** The triples that were hashed. */
  get quads(): readonly Quad[] {
    return (this.#quads ??= toQuads(this.use((protocol) => protocol.triples())));
  }

  /** Puts a request through the gate. Text is Turtle unless `mediaType` says otherwise. */
  admit(message: Rdf, mediaType?: string): Verdict {
    const input = source(message, mediaType);
    return verdict(this.use((protocol) => protocol.admit(...input)));
  }

  /** The same for a request in plain JSON: a value, or its text. */
  admitJson(message: object | string): Verdict {
    const json = jsonText(message, "the message");
    return verdict(this.use((protocol) => protocol.admitJson(json)));
  }

  /** Puts a reply through the gate of the response shapes. */
  admitReply(message: Rdf, mediaType?: string): Verdict {
    const input = source(message, mediaType);
    return verdict(this.use((protocol) => protocol.admitReply(...input)));
  }

  /** The same for a reply in plain JSON, if the protocol has a JSON Schema for replies. */
  admitReplyJson(message: object | string): Verdict {
    const json = jsonText(message, "the message");
    return verdict(this.use((protocol) => protocol.admitReplyJson(json)));
  }

  /** The whole document as Turtle, or in another format of `serialize`. It has the same hash. */
  async toTurtle(format?: string): Promise<string> {
    return format === undefined ? this.use((protocol) => protocol.toTurtle()) : serialize(this.quads, format);
  }

  /** Its metadata and the IRIs of its shapes. Without the shapes themselves, this does not have its hash. */
  async toJsonLd(): Promise<Record<string, unknown>> {
    return JSON.parse(this.use((protocol) => protocol.discoveryView())) as Record<string, unknown>;
  }

  /**
   * Works with its counterpart in the current instance, where it is loaded again after a trap.
   * @internal
   */
  use<T>(work: (protocol: Exports.Protocol) => T): T {
    const host = instance();
    if (this.#loaded?.[0] !== host) this.#loaded = [host, host.run(this.#load)];
    const protocol = this.#loaded[1];
    return host.run(() => work(protocol));
  }
}

function verdict(json: string): Verdict {
  const found = JSON.parse(json) as Refused | (Omit<Admitted, "extras"> & { extras?: Triple[] });
  if (!found.admitted) return dropNulls(found) as Refused;
  return found.extras ? { ...found, extras: toQuads(found.extras) } : (found as Admitted);
}

/** A protocol that was built here. */
export interface ProtocolDocument extends Protocol {
  readonly meta: ProtocolMeta;
  readonly requestShapeQuads: readonly Quad[];
}

class Built extends Protocol implements ProtocolDocument {
  declare readonly meta: ProtocolMeta;

  constructor(
    load: Load,
    readonly requestShapeQuads: readonly Quad[],
  ) {
    super(load);
  }
}

/** Builds a Protocol Document from shapes, and computes its pin. */
export async function buildProtocolDocument(input: ProtocolDocumentInput): Promise<ProtocolDocument> {
  const { requestShape, responseShape, meta, ...others } = input;
  refuseOthers(others);
  if (!isIterable(requestShape)) throw new TypeError("requestShape must be RDF/JS quads");
  const requestQuads = Array.from(requestShape);
  const parts = [toJson(meta, "meta"), nQuads(requestQuads), responseShape && nQuads(responseShape)] as const;
  return new Built((wasm) => wasm.Protocol.build(...parts), requestQuads);
}

/** Whether a document has this hash. Whatever is wrong with either is a plain no; `Protocol.load` says why. */
export async function verifyProtocolDocument(body: Rdf, expectedHash: string, contentType?: string): Promise<boolean> {
  try {
    return invoke("matchesPin", ...source(body, contentType), text(expectedHash, "the hash"));
  } catch (error) {
    if (error instanceof SymbolonError || error instanceof TypeError) return false;
    throw error;
  }
}
