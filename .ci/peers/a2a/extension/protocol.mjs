// Protocol Documents: their pins, fetching them, and validation against them.

import { createHash } from "node:crypto";
import { Store } from "n3";
import { canonize } from "rdf-canonize";
import Validator from "rdf-validate-shacl";
import { a2a, instances, JSON_LD, MAX_BYTES, only, parse, sh, toTurtle, TURTLE } from "./graph.mjs";

/** A failure that has one of the extension's error codes. */
export class Refusal extends Error {
  constructor(code, message, report) {
    super(message);
    Object.assign(this, { code, report });
  }
}

export function checkPin(pin) {
  if (typeof pin !== "string" || !/^sha256:[0-9a-f]{64}$/.test(pin)) throw new Error(`${pin} is not a pin`);
  return pin;
}

export async function pinOf(graph) {
  // The default allows too little work for a document whose actions have look-alike shapes.
  const canonical = await canonize([...graph], { algorithm: "RDFC-1.0", maxWorkFactor: 2 });
  return `sha256:${createHash("sha256").update(canonical).digest("hex")}`;
}

export class Protocol {
  static async of(graph) {
    const subject = only(instances(graph, a2a("ProtocolDocument")), "Protocol Document");
    const [requestShapes, responseShapes] = ["requestShape", "responseShape"].map((name) =>
      graph.getObjects(subject, a2a(name), null),
    );
    if (requestShapes.length === 0) throw new Error("the document has no request shape");
    return Object.assign(new Protocol(), { graph, requestShapes, responseShapes, pin: await pinOf(graph) });
  }

  /** Fetches a document and holds it to its pin. Plain HTTP is for loopback, where the tests run. */
  static async fetch(source, pin) {
    const url = new URL(source);
    const loopback = url.protocol === "http:" && ["127.0.0.1", "localhost"].includes(url.hostname);
    if (url.protocol !== "https:" && !loopback) throw new Error(`${source} is not HTTPS`);
    const headers = { accept: `${TURTLE}, ${JSON_LD}` };
    const response = await fetch(url, { headers, redirect: "error", signal: AbortSignal.timeout(30_000) });
    if (!response.ok) throw new Error(`${source} answered ${response.status}`);
    const chunks = [];
    let size = 0;
    for await (const chunk of response.body) {
      if ((size += chunk.length) > MAX_BYTES) throw new Error(`${source} is over ${MAX_BYTES} bytes`);
      chunks.push(chunk);
    }
    const mediaType = response.headers.get("content-type")?.split(";")[0];
    const graph = await parse(Buffer.concat(chunks).toString(), mediaType, source);
    if ((await pinOf(graph)) !== checkPin(pin)) throw new Refusal("hash-mismatch", `${source} is not ${pin}`);
    return Protocol.of(graph);
  }

  /** Returns the node of a conforming intent. */
  async checkIntent(graph) {
    const intents = instances(graph, a2a("Intent"));
    if (intents.length !== 1) throw new Refusal("validation-failed", `the graph has ${intents.length} intents`);
    await this.#check(graph, this.responseShapes.filter((shape) => !this.requestShapes.some((s) => s.equals(shape))));
    return intents[0];
  }

  async checkResponse(graph) {
    if (this.responseShapes.length === 0) return;
    await this.#check(graph, this.requestShapes.filter((shape) => !this.responseShapes.some((s) => s.equals(shape))));
  }

  /** Validates without the targets of the shapes that are for the other direction. */
  async #check(graph, others) {
    const isTarget = ({ predicate }) => predicate.value.startsWith(sh("target").value);
    const shapes = [...this.graph].filter((quad) => !(isTarget(quad) && others.some((s) => s.equals(quad.subject))));
    const report = await new Validator(new Store(shapes)).validate(graph);
    if (!report.conforms) throw new Refusal("validation-failed", "the graph does not conform", toTurtle(report.dataset));
  }
}
