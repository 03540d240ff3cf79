// The client, against `symbolon serve`.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, beforeEach, test } from "node:test";

import { ApprovalRequiredError, CallError, Client, type ConnectOptions, intentToRdf, verifyExport } from "symbolon";

import { ORDER, publicKey, startPizzeria, startShop } from "./agents.js";
import { freeAddress, listen, newFolder, symbolon } from "./support.js";
import { trap } from "./trap.js";

const [shop, pizzeria] = await Promise.all([startShop(), startPizzeria()]);
after(() => Promise.all([shop.stop(), pizzeria.stop()]));
beforeEach(() => void (shop.requests.length = 0));

const connect = (options: ConnectOptions = {}): Promise<Client> =>
  Client.connect(shop.url, { token: shop.token, onStep: () => {}, ...options });
const client = await connect();
const otherKey = generateKeyPairSync("ed25519").publicKey.export({ type: "spki", format: "pem" }).toString();

async function failure(call: Promise<unknown>): Promise<CallError> {
  const error = await call.then(
    () => assert.fail("the call succeeded"),
    (error: unknown) => error,
  );
  assert.ok(error instanceof CallError, String(error));
  return error;
}

/** A `fetch` whose messages reach the agent, and whose answers to them go through `change`. */
function changing(change: (response: Response, count: number) => Response | Promise<Response>): typeof fetch {
  let count = 0;
  return async (url, init) => {
    const response = await fetch(url, init);
    return init?.method === "POST" ? change(response, ++count) : response;
  };
}

function lose(): never {
  throw new TypeError("fetch failed");
}

test("a call gives JSON and a receipt, under the pin on the card", async () => {
  const steps: string[] = [];
  const watched = await connect({ agentKey: publicKey(shop), onStep: ({ kind }) => steps.push(kind) });
  const { json, receipt = "", protocolHash } = await watched.call<{ items: unknown }>("createOrder", ORDER);
  assert.deepEqual(json.items, ORDER.body.items);
  assert.equal(protocolHash, client.skills.find(({ name }) => name === "createOrder")?.protocolHash);
  const kept = JSON.parse(await symbolon("receipts", "show", shop.folder, receipt, "--format", "json"));
  assert.deepEqual([kept.caller, kept.protocolHash], ["app", protocolHash]);
  for (const kind of ["card", "pin", "gate", "sent", "reply gate", "receipt"]) assert.ok(steps.includes(kind), kind);
});

test("a message id runs once, and only with its own content", async () => {
  const first = await client.call("createOrder", ORDER, { messageId: "once" });
  assert.deepEqual(await client.call("createOrder", ORDER, { messageId: "once" }), first);
  const other = await failure(client.call("createOrder", { body: { ...ORDER.body, note: "" } }, { messageId: "once" }));
  assert.deepEqual([other.code, other.ran, shop.requests], ["conflict", "no", ["POST /orders"]]);
});

test("a bad argument is refused before it is sent", async () => {
  const guarded = await connect({ fetch: changing(() => assert.fail("it was sent")) });
  const { code, ran, results } = await failure(
    guarded.call("createOrder", { body: { items: [{ tea: "Assam", grams: 1 }] } }),
  );
  assert.deepEqual([code, ran, results?.[0].pointer], ["not-conforming", "no", "/body/items/0/grams"]);
  assert.match((await failure(guarded.call("createOrdr"))).message, /no skill "createOrdr".*createOrder/);
  await assert.rejects(guarded.call("getOrder", { id: NaN }), /JSON cannot hold NaN, at "id"/);
  await assert.rejects(guarded.call("createOrder", ORDER, { dryrun: true } as never), /unknown field `dryrun`/);
  assert.deepEqual(shop.requests, []);
});

test("a dry run reaches no service", async () => {
  const { summary = "" } = await client.call("createOrder", ORDER, { dryRun: true });
  assert.match(summary, /Would send POST/);
  assert.deepEqual(shop.requests, []);
});

test("a lost answer is fetched again, and the change runs once", async () => {
  const lossy = await connect({ fetch: changing((response, count) => (count <= 2 ? lose() : response)) });
  assert.ok((await lossy.call("createOrder", ORDER)).receipt);
  assert.deepEqual(shop.requests, ["POST /orders"]);
});

test("if no retry is answered the outcome is unknown, and its message id finds it", async () => {
  const turnedAway = changing((_, count) => (count === 1 ? lose() : new Response("", { status: 429 })));
  const { code, ran, messageId } = await failure((await connect({ fetch: turnedAway })).call("createOrder", ORDER));
  assert.deepEqual([code, ran, typeof messageId], ["outcome-unknown", "unknown", "string"]);
  assert.ok((await client.call("createOrder", ORDER, { messageId })).receipt);
  assert.deepEqual(shop.requests, ["POST /orders"]);
});

test("an anonymous caller's message is never sent twice", async () => {
  let sent = 0;
  const lossy = changing((_, count) => ((sent = count), lose()));
  const error = await failure((await Client.connect(pizzeria.url, { fetch: lossy })).ask("classify pizza:Margherita"));
  assert.deepEqual([error.ran, error.messageId, sent], ["unknown", undefined, 1]);
});

test("a refused connection is known not to have run", async () => {
  const url = `http://${await freeAddress()}`;
  const down = await connect({ fetch: (to, init) => fetch(init?.method === "POST" ? url : to, init) });
  const { code, ran, message } = await failure(down.call("createOrder", ORDER));
  assert.deepEqual([code, ran], ["upstream-failed", "no"]);
  assert.match(message, /ECONNREFUSED/);
});

test("silence ends at the time-out, and the request is aborted", async () => {
  let signal: AbortSignal | null | undefined;
  const silent: typeof fetch = (_, init) => new Promise(() => (signal = init?.signal));
  assert.match((await failure(connect({ fetch: silent, timeout: 1 }))).message, /did not answer within 1ms/);
  assert.ok(signal?.aborted);
});

test("an aborted call says whether it may have run", async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, messageId: "aborted" };
  const aborting = await connect({ fetch: changing((response) => (controller.abort(), response)) });
  const midway = await failure(aborting.call("createOrder", ORDER, options));
  assert.deepEqual([midway.code, midway.ran, midway.messageId], ["outcome-unknown", "unknown", "aborted"]);
  assert.equal((await failure(client.call("createOrder", ORDER, { signal: controller.signal }))).ran, "no");
  assert.deepEqual(shop.requests, ["POST /orders"]);
});

test("a request waits for approval, and its message id collects the outcome", async () => {
  const waiting = await failure(client.call("cancelOrder", { id: 1 }));
  assert.ok(waiting instanceof ApprovalRequiredError);
  assert.deepEqual([waiting.code, waiting.ran, shop.requests], ["approval-required", "no", []]);
  await symbolon("approvals", "approve", shop.folder, waiting.approval.id);
  const { json } = await client.call("cancelOrder", { id: 1 }, { messageId: waiting.messageId });
  assert.deepEqual([json, shop.requests], [null, ["DELETE /orders/1"]]);
});

test("a call can wait for the decision", async () => {
  const deny = async (): Promise<void> => {
    const [{ id }] = JSON.parse(await symbolon("approvals", "list", shop.folder, "--format", "json"));
    await symbolon("approvals", "deny", shop.folder, id, "--reason", "It has shipped");
  };
  const patient = await connect({ onStep: ({ kind }) => kind === "approval" && void deny() });
  const { code, ran, message } = await failure(patient.call("cancelOrder", { id: 2 }, { waitForApproval: true }));
  assert.deepEqual([code, ran, shop.requests], ["denied", "no", []]);
  assert.match(message, /It has shipped/);
});

test("a service's refusal and a broken reply are told apart", async () => {
  const missing = await failure(client.call("getOrder", { id: 404 }));
  assert.deepEqual([missing.status, missing.details], [404, { detail: "no such order" }]);
  const broken = await failure(client.call("getOrder", { id: 99 }));
  assert.deepEqual([broken.code, broken.ran, typeof broken.receipt], ["upstream-failed", "yes", "string"]);
});

test("a number that a double cannot hold comes with a warning and its digits", async () => {
  const { jsonText = "", warnings } = await client.call("getOrder", '{"id": 98}');
  assert.match(jsonText, /9007199254740993/);
  assert.match(warnings.join(), /jsonText/);
});

test("an altered reply, protocol or card is refused", async () => {
  const altering =
    (from: string, to: string): typeof fetch =>
    async (url, init) => {
      const response = await fetch(url, init);
      return new Response((await response.text()).replaceAll(from, to), response);
    };
  const reply = await failure((await connect({ fetch: altering("Assam", "Ceylo") })).call("createOrder", ORDER));
  assert.deepEqual([reply.code, reply.ran], ["upstream-failed", "yes"]);
  assert.equal((await failure(connect({ fetch: altering("sh:maxCount 1", "sh:maxCount 2") }))).code, "pin-mismatch");
  assert.equal((await failure(connect({ agentKey: otherKey }))).code, "denied");
  await assert.rejects(connect({ agentKey: undefined }), /agentKey has no value/);
});

test("a redirect to another origin is not followed", async () => {
  const elsewhere = await listen((_, response) => response.writeHead(404).end());
  const { url } = await listen((_, response) => response.writeHead(302, { location: elsewhere.url }).end());
  assert.match((await failure(Client.connect(url))).message, /is not an allowed origin/);
  assert.match((await failure(Client.connect(url, { allowOrigins: [elsewhere.url] }))).message, /404/);
});

test("a call is held to the caller's own protocol", async () => {
  const protocol = await client.protocol("createOrder");
  assert.equal((await client.call("createOrder", ORDER, { protocol })).protocolHash, protocol.hash);
  assert.equal((await failure(client.call("getOrder", { id: 1 }, { protocol }))).code, "not-conforming");
});

test("words, RDF and attachments go under a pin too", async () => {
  const asker = await Client.connect(pizzeria.url);
  const pizza = "http://www.co-ode.org/ontologies/pizza/pizza.owl#";
  const { values } = await asker.ask("classify pizza:AmericanHot");
  assert.ok(values.includes(`${pizza}SpicyPizza`));
  const action = "urn:symbolon:example:pizzeria:ClassifyAction";
  assert.deepEqual(
    (await asker.send(intentToRdf({ id: "urn:i", action, target: `${pizza}AmericanHot` }))).values,
    values,
  );
  const content = readFileSync(join(pizzeria.folder, "samples/no-base.ttl"));
  const report = await asker.ask("validate", { attachment: { content, mediaType: "text/turtle" } });
  assert.equal(report.conforms, false);
  assert.match(Buffer.from(report.attachment?.content ?? []).toString(), /ValidationReport/);
  assert.equal((await failure(asker.ask("do not classify pizza:AmericanHot"))).code, "unresolved");
});

test("a trap leaves a call in flight unknown, and the client connects again", async () => {
  const trapping = await connect({ fetch: changing((response, count) => (count === 1 && trap(), response)) });
  const options = { messageId: "trapped" };
  assert.equal((await failure(trapping.call("createOrder", ORDER, options))).ran, "unknown");
  assert.ok((await trapping.call("createOrder", ORDER, options)).receipt);
  assert.deepEqual(shop.requests, ["POST /orders"]);
});

test("an export is checked as the command checks it", async () => {
  const checkpoint = await (await fetch(`${shop.url}/log/checkpoint`)).text();
  await client.call("createOrder", ORDER);
  const text = await symbolon("receipts", "export", shop.folder);
  const file = join(newFolder(), "export.json");
  writeFileSync(file, text);
  const found = verifyExport(readFileSync(file));
  assert.deepEqual(found, JSON.parse(await symbolon("receipts", "verify", file, "--format", "json")));
  assert.ok(found.complete && found.verdicts > 0);

  assert.ok(verifyExport(text, { keys: [otherKey, publicKey(shop)], checkpoint }).verified);
  assert.match(verifyExport(text, { keys: [otherKey] }).problems[0].message, /not among the trusted keys/);
  assert.equal(verifyExport(text, { keys: [] }).verified, false);
  assert.match(verifyExport(text.replace("Assam", "Ceylo")).problems[0].message, /altered/);
  const ofAnotherLog = await (await fetch(`${pizzeria.url}/log/checkpoint`)).text();
  assert.equal(verifyExport(text, { checkpoint: ofAnotherLog }).verified, false);
  assert.throws(() => verifyExport(text, { keys: ["a key"] }), TypeError);
});
