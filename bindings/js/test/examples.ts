// The examples of solid-a2a's documentation, read in place and made into one program.

import assert from "node:assert/strict";

import ts from "typescript";

import { shared } from "./support.js";

/** What the examples leave to their reader, by the text that needs it. */
const GIVEN = {
  "myModel(": 'const myModel = async (nl) => ({ action: "delete", target: nl.split(" ").at(-1) });',
  "fetch(protocolSource)": `const protocolSource = URL.createObjectURL(new Blob([await pd.toTurtle()]));
    const offer = { protocolHash: pd.hash };`,
};

/** A module that exports `seen`: as JSON text, each constant's values, and those of bare expressions. */
export function examplesProgram(): string {
  const paragraphs = shared("spec/solid-a2a.txt").split("\n\n");
  const code = paragraphs.filter((text) => /^(import |const |\/\/ |pd\.hash;|mayDowngradeToNl\()/.test(text));
  const imports = code.filter((text) => text.startsWith("import "));
  // The examples reuse names, so each has a scope within that of the one before.
  const scopes = code
    .filter((text) => !imports.includes(text))
    .map((text) => {
      const given = Object.entries(GIVEN).flatMap(([need, line]) => (text.includes(need) ? [line] : []));
      const names = [...text.matchAll(/^const (\w+)/gm)].map(([, name]) => `note("${name}", ${name});`);
      const noted = text.replaceAll(/^((?:await )?pd\.|mayDowngradeToNl)(.*?);/gm, 'note("expression", $1$2);');
      return ["{", ...given, noted, ...names].join("\n");
    });
  const program = [
    ...imports.map((text) => text.replace("@jeswr/solid-a2a", "symbolon")),
    "const values = {};",
    "const note = (name, value) => (values[name] ??= []).push(value);",
    ...scopes,
    "}".repeat(scopes.length),
    "export const seen = JSON.stringify(values);",
  ];
  const compilerOptions = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ES2022, verbatimModuleSyntax: true };
  return ts.transpileModule(program.join("\n"), { compilerOptions }).outputText;
}

/** Holds the program's values against what the documentation says of them. */
export function checkExamples(seen: string): void {
  const { result, r, back, back2, bad, pd, trusted, offer, expression } = JSON.parse(seen);
  const [granted, translated] = result;
  const { id, ...grant } = granted.intent;
  assert.match(id, /^urn:a2a:intent:/);
  assert.deepEqual(grant, {
    action: "grant",
    target: "https://alice.pod/notes.ttl",
    recipient: "https://bob.pod/me",
    modes: ["Read", "Write"],
  });
  assert.deepEqual([granted.source, granted.quads.length], ["deterministic", 7]);
  assert.deepEqual([r[0].resolved, typeof r[0].reason], [false, "string"]);
  assert.deepEqual([translated.source, translated.intent.action], ["translated", "delete"]);
  assert.deepEqual([back[0], back2[0]], [translated.intent, translated.intent]);
  assert.deepEqual([bad[0].conforms, bad[0].results[0].focusNode], [false, "urn:i"]);

  const recorded: { name: string; hash: string }[] = JSON.parse(shared("data/solid-a2a/protocols.json")).cases;
  const [hash, turtle, jsonLd, mayDowngrade] = expression;
  assert.equal(hash, recorded.find(({ name }) => name === "readme-read")?.hash);
  assert.match(turtle, /a2a:ProtocolDocument/);
  assert.equal(jsonLd["@id"], pd[0].meta.id);
  assert.deepEqual([trusted[0], mayDowngrade], [true, false]);
  assert.deepEqual(back[1], offer[0]);
}
