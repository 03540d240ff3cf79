// As client.py, with the official client for JavaScript. It also checks what models' APIs ask of a tool.
//
// Usage: client.mjs MODE CALLS (COMMAND... | URL)
// MODE is "auto", for version 2 of the SDK, or "legacy", for version 1.

import assert from "node:assert";

import * as current from "@modelcontextprotocol/client";
import * as currentStdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const [mode, calls, place, ...args] = process.argv.slice(2);
const legacy = { Client, StdioClientTransport, StreamableHTTPClientTransport };
const sdk = mode === "legacy" ? legacy : { ...current, ...currentStdio };
const headers = { Authorization: `Bearer ${process.env.MCP_TOKEN}` };
const transport = place.startsWith("http://")
  ? new sdk.StreamableHTTPClientTransport(new URL(place), { requestInit: { headers } })
  : new sdk.StdioClientTransport({ command: place, args, env: process.env });
const canAsk = JSON.parse(calls).some((call) => call.length > 2);
const capabilities = canAsk ? { elicitation: { form: {} } } : {};
const client = new sdk.Client({ name: "peer", version: "1" }, { capabilities, versionNegotiation: { mode } });
const questions = [];
let answer;
if (canAsk) {
  client.setRequestHandler(mode === "legacy" ? ElicitRequestSchema : "elicitation/create", ({ params }) => {
    questions.push(params.message);
    return answer;
  });
}
await client.connect(transport);

const tools = [];
let cursor;
do {
  const page = await client.listTools(cursor ? { cursor } : undefined);
  tools.push(...page.tools);
  cursor = page.nextCursor;
} while (cursor);

const ajv = new AjvJsonSchemaValidator();
const validators = new Map();
for (const { name, inputSchema } of tools) {
  assert.match(name, /^[\w-]{1,64}$/);
  Object.keys(inputSchema.properties).forEach((key) => assert.match(key, /^[\w.-]{1,64}$/));
  assert(!["allOf", "anyOf", "oneOf", "not"].some((keyword) => keyword in inputSchema), name);
  // This compiles every pattern under the u flag.
  validators.set(name, ajv.getValidator(inputSchema));
}

const outcomes = [];
for (const [name, given, ifAsked] of JSON.parse(calls)) {
  answer = ifAsked;
  const result = await client.callTool({ name, arguments: given });
  outcomes.push({
    fitsSchema: validators.get(name)(given).valid,
    isError: result.isError,
    text: result.content.flatMap((block) => block.text ?? []).join("\n"),
    structured: result.structuredContent,
  });
}
console.log(JSON.stringify({ tools: [...validators.keys()].sort(), calls: outcomes, questions }));
await client.close();
