// Agents that `symbolon serve` runs, and the service behind the shop.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

import { freeAddress, inCheckout, listen, newFolder, symbolon, variable } from "./support.js";

export interface Agent {
  readonly url: string;
  readonly folder: string;
  stop(): Promise<void>;
}

export interface Shop extends Agent {
  readonly token: string;
  /** The method and path of each request that has reached the service. */
  readonly requests: string[];
}

export const ORDER = { body: { items: [{ tea: "Assam", grams: 100 }] } };

const RULES = `
[[allow]]
callers = ["app"]
capabilities = ["createOrder", "getOrder", "listOrders"]

[[allow]]
callers = ["app"]
capabilities = ["cancelOrder"]
approvers = ["local"]
`;

async function serve(folder: string): Promise<Agent> {
  const command = variable("SYMBOLON_TEST_COMMAND");
  const address = await freeAddress();
  const child = spawn(command, ["serve", folder, "--listen", address], { stdio: ["ignore", "pipe", "ignore"] });
  const exit = once(child, "exit");
  process.on("exit", () => child.kill());
  const stop = async (): Promise<void> => {
    child.kill();
    await exit;
  };
  for await (const line of createInterface(child.stdout)) {
    if (line.includes("http://")) return { url: `http://${address}`, folder, stop };
  }
  assert.fail(`the agent in ${folder} did not start`);
}

export async function startPizzeria(): Promise<Agent> {
  const folder = join(newFolder(), "pizzeria");
  await symbolon("init", folder);
  return serve(folder);
}

/** The example shop. The caller `app` may order, and needs approval to cancel. */
export async function startShop(publicUrl?: string): Promise<Shop> {
  const requests: string[] = [];
  // Orders are kept as text, so that one can have an id that a double cannot hold.
  const orders = new Map([
    ["/orders/98", '{"id": 9007199254740993, "status": "open", "items": []}'],
    ["/orders/99", '{"id": 99, "status": "mislaid", "items": []}'],
  ]);
  let lastId = 0;
  const service = await listen(async (request, response) => {
    const { method, url = "" } = request;
    requests.push(`${method} ${url}`);
    const reply = (status: number, json: string): unknown =>
      response.writeHead(status, { "content-type": "application/json" }).end(json);
    if (method === "DELETE") return response.writeHead(204).end();
    if (method === "POST") {
      const order = JSON.stringify({ id: ++lastId, status: "open", ...JSON.parse(await text(request)) });
      orders.set(`/orders/${lastId}`, order);
      return reply(201, order);
    }
    const order = orders.get(url);
    return order ? reply(200, order) : reply(404, '{"detail": "no such order"}');
  });

  const folder = join(newFolder(), "shop");
  await symbolon("init", folder, "--openapi", inCheckout("examples/shop/openapi.yaml"), "--base-url", service.url);
  const settings = join(folder, "agent.toml");
  if (publicUrl) writeFileSync(settings, `public_url = "${publicUrl}"\n${readFileSync(settings, "utf8")}`);
  appendFileSync(settings, RULES);
  const token = await symbolon("token", "new", folder, "app");
  return { ...(await serve(folder)), token, requests };
}

export function publicKey(agent: Agent): string {
  return readFileSync(join(agent.folder, ".state/signing-key.pub.pem"), "utf8");
}
