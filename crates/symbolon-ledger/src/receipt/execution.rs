//! Reading a call's lineage back from its receipt's graph.

use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::vocab::{dcterms, prov};

use super::details::text_of;
use super::{Details, Receipt, ReceiptError};

/// What a call used, and what it gave.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Execution {
    /// Its input, models and services, each by its identifier or else its IRI.
    pub used: Vec<String>,
    /// The values in its result, as far as the receipt keeps them.
    pub results: Vec<String>,
}

impl Receipt {
    /// The call's lineage, if the receipt has one.
    pub fn execution(&self) -> Result<Option<Execution>, ReceiptError> {
        let graph = self.signed.graph()?;
        Ok(Execution::read(&Details::read(&graph)?, &graph))
    }
}

impl Execution {
    pub(super) fn read(details: &Details, graph: &Graph) -> Option<Self> {
        let execution = NamedNodeRef::new_unchecked(details.execution.as_deref()?);
        let used = graph.objects_of(execution, prov::USED);
        let used = used.map(|it| graph.objects_of(it, dcterms::IDENTIFIER).next().unwrap_or(it));
        let results = graph.objects_of(execution, prov::GENERATED);
        let results = results.flat_map(|result| graph.objects_of(result, dcterms::HAS_PART));
        Some(Self {
            used: used.map(|term| text_of(term).to_owned()).collect(),
            results: results.map(|term| text_of(term).to_owned()).collect(),
        })
    }
}
