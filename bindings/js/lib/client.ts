// The caller's side of an exchange. The module's client does the work.

import { CallError, SymbolonError } from "./errors.js";
import { Fetcher } from "./fetch.js";
import { type Instance, type Wasm, instance } from "./instance.js";
import { jsonText, refuseUndefined, text, toJson } from "./json.js";
import { Protocol } from "./protocol.js";
import { type Bytes, type Rdf, source, toBytes } from "./source.js";
import type { Exports } from "./wasm/glue.js";

export interface ConnectOptions {
  /** A bearer token, as `symbolon token new` prints it. It goes only to the agent's origin. */
  readonly token?: string;
  /** Keys of which one must have signed the agent's card: PEM, a JWK or a JWK Set. */
  readonly agentKey?: string;
  /** Other origins at which the card may point. */
  readonly allowOrigins?: readonly string[];
  /** Fetches only these skills' protocols, where an agent has many. */
  readonly skills?: readonly string[];
  /** Milliseconds to wait for each answer. The default is 60,000. */
  readonly timeout?: number;
  /** How often a message is sent again if its answer is lost. It needs a token. The default is 2. */
  readonly retries?: number;
  /** Lets the token go to another machine unencrypted, where anyone on the way can take it. */
  readonly dangerouslySendTokenOverHttp?: boolean;
  /** Sends each request, in place of the global `fetch`. It must neither retry nor follow a redirect. */
  readonly fetch?: typeof fetch;
  /** Hears of each step. Without it, those that a person should see go to `console.warn`. */
  readonly onStep?: (step: Step) => void;
}

export interface CallOptions {
  /** Names the message, so that the same call again gets the first answer and runs nothing. It needs a token. */
  readonly messageId?: string;
  /** Asks what would happen, without having it happen. */
  readonly dryRun?: boolean;
  /** Waits while a person decides, in place of throwing an `ApprovalRequiredError`. */
  readonly waitForApproval?: boolean;
  /** Has a change made only if its target still has the `version` that an answer gave. */
  readonly expectedVersion?: string;
  /** Goes under this protocol and no other, whatever the card lists. */
  readonly protocol?: Protocol;
  /** Content that goes beside the request: the graph to validate, the bytes to store. */
  readonly attachment?: { readonly content: string | Bytes; readonly mediaType: string };
  /** Stops waiting. The agent may still carry the request out. */
  readonly signal?: AbortSignal;
}

export interface AskOptions extends CallOptions {
  /** Lets a read go in words, with no pin, to an agent that has no protocol for it. */
  readonly allowWords?: boolean;
}

/** One thing that an agent's card says it can do. */
export interface Skill {
  /** What `call` takes. */
  readonly name: string;
  readonly title: string;
  readonly description: string;
  /** Whether the agent says that it changes nothing. */
  readonly readOnly: boolean;
  /** The pin of its preferred protocol. */
  readonly protocolHash: string | null;
}

/** Something that has happened on the way to an answer, as `symbolon ask` prints it. */
export interface Step {
  readonly kind: string;
  readonly detail: string;
}

/** Content that came beside a reply. */
export interface Content {
  readonly content: Uint8Array;
  readonly mediaType: string;
}

/** An agent's answer, once it has passed the reply gate. Its texts are the agent's own. */
export interface Answer<Result = unknown> {
  /** The result, or `null` if there is none. */
  readonly json: Result;
  /** The same as text, with every digit of its numbers. */
  readonly jsonText?: string;
  /** The id of the receipt that the agent kept. */
  readonly receipt?: string;
  /** The pin that the reply was checked under. */
  readonly protocolHash?: string;
  /** The results that are IRIs. */
  readonly values: readonly string[];
  readonly attachment?: Content;
  /** The reply in a sentence. */
  readonly summary?: string;
  readonly warnings: readonly string[];
  /** Whether the data conforms, if that was the question. */
  readonly conforms?: boolean;
  /** The state of the target, for `expectedVersion`. */
  readonly version?: string;
  /** How words were read, if that took a guess or a name. Show it to whoever wrote them. */
  readonly reading?: string;
}

type Connection = [Instance, Exports.Client];

/** A connection to one A2A agent, whose card has been read and whose protocols are verified. */
export class Client {
  /** The skills on the agent's card. */
  readonly skills: readonly Skill[];
  readonly #open: () => Promise<Connection>;
  #connection: Connection;

  /** Connects to the agent at a base URL, the URL of its card, or its owner's WebID. */
  static async connect(agent: string | URL, options: ConnectOptions = {}): Promise<Client> {
    const { fetch: send = fetch, onStep = warn, timeout = 60_000, retries = 2, ...rest } = options;
    refuseUndefined(options, "agentKey");
    const url = new URL(agent).href;
    const allowOrigins = rest.allowOrigins?.map((origin) => new URL(origin).href);
    const settings = toJson({ ...rest, allowOrigins, timeout, retries }, "the options");
    // The listener runs only once the module has returned, since it may call the module itself.
    const report = (kind: string, detail: string): void => queueMicrotask(() => onStep({ kind, detail }));
    const open = async (): Promise<Connection> => {
      const host = instance();
      const task = host.run((wasm) => wasm.Client.connect(url, settings, new Fetcher(send), report));
      return [host, await host.finish(task)];
    };
    return new Client(open, await open());
  }

  private constructor(open: () => Promise<Connection>, connection: Connection) {
    const [host, client] = connection;
    this.#open = open;
    this.#connection = connection;
    this.skills = JSON.parse(host.run(() => client.skills())) as Skill[];
  }

  /** Calls a skill with arguments in JSON: a value, or its text. `Result` is your word for its schema. */
  async call<Result = unknown>(
    skill: string,
    args: object | string = {},
    options: CallOptions = {},
  ): Promise<Answer<Result>> {
    const input = [text(skill, "the skill"), jsonText(args, "the arguments")] as const;
    return this.#exchange((wasm) => wasm.Request.json(...input), options);
  }

  /** Asks in words. A change that rests on a guess is refused, with its exact wording as `suggestion`. */
  async ask(words: string, options: AskOptions = {}): Promise<Answer> {
    const input = text(words, "the request");
    return this.#exchange((wasm) => wasm.Request.words(input), options);
  }

  /** Sends a message in RDF. Text is Turtle unless `mediaType` says otherwise. */
  async send(message: Rdf, options: CallOptions & { readonly mediaType?: string } = {}): Promise<Answer> {
    const { mediaType, ...rest } = options;
    const input = source(message, mediaType);
    return this.#exchange((wasm) => wasm.Request.rdf(...input), rest);
  }

  /** The preferred protocol of a skill. */
  async protocol(skill: string): Promise<Protocol> {
    const name = text(skill, "the skill");
    while (this.#connection[0].hasTrapped) this.#connection = await this.#open();
    const [host, client] = this.#connection;
    return Protocol.load(host.run(() => client.protocolOf(name)));
  }

  async #exchange<Result>(begin: (wasm: Wasm) => Exports.Request, options: AskOptions): Promise<Answer<Result>> {
    const { protocol, attachment, signal, ...rest } = options;
    const settings = toJson(rest, "the options");
    const content =
      attachment &&
      ([toBytes(attachment.content, "the content"), text(attachment.mediaType, "its mediaType")] as const);
    while (this.#connection[0].hasTrapped) this.#connection = await this.#open();
    const [host, client] = this.#connection;
    if (signal?.aborted) throw new CallError("upstream-failed", "the call was aborted", "no", { cause: signal.reason });

    const pinned = protocol?.use((counterpart) => counterpart);
    const task = host.run((wasm) => {
      const request = pinned ? begin(wasm).under(pinned) : begin(wasm);
      return client.ask(content ? request.attach(...content) : request, settings);
    });
    try {
      return answer(...(await host.finish<[string, Uint8Array?]>(task, signal)));
    } catch (cause) {
      const isTrap = cause instanceof SymbolonError && cause.code === "internal";
      if (!isTrap && !(signal?.aborted && cause === signal.reason)) throw cause;
      const message = `${isTrap ? cause.message : "the call was aborted"}; the action may have run`;
      const { messageId } = rest;
      throw Object.assign(new CallError("outcome-unknown", message, "unknown", { cause }), messageId && { messageId });
    }
  }
}

function warn({ kind, detail }: Step): void {
  if (["warning", "downgrade", "approval"].includes(kind)) console.warn(`symbolon: ${kind}: ${detail}`);
}

function answer<Result>(fields: string, content?: Uint8Array): Answer<Result> {
  const { mediaType, ...found } = JSON.parse(fields) as Omit<Answer, "json"> & { mediaType: string };
  const warnings = new Set(found.warnings);
  let json: unknown = null;
  try {
    json = JSON.parse(found.jsonText ?? "null", (_, value: unknown) => {
      const isRounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
      if (isRounded) warnings.add("A number is too large for JavaScript to hold exactly; jsonText has every digit.");
      return value;
    });
  } catch {
    // The action has run, and a stored document may be of a JSON type without being JSON.
    warnings.add("The content is not JSON, although its type says so.");
  }
  return {
    ...found,
    json: json as Result,
    warnings: [...warnings],
    ...(content && { attachment: { content, mediaType } }),
  };
}
