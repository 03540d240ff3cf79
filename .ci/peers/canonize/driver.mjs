// Reads a JSON array of N-Quads documents on stdin, and writes their canonical forms likewise.
import { stdin, stdout } from "node:process";
import { json } from "node:stream/consumers";
import rdfCanonize from "rdf-canonize";

const options = { algorithm: "RDFC-1.0", inputFormat: "application/n-quads", maxWorkFactor: Infinity };
const results = [];
for (const document of await json(stdin)) {
  results.push(await rdfCanonize.canonize(document, options));
}
stdout.write(JSON.stringify(results));
