// From a request in English to an intent.

import type { Quad } from "@rdfjs/types";

import { instance } from "./instance.js";
import { type Intent, intentToRdf } from "./intent.js";
import { optionalText, refuseOthers, text, toJson } from "./json.js";

/** An intent as a translator proposes it. It is checked like a stranger's message. */
export type StructuredIntentDraft = Omit<Intent, "id">;

/** Drafts an intent for words that the grammar does not know, or gives nothing. */
export type TranslateFn = (input: {
  readonly nl: string;
  readonly vocabularyHint?: string;
  readonly shape?: string;
}) => Promise<StructuredIntentDraft | null | undefined>;

export interface ParseIntentOptions {
  readonly translate?: TranslateFn;
  /** Where the intent's id is minted. The default is `urn:a2a:intent:`. */
  readonly baseIRI?: string;
  /** It is only passed on to `translate`. */
  readonly vocabularyHint?: string;
  /** It is only passed on to `translate`. */
  readonly shape?: string;
}

/** What found an intent. */
export type IntentSource = "deterministic" | "translated";

interface Resolved {
  readonly resolved: true;
  readonly source: IntentSource;
  readonly intent: Intent;
  /** The intent as one exact sentence, if the reading rests on a guess or a translator. */
  readonly sentence?: string;
  /** Whether it is a change that a translator read. Show `sentence` to a person before acting on it. */
  readonly needsConfirmation?: boolean;
  readonly reason?: undefined;
  readonly suggestion?: undefined;
}

interface Unresolved {
  readonly resolved: false;
  readonly reason: string;
  /** The nearest sentence that is read exactly. */
  readonly suggestion?: string;
  readonly source?: undefined;
  readonly intent?: undefined;
  readonly sentence?: undefined;
  readonly needsConfirmation?: undefined;
}

/** What `symbolon parse --format json` prints, with the words and the intent's quads. */
export type IntentResult = (Resolved | Unresolved) & { readonly nl: string; readonly quads: readonly Quad[] };

/** Reads a request. Words that have no single reading give an unresolved result, not an error. */
export async function parseIntent(nl: string, options: ParseIntentOptions = {}): Promise<IntentResult> {
  const { translate, baseIRI, vocabularyHint, shape, ...others } = options;
  refuseOthers(others);
  const [words, base] = [text(nl, "the request"), optionalText(baseIRI, "baseIRI")];
  const input = { nl, ...(vocabularyHint !== undefined && { vocabularyHint }), ...(shape !== undefined && { shape }) };
  let drafting: Promise<string> | undefined;
  // The translator starts only once the module has returned, since it may call the module itself.
  const draft = (): Promise<string> =>
    (drafting = Promise.resolve(input)
      .then(translate)
      .then((answer) => toJson(answer ?? null, "the draft")));

  const host = instance();
  const task = host.run((wasm) => wasm.parseIntent(words, base, translate ? draft : undefined));
  const reading = JSON.parse(await host.finish<string>(task)) as Resolved | Unresolved;
  // What the translator threw is the caller's own error.
  await drafting;
  return { ...reading, nl, quads: reading.resolved ? intentToRdf(reading.intent) : [] };
}
