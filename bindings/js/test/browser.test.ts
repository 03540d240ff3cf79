// The installed files in Chromium, with an import map and no bundler.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { request as forward } from "node:http";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { ORDER, publicKey, startShop } from "./agents.js";
import { checkExamples, examplesProgram } from "./examples.js";
import { listen, symbolon, variable } from "./support.js";

const PAGE = '<!doctype html><script type="importmap">{"imports": {"symbolon": "/dist/browser.js"}}</script>';

// An agent sends no CORS headers, so it is served under the page's own origin.
const site = await listen(async (request, response) => {
  const { method, headers, url = "" } = request;
  const send = (type: string, body: string | Buffer): unknown => response.setHeader("content-type", type).end(body);
  if (url.startsWith("/agent/")) {
    const upstream = forward(shop.url + url.slice("/agent".length), { method, headers });
    upstream.on("response", (answer) => answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)));
    request.pipe(upstream.on("error", () => response.destroy()));
  } else if (url.startsWith("/dist/")) {
    send(
      url.endsWith(".js") ? "text/javascript" : "application/octet-stream",
      await readFile(`node_modules/symbolon${url}`),
    );
  } else if (url === "/examples.js") {
    send("text/javascript", examplesProgram());
  } else {
    send("text/html", PAGE);
  }
});
const shop = await startShop(`${site.url}/agent/`);
const browser = await chromium.launch({
  executablePath: variable("SYMBOLON_TEST_CHROMIUM"),
  // The browser would otherwise look up its maker's hosts.
  args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
after(() => Promise.all([browser.close(), shop.stop()]));
const page = await browser.newPage();
await page.goto(site.url);

test("the examples of solid-a2a run in Chromium", async () => {
  checkExamples(await page.evaluate(async (path) => (await import(path)).seen as string, "/examples.js"));
});

test("a page calls an agent once under a retry, and checks the export", async () => {
  const [first, again, refusal] = await page.evaluate(
    async ({ token, agentKey, order }) => {
      const { Client } = await import("symbolon");
      const client = await Client.connect(new URL("/agent/", location.href), { token, agentKey });
      const call = (): Promise<unknown> => client.call("createOrder", order, { messageId: "from-a-page" });
      return [await call(), await call(), await client.call("createOrder", {}).catch(({ code, ran }) => [code, ran])];
    },
    { token: shop.token, agentKey: publicKey(shop), order: ORDER },
  );
  assert.deepEqual((first as { json: unknown }).json, { id: 1, status: "open", ...ORDER.body });
  assert.deepEqual(again, first);
  assert.deepEqual(refusal, ["not-conforming", "no"]);
  assert.deepEqual(shop.requests, ["POST /orders"]);

  const file = await symbolon("receipts", "export", shop.folder);
  const found = await page.evaluate(async (text) => (await import("symbolon")).verifyExport(text), file);
  assert.deepEqual([found.verified, found.receipts], [true, 1]);
});
