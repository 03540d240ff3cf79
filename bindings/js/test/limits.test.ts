// The benchmark's worst inputs, and the deepest that the limits allow. WebAssembly would trap where a panic unwinds.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { SymbolonError, buildProtocolDocument, buildShapeForIntent, hashQuads, validate } from "symbolon";

import { PREFIXES, newFolder, variable } from "./support.js";

interface Input {
  name: string;
  shapes?: string;
  data?: string;
  graph?: string;
  jsonLd?: string;
}

const JSON_LD = "application/ld+json";
const worst: Input[] = JSON.parse(readFileSync(variable("SYMBOLON_TEST_WORST_INPUTS"), "utf8"));
const gate = await buildProtocolDocument({ requestShape: buildShapeForIntent("read"), meta: { id: "urn:example:p" } });

const times = (count: number, text: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => text(n)).join("");
const nested = (depth: number, inner: string): string => '{"urn:p":'.repeat(depth) + inner + "}".repeat(depth);
const chainOfTerms = `{${times(60, (n) => `"t${n}": "t${n + 1}:a",`)} "t60": "urn:"}`;
const deepest: Input[] = [
  { name: "JSON-LD 63 deep", jsonLd: nested(63, "1") },
  { name: "a chain of 60 terms, 58 deep", jsonLd: nested(58, `{"@context": ${chainOfTerms}, "t0": 1}`) },
  {
    name: "30 scoped contexts",
    jsonLd: `{${'"@context": {"urn:p": {'.repeat(30)}"@id": "urn:p"${"}}".repeat(30)}, "urn:p": 1}`,
  },
  {
    name: "a chain of 60 shapes",
    shapes: `${PREFIXES} :S0 sh:targetNode :x . ${times(60, (n) => `:S${n} sh:node :S${n + 1} .`)} :S60 sh:class :C .`,
    data: "",
  },
  {
    name: "a pattern of 200 groups",
    shapes: `${PREFIXES} :S sh:targetNode "a" ; sh:pattern "${"(".repeat(200)}a${")+".repeat(200)}" .`,
    data: "",
  },
  { name: "Turtle 20,000 deep", graph: `${PREFIXES} :x ${times(20_000, (n) => `:p${n} [ `)}${"]".repeat(20_000)} .` },
];

/** The exit code that the command would give, and the hash if that was the question. */
async function ours({ shapes, data = "", graph, jsonLd = "" }: Input): Promise<[number, string?]> {
  try {
    if (shapes !== undefined) return [validate(data, shapes).conforms ? 0 : 1];
    return [0, await (graph === undefined ? hashQuads(jsonLd, JSON_LD) : hashQuads(graph))];
  } catch (error) {
    assert.ok(error instanceof SymbolonError && error.code !== "internal", String(error));
    return [error.code === "limit" ? 3 : 2];
  }
}

function theCommands({ shapes, data = "", graph, jsonLd }: Input): [number | null, string?] {
  const cwd = newFolder();
  const file = jsonLd === undefined ? "input.ttl" : "input.jsonld";
  writeFileSync(join(cwd, file), jsonLd ?? graph ?? data);
  writeFileSync(join(cwd, "shapes.ttl"), shapes ?? "");
  const words = shapes === undefined ? ["hash", file] : ["validate", file, "--shapes", "shapes.ttl"];
  const { status, stdout } = spawnSync(variable("SYMBOLON_TEST_COMMAND"), words, {
    cwd,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  return status === 0 && shapes === undefined ? [0, stdout.trim()] : [status];
}

for (const input of [...worst, ...deepest]) {
  test(`${input.name} ends as it does in the command`, async () => {
    assert.deepEqual(await ours(input), theCommands(input));
  });
}

test("as a stranger's message, each is refused or reaches a limit", () => {
  assert.ok(worst.length > 0);
  for (const { name, shapes, graph, jsonLd } of [...worst, ...deepest]) {
    try {
      assert.equal(gate.admit(jsonLd ?? graph ?? shapes ?? "", jsonLd && JSON_LD).admitted, false, name);
    } catch (error) {
      assert.equal((error as SymbolonError).code, "limit", name);
    }
  }
});
