// Outputs recorded from @jeswr/solid-a2a 0.2.0. A case marked `doubtful` must be refused.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Store } from "n3";
import * as symbolon from "symbolon";

import { parse, shared } from "./support.js";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- The files have many forms, and some cases break the types on purpose.
type Case = Record<string, any>;

function recorded(file: string, list: string): Case[] {
  const cases = JSON.parse(shared(`data/solid-a2a/${file}.json`))[list];
  assert.ok(cases.length > 0);
  return cases;
}

/** The recorded order of modes and parameters is that of one parser. */
function unordered(intent: symbolon.Intent | undefined): object {
  const parameters = intent?.parameters?.map((it) => JSON.stringify(it)).sort();
  return { ...intent, modes: [...(intent?.modes ?? [])].sort(), parameters };
}

test("intents have the recorded triples, and are read back", async () => {
  for (const { name, intent, turtle, jsonld, canonicalNQuads, readBack } of recorded("intents", "cases")) {
    const ours = symbolon.intentToJsonLd(intent);
    const forms = [
      symbolon.canonicalNQuads(symbolon.intentToRdf(intent)),
      symbolon.canonicalNQuads(parse(await symbolon.intentToTurtle(intent))),
      symbolon.canonicalNQuads(JSON.stringify(ours), "application/ld+json"),
    ];
    for (const form of forms) assert.equal(await form, canonicalNQuads, name);
    const read = await symbolon.parseIntentGraph(turtle);
    assert.deepEqual(unordered(read), unordered(readBack), name);
    assert.deepEqual(unordered(symbolon.intentFromRdf(new Store(parse(turtle)))), unordered(readBack), name);
    // The reference leaves IRIs unescaped in JSON-LD, and modes in the order given.
    const fields = ({ id, target, modes }: Case): string => JSON.stringify([id, target, modes]);
    if (fields(read ?? {}) === fields(intent)) assert.deepEqual(ours, jsonld, name);
  }
  for (const { intent } of recorded("intents", "writerRejects")) {
    await assert.rejects(symbolon.intentToTurtle(intent), TypeError);
  }
});

test("shapes have the recorded triples and hashes", async () => {
  for (const { action, responseClass, file, quads, hash } of recorded("shapes", "shapes")) {
    const shape = responseClass ? symbolon.buildResponseShape(responseClass) : symbolon.buildShapeForIntent(action);
    assert.equal(shape.length, quads);
    assert.equal(await symbolon.canonicalNQuads(shape), shared(`data/solid-a2a/${file}`));
    assert.equal(await symbolon.hashQuads(shape), hash);
  }
  assert.equal(await symbolon.hashQuads([]), recorded("shapes", "emptyGraphHash"));
});

test("protocols have the recorded hashes", async () => {
  for (const { name, input, hash, turtle, discoveryJsonLd } of recorded("protocols", "cases")) {
    const { requestShapes, responseShape, meta } = input;
    const document = await symbolon.buildProtocolDocument({
      requestShape: requestShapes.flatMap(({ action, shapeId }: Case) =>
        symbolon.buildShapeForIntent(action, { shapeId }),
      ),
      responseShape: responseShape && symbolon.buildResponseShape(responseShape.class, responseShape.shapeId),
      meta,
    });
    assert.equal(document.hash, hash, name);
    for (const body of [turtle, parse(turtle), document.quads, await document.toTurtle()]) {
      assert.ok(await symbolon.verifyProtocolDocument(body, hash), name);
    }
    // Where the id needs escaping, the reference's view has a broken id and no shapes.
    if (document.meta.id === meta.id) assert.deepEqual(await document.toJsonLd(), discoveryJsonLd, name);
  }
});

test("reports have the recorded results, and the gate refuses what is doubtful", async () => {
  const outline = ({ conforms, results }: symbolon.ValidationReport): unknown => [
    conforms,
    results.map((it) => [it.sourceConstraintComponent, it.focusNode, it.path, it.severity]).sort(),
  ];
  for (const { name, shape, shapeTurtle, intent, turtle, report, doubtful } of recorded("reports", "cases")) {
    const shapes = shapeTurtle ? parse(shapeTurtle) : symbolon.buildShapeForIntent(shape);
    assert.deepEqual(outline(symbolon.validate(turtle ?? symbolon.intentToRdf(intent), shapes)), outline(report), name);
    const gated = await symbolon.validateIntent(intent ?? parse(turtle), shapes);
    if (doubtful) assert.ok(!gated.conforms && gated.results[0].message, name);
    else assert.deepEqual(outline(gated), outline(report), name);
  }
});

test("handshakes are written as recorded", async () => {
  for (const { args, turtle, canonicalNQuads, readBack } of recorded("handshake", "encode")) {
    const message = "accept" in args ? symbolon.encodeUpgradeResponse(args) : symbolon.encodeUpgradeOffer(args);
    assert.deepEqual(message, readBack);
    assert.equal(await symbolon.canonicalNQuads(symbolon.handshakeToRdf(message)), canonicalNQuads);
    assert.equal(await symbolon.canonicalNQuads(await symbolon.handshakeToTurtle(message)), canonicalNQuads);
    assert.deepEqual(await symbolon.handshakeFromRdf(parse(turtle)), readBack);
  }
});

test("handshakes are read as recorded", async () => {
  for (const { name, as, input, verdict, doubtful, decoded } of recorded("handshake", "decodeJson")) {
    const decode = as === "offer" ? symbolon.decodeUpgradeOffer : symbolon.decodeUpgradeResponse;
    if (verdict === "accept" && !doubtful) assert.deepEqual(decode(input), decoded, name);
    else assert.throws(() => decode(input), TypeError, name);
  }
  for (const { name, body, mediaType, verdict, doubtful, decoded } of recorded("handshake", "decodeRdf")) {
    const reading = symbolon.handshakeFromRdf(body, mediaType);
    if (verdict === "throws") await assert.rejects(reading, { code: "unreadable" }, name);
    else if (doubtful)
      assert.equal(await reading.catch((error) => assert.equal(error.code, "unreadable")), undefined, name);
    else assert.deepEqual(await reading, decoded ?? undefined, name);
  }
});

test("a downgrade is allowed as recorded", () => {
  const pin = (digit: string): string => symbolon.PROTOCOL_HASH_PREFIX + digit.repeat(64);
  for (const { sameHash, required, accept, mayDowngrade } of recorded("handshake", "downgrade")) {
    const offer = symbolon.encodeUpgradeOffer({
      protocolHash: pin("a"),
      protocolSource: "https://a.example/p",
      required,
    });
    const response = symbolon.encodeUpgradeResponse({ protocolHash: pin(sameHash ? "a" : "b"), accept });
    assert.equal(symbolon.mayDowngradeToNl(offer, response), mayDowngrade);
    assert.equal(symbolon.mayDowngradeToNl(offer, { ...response, accept: 0 as never }), false);
  }
});
