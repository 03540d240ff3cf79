//! Says in words what is wrong.

use symbolon_rdf::Prefixes;
use symbolon_rdf::oxrdf::{Literal, LiteralRef, Term, TermRef};

use super::{Finding, ValidationResult};
use crate::{Bound, Constraint, NodeKind, ShapeId, ShapesError};

/// The most characters of a term, and members of a list, that a sentence quotes.
const MOST_CHARACTERS: usize = 200;
const MOST_MEMBERS: usize = 10;

/// A term for people: short, with prefixes, and without a label that they never wrote.
pub(crate) fn show(prefixes: &Prefixes, term: TermRef<'_>) -> String {
    let mut text = match term {
        TermRef::BlankNode(_) => return "a blank node".to_owned(),
        _ => prefixes.display(term),
    };
    if let Some((end, _)) = text.char_indices().nth(MOST_CHARACTERS) {
        text.replace_range(end.., "…");
    }
    text
}

pub(super) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

impl ValidationResult {
    pub(super) fn written_path(&self, prefixes: &Prefixes) -> Option<String> {
        self.path().map(|path| path.written(&|iri| show(prefixes, iri.into())))
    }

    pub(super) fn sentence(&self, prefixes: &Prefixes) -> String {
        let wording = Wording { result: self, prefixes };
        let path = self.written_path(prefixes);
        let value = wording.term(self.value().unwrap_or(self.focus_node()));
        match (wording.about_all_values(), path) {
            (Some(complaint), path) => format!("{} {complaint}", path.unwrap_or(value)),
            (None, Some(path)) if self.value().is_none() => {
                format!("{path} {}", wording.about_one_value())
            }
            (None, Some(path)) => {
                format!("{path} has {value}, which {}", wording.about_one_value())
            }
            (None, None) => format!("{value} {}", wording.about_one_value()),
        }
    }
}

struct Wording<'a> {
    result: &'a ValidationResult,
    prefixes: &'a Prefixes,
}

impl Wording<'_> {
    fn about_all_values(&self) -> Option<String> {
        let found = self.count();
        let values = counted(found, "value");
        Some(match self.result.constraint() {
            Constraint::MinCount(1) => "is missing".to_owned(),
            Constraint::MinCount(least) if found == 0 => {
                format!("is missing, and needs {least} values")
            }
            Constraint::MinCount(least) => format!("has {values}, but needs at least {least}"),
            Constraint::MaxCount(0) | Constraint::Closed(_) => "is not allowed".to_owned(),
            Constraint::MaxCount(most) => format!("has {values}, but may have at most {most}"),
            Constraint::QualifiedMinCount(qualifier, least) => {
                format!(
                    "has {values} conforming to {}, but needs at least {least}",
                    self.shape(qualifier.shape)
                )
            }
            Constraint::QualifiedMaxCount(qualifier, most) => {
                format!(
                    "has {values} conforming to {}, but may have at most {most}",
                    self.shape(qualifier.shape)
                )
            }
            Constraint::HasValue(wanted) => {
                let verb = if self.result.path().is_some() { "lacks the value" } else { "is not" };
                format!("{verb} {}", self.term(wanted.term()))
            }
            Constraint::UniqueLang => {
                format!("has more than one value in the language of {}", self.other())
            }
            Constraint::Equals(other) if self.result.path().is_some() => {
                format!(
                    "and {} differ in {}",
                    self.term(other.term()),
                    self.term(self.result.value()?)
                )
            }
            _ => return None,
        })
    }

    fn about_one_value(&self) -> String {
        match self.result.constraint() {
            Constraint::Class(class) => {
                format!("is not an instance of {}", self.term(class.term()))
            }
            Constraint::Datatype(datatype) => match self.result.value() {
                Some(TermRef::Literal(value)) if value.datatype() == *datatype => {
                    format!("is not a well-formed {}", self.term(datatype))
                }
                _ => format!("is not of datatype {}", self.term(datatype)),
            },
            Constraint::NodeKind(kind) => format!("is not {}", kind_name(*kind)),
            Constraint::Range(bound, limit) => {
                format!("is not {} {}", bound_name(*bound), self.term(limit))
            }
            Constraint::MinLength(least) => {
                format!("is not text of at least {}", counted(*least, "character"))
            }
            Constraint::MaxLength(most) => {
                format!("is not text of at most {}", counted(*most, "character"))
            }
            Constraint::Pattern(pattern) => {
                let surprises = pattern.as_str().contains(r"\w")
                    && self.result.value().is_some_and(|value| value.to_string().contains('_'));
                let hint = if surprises { r" (in XPath, \w does not match _)" } else { "" };
                format!("does not match {}{hint}", self.term(LiteralRef::from(pattern.as_str())))
            }
            Constraint::LanguageIn(ranges) => {
                let ranges = ranges.iter().map(|range| Literal::from(range.as_str()).into());
                format!("is not in one of the languages {}", self.list(ranges))
            }
            Constraint::In(set) => {
                format!("is not one of {}", self.list(set.members().iter().cloned()))
            }
            Constraint::Equals(other) => {
                format!("is not both the node and a value of {}", self.term(other.term()))
            }
            Constraint::Disjoint(other) => {
                format!("is also a value of {}", self.term(other.term()))
            }
            Constraint::LessThan(other) => {
                format!("is not less than {} {}", self.term(other.term()), self.other())
            }
            Constraint::LessThanOrEquals(other) => {
                format!("is not at most {} {}", self.term(other.term()), self.other())
            }
            Constraint::Node(shape) => format!("does not conform to {}", self.shape(*shape)),
            Constraint::Not(shape) => format!("must not conform to {}", self.shape(*shape)),
            Constraint::And(_) => "does not conform to all the shapes of sh:and".to_owned(),
            Constraint::Or(_) => "conforms to none of the shapes of sh:or".to_owned(),
            Constraint::Xone(_) => format!(
                "conforms to {} of sh:xone, not exactly one",
                counted(self.count(), "shape")
            ),
            Constraint::IllFormed(constraint) => match &constraint.fault().error {
                ShapesError::IllFormed { cause, .. } => {
                    format!("cannot meet an ill-formed constraint: {cause}")
                }
                other => format!("cannot meet an ill-formed constraint: {other}"),
            },
            #[cfg(feature = "sparql")]
            Constraint::Expression(_) => "does not make sh:expression true".to_owned(),
            other => format!("breaks {}", self.term(other.component())),
        }
    }

    fn term<'t>(&self, term: impl Into<TermRef<'t>>) -> String {
        show(self.prefixes, term.into())
    }

    fn count(&self) -> usize {
        if let Finding::Count(count) = self.result.finding { count } else { 0 }
    }

    fn other(&self) -> String {
        if let Finding::Term(term) = &self.result.finding {
            self.term(&**term)
        } else {
            String::new()
        }
    }

    fn shape(&self, id: ShapeId) -> String {
        let shape = &self.result.shapes[id];
        match (shape.node(), shape.path(), shape.constraints()) {
            (TermRef::NamedNode(iri), ..) => self.term(iri),
            (_, None, [Constraint::Class(class)]) => {
                format!("[ sh:class {} ]", self.term(class.term()))
            }
            (_, None, [Constraint::HasValue(value)]) => {
                format!("[ sh:hasValue {} ]", self.term(value.term()))
            }
            (_, None, [Constraint::Datatype(datatype)]) => {
                format!("[ sh:datatype {} ]", self.term(datatype))
            }
            _ => "the nested shape".to_owned(),
        }
    }

    fn list(&self, members: impl ExactSizeIterator<Item = Term>) -> String {
        let rest = members.len().saturating_sub(MOST_MEMBERS);
        let mut shown: Vec<_> =
            members.take(MOST_MEMBERS).map(|member| self.term(&member)).collect();
        shown.extend((rest > 0).then(|| format!("and {rest} more")));
        format!("({})", shown.join(" "))
    }
}

fn kind_name(kind: NodeKind) -> &'static str {
    match kind {
        NodeKind::Iri => "an IRI",
        NodeKind::BlankNode => "a blank node",
        NodeKind::Literal => "a literal",
        NodeKind::BlankNodeOrIri => "a blank node or an IRI",
        NodeKind::BlankNodeOrLiteral => "a blank node or a literal",
        NodeKind::IriOrLiteral => "an IRI or a literal",
    }
}

fn bound_name(bound: Bound) -> &'static str {
    match bound {
        Bound::MinInclusive => "at least",
        Bound::MinExclusive => "greater than",
        Bound::MaxInclusive => "at most",
        Bound::MaxExclusive => "less than",
    }
}
