//! RDF intents, hash-pinned SHACL Protocol Documents, the upgrade handshake and the gate.
