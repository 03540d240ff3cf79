// Other people's examples and our own, as a reader would run them.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { startShop } from "./agents.js";
import { checkExamples, examplesProgram } from "./examples.js";
import { inCheckout, newFolder, run, symbolon } from "./support.js";

test("the examples of solid-a2a run in Node.js once the import is changed", async () => {
  const file = join(newFolder(), "examples.js");
  writeFileSync(file, examplesProgram());
  checkExamples((await import(file)).seen);
});

test("the guide's programs pass tsc --strict, and print what it shows", async (t) => {
  const shop = await startShop();
  t.after(shop.stop);
  const cwd = dirname(shop.folder);
  const guide = readFileSync(inCheckout("docs/guides/javascript.md"), "utf8");
  const programs = [...guide.matchAll(/^```ts\n(.*?)^```\n\n```text\n(.*?)^```/gms)].map(([, code, output], index) => {
    writeFileSync(join(cwd, `${index}.ts`), code.replaceAll("http://127.0.0.1:8080", shop.url));
    return { name: String(index), output };
  });
  assert.equal(programs.length, guide.match(/^```ts$/gm)?.length);

  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  const flags = ["--strict", "--target", "es2022", "--module", "nodenext"];
  await run(process.execPath, [tsc, ...flags, ...programs.map(({ name }) => `${name}.ts`)], { cwd });
  const env = { ...process.env, SHOP_TOKEN: shop.token };
  for (const { name, output } of programs) {
    writeFileSync(join(cwd, "export.json"), await symbolon("receipts", "export", shop.folder));
    assert.equal((await run(process.execPath, [`${name}.js`], { cwd, env })).stdout, output);
  }
});
