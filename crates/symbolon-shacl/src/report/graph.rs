//! The report as the graph that SHACL defines.

use foldhash::HashMap;
use symbolon_rdf::oxrdf::{BlankNode, BlankNodeRef, Literal, Term, TermRef};
use symbolon_rdf::vocab::{rdf, sh};
use symbolon_rdf::{Graph, GraphBuilder};

use super::{Report, ValidationResult};
use crate::Path;

impl Report {
    /// The `sh:ValidationReport`. Blank nodes of the data keep their labels.
    pub fn to_graph(&self) -> Graph {
        self.graph_by(Writer::default())
    }

    /// The same, in which the shapes' blank nodes keep their labels too. It is for a caller who
    /// knows that the data uses none of them for another node.
    pub fn to_graph_with_shape_labels(&self) -> Graph {
        self.graph_by(Writer { keeps_labels: true, ..Writer::default() })
    }

    fn graph_by<'r>(&'r self, mut writer: Writer<'r>) -> Graph {
        let report = BlankNode::default();
        writer.graph.add(&report, rdf::TYPE, sh::VALIDATION_REPORT);
        writer.graph.add(&report, sh::CONFORMS, &Literal::from(self.conforms()));
        for result in &self.results {
            let node = writer.result(result);
            writer.graph.add(&report, sh::RESULT, &node);
        }
        writer.graph.build()
    }
}

#[derive(Default)]
struct Writer<'r> {
    graph: GraphBuilder,
    /// The shapes' blank nodes get new labels, since the data may use the same ones.
    relabelled: HashMap<BlankNodeRef<'r>, BlankNode>,
    keeps_labels: bool,
}

impl<'r> Writer<'r> {
    fn result(&mut self, result: &'r ValidationResult) -> BlankNode {
        let node = BlankNode::default();
        let shape = self.of_shapes(result.source_shape().node());
        self.graph
            .add(&node, rdf::TYPE, sh::VALIDATION_RESULT)
            .add(&node, sh::FOCUS_NODE, result.focus_node())
            .add(&node, sh::RESULT_SEVERITY, result.severity())
            .add(&node, sh::SOURCE_CONSTRAINT_COMPONENT, result.component())
            .add(&node, sh::SOURCE_SHAPE, &shape);
        #[cfg(feature = "sparql")]
        if let Some(source) = match result.constraint() {
            crate::Constraint::Sparql(constraint) => constraint.node(),
            crate::Constraint::Expression(constraint) => Some(constraint.node()),
            _ => None,
        } {
            let source = self.of_shapes(source);
            self.graph.add(&node, sh::SOURCE_CONSTRAINT, &source);
        }
        if let Some(path) = result.path() {
            let path = self.path(&path);
            self.graph.add(&node, sh::RESULT_PATH, &path);
        }
        if let Some(value) = result.value() {
            self.graph.add(&node, sh::VALUE, value);
        }
        let sentence = result.messages().is_empty().then(|| Literal::from(result.message()));
        for message in result.messages().iter().chain(&sentence) {
            self.graph.add(&node, sh::RESULT_MESSAGE, message);
        }
        for detail in result.details() {
            let detail = self.result(detail);
            self.graph.add(&node, sh::DETAIL, &detail);
        }
        node
    }

    fn of_shapes(&mut self, term: TermRef<'r>) -> Term {
        match term {
            TermRef::BlankNode(node) if !self.keeps_labels => {
                self.relabelled.entry(node).or_default().clone().into()
            }
            _ => term.into_owned(),
        }
    }

    fn path(&mut self, path: &Path) -> Term {
        let (operator, operand) = match path {
            Path::Predicate(predicate) => return predicate.term().clone().into(),
            Path::Sequence(parts) => return self.paths(parts),
            Path::Alternative(parts) => (sh::ALTERNATIVE_PATH, self.paths(parts)),
            Path::Inverse(inner) => (sh::INVERSE_PATH, self.path(inner)),
            Path::ZeroOrMore(inner) => (sh::ZERO_OR_MORE_PATH, self.path(inner)),
            Path::OneOrMore(inner) => (sh::ONE_OR_MORE_PATH, self.path(inner)),
            Path::ZeroOrOne(inner) => (sh::ZERO_OR_ONE_PATH, self.path(inner)),
        };
        let node = BlankNode::default();
        self.graph.add(&node, operator, &operand);
        node.into()
    }

    fn paths(&mut self, parts: &[Path]) -> Term {
        let members: Vec<Term> = parts.iter().map(|part| self.path(part)).collect();
        self.graph.list(&members).into()
    }
}
