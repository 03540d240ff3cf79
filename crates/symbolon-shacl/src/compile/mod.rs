//! From a shapes graph to [`Shapes`].

mod constraints;
mod discovery;
mod paths;
mod plan;
mod shape;
mod source;

use std::sync::Arc;

use foldhash::HashMap;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::vocab::{owl, rdf, rdfs, sh};
use symbolon_rdf::{Graph, Limits, Prefixes, TermId};

use crate::pattern::Patterns;
use crate::shapes::Compiled;
use crate::{ShapeId, Shapes, ShapesError, TermSet, Warning, unknown_terms, vocabulary};
pub(crate) use source::{Setting, Source};

/// The slots of the two constants that every validation may need.
pub(crate) const TYPE_SLOT: u32 = 0;
pub(crate) const SUBCLASS_SLOT: u32 = 1;

/// Options for compiling shapes.
///
/// ```
/// use symbolon_rdf::{Limits, Reader, Syntax};
/// use symbolon_shacl::Compiler;
///
/// let limits = Limits::peer();
/// let turtle = b"<urn:Shape> <http://www.w3.org/ns/shacl#dataType> <urn:Money> .";
/// let graph = Reader::message(&limits).graph(turtle, Syntax::Turtle)?;
/// let error = Compiler::new(&limits).strict().compile(&graph).unwrap_err();
/// assert_eq!(error.to_string(), "sh:dataType is not a SHACL term; did you mean sh:datatype?");
/// # Ok::<_, Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Compiler {
    limits: Limits,
    strict: bool,
    prefixes: Prefixes,
    documents: Vec<NamedNode>,
}

impl Compiler {
    /// A compiler for shapes that you trust: it runs their SPARQL, if the feature is on, and only
    /// warns of terms that SHACL does not define.
    pub fn new(limits: &Limits) -> Self {
        Self { limits: *limits, strict: false, prefixes: Prefixes::common(), documents: Vec::new() }
    }

    /// For a stranger's shapes: refuses all but SHACL Core, and any term that SHACL does not define.
    #[must_use]
    pub fn strict(mut self) -> Self {
        self.strict = true;
        self
    }

    /// Adds prefixes with which errors and messages shorten IRIs.
    #[must_use]
    pub fn prefixes(mut self, prefixes: &Prefixes) -> Self {
        self.prefixes.extend(prefixes.iter());
        self
    }

    /// Says that the graph holds the document at this IRI, so that importing it needs no warning.
    #[must_use]
    pub fn holding(mut self, document: NamedNode) -> Self {
        self.documents.push(document);
        self
    }

    /// Checks and compiles every shape in the graph, typed or not, used or not.
    ///
    /// # Errors
    /// If a shape is ill-formed or cannot run, or a limit is reached.
    pub fn compile(&self, graph: &Graph) -> Result<Shapes, ShapesError> {
        let mut warnings = self.check_vocabulary(graph)?;
        warnings.extend(self.missing_imports(graph).into_iter().map(Warning::Import));
        let mut source = Source::new(graph, &self.prefixes, &self.limits);
        discovery::refuse_extensions(&mut source, self.strict)?;
        let nodes = discovery::shape_nodes(&mut source)?;

        let mut reader = ShapeReader {
            ids: nodes.iter().copied().zip((0..).map(ShapeId)).collect(),
            constants: [rdf::TYPE.into(), rdfs::SUB_CLASS_OF.into()].into_iter().collect(),
            patterns: Patterns::default(),
            classes: source.instances(rdfs::CLASS)?,
            #[cfg(feature = "sparql")]
            queries: crate::sparql::Queries::read(&mut source)?,
            source,
        };
        let mut shapes =
            nodes.iter().map(|&node| reader.shape(node)).collect::<Result<Vec<_>, _>>()?;
        plan::assign(&mut shapes, &nodes, &reader.source)?;
        warnings.extend(reader.source.warnings);

        let ids = (0..).map(ShapeId).zip(&shapes);
        Ok(Shapes(Arc::new(Compiled {
            targeted: ids
                .filter(|(_, shape)| !shape.targets.is_empty())
                .map(|(id, _)| id)
                .collect(),
            nodes: nodes.iter().map(|&node| graph.term(node)).collect(),
            shapes,
            constants: reader.constants,
            warnings,
            prefixes: self.prefixes.clone(),
        })))
    }

    fn check_vocabulary(&self, graph: &Graph) -> Result<Vec<Warning>, ShapesError> {
        let mut unknown = unknown_terms(graph).take(source::MOST_WARNINGS);
        if self.strict
            && let Some(term) = unknown.next()
        {
            return Err(ShapesError::UnknownTerm(term));
        }
        Ok(unknown.map(Warning::UnknownTerm).collect())
    }

    fn missing_imports(&self, graph: &Graph) -> Vec<NamedNode> {
        let imports: TermSet = graph.triples_of(owl::IMPORTS).map(|triple| triple.object).collect();
        let is_held = |iri: &NamedNode| {
            vocabulary::NAMESPACE.trim_end_matches('#') == iri.as_str().trim_end_matches('#')
                || self.documents.contains(iri)
                || graph.has(iri, rdf::TYPE, owl::ONTOLOGY)
                || graph.objects_of(iri, sh::DECLARE).next().is_some()
                || graph.subjects_of(owl::VERSION_IRI, iri).next().is_some()
        };
        let iris =
            imports.members().iter().filter_map(|term| NamedNode::try_from(term.clone()).ok());
        iris.filter(|iri| !is_held(iri)).collect()
    }
}

/// What reading one shape after another needs to keep.
struct ShapeReader<'g> {
    source: Source<'g>,
    ids: HashMap<TermId, ShapeId>,
    constants: TermSet,
    patterns: Patterns<'g>,
    /// The instances of `rdfs:Class`, sorted.
    classes: Vec<TermId>,
    #[cfg(feature = "sparql")]
    queries: crate::sparql::Queries,
}
