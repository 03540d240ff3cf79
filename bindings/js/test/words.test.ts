// Words, and the caller's translator.

import assert from "node:assert/strict";
import { test } from "node:test";

import { type StructuredIntentDraft, type TranslateFn, parseIntent } from "symbolon";

import { symbolon } from "./support.js";

const NOTES = "https://alice.pod/notes";
const never: TranslateFn = async () => assert.fail("the translator was asked");

test("an intent is the one that the command reads", async () => {
  const words = `let https://bob.pod/me read ${NOTES}`;
  const { intent } = JSON.parse(await symbolon("parse", words, "--format", "json"));
  assert.deepEqual((await parseIntent(words, { translate: never })).intent, intent);
  assert.match(
    (await parseIntent(words, { baseIRI: "https://a.example/i" })).intent?.id ?? "",
    /^https:\/\/a\.example\/i#intent-/,
  );
});

test("a negation, or a change that rests on a guess, does not resolve and is not translated", async () => {
  assert.equal((await parseIntent(`do not delete ${NOTES}`, { translate: never })).resolved, false);
  const { resolved, quads, suggestion } = await parseIntent(`Remove the song at ${NOTES}`, { translate: never });
  assert.deepEqual([resolved, quads, suggestion], [false, [], `delete ${NOTES}`]);
});

test("a translator gets the hints, and its change needs confirmation", async () => {
  const nl = `obliterate ${NOTES}`;
  const translate: TranslateFn = async (input) => {
    assert.deepEqual(input, { nl, vocabularyHint: "pods" });
    // It may use the package itself.
    return { action: "delete", target: (await parseIntent(`read ${NOTES}`)).intent?.target };
  };
  const { source, needsConfirmation, sentence } = await parseIntent(nl, { translate, vocabularyHint: "pods" });
  assert.deepEqual([source, needsConfirmation, sentence], ["translated", true, `delete ${NOTES}`]);
});

test("a bad draft does not resolve, and a translator's own error reaches the caller", async () => {
  const drafts = [
    null,
    undefined,
    "delete",
    { action: "burn", target: NOTES },
    { action: "delete", target: `${NOTES}/other` },
    { action: "delete", target: NOTES, unless: "x" },
  ];
  for (const draft of drafts) {
    const result = await parseIntent(`obliterate ${NOTES}`, { translate: async () => draft as StructuredIntentDraft });
    assert.match(result.reason ?? "", /translator/);
  }
  await assert.rejects(parseIntent(`obliterate ${NOTES}`, { translate: never }), /the translator was asked/);
});
