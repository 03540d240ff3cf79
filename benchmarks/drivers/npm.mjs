// The npm peers, each built once and warmed up. compare.py says what to run.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import factory from "@rdfjs/data-model";
import datasets from "@rdfjs/dataset";
import { Parser } from "n3";
import rdfCanonize from "rdf-canonize";
import { Validator } from "shacl-engine";

const BATCH_SECONDS = 0.02;
const ALLOWANCE_SECONDS = 3;

const parse = (turtle) => new Parser().parse(turtle);

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

async function race(name, work) {
  const end = cpuSeconds() + ALLOWANCE_SECONDS;
  let best = Infinity;
  let answer;
  while (cpuSeconds() < end) {
    const runs = Math.max(1, Math.floor(BATCH_SECONDS / best));
    const start = cpuSeconds();
    for (let run = 0; run < runs; run++) answer = await work();
    best = Math.min(best, (cpuSeconds() - start) / runs);
  }
  console.log([name, best, answer].join("\t"));
}

const [work, ...paths] = process.argv.slice(2);
const [data, shapes] = paths.map((path) => readFileSync(path, "utf8"));

if (work === "hash") {
  const quads = parse(data);
  await race("rdf-canonize", async () => {
    const nQuads = await rdfCanonize.canonize(quads, { algorithm: "RDFC-1.0" });
    return `sha256:${createHash("sha256").update(nQuads).digest("hex")}`;
  });
} else {
  const validator = new Validator(datasets.dataset(parse(shapes)), { factory });
  await race("shacl-engine", async () => {
    const report = await validator.validate({ dataset: datasets.dataset(parse(data)) });
    return report.results.length;
  });
}
