//! Knowledge Services over HTTP: OWL classification, SHACL validation and SPARQL rules.
