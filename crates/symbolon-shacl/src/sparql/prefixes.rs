//! The prefixes that a query is read with.

use foldhash::HashSet;
use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::vocab::{owl, sh, xsd};
use symbolon_rdf::{Prefixes, TermId, sparql};

use super::Usage;
use crate::ShapesFault;
use crate::compile::{Setting, Source};

/// Prefixes that RDFLib binds unasked, beyond [`Prefixes::common`].
const WELL_KNOWN: [(&str, &str); 10] = [
    ("brick", "https://brickschema.org/schema/Brick#"),
    ("dc", "http://purl.org/dc/elements/1.1/"),
    ("dcat", "http://www.w3.org/ns/dcat#"),
    ("foaf", "http://xmlns.com/foaf/0.1/"),
    ("geo", "http://www.opengis.net/ont/geosparql#"),
    ("odrl", "http://www.w3.org/ns/odrl/2/"),
    ("org", "http://www.w3.org/ns/org#"),
    ("qb", "http://purl.org/linked-data/cube#"),
    ("sosa", "http://www.w3.org/ns/sosa/"),
    ("time", "http://www.w3.org/2006/time#"),
];

impl Usage<'_> {
    /// Those declared at `sh:prefixes/owl:imports*/sh:declare`. A lenient compiler looks further
    /// for any other that the query uses.
    pub(super) fn prefixes(
        &self,
        source: &mut Source<'_>,
        text: &str,
    ) -> Result<Prefixes, ShapesFault> {
        let mut prefixes = self.declared_prefixes(source)?;
        if source.options.lenient {
            for prefix in sparql::undeclared_prefixes(text, &prefixes) {
                if let Some(namespace) = self.fallback(source, prefix)? {
                    let cause = format!(
                        "has a query that does not declare {prefix}:, which is read as <{namespace}>"
                    );
                    source.take_liberty(self.owner, cause);
                    prefixes.insert(prefix, namespace);
                }
            }
        }
        Ok(prefixes)
    }

    fn declared_prefixes(&self, source: &mut Source<'_>) -> Result<Prefixes, ShapesFault> {
        let mut prefixes = Prefixes::new();
        let mut seen = HashSet::default();
        let mut pending: Vec<_> = source.all(self.text.shape, sh::PREFIXES).collect();
        while let Some(Setting { value: holder, .. }) = pending.pop() {
            source.budget.spend(1)?;
            if !seen.insert(holder) {
                continue;
            }
            pending.extend(source.all(holder, owl::IMPORTS));
            for declare in source.all(holder, sh::DECLARE) {
                let (prefix, namespace) = declaration(source, declare.value)?;
                match prefixes.get(prefix) {
                    None => prefixes.insert(prefix, namespace),
                    Some(earlier) if earlier == namespace => {}
                    Some(_) => {
                        let cause = format!("its query has two namespaces for {prefix}:");
                        let setting = Setting { shape: self.owner, ..declare };
                        source.liberty(setting, &cause, "the nearer is taken")?;
                    }
                }
            }
        }
        Ok(prefixes)
    }

    /// The query's own file comes first, since files may bind one prefix differently.
    fn fallback(
        &self,
        source: &mut Source<'_>,
        prefix: &str,
    ) -> Result<Option<String>, ShapesFault> {
        let graph = source.graph;
        if let Some(namespace) =
            source.file_of(self.text).and_then(|file| file.prefixes().get(prefix))
        {
            return Ok(Some(namespace.to_owned()));
        }
        source.budget.spend(source.uses(sh::PREFIX).count() as u64)?;
        let declared = (source.uses(sh::PREFIX).filter(|it| graph.text(it.value) == prefix))
            .find_map(|it| source.all(it.shape, sh::NAMESPACE_PROPERTY).next());
        let namespace = (declared.map(|it| graph.text(it.value)))
            .or_else(|| source.prefixes.get(prefix))
            .or_else(|| WELL_KNOWN.iter().find(|(name, _)| *name == prefix).map(|known| known.1));
        Ok(namespace.map(str::to_owned))
    }
}

fn declaration<'g>(
    source: &mut Source<'g>,
    node: TermId,
) -> Result<(&'g str, &'g str), ShapesFault> {
    let prefix = source.text(source.exactly_one(node, sh::PREFIX)?, xsd::STRING)?;
    let namespace = source.exactly_one(node, sh::NAMESPACE_PROPERTY)?;
    if let TermRef::NamedNode(_) = source.term(namespace)? {
        source.liberty(
            namespace,
            &source.expectation(namespace, "a literal"),
            "the IRI is taken",
        )?;
    } else {
        source.literal(namespace)?;
    }
    Ok((prefix, source.graph.text(namespace.value)))
}
