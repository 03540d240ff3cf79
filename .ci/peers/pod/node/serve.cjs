// Node Solid Server with one pod, at its root. Usage: serve.cjs INSTALLED_IN DATA_FOLDER PORT OWNER
// Its own issuer gives a program no token for a WebID, so the owner's WebID is on another server.
const { mkdirSync, rmSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

const [home, folder, port, owner] = process.argv.slice(2);
const root = join(folder, "pod");
mkdirSync(root, { recursive: true });
writeFileSync(
  join(root, ".acl"),
  `@prefix acl: <http://www.w3.org/ns/auth/acl#> .
<#owner> a acl:Authorization ; acl:agent <${new URL(owner)}> ; acl:accessTo </> ; acl:default </> ;
  acl:mode acl:Read, acl:Write, acl:Control .
`,
);

// Where it finds no home page, the server writes one and replaces the root's rules with its own.
const page = join(root, "index.html");
writeFileSync(page, "");

require(join(home, "node_modules/solid-server"))
  .createServer({
    root,
    port,
    serverUri: `http://localhost:${port}`,
    configPath: join(folder, "config"),
    dbPath: join(folder, "db"),
    live: true,
  })
  .listen(port, "127.0.0.1", () => rmSync(page));
