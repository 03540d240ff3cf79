// Reads a JSON array of {shapes, data} in Turtle, and prints rdf-validate-shacl's results for each.

import { json } from "node:stream/consumers";
import { Parser, Store } from "n3";
import SHACLValidator from "rdf-validate-shacl";

const graph = (turtle) => new Store(new Parser().parse(turtle));
const bare = (term) => (term.termType === "BlankNode" ? "_" : term.value);

async function results({ shapes, data }) {
  try {
    const report = await new SHACLValidator(graph(shapes)).validate(graph(data));
    return report.results.map((result) =>
      [result.focusNode, result.sourceShape, result.sourceConstraintComponent].map(bare),
    );
  } catch (error) {
    // It overflows its stack on a cycle of subclasses.
    if (error instanceof RangeError) return null;
    throw error;
  }
}

const answers = [];
for (const testCase of await json(process.stdin)) answers.push(await results(testCase));
console.log(JSON.stringify(answers));
