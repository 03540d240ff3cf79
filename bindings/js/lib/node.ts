// The entry point for Node.js. It does not await, so that `require` can load it too.

import { readFileSync } from "node:fs";

import { useModule } from "./instance.js";

useModule(new WebAssembly.Module(readFileSync(new URL("./symbolon.wasm", import.meta.url))));

export * from "./index.js";
