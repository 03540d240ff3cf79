//! The passes that add to a data graph before it is validated: the ontology, RDFS, then rules.

mod ontology;
mod rdfs;

use std::borrow::Cow;

pub(crate) use ontology::Ontology;
use symbolon_rdf::{Graph, GraphBuilder, Limit, Limits};

use crate::{Inference, Shapes, ValidationError};

impl Shapes {
    /// The graph that [`Shapes::validate`] checks: the data with the ontology, and with what
    /// inference and rules derive. It is the data itself if the compiler was asked for none of them.
    ///
    /// # Errors
    /// If a limit is reached or a rule cannot run.
    pub fn infer<'d>(
        &self,
        data: &'d Graph,
        limits: &Limits,
    ) -> Result<Cow<'d, Graph>, ValidationError> {
        let mut graph = Cow::Borrowed(data);
        if let Some(ontology) = &self.0.ontology {
            let mut builder = GraphBuilder::from(data.clone());
            builder.merge(&ontology.graph);
            graph = Cow::Owned(builder.build());
        }
        if self.0.options.inference == Inference::Rdfs {
            let mut budget = limits.budget(Limit::ValidationSteps, graph.len());
            graph = Cow::Owned(rdfs::closure(&graph, &mut budget)?);
        }
        #[cfg(feature = "sparql")]
        let graph = crate::engine::apply_rules(self, graph, limits)?;
        Ok(graph)
    }
}
