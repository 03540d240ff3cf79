// The entry point for browsers. Bundlers know this form of URL, and copy the file.

import { useModule } from "./instance.js";

const response = await fetch(new URL("./symbolon.wasm", import.meta.url));
try {
  // Compiling as it arrives would need the server to know the media type.
  useModule(await WebAssembly.compile(await response.arrayBuffer()));
} catch (cause) {
  throw new Error(`cannot load ${response.url}, which answered ${response.status}: ${String(cause)}`, { cause });
}

export * from "./index.js";
