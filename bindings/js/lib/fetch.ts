// HTTP for the module's client, by `fetch`. Its other half is `src/fetch.rs`.

interface RequestHead {
  method: string;
  url: string;
  headers: [string, string][];
}

export class Fetcher {
  readonly #fetch: typeof fetch;

  constructor(send: typeof fetch) {
    this.#fetch = send;
  }

  start(head: string, body: Uint8Array<ArrayBuffer>): Exchange {
    return new Exchange(this.#fetch, JSON.parse(head) as RequestHead, body);
  }
}

/** One request and its response. */
class Exchange {
  readonly #controller = new AbortController();
  readonly #url: string;
  readonly #response: Promise<Response>;
  #reader?: ReadableStreamDefaultReader<Uint8Array>;

  constructor(send: typeof fetch, { method, url, headers }: RequestHead, body: Uint8Array<ArrayBuffer>) {
    this.#url = url;
    const init: RequestInit = {
      method,
      headers,
      body: body.length > 0 ? body : null,
      // The client checks each redirect against the allowed origins, and says itself who is calling.
      redirect: "manual",
      credentials: "omit",
      cache: "no-store",
      signal: this.#controller.signal,
    };
    // A caller's own `fetch` starts only once the module has returned, since it may call the module itself.
    this.#response = Promise.resolve().then(() => send(url, init));
  }

  async head(): Promise<string> {
    try {
      const response = await this.#response;
      if (response.type === "opaqueredirect") throw new Error("it redirects, and a browser does not say where to");
      this.#reader = response.body?.getReader();
      return JSON.stringify({ status: response.status, headers: [...response.headers] });
    } catch (error) {
      throw this.#fault(error, !isFailureToConnect(error));
    }
  }

  async read(): Promise<Uint8Array | undefined> {
    try {
      return (await this.#reader?.read())?.value;
    } catch (error) {
      throw this.#fault(error, true);
    }
  }

  abort(): void {
    this.#controller.abort();
  }

  #fault(error: unknown, mayHaveLeft: boolean): string {
    // The query may hold a secret.
    const [place] = this.#url.split("?");
    const what = mayHaveLeft ? `no answer came from ${place}` : `cannot reach ${place}`;
    return JSON.stringify({ mayHaveLeft, message: `${what}: ${describe(error)}` });
  }
}

/** What Node.js adds to an error. A browser tells nothing, so there any request may have left. */
interface SystemError {
  readonly message?: string;
  readonly cause?: unknown;
  readonly errors?: unknown[];
  readonly syscall?: string;
  readonly code?: string;
}

function isFailureToConnect(error: unknown): boolean {
  const { cause, errors, syscall, code } = (error ?? {}) as SystemError;
  if (syscall === "connect" || syscall === "getaddrinfo" || code === "UND_ERR_CONNECT_TIMEOUT") return true;
  // A name with several addresses fails once for each.
  if (errors?.length) return errors.every(isFailureToConnect);
  return cause !== undefined && isFailureToConnect(cause);
}

function describe(error: unknown): string {
  const { cause, errors, message } = (error ?? {}) as SystemError;
  const inner = cause ?? errors?.[0];
  return inner === undefined ? (message ?? String(error)) : describe(inner);
}
