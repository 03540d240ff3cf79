// The JavaScript package's gate beside shacl-engine in one process, and the size of its module.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { loadavg } from "node:os";
import { brotliCompressSync, gzipSync } from "node:zlib";

import factory from "@rdfjs/data-model";
import datasets from "@rdfjs/dataset";
import { Parser } from "n3";
import { Validator } from "shacl-engine";
import { buildProtocolDocument, buildShapeForIntent, intentToTurtle, parseIntent } from "symbolon";

import { race } from "../drivers/race.mjs";

const GRANT = "Share read and write access to https://alice.pod.example/notes/ with https://bob.example/profile#me";
const ROUNDS = 3;

/** @param {string} turtle */
const dataset = (turtle) => datasets.dataset(new Parser().parse(turtle));

const protocol = await buildProtocolDocument({
  requestShape: buildShapeForIntent("grant"),
  meta: { id: "urn:example:grant" },
});
const validator = new Validator(dataset(await protocol.toTurtle()), { factory });
/** @type {Record<string, (message: string) => boolean | Promise<boolean>>} */
const engines = {
  Symbolon: (message) => protocol.admit(message).admitted,
  "shacl-engine": async (message) => (await validator.validate({ dataset: dataset(message) })).conforms,
};

const { intent } = await parseIntent(GRANT);
const [valid, lacksMode] = [await intentToTurtle(intent), await intentToTurtle({ ...intent, modes: [] })];
console.log(
  `CPU time, and its ratio to Symbolon's. Node ${process.versions.node}. Load average: ${loadavg()[0].toFixed(1)}`,
);
for (const [title, message, verdict] of [
  ["The grant message, text to verdict", valid, true],
  ["The same with no mode, text to report", lacksMode, false],
]) {
  const best = {};
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, judge] of Object.entries(engines)) {
      const [seconds, answer] = await race(() => judge(message));
      assert.equal(answer, verdict, name);
      best[name] = Math.min(seconds, best[name] ?? Infinity);
    }
  }
  console.log(`\n${title}`);
  for (const [name, seconds] of Object.entries(best)) {
    console.log(
      `  ${name.padEnd(16)}${(seconds * 1e6).toFixed(1).padStart(9)} µs${(seconds / best.Symbolon).toFixed(2).padStart(9)}`,
    );
  }
}

const wasm = readFileSync(new URL("symbolon.wasm", import.meta.resolve("symbolon")));
console.log("\nThe module");
for (const [form, bytes] of Object.entries({
  plain: wasm,
  gzip: gzipSync(wasm, { level: 9 }),
  brotli: brotliCompressSync(wasm),
})) {
  console.log(`  ${form.padEnd(16)}${(bytes.length / 1e6).toFixed(2).padStart(9)} MB`);
}
