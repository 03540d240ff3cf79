// A consuming client of the a2a-rdf extension. It runs the worked exchange, a grant of access, and then the
// requests that an agent must refuse. It prints a line for each step, and exits with 1 if any went wrong.
//
// Usage: client.mjs AGENT_URL (JSONRPC | HTTP+JSON) PROTOCOL_URL PIN [BEARER_TOKEN]

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { accepts, Conversation } from "./conversation.mjs";
import { instances, JSON_LD, only, parse, sh, TURTLE } from "./graph.mjs";
import { graphPart, handshakePart, KIND, ofKind, readGraphPart } from "./parts.mjs";
import { Protocol } from "./protocol.mjs";

const [url, binding, protocolSource, protocolHash, token] = process.argv.slice(2);
const protocol = await Protocol.fetch(protocolSource, protocolHash);
const OTHER_PIN = `sha256:${"5".repeat(64)}`;

const offer = (changes) =>
  handshakePart({ kind: "upgrade-offer", protocolHash, protocolSource, required: true, protocolName: "Sharing", ...changes });

function grant({ modes = "; a2a:mode acl:Read, acl:Write", more = "" } = {}) {
  const text = `
    PREFIX a2a: <https://w3id.org/jeswr/a2a#>
    PREFIX acl: <http://www.w3.org/ns/auth/acl#>
    PREFIX odrl: <http://www.w3.org/ns/odrl/2/>
    PREFIX schema: <https://schema.org/>
    _:grant a a2a:GrantAction ; schema:recipient <https://bob.example/profile#me> ;
      schema:object <https://alice.pod.example/notes/> ${modes} .
    <urn:uuid:${randomUUID()}> a a2a:Intent ; a2a:action _:grant ${more} .`;
  return parse(text, TURTLE);
}

const intent = async (options, pin = protocol.pin) => graphPart("intent", pin, await grant(options));
const agent = await Conversation.open(url, binding, token);
const { formats = [TURTLE], nlNegotiation = true, protocolDocuments = [] } = agent.declaration.params ?? {};

async function carriedOut(mediaType, options) {
  const graph = await grant();
  await protocol.checkIntent(graph);
  const parts = [await graphPart("intent", protocol.pin, graph, mediaType)];
  const reply = await agent.send(parts, options);
  assert(!reply.refused && [undefined, "TASK_STATE_COMPLETED"].includes(reply.state), "the intent was not carried out");
  const responses = ofKind(reply.labelled, "intent-response");
  if (protocol.responseShapes.length > 0) only(responses, "structured response");
  for (const response of await Promise.all(responses.map(readGraphPart))) {
    assert.equal(response.pin, protocol.pin);
    await protocol.checkResponse(response.graph);
  }
  return { parts, reply };
}

async function refused(parts, code, options) {
  const reply = await agent.send(parts, options);
  assert(reply.refused, "it was not refused");
  if (code) assert.equal(reply.code, code);
  return reply;
}

const steps = {
  async "the card's protocols match their pins"() {
    assert(formats.includes(TURTLE));
    assert.equal(typeof nlNegotiation, "boolean");
    await Promise.all(protocolDocuments.map(({ source, hash }) => Protocol.fetch(source, hash)));
  },
  async "an offer with prose beside it is accepted"() {
    assert(await accepts(await agent.send([{ text: "Shall we settle who may see my notes?" }, offer()]), protocol.pin));
  },
  "an intent in Turtle is carried out": () => carriedOut(TURTLE),
  "an intent in JSON-LD is carried out": () => carriedOut(JSON_LD),
  async "a repeated message gets its first answer"() {
    const options = { messageId: randomUUID() };
    const { parts, reply } = await carriedOut(TURTLE, options);
    assert.deepEqual((await agent.send(parts, options)).parts, reply.parts);
  },
  async "an intent that does not conform is refused with its report"() {
    const { parts } = await refused([await intent({ modes: "" })], "validation-failed");
    const report = await parse(only(parts.filter(({ mediaType }) => mediaType === TURTLE), "report").text, TURTLE);
    const node = only(instances(report, sh("ValidationReport")), "report node");
    assert.equal(only(report.getObjects(node, sh("conforms"), null), "verdict").value, "false");
    assert(report.countQuads(node, sh("result"), null, null) > 0);
  },
  "two intents in one graph are refused": async () => refused([await intent({ more: ". [] a a2a:Intent ; a2a:action _:grant" })]),
  "malformed Turtle is refused": async () => refused([{ ...(await intent()), text: "<urn:unfinished> a" }]),
  "an unknown protocol is refused": async () => refused([await intent({}, OTHER_PIN)], "unknown-protocol"),
  "a pin with another prefix is refused": () => refused([offer({ protocolHash: protocol.pin.replace("sha256", "sha3") })]),
  async "a document that misses its pin is not agreed"() {
    const reply = await agent.send([offer({ protocolHash: OTHER_PIN })]);
    assert(!(await accepts(reply, OTHER_PIN)));
    // An agent that speaks only its card's protocols has no cause to fetch this one.
    if (nlNegotiation) assert.equal(reply.code, "hash-mismatch");
    await refused([await intent({}, OTHER_PIN)], "unknown-protocol");
  },
  "an offer with no `required` is refused": () => refused([offer({ required: undefined })]),
  "an offer whose `required` is a string is refused": () => refused([offer({ required: "false" })]),
  async "a presentation that proves nothing is refused"() {
    const data = { "@context": ["https://www.w3.org/ns/credentials/v2"], type: ["VerifiablePresentation"] };
    const presentation = { data, mediaType: "application/vp", metadata: { [KIND]: "authorization" } };
    await refused([await intent(), presentation], "authorization-failed");
  },
  "a policy with no presentation is refused": async () =>
    refused([await intent({ more: "; odrl:hasPolicy <https://alice.pod.example/policy>" })], "authorization-failed"),
};
if (agent.declaration.required) {
  steps["words without the extension are refused"] = () => refused([{ text: "Hello." }], "protocol-required", { activate: false });
}

for (const [name, step] of Object.entries(steps)) {
  agent.body = undefined;
  try {
    await step();
    console.log(`ok: ${name}`);
  } catch (error) {
    process.exitCode = 1;
    console.log(`FAILED: ${name}: ${error.message}\n  ${JSON.stringify(agent.body)}`);
  }
}
