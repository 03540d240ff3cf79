// Offering agents of the a2a-rdf extension, one at /MODE/ for each mode below. Each lists what it was sent at
// /MODE/heard. The protocols are `read`, which has a response shape, and `grant`, which has none.
//
// Usage: agent.mjs PORT

import { readFile } from "node:fs/promises";
import { AgentCard } from "@a2a-js/sdk";
import { DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { Executor } from "./executor.mjs";
import { JSON_LD, parse, TURTLE } from "./graph.mjs";
import { EXTENSION } from "./parts.mjs";
import { Protocol } from "./protocol.mjs";

const MODES = {
  listing: {},
  // Its card lists no protocol, so each has to be offered, and holds for that conversation alone.
  negotiating: { negotiates: true },
  "json-ld": { format: JSON_LD },
  required: { required: true },
  // It does not echo `A2A-Extensions`.
  silent: { silent: true, negotiates: true },
  // Its replies break the response shape.
  faulty: { faulty: true },
};

const port = Number(process.argv[2]);
const origin = `http://127.0.0.1:${port}`;
const app = express();

const protocols = [];
for (const name of ["read", "grant"]) {
  const text = await readFile(new URL(`${name}.ttl`, import.meta.url), "utf8");
  app.get(`/protocols/${name}`, (_, response) => response.type(TURTLE).send(text));
  protocols.push(Object.assign(await Protocol.of(await parse(text, TURTLE)), { name }));
}

for (const [path, mode] of Object.entries(MODES)) {
  const listed = mode.negotiates ? [] : protocols;
  const params = {
    formats: [TURTLE, JSON_LD],
    nlNegotiation: Boolean(mode.negotiates),
    protocolDocuments: listed.map(({ name, pin }) => ({ name, source: `${origin}/protocols/${name}`, hash: pin })),
  };
  const card = AgentCard.fromJSON({
    name: "Notes",
    description: "Reads and shares notes.",
    version: "1",
    supportedInterfaces: [{ url: `${origin}/${path}/a2a`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { extensions: [{ uri: EXTENSION, required: Boolean(mode.required), params }] },
    defaultInputModes: ["text/plain", "application/json", TURTLE, JSON_LD],
    defaultOutputModes: ["text/plain", "application/json", TURTLE, JSON_LD],
    skills: [{ id: "notes", name: "Notes", description: "Reads and shares notes.", tags: ["notes"] }],
  });
  const executor = new Executor(listed, mode);
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
  app.get(`/${path}/heard`, (_, response) => response.json(executor.heard));
  app.use(`/${path}/.well-known/agent-card.json`, agentCardHandler({ agentCardProvider: requestHandler }));
  app.use(`/${path}/a2a`, jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
}
app.listen(port, "127.0.0.1");
