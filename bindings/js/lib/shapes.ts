// SHACL shapes: the prebuilt ones, and validation.

import type { Quad } from "@rdfjs/types";

import { instance, invoke } from "./instance.js";
import { type Intent, intentToRdf } from "./intent.js";
import { optionalText, refuseOthers, text, toJson, withoutNulls } from "./json.js";
import { Protocol, type Verdict } from "./protocol.js";
import type { ShaclReport, ValidationReport } from "./report.js";
import { type Rdf, isBytes, isIterable, source } from "./source.js";
import { toQuads } from "./terms.js";

export { serialize as shapeToTurtle } from "./rdf.js";

/** An intent, or its graph. */
export type IntentInput = Intent | Rdf;

/** Shapes, or a Protocol Document. */
export type ShapeInput = Protocol | Rdf;

export interface ValidateOptions {
  /** The media type of the data, if it is a document. The default is Turtle. */
  readonly dataType?: string;
  /** The same for the shapes. */
  readonly shapesType?: string;
  /** What relative IRIs are resolved against. */
  readonly baseIRI?: string;
  /** Reads what pySHACL reads though the standards forbid it, with a warning for each liberty. */
  readonly lenient?: boolean;
}

/** The shape of an intent with this action. */
export function buildShapeForIntent(action: Intent["action"], options: { readonly shapeId?: string } = {}): Quad[] {
  const { shapeId, ...others } = options;
  refuseOthers(others);
  return toQuads(invoke("requestShape", text(action, "the action"), optionalText(shapeId, "shapeId")));
}

/** A shape that asks nothing of a reply but its class. */
export function buildResponseShape(responseClassIri: string, shapeId?: string): Quad[] {
  return toQuads(invoke("responseShape", text(responseClassIri, "the class"), optionalText(shapeId, "shapeId")));
}

/** Puts an intent through the gate. A refusal that is not SHACL's gives one result, with only a message. */
export async function validateIntent(intent: IntentInput, shape: ShapeInput): Promise<ValidationReport> {
  const graph =
    typeof intent === "string" || isBytes(intent) || isIterable(intent) ? (intent as Rdf) : intentToRdf(intent);
  const verdict = shape instanceof Protocol ? shape.admit(graph) : admitUnder(shape, graph);
  if (verdict.admitted) return { conforms: true, results: [] };
  return { conforms: false, results: verdict.results.length > 0 ? verdict.results : [{ message: verdict.reason }] };
}

function admitUnder(shapes: Rdf, message: Rdf): Verdict {
  const [shapesSource, messageSource] = [source(shapes), source(message)];
  const host = instance();
  const protocol = host.run((wasm) => wasm.Protocol.forIntents(...shapesSource));
  try {
    return withoutNulls(host.run(() => protocol.admit(...messageSource)));
  } finally {
    if (!host.hasTrapped) host.run(() => protocol.free());
  }
}

/** Validates your own data by plain SHACL Core, as `symbolon validate` does. An empty graph conforms. */
export function validate(data: Rdf, shapes: Rdf, options: ValidateOptions = {}): ShaclReport {
  const { dataType, shapesType, ...rest } = options;
  const settings = toJson(rest, "the options");
  return withoutNulls(invoke("validate", ...source(data, dataType), ...source(shapes, shapesType), settings));
}
