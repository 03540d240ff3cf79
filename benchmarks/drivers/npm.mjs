// The npm peers, each built once and warmed up. compare.py says what to run.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import factory from "@rdfjs/data-model";
import datasets from "@rdfjs/dataset";
import { Parser } from "n3";
import rdfCanonize from "rdf-canonize";
import { Validator } from "shacl-engine";

import { race } from "./race.mjs";

const parse = (turtle) => new Parser().parse(turtle);

const print = async (name, work) => console.log([name, ...(await race(work))].join("\t"));

const [work, ...paths] = process.argv.slice(2);
const [data, shapes] = paths.map((path) => readFileSync(path, "utf8"));

if (work === "hash") {
  const quads = parse(data);
  await print("rdf-canonize", async () => {
    const nQuads = await rdfCanonize.canonize(quads, { algorithm: "RDFC-1.0" });
    return `sha256:${createHash("sha256").update(nQuads).digest("hex")}`;
  });
} else {
  const validator = new Validator(datasets.dataset(parse(shapes)), { factory });
  await print("shacl-engine", async () => {
    const report = await validator.validate({ dataset: datasets.dataset(parse(data)) });
    return report.results.length;
  });
}
