// The gate, and what crosses into it.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { DataFactory, type Quad_Subject, Store } from "n3";
import {
  Protocol,
  buildProtocolDocument,
  buildShapeForIntent,
  hashQuads,
  validate,
  validateIntent,
  verifyProtocolDocument,
} from "symbolon";

import { PREFIXES, newFolder, parse, shared, symbolon } from "./support.js";
import { trap } from "./trap.js";

const READ = `${PREFIXES} :i a a2a:Intent ; a2a:action [ a schema:ReadAction ; schema:object :notes ] .`;
const reading = await buildProtocolDocument({
  requestShape: buildShapeForIntent("read"),
  meta: { id: "urn:example:p" },
});

test("the gate gives the verdicts that are expected of `symbolon check`", () => {
  const mediaTypes: Record<string, string> = {
    ttl: "text/turtle",
    trig: "application/trig",
    jsonld: "application/ld+json",
  };
  for (const line of shared("data/gate.jsonl").trim().split("\n")) {
    const { name, protocol, message, syntax, exit, intent } = JSON.parse(line);
    const admit = () => Protocol.load(protocol).admit(message, mediaTypes[syntax]);
    if (exit.includes(3)) {
      assert.throws(admit, { code: "limit" }, name);
    } else if (exit.includes(0)) {
      const verdict = admit();
      assert.ok(verdict.admitted, name);
      assert.deepEqual({ ...verdict.intent, ...intent }, { ...verdict.intent }, name);
    } else {
      try {
        assert.equal(admit().admitted, false, name);
      } catch (error) {
        assert.ok(exit.includes(2) && /^(ill-formed|unreadable)$/.test((error as { code: string }).code), name);
      }
    }
  }
});

test("a document loads only under its own pin", async () => {
  const turtle = await reading.toTurtle();
  assert.equal(Protocol.load(Buffer.from(turtle), { pin: reading.hash }).hash, reading.hash);
  assert.throws(() => Protocol.load(turtle.replace("ReadAction", "DeleteAction"), { pin: reading.hash }), {
    code: "pin-mismatch",
  });
  assert.throws(() => Protocol.load(turtle, { pin: undefined }), /pin has no value/);
  assert.throws(() => Protocol.load(turtle, { hash: reading.hash } as never), /no option "hash"/);
  for (const body of ["<not turtle", null as never, [{}] as never]) {
    assert.equal(await verifyProtocolDocument(body, reading.hash), false);
  }
  assert.equal(await verifyProtocolDocument(turtle, reading.hash, "text/html"), false);
});

test("triples beyond the intent are handed over", async () => {
  const shapes = parse(`${PREFIXES} :S sh:targetClass a2a:Intent ; sh:property [ sh:path :until ; sh:minCount 1 ] .`);
  const protocol = await buildProtocolDocument({ requestShape: shapes, meta: { id: "urn:example:p" } });
  const verdict = protocol.admit(`${READ} :i :until "May"@en .`);
  assert.ok(verdict.admitted && verdict.extras?.length === 1);
  const [theirs] = parse(`${PREFIXES} :i :until "May"@en .`);
  assert.ok(verdict.extras[0].equals(theirs) && theirs.equals(verdict.extras[0]));
  assert.ok(!verdict.extras[0].equals(parse(`${PREFIXES} :i :until "May"@de .`)[0]));
});

test("validateIntent takes a document in any form, and applies every targeted shape", async () => {
  for (const shape of [reading, reading.quads, new Store([...reading.quads]), await reading.toTurtle()]) {
    assert.deepEqual(await validateIntent(new Store(parse(READ)), shape), { conforms: true, results: [] });
    assert.equal((await validateIntent([], shape)).conforms, false);
  }
  const onAction = parse(
    `${PREFIXES} :S sh:targetClass schema:ReadAction ; sh:property [ sh:path schema:object ; sh:hasValue :notes ] .`,
  );
  const shapes = [...buildShapeForIntent("read"), ...onAction];
  assert.ok((await validateIntent(READ, shapes)).conforms);
  assert.ok(!(await validateIntent(READ.replace(":notes", ":diary"), shapes)).conforms);
  await assert.rejects(validateIntent(READ, []), { code: "ill-formed" });
});

test("JSON is gated both ways", async () => {
  const schema = join(newFolder(), "schema.json");
  writeFileSync(schema, JSON.stringify({ type: "object", properties: { n: { type: "integer", maximum: 3 } } }));
  const flags = [
    "--id",
    "urn:example:p",
    "--skill",
    "count",
    "--json-schema",
    schema,
    "--response-json-schema",
    schema,
  ];
  const protocol = Protocol.load(await symbolon("protocol", "new", ...flags));
  assert.deepEqual(protocol.admitJson({ n: 3 }), { admitted: true, protocolHash: protocol.hash, jsonText: '{"n":3}' });
  assert.ok(protocol.admitReplyJson({ n: 3 }).admitted);
  for (const verdict of [protocol.admitJson({ n: 4 }), protocol.admitReplyJson('{"n": 4}')]) {
    assert.ok(!verdict.admitted && verdict.results[0].pointer === "/n");
  }
  assert.throws(() => protocol.admitJson({ n: new Map() }), /JSON cannot hold Map/);
  assert.throws(() => reading.admitReplyJson({}), /no JSON Schema for its replies/);
});

test("a reply is gated by the response shapes", () => {
  assert.ok(
    reading.admitReply(`${PREFIXES} [] a schema:ReadAction ; schema:actionStatus schema:CompletedActionStatus .`)
      .admitted,
  );
  assert.ok(!reading.admitReply(READ).admitted);
});

test("quads are hashed as their document is, and a term cannot smuggle in another", async () => {
  const trig = `${PREFIXES} :g { [] :p "x"@en-GB, 1.0, [] } :a :p "line\\n" .`;
  assert.equal(await hashQuads(parse(trig)), await hashQuads(trig, "application/trig"));
  const { blankNode, namedNode, quad } = DataFactory;
  const about = (subject: Quad_Subject): Promise<string> => hashQuads([quad(subject, namedNode("urn:p"), subject)]);
  assert.equal(await about(blankNode("a b>")), await about(blankNode("c")));
  const plain = { termType: "Literal", value: "x", datatype: namedNode("http://www.w3.org/2001/XMLSchema#string") };
  const [parsed] = parse('<urn:a> <urn:p> "x" .');
  const document = new TextEncoder().encode('<urn:a> <urn:p> "x" .').buffer;
  assert.equal(await hashQuads([quad(parsed.subject, parsed.predicate, plain as never)]), await hashQuads(document));
  await assert.rejects(about(namedNode("urn:a> <urn:b")), /is not an absolute IRI/);
  assert.throws(() => reading.admit(`${READ} # \ud800`), /surrogate/);
  assert.throws(() => reading.admit(7 as never), /expected RDF\/JS quads, not number/);
});

test("bytes are read as UTF-8 or UTF-16, and never with a character replaced", async () => {
  const turtle = '<urn:a> <urn:p>\n"é😀" .';
  const utf16 = Buffer.from(`\ufeff${turtle}`, "utf16le");
  for (const bytes of [Buffer.from(`\ufeff${turtle}`), utf16, Buffer.from(utf16).swap16()]) {
    assert.equal(await hashQuads(bytes), await hashQuads(turtle));
  }
  for (const bytes of [Buffer.from(turtle, "latin1"), utf16.subarray(0, -1), utf16.subarray(0, -8)]) {
    await assert.rejects(hashQuads(bytes), { code: "unreadable", message: /line 2 is not valid UTF/ });
  }
  const xml = (name: string): string => `<?xml version="1.0" encoding="ISO-8859-1"?>
    <rdf:Description xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" rdf:about="urn:a" rdf:value="${name}"/>`;
  assert.match(await hashQuads(xml("e"), "application/rdf+xml"), /^sha256:/);
  await assert.rejects(hashQuads(xml("é"), "application/rdf+xml"), /is not supported; save the file as UTF-8/);
});

test("published shapes give the counts that pySHACL gave", () => {
  const sets: { name: string; shapes: string[]; results: Record<string, number> }[] = JSON.parse(
    shared("data/real-shapes/sets.json"),
  );
  const inTurtle = sets.filter(({ shapes, results }) =>
    [...shapes, ...Object.keys(results)].every((file) => file.endsWith(".ttl")),
  );
  assert.ok(inTurtle.length > 0);
  for (const { name, shapes, results } of inTurtle) {
    const read = (file: string): string => shared(`data/real-shapes/${name}/${file}`);
    for (const [file, count] of Object.entries(results)) {
      assert.equal(
        validate(read(file), read(shapes[0]), { lenient: true, baseIRI: "file:///" }).results.length,
        count,
        file,
      );
    }
  }
});

test("a syntax error says which of the two documents it is in", () => {
  assert.throws(() => validate("<a", ""), { code: "unreadable", message: /^the data: line 1/ });
  assert.throws(() => validate("", "<a"), { code: "unreadable", message: /^the shapes: line 1/ });
});

test("SHACL-SPARQL is refused, not passed over", () => {
  const shapes = `${PREFIXES} :S sh:targetNode :a ; sh:sparql [ sh:select "SELECT $this WHERE {}" ] .`;
  for (const lenient of [false, true])
    assert.throws(() => validate("", shapes, { lenient }), { code: "ill-formed", message: /sparql/i });
});

test("a protocol outlives a trap", () => {
  trap();
  assert.ok(reading.admit(READ).admitted);
});
