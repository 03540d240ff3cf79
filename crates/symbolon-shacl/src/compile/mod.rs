//! From a shapes graph to [`Shapes`].

mod constraints;
mod discovery;
mod faults;
mod ill_formed;
mod paths;
mod plan;
mod shape;
mod source;
mod warnings;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::vocab::{rdf, rdfs};
use symbolon_rdf::{Graph, Limit, Limits, Prefixes, TermId};

use crate::files::missing_imports;
use crate::inference::Ontology;
use crate::pattern::Patterns;
use crate::shapes::Compiled;
use crate::{
    Options, ShapeId, Shapes, ShapesError, ShapesFault, ShapesFaults, SourceFiles, TermSet,
    Warning, unknown_terms,
};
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
    options: Options,
    ontology: Option<Arc<Ontology>>,
}

impl Compiler {
    /// A compiler for shapes that you trust: it runs their SPARQL, if the feature is on, and only
    /// warns of terms that SHACL does not define.
    pub fn new(limits: &Limits) -> Self {
        Self {
            limits: *limits,
            strict: false,
            prefixes: Prefixes::common(),
            documents: Vec::new(),
            options: Options::default(),
            ontology: None,
        }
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

    /// Sets how the shapes are read and run. A [strict](Compiler::strict) compiler ignores this.
    #[must_use]
    pub fn options(mut self, options: Options) -> Self {
        self.options = options;
        self
    }

    /// Sets the ontology that is added to each data graph: the files' RDFS and OWL statements, and
    /// all that they say of each `owl:NamedIndividual`. A strict compiler ignores this.
    #[must_use]
    pub fn ontology(mut self, files: &SourceFiles) -> Self {
        self.ontology = (!files.0.is_empty()).then(|| Arc::new(Ontology::of(files)));
        self
    }

    /// Checks and compiles every shape in the graph, typed or not, used or not.
    ///
    /// # Errors
    /// If a shape is ill-formed or cannot run, or a limit is reached.
    pub fn compile(&self, graph: &Graph) -> Result<Shapes, ShapesError> {
        let no_files = SourceFiles::default();
        let mut source = self.source(graph, &no_files, &self.prefixes);
        source.lists_faults = false;
        self.read(source, &no_files).map_err(|faults| faults.first.error)
    }

    /// Compiles files as one shapes graph, and goes on after a fault to find the others.
    ///
    /// # Errors
    /// Every fault with its file and line, or the limit that was reached.
    pub fn compile_files(&self, files: &SourceFiles) -> Result<Shapes, ShapesFaults> {
        let mut prefixes = self.prefixes.clone();
        prefixes.extend(files.prefixes().iter());
        self.read(self.source(&files.graph(), files, &prefixes), files)
    }

    fn source<'g>(
        &'g self,
        graph: &'g Graph,
        files: &'g SourceFiles,
        prefixes: &'g Prefixes,
    ) -> Source<'g> {
        let mut options = if self.strict { Options::default() } else { self.options };
        options.advanced &= cfg!(feature = "sparql");
        Source {
            graph,
            limits: &self.limits,
            options,
            budget: self.limits.budget(Limit::ValidationSteps, graph.len()),
            prefixes,
            files: &files.0,
            strict: self.strict,
            lists_faults: true,
            faults: Vec::new(),
            deferred: Vec::new(),
            warnings: warnings::Warnings::default(),
            checks_not_run: 0,
        }
    }

    fn read(&self, mut source: Source<'_>, files: &SourceFiles) -> Result<Shapes, ShapesFaults> {
        let graph = source.graph;
        let mut warnings = Vec::from_iter(files.warnings());
        warnings.extend(check_vocabulary(&mut source)?);
        let held = Vec::from_iter(self.documents.iter().chain(files.locations()));
        warnings.extend(missing_imports(&[graph], &held).into_iter().map(Warning::Import));
        discovery::refuse_extensions(&mut source)?;
        let nodes = discovery::shape_nodes(&mut source)?;

        let mut reader = ShapeReader::new(source, &nodes)?;
        let mut shapes =
            nodes.iter().map(|&node| reader.shape(node)).collect::<Result<Vec<_>, _>>()?;
        #[cfg(feature = "sparql")]
        let rules = reader.rules()?;
        plan::assign(&mut shapes, &nodes, &mut reader.source)?;

        let source = &mut reader.source;
        let mut faults = in_order(std::mem::take(&mut source.faults));
        if let Some(first) = faults.next() {
            return Err(ShapesFaults { first, others: faults.collect() });
        }
        warnings.extend(source.warnings.list(|shape| source.name(shape)));
        for fault in in_order(std::mem::take(&mut source.deferred)) {
            source.checks_not_run += 1;
            warnings.push(Warning::Unreached(Box::new(fault)));
        }
        let ontology = self.ontology.clone().filter(|_| !self.strict);
        warnings.extend(ontology.iter().flat_map(|ontology| ontology.warnings.clone()));

        let ids = (0..).map(ShapeId).zip(&shapes);
        Ok(Shapes(Arc::new(Compiled {
            targeted: ids.filter(|(_, shape)| shape.has_targets()).map(|(id, _)| id).collect(),
            nodes: nodes.iter().map(|&node| graph.term(node)).collect(),
            shapes,
            constants: reader.constants,
            warnings,
            checks_not_run: source.checks_not_run,
            prefixes: source.prefixes.clone(),
            options: source.options,
            ontology,
            #[cfg(feature = "sparql")]
            rules,
            #[cfg(feature = "sparql")]
            functions: reader.queries.functions,
        })))
    }
}

/// Each use of an unknown term as a property counts as a check that does not run.
fn check_vocabulary(source: &mut Source<'_>) -> Result<Vec<Warning>, ShapesFault> {
    let graph = source.graph;
    let mut warnings = Vec::new();
    for term in unknown_terms(graph) {
        if source.strict {
            source.refuse(ShapesError::UnknownTerm(term).into())?;
        } else {
            source.checks_not_run += graph.triples_of(term.iri()).count();
            warnings.push(Warning::UnknownTerm(term));
        }
    }
    Ok(warnings)
}

/// The faults by file and line, each once. Those without a place keep their order.
fn in_order(mut faults: Vec<ShapesFault>) -> impl Iterator<Item = ShapesFault> {
    faults.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    let mut seen = HashSet::default();
    faults.into_iter().filter(move |fault| seen.insert(fault.to_string()))
}

/// What reading one shape after another needs to keep.
pub(crate) struct ShapeReader<'g> {
    pub(crate) source: Source<'g>,
    ids: HashMap<TermId, ShapeId>,
    constants: TermSet,
    parameters: constraints::Parameters,
    patterns: Patterns<'g>,
    /// The instances of `rdfs:Class`, sorted.
    classes: Vec<TermId>,
    #[cfg(feature = "sparql")]
    pub(crate) queries: crate::sparql::Queries,
}

impl<'g> ShapeReader<'g> {
    fn new(mut source: Source<'g>, nodes: &[TermId]) -> Result<Self, ShapesFault> {
        Ok(Self {
            ids: nodes.iter().copied().zip((0..).map(ShapeId)).collect(),
            constants: [rdf::TYPE.into(), rdfs::SUB_CLASS_OF.into()].into_iter().collect(),
            parameters: constraints::Parameters::of(source.graph),
            patterns: Patterns::new(source.options.lenient),
            classes: source.instances(rdfs::CLASS)?,
            #[cfg(feature = "sparql")]
            queries: crate::sparql::Queries::read(&mut source)?,
            source,
        })
    }
}
