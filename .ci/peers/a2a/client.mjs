// Talks to an agent in words, verifies the pin of its offer, and sends RDF. Prints both tasks as JSON.
// Usage: client.mjs URL BINDING WORDS TURTLE

import { createHash, randomUUID } from 'node:crypto';
import { Message, Task } from '@a2a-js/sdk';
import { ClientFactory, ClientFactoryOptions, ServiceParameters, withA2AExtensions } from '@a2a-js/sdk/client';
import { Parser } from 'n3';
import rdfCanonize from 'rdf-canonize';

const EXT = 'https://w3id.org/jeswr/a2a-rdf/v1';
const [url, binding, words, turtle] = process.argv.slice(2);

const options = ClientFactoryOptions.createFrom(ClientFactoryOptions.default, { preferredTransports: [binding] });
const client = await new ClientFactory(options).createFromUrl(url);

async function send(fields) {
  const message = Message.fromJSON({ messageId: randomUUID(), role: 'ROLE_USER', ...fields });
  const serviceParameters = ServiceParameters.create(withA2AExtensions(EXT));
  return Task.toJSON(await client.sendMessage({ message }, { serviceParameters }));
}

async function hashOf(source) {
  const response = await fetch(source, { headers: { accept: 'text/turtle' } });
  const quads = new Parser({ format: 'text/turtle' }).parse(await response.text());
  const canonical = await rdfCanonize.canonize(quads, { algorithm: 'RDFC-1.0' });
  return `sha256:${createHash('sha256').update(canonical).digest('hex')}`;
}

const first = await send({ parts: [{ text: words }] });
const offer = first.status.message.parts.find((part) => part.data?.kind === 'upgrade-offer').data;

const hash = await hashOf(offer.protocolSource);
if (hash !== offer.protocolHash) {
  throw new Error(`${offer.protocolSource} has the hash ${hash}, not ${offer.protocolHash}`);
}

const label = (kind) => ({ [`${EXT}/kind`]: kind, [`${EXT}/protocolHash`]: hash });
const isPaused = first.status.state === 'TASK_STATE_INPUT_REQUIRED';
const second = await send({
  ...(isPaused && { taskId: first.id, contextId: first.contextId }),
  extensions: [EXT],
  parts: [
    {
      data: { kind: 'upgrade-response', protocolHash: hash, accept: true },
      mediaType: 'application/json',
      metadata: label('upgrade-response'),
    },
    { text: turtle, mediaType: 'text/turtle', metadata: label('intent') },
  ],
});

console.log(JSON.stringify({ words: first, offer, hash, rdf: second }));
