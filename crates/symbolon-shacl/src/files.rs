//! The files that a shapes graph or an ontology is made of.

use std::borrow::Cow;
use std::sync::OnceLock;

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{owl, rdf, sh};
use symbolon_rdf::{Document, Graph, GraphBuilder, IdTriple, Lines, Prefixes};

use crate::{TermSet, Warning, vocabulary};

/// One file of shapes, or of an ontology.
#[derive(Debug, Clone)]
pub struct SourceFile {
    name: String,
    document: Document,
    locations: Vec<NamedNode>,
    /// The text and its base.
    text: Option<(String, Option<NamedNode>)>,
    lines: OnceLock<Lines>,
}

impl SourceFile {
    /// A document, and what messages call it.
    pub fn new(name: impl Into<String>, document: Document) -> Self {
        let name = name.into();
        Self { name, document, locations: Vec::new(), text: None, lines: OnceLock::new() }
    }

    /// Says that an `owl:imports` of this IRI means this file.
    #[must_use]
    pub fn located_at(mut self, iri: NamedNode) -> Self {
        self.locations.push(iri);
        self
    }

    /// Gives the text and the base that the document was read with. If it is Turtle, TriG or
    /// N-Triples, a fault then names its line.
    #[must_use]
    pub fn with_text(mut self, text: impl Into<String>, base: Option<NamedNode>) -> Self {
        self.text = Some((text.into(), base));
        self
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    #[cfg(feature = "sparql")]
    pub(crate) fn base(&self) -> Option<NamedNodeRef<'_>> {
        self.text.as_ref()?.1.as_ref().map(NamedNode::as_ref)
    }

    pub(crate) fn prefixes(&self) -> &Prefixes {
        &self.document.prefixes
    }

    /// The triples about a node, or only the one with this predicate and object.
    pub(crate) fn statements(
        &self,
        subject: TermRef<'_>,
        property: Option<(NamedNodeRef<'_>, TermRef<'_>)>,
    ) -> Vec<IdTriple> {
        let graph = &self.document.graph;
        let wanted = property.map(|(predicate, object)| (graph.id(predicate), graph.id(object)));
        let triples = graph.id(subject).map_or(&[][..], |subject| graph.outgoing(subject));
        let is_wanted = |triple: &&IdTriple| {
            wanted.is_none_or(|wanted| wanted == (Some(triple.predicate), Some(triple.object)))
        };
        triples.iter().filter(is_wanted).copied().collect()
    }

    /// The first line that holds one of these triples, or describes its blank object.
    pub(crate) fn line(&self, triples: &[IdTriple]) -> Option<usize> {
        let (graph, (text, base)) = (&self.document.graph, self.text.as_ref()?);
        let base = base.as_ref().map(NamedNode::as_ref);
        let lines = self.lines.get_or_init(|| Lines::of_turtle(text, base, graph));
        let nested = triples.iter().filter(|triple| graph.term(triple.object).is_blank_node());
        let nested = nested.flat_map(|triple| graph.outgoing(triple.object));
        triples.iter().chain(nested).filter_map(|&triple| lines.get(triple)).min()
    }
}

/// Files that form one graph, with their blank nodes kept apart.
#[derive(Debug, Clone, Default)]
pub struct SourceFiles(pub(crate) Vec<SourceFile>);

impl SourceFiles {
    /// Adds what the files import, and what that imports. `load` is asked once for each
    /// `owl:imports` that no file answers, and gives `None` for one that it does not have.
    ///
    /// # Errors
    /// The first error of `load`.
    pub fn follow_imports<E>(
        &mut self,
        mut load: impl FnMut(NamedNodeRef<'_>) -> Result<Option<SourceFile>, E>,
    ) -> Result<(), E> {
        let mut asked = TermSet::default();
        while let Some(iri) = self.missing_imports().into_iter().find(|iri| !asked.contains(iri)) {
            asked.insert(iri.as_ref().into());
            let Some(file) = load(iri.as_ref())? else { continue };
            // Two IRIs may lead to one file, whose blank shapes must not run twice.
            let is_same = |known: &&mut SourceFile| {
                known.locations.iter().any(|location| file.locations.contains(location))
            };
            match self.0.iter_mut().find(is_same) {
                Some(known) => known.locations.push(iri),
                None => self.0.push(file.located_at(iri)),
            }
        }
        Ok(())
    }

    /// The prefixes of all the files. Of two bindings, the later one holds.
    pub fn prefixes(&self) -> Prefixes {
        self.0.iter().flat_map(|file| file.prefixes().iter()).collect()
    }

    pub(crate) fn graph(&self) -> Cow<'_, Graph> {
        if let [only] = &self.0[..] {
            return Cow::Borrowed(&only.document.graph);
        }
        let mut builder = GraphBuilder::new();
        for file in &self.0 {
            builder.merge(&file.document.graph);
        }
        Cow::Owned(builder.build())
    }

    pub(crate) fn locations(&self) -> impl Iterator<Item = &NamedNode> {
        self.0.iter().flat_map(|file| &file.locations)
    }

    pub(crate) fn missing_imports(&self) -> Vec<NamedNode> {
        let graphs = Vec::from_iter(self.0.iter().map(|file| &file.document.graph));
        missing_imports(&graphs, &Vec::from_iter(self.locations()))
    }

    /// What the reader said of each file.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = Warning> {
        self.0.iter().flat_map(|SourceFile { name, document, .. }| {
            document.warnings.iter().map(move |text| Warning::Reading(format!("{name}: {text}")))
        })
    }
}

impl FromIterator<SourceFile> for SourceFiles {
    fn from_iter<I: IntoIterator<Item = SourceFile>>(files: I) -> Self {
        Self(files.into_iter().collect())
    }
}

/// The imports that name none of the graphs, by location, ontology IRI or version IRI.
pub(crate) fn missing_imports(graphs: &[&Graph], locations: &[&NamedNode]) -> Vec<NamedNode> {
    let imports = graphs.iter().flat_map(|graph| graph.triples_of(owl::IMPORTS));
    let imports: TermSet = imports.map(|triple| triple.object).collect();
    let is_held = |iri: &NamedNode| {
        vocabulary::NAMESPACE.trim_end_matches('#') == iri.as_str().trim_end_matches('#')
            || locations.contains(&iri)
            || graphs.iter().any(|graph| {
                graph.has(iri, rdf::TYPE, owl::ONTOLOGY)
                    || graph.objects_of(iri, sh::DECLARE).next().is_some()
                    || graph.subjects_of(owl::VERSION_IRI, iri).next().is_some()
            })
    };
    let iris = imports.members().iter().filter_map(|term| NamedNode::try_from(term.clone()).ok());
    iris.filter(|iri| !is_held(iri)).collect()
}
