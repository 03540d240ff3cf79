//! A deterministic Knowledge Agent: discovery from RDF contracts, adapters, continuity and PROV-O lineage.
