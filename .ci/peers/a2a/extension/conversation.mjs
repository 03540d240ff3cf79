// A consuming client's side of one conversation. Every reply is held to the extension's rules for parts.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { AgentCard, Message, SendMessageRequest, Task } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory, ServiceParameters, withA2AExtensions } from "@a2a-js/sdk/client";
import { only } from "./graph.mjs";
import { CODES, ERROR, EXTENSION, extensionParts, ofKind, readHandshakePart } from "./parts.mjs";

const REFUSED = ["TASK_STATE_FAILED", "TASK_STATE_REJECTED"];

/** The error code, wherever in an A2A error's details it stands. */
function codeWithin(details) {
  if (details === null || typeof details !== "object") return undefined;
  return details[ERROR] ?? Object.values(details).map(codeWithin).find(Boolean);
}

function readResult(result) {
  const task = "messageId" in result ? undefined : Task.toJSON(result);
  const message = task ? task.status.message : Message.toJSON(result);
  const holders = [message, ...(task?.artifacts ?? [])].filter(Boolean);
  const code = message?.metadata?.[ERROR] ?? task?.metadata?.[ERROR];
  return {
    state: task?.status.state,
    refused: REFUSED.includes(task?.status.state) || code !== undefined,
    code,
    parts: holders.flatMap((holder) => holder.parts ?? []),
    labelled: holders.flatMap(extensionParts),
  };
}

export class Conversation {
  #client;
  #response;
  #contextId;
  /** The body of the latest response. */
  body;

  /** Reads the agent's card, and chooses its `JSONRPC` or `HTTP+JSON` interface. */
  static async open(url, binding, token) {
    const self = new Conversation();
    // The SDK does not show response headers, and activation is read from one.
    const fetchImpl = async (target, init) => {
      const headers = new Headers(init.headers);
      if (token) headers.set("authorization", `Bearer ${token}`);
      const response = await fetch(target, { ...init, headers });
      self.#response = response.clone();
      return response;
    };
    const Transport = binding === "JSONRPC" ? JsonRpcTransportFactory : RestTransportFactory;
    self.#client = await new ClientFactory({ transports: [new Transport({ fetchImpl })] }).createFromUrl(url);
    const { capabilities } = AgentCard.toJSON(await self.#client.getAgentCard());
    self.declaration = only(capabilities.extensions.filter(({ uri }) => uri === EXTENSION), "declaration");
    return self;
  }

  async send(parts, { messageId = randomUUID(), activate = true } = {}) {
    const extensions = activate ? [EXTENSION] : [];
    const message = { messageId, role: "ROLE_USER", contextId: this.#contextId, extensions, parts };
    const options = activate ? { serviceParameters: ServiceParameters.create(withA2AExtensions(EXTENSION)) } : {};
    this.#response = undefined;
    const result = await this.#client.sendMessage(SendMessageRequest.fromJSON({ message }), options).catch((error) => error);
    if (!this.#response) throw result;
    const body = (this.body = await this.#response.json());
    if (result instanceof Error && !body.error) throw result;
    const reply = body.error ? { refused: true, code: codeWithin(body.error), parts: [], labelled: [] } : readResult(result);
    this.#contextId ||= result.contextId;
    const echoed = (this.#response.headers.get("A2A-Extensions") ?? "").split(",").some((uri) => uri.trim() === EXTENSION);
    assert(echoed || !activate || body.error, "the agent did not echo the extension, so the exchange is given up");
    assert(reply.code === undefined || CODES.includes(reply.code), `${reply.code} is not an error code of the extension`);
    return reply;
  }
}

/** Whether a reply accepts the offer of a pin. An answer about another pin throws. */
export async function accepts(reply, pin) {
  const answers = ofKind(reply.labelled, "upgrade-response");
  if (reply.refused && answers.length === 0) return false;
  const answer = await readHandshakePart(only(answers, "answer to the offer"));
  assert.equal(answer.protocolHash, pin);
  return answer.accept;
}
