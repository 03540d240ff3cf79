// Makes the WebAssembly instance fail, as a panic would.

import assert from "node:assert/strict";

import { SymbolonError, buildShapeForIntent } from "symbolon";

/** No input is known to trap, so the host fails while the module hands it an error's text. */
export function trap(): void {
  const { decode } = TextDecoder.prototype;
  TextDecoder.prototype.decode = () => {
    throw new RangeError("the host is out of memory");
  };
  try {
    assert.throws(
      () => buildShapeForIntent("ponder" as never),
      (error) => error instanceof SymbolonError && error.code === "internal",
    );
  } finally {
    TextDecoder.prototype.decode = decode;
  }
}
