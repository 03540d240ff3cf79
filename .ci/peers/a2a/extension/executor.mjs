// An offering agent's side of the extension. It answers with bare messages, and refuses with rejected tasks.

import { randomUUID } from "node:crypto";
import { Message, Task } from "@a2a-js/sdk";
import { AgentEvent } from "@a2a-js/sdk/server";
import { DataFactory, Store } from "n3";
import { a2a, odrl, only, schema, TURTLE, type } from "./graph.mjs";
import { ERROR, EXTENSION, extensionParts, graphPart, handshakePart, ofKind, readGraphPart, readHandshakePart } from "./parts.mjs";
import { Protocol, Refusal } from "./protocol.mjs";

const { literal, quad } = DataFactory;

export class Executor {
  /** Each message that came, with what became of it. */
  heard = [];
  #agreed = new Map();
  #answers = new Map();

  /** `listed` holds the card's protocols, and `mode` the settings that agent.mjs describes. */
  constructor(listed, mode) {
    Object.assign(this, { listed, mode });
  }

  async execute({ userMessage, taskId, contextId, context }, bus) {
    const active = context.requestedExtensions?.includes(EXTENSION);
    if (active && !this.mode.silent) context.addActivatedExtension(EXTENSION);
    const key = JSON.stringify([contextId, userMessage.messageId]);
    if (!this.#answers.has(key)) this.#answers.set(key, this.#event(Message.toJSON(userMessage), active, taskId, contextId));
    bus.publish(await this.#answers.get(key));
    bus.finished();
  }

  async cancelTask() {}

  async #event(message, active, id, contextId) {
    const envelope = { messageId: randomUUID(), role: "ROLE_AGENT", contextId, extensions: active ? [EXTENSION] : [] };
    try {
      const [outcome, ...parts] = await this.#answer(message, active, contextId);
      this.heard.push({ outcome, message });
      return AgentEvent.message(Message.fromJSON({ ...envelope, parts }));
    } catch (error) {
      const code = error instanceof Refusal ? error.code : undefined;
      this.heard.push({ outcome: code ?? `malformed: ${error.message}`, message });
      const parts = [{ text: error.message }, ...(error.report ? [{ text: error.report, mediaType: TURTLE }] : [])];
      const status = { state: "TASK_STATE_REJECTED", message: { ...envelope, parts, metadata: code && { [ERROR]: code } } };
      return AgentEvent.task(Task.fromJSON({ id, contextId, status }));
    }
  }

  /** Returns a word for what was done, and then the parts of the reply. */
  async #answer(message, active, contextId) {
    const parts = extensionParts(message);
    if (parts.length === 0) return ["words", { text: "I act on intents only." }];
    if (!active) throw new Error("the request has extension parts, and does not activate the extension");
    const offers = ofKind(parts, "upgrade-offer");
    if (offers.length > 0) return this.#answerOffer(await readHandshakePart(only(parts, "part beside prose")), contextId);

    const { pin, graph } = await readGraphPart(only(ofKind(parts, "intent"), "intent part"));
    const protocol = this.#listed(pin) ?? this.#agreed.get(`${pin} ${contextId}`);
    if (!protocol) throw new Refusal("unknown-protocol", `${pin} is neither listed nor agreed`);
    const intent = await protocol.checkIntent(graph);
    if (ofKind(parts, "authorization").length > 0 || graph.countQuads(intent, odrl("hasPolicy"), null, null) > 0) {
      throw new Refusal("authorization-failed", "this agent trusts no issuer");
    }
    return this.#act(protocol, graph, only(graph.getObjects(intent, a2a("action"), null), "action"));
  }

  #listed(pin) {
    return this.listed.find((protocol) => protocol.pin === pin);
  }

  async #answerOffer({ protocolHash, protocolSource }, contextId) {
    const answer = (fields) => handshakePart({ kind: "upgrade-response", protocolHash, ...fields });
    if (!this.#listed(protocolHash)) {
      if (!this.mode.negotiates) return ["declined", answer({ accept: false, reason: "That protocol is not on my card." })];
      this.#agreed.set(`${protocolHash} ${contextId}`, await Protocol.fetch(protocolSource, protocolHash));
    }
    return ["accepted", answer({ accept: true })];
  }

  async #act(protocol, graph, action) {
    const target = only(graph.getObjects(action, schema("object"), null), "target");
    if (protocol.responseShapes.length === 0) return ["done", { text: `Access to ${target.value} is settled.` }];
    const note = new Store([quad(target, type, schema("NoteDigitalDocument"))]);
    if (!this.mode.faulty) {
      note.add(quad(target, schema("text"), literal("Water the ferns.")));
      await protocol.checkResponse(note);
    }
    return ["done", await graphPart("intent-response", protocol.pin, note, this.mode.format)];
  }
}
