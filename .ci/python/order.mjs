// Calls orders.py through the installed npm package, with a retry and with a bad argument.

import assert from "node:assert/strict";

import { Client } from "symbolon";

const client = await Client.connect(process.argv[2], { token: process.env.TOKEN });
const count = async () => (await client.call("countOrders", {})).json;
const order = { item: "tea", quantity: 2 };

const before = await count();
const first = await client.call("placeOrder", order, { messageId: "from-node" });
const retry = await client.call("placeOrder", order, { messageId: "from-node" });
assert.deepEqual(first.json, { number: before + 1, ...order });
assert.deepEqual([retry.json, retry.receipt], [first.json, first.receipt]);

const refusal = { code: "not-conforming", ran: "no", message: /\/quantity/ };
await assert.rejects(client.call("placeOrder", { ...order, quantity: 0 }), refusal);
assert.equal(await count(), before + 1);
