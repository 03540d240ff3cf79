// Calls into the module. WebAssembly cannot unwind, so an instance that has trapped is replaced.

import { SymbolonError, errorFrom } from "./errors.js";
import { type Exports, glue } from "./wasm/glue.js";

export type Wasm = ReturnType<typeof glue>;

let compiled: WebAssembly.Module;
let current: Instance | undefined;

/** Each entry point gives the module before anything else runs. */
export function useModule(module: WebAssembly.Module): void {
  compiled = module;
}

/** The instance for new work. */
export function instance(): Instance {
  if (current === undefined || current.hasTrapped) current = new Instance();
  return current;
}

type Functions = {
  [Name in keyof Wasm as Wasm[Name] extends (...values: never) => unknown ? Name : never]: Wasm[Name];
};

/** Calls one of the module's functions. */
export function invoke<Name extends keyof Functions>(
  name: Name,
  ...values: Parameters<Functions[Name]>
): ReturnType<Functions[Name]> {
  return instance().run((wasm) => Reflect.apply(wasm[name], undefined, values) as ReturnType<Functions[Name]>);
}

export class Instance {
  hasTrapped = false;
  readonly #wasm = glue();

  constructor() {
    this.#wasm.initSync({ module: compiled });
  }

  /** Runs work that only calls the module, so that whatever it throws is a failure or a trap. */
  run<T>(work: (wasm: Wasm) => T): T {
    if (this.hasTrapped) throw new SymbolonError("internal", "the WebAssembly instance failed in other work");
    try {
      return work(this.#wasm);
    } catch (thrown) {
      if (typeof thrown === "string") throw errorFrom(thrown);
      this.hasTrapped = true;
      throw new SymbolonError("internal", `the WebAssembly instance failed: ${String(thrown)}`, { cause: thrown });
    }
  }

  /** Polls a task until it ends, or until the signal cancels it. */
  async finish<T>(task: Exports.Task, signal?: AbortSignal): Promise<T> {
    let wake = (): void => {};
    const onWake = (): void => wake();
    signal?.addEventListener("abort", onWake);
    try {
      for (;;) {
        signal?.throwIfAborted();
        const woken = new Promise<void>((resolve) => (wake = resolve));
        const result = this.run(() => task.poll(onWake) as T | undefined);
        if (result !== undefined) return result;
        await woken;
      }
    } finally {
      signal?.removeEventListener("abort", onWake);
      if (!this.hasTrapped) this.run(() => task.free());
    }
  }
}
