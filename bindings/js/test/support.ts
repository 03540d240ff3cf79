// What the tests share. `.ci/check-js` sets the variables.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { type RequestListener, type Server, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

import { Parser, type Quad } from "n3";

export function variable(name: string): string {
  return process.env[name] ?? assert.fail(`${name} is not set`);
}

/** A path in the checkout. */
export function inCheckout(path: string): string {
  return join(variable("SYMBOLON_TEST_CHECKOUT"), path);
}

export function shared(path: string): string {
  return readFileSync(inCheckout(join("../shared", path)), "utf8");
}

/** A new folder, from which the package can be imported. */
export function newFolder(): string {
  return resolve(mkdtempSync("scratch-"));
}

export const run = promisify(execFile);

/** What the command prints. */
export async function symbolon(...words: string[]): Promise<string> {
  return (await run(variable("SYMBOLON_TEST_COMMAND"), words)).stdout;
}

/** Quads from a library that is not ours. */
export function parse(text: string): Quad[] {
  return new Parser().parse(text);
}

/** Serves on a free port of loopback. */
export async function listen(handler: RequestListener): Promise<{ url: string; server: Server }> {
  const server = createServer(handler).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}

/** The address of a port of loopback that nothing listens on. */
export async function freeAddress(): Promise<string> {
  const { url, server } = await listen(() => {});
  await once(server.close(), "close");
  return new URL(url).host;
}

export const PREFIXES = `
  PREFIX a2a: <https://w3id.org/jeswr/a2a#>
  PREFIX schema: <https://schema.org/>
  PREFIX sh: <http://www.w3.org/ns/shacl#>
  PREFIX : <urn:example:>
`;
