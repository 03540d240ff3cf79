// Checks and makes signatures of cards with the official SDK.
//
//   cards.mjs verify URL      verifies the agent's card with the key that its header points to
//   cards.mjs sign URL ALG    prints that card signed with a new key, and the key as a JWK and PEM

import { createPublicKey, generateKeyPairSync } from "node:crypto";

import { generateAgentCardSignature, verifyAgentCardSignature } from "@a2a-js/sdk";
import { DefaultAgentCardResolver } from "@a2a-js/sdk/client";

const [command, url, alg] = process.argv.slice(2);
const card = await new DefaultAgentCardResolver().resolve(url);

if (command === "verify") {
  await verifyAgentCardSignature(async (kid, jku) => {
    const { keys } = await (await fetch(jku)).json();
    return createPublicKey({ key: keys.find((key) => key.kid === kid), format: "jwk" });
  })(card);
  console.log("verified");
} else {
  const { publicKey, privateKey } =
    alg === "ES256" ? generateKeyPairSync("ec", { namedCurve: "P-256" }) : generateKeyPairSync("ed25519");
  // These are written or ordered in another way by any form but that of RFC 8785.
  const params = { "\u{1F355}": [1e21, 0.5, 10], "\uFB01": "é\n\u0001", empty: [] };
  card.capabilities.extensions.push({ uri: "urn:example:awkward", params });
  const sign = generateAgentCardSignature(privateKey, { alg, kid: "k", typ: "JOSE" });
  console.log(
    JSON.stringify({
      card: await sign({ ...card, signatures: [] }),
      jwk: publicKey.export({ format: "jwk" }),
      pem: publicKey.export({ format: "pem", type: "spki" }),
    }),
  );
}
