// Reads a JSON array of cases on stdin, each with a document's `text`, its `base` and its remote
// `contexts` by URL. Writes an array of their N-Quads, with null for a document that is refused.
import { stdin, stdout } from "node:process";
import { json } from "node:stream/consumers";
import jsonld from "jsonld";

const results = [];
for (const { text, base, contexts } of await json(stdin)) {
  const documentLoader = async (url) => ({ documentUrl: url, document: JSON.parse(contexts[url]) });
  const options = { base, documentLoader, format: "application/n-quads" };
  results.push(await jsonld.toRDF(JSON.parse(text), options).catch(() => null));
}
stdout.write(JSON.stringify(results));
