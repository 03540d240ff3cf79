//! One validation result.

use std::borrow::Cow;
use std::sync::Arc;

use symbolon_rdf::oxrdf::{Literal, NamedNodeRef, Term, TermRef};
use symbolon_rdf::vocab::rdf;

use crate::engine::text_length;
use crate::{Constraint, Path, Shape, ShapeId, Shapes};

/// One way in which a focus node breaks one constraint.
#[derive(Debug, Clone)]
pub struct ValidationResult {
    pub(crate) shapes: Shapes,
    pub(crate) shape: ShapeId,
    pub(crate) constraint: usize,
    pub(crate) focus_node: Term,
    pub(crate) value: Option<Term>,
    pub(crate) finding: Finding,
    pub(crate) details: Option<Arc<[ValidationResult]>>,
    /// Whether the details are those of the one alternative that fits the value's type.
    pub(crate) has_one_alternative: bool,
    /// The results here, details included, and about how many bytes they print as.
    pub(crate) count: usize,
    pub(crate) bytes: u64,
}

/// What was found, beyond the value.
#[derive(Debug, Clone)]
pub(crate) enum Finding {
    None,
    Count(usize),
    Term(Box<Term>),
    #[cfg(feature = "sparql")]
    Solution(Box<crate::sparql::Solution>),
}

impl ValidationResult {
    /// `sh:focusNode`.
    pub fn focus_node(&self) -> TermRef<'_> {
        self.focus_node.as_ref()
    }

    /// `sh:resultPath`.
    pub fn path(&self) -> Option<Cow<'_, Path>> {
        let own = match (self.constraint(), &self.finding) {
            (Constraint::Closed(_), Finding::Term(predicate)) => Some(&**predicate),
            #[cfg(feature = "sparql")]
            (_, Finding::Solution(solution)) => solution.path.as_ref(),
            _ => None,
        };
        match own {
            Some(Term::NamedNode(predicate)) => Some(Cow::Owned(Path::reported(predicate.clone()))),
            _ => self.source_shape().path().map(Cow::Borrowed),
        }
    }

    /// `sh:value`.
    pub fn value(&self) -> Option<TermRef<'_>> {
        #[cfg(feature = "sparql")]
        if let Finding::Solution(solution) = &self.finding {
            return solution.value.as_ref().map(Term::as_ref);
        }
        self.value.as_ref().map(Term::as_ref)
    }

    /// The shape's own message or, if it has none, a sentence that ends in the innermost cause.
    pub fn message(&self) -> String {
        if let Some(message) = self.own_message() {
            return message.to_owned();
        }
        let sentence = self.sentence(&self.shapes.0.prefixes);
        match self.passed_on() {
            [] => sentence,
            _ => format!("{sentence}: {}", self.innermost().message()),
        }
    }

    /// `sh:resultSeverity`.
    pub fn severity(&self) -> NamedNodeRef<'_> {
        self.source_shape().severity()
    }

    /// `sh:sourceConstraintComponent`.
    pub fn component(&self) -> NamedNodeRef<'_> {
        self.constraint().component()
    }

    /// `sh:sourceShape`.
    pub fn source_shape(&self) -> &Shape {
        &self.shapes[self.shape]
    }

    /// The constraint that is broken.
    pub fn constraint(&self) -> &Constraint {
        &self.source_shape().constraints[self.constraint]
    }

    /// `sh:detail`: why the value does not conform to the shapes of a `sh:node`, `sh:and`, `sh:or`
    /// or `sh:xone`. Only the first 32 or so are kept, and those of a recursive shape are about
    /// the node where the failure began.
    pub fn details(&self) -> &[ValidationResult] {
        self.details.as_deref().unwrap_or_default()
    }

    /// The first cause that is more than another shape's failure passed on. Of alternatives, it
    /// follows the one that the value's type selects, if there is just one.
    pub fn innermost(&self) -> &ValidationResult {
        std::iter::successors(Some(self), |result| result.passed_on().first())
            .last()
            .unwrap_or(self)
    }

    /// The details, if each alone would be reason enough for this result.
    pub(super) fn passed_on(&self) -> &[ValidationResult] {
        match self.constraint() {
            Constraint::Node(_) | Constraint::And(_) => self.details(),
            _ if self.has_one_alternative => self.details(),
            _ => &[],
        }
    }

    /// Whether this says that the node is of another type than the shape is meant for.
    pub(crate) fn is_about_type(&self) -> bool {
        match self.constraint() {
            Constraint::Class(_) => self.source_shape().path().is_none(),
            Constraint::HasValue(_) | Constraint::In(_) => {
                self.source_shape().path().and_then(Path::as_predicate) == Some(rdf::TYPE)
            }
            _ => self.passed_on().iter().any(Self::is_about_type),
        }
    }

    /// The messages that the shapes give, in all their languages.
    pub(super) fn messages(&self) -> &[Literal] {
        match &self.finding {
            #[cfg(feature = "sparql")]
            Finding::Solution(solution) if !solution.messages.is_empty() => &solution.messages,
            _ => self.source_shape().messages(),
        }
    }

    pub(super) fn own_message(&self) -> Option<&str> {
        crate::value::preferred(self.messages().iter().map(Literal::as_ref))
            .map(|text| text.value())
    }

    /// The terms that this result takes from the data.
    pub(crate) fn data_terms(&self) -> impl Iterator<Item = TermRef<'_>> {
        let other =
            if let Finding::Term(term) = &self.finding { Some(Term::as_ref(term)) } else { None };
        [Some(self.focus_node()), self.value(), other].into_iter().flatten()
    }

    /// About how many bytes this result takes from its shape.
    pub(crate) fn boilerplate(&self) -> u64 {
        let shape = self.source_shape();
        let messages = shape.messages().iter().map(|message| message.as_ref().into());
        let terms = messages.chain([shape.node(), shape.severity().into()]);
        let path = shape.path().map_or(0, |path| path.to_string().len());
        terms.map(text_length).sum::<u64>() + (path + self.message().len()) as u64
    }
}
