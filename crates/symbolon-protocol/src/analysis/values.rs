//! What shapes ask of a term itself, apart from its properties.

use std::ops::BitAnd;

use foldhash::HashSet;
use symbolon_rdf::Budget;
use symbolon_rdf::oxrdf::{Literal, NamedNodeRef, Term, TermRef};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_shacl::{Bound, Constraint, NodeKind, Pattern, is_well_formed};

use super::Bounded;
use super::ranges::{
    enclosing_integers, integer, integer_datatype, is_exact_number, is_lower, is_tighter,
};

/// A set of the three kinds of term.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Kinds(u8);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const IRI: Self = Self(1);
    pub const BLANK: Self = Self(2);
    pub const LITERAL: Self = Self(4);
    /// Those that can have properties.
    pub const NODE: Self = Self(1 | 2);
    /// Those that have a length.
    pub const TEXT: Self = Self(1 | 4);
    pub const ANY: Self = Self(1 | 2 | 4);

    pub fn of(term: &Term) -> Self {
        match term {
            Term::NamedNode(_) => Self::IRI,
            Term::BlankNode(_) => Self::BLANK,
            _ => Self::LITERAL,
        }
    }

    pub fn includes(self, other: Self) -> bool {
        self & other == other
    }

    /// The kinds that a constraint leaves.
    fn left_by(constraint: &Constraint) -> Self {
        match constraint {
            Constraint::NodeKind(NodeKind::Iri) => Self::IRI,
            Constraint::NodeKind(NodeKind::BlankNode) => Self::BLANK,
            Constraint::NodeKind(NodeKind::BlankNodeOrIri) => Self::NODE,
            Constraint::NodeKind(NodeKind::BlankNodeOrLiteral) => Self(2 | 4),
            Constraint::NodeKind(NodeKind::IriOrLiteral)
            | Constraint::MinLength(_)
            | Constraint::MaxLength(_)
            | Constraint::Pattern(_) => Self::TEXT,
            Constraint::NodeKind(NodeKind::Literal)
            | Constraint::Datatype(_)
            | Constraint::Range(..)
            | Constraint::LanguageIn(_) => Self::LITERAL,
            _ => Self::ANY,
        }
    }
}

impl Default for Kinds {
    fn default() -> Self {
        Self::ANY
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// The terms that meet some tests.
#[derive(Debug, Clone, Default)]
pub(super) struct Values<'s> {
    /// Constraints on one term. A `sh:hasValue` here says that the term is that one.
    pub tests: Vec<&'s Constraint>,
    pub kinds: Kinds,
    /// Every term that is left, where they can be listed.
    pub only: Option<Vec<Term>>,
}

impl<'s> Values<'s> {
    pub fn is_test(constraint: &Constraint) -> bool {
        Kinds::left_by(constraint) != Kinds::ANY
            || matches!(constraint, Constraint::In(_) | Constraint::HasValue(_))
    }

    pub fn add(&mut self, test: &'s Constraint) {
        self.kinds = self.kinds & Kinds::left_by(test);
        self.tests.push(test);
        match test {
            Constraint::In(members) => narrow(&mut self.only, members.members()),
            Constraint::HasValue(value) => {
                narrow(&mut self.only, std::slice::from_ref(value.term()))
            }
            _ => {}
        }
    }

    /// Strikes from the list of terms those that fail a test.
    pub fn settle(&mut self, budget: &mut Budget) -> Bounded<()> {
        if let Some(listed) = self.only.take() {
            let mut kept = Vec::new();
            for term in listed {
                if self.passes(&term, budget)? {
                    kept.push(term);
                }
            }
            self.kinds = Kinds(kept.iter().fold(0, |kinds, term| kinds | Kinds::of(term).0));
            self.only = Some(kept);
        }
        Ok(())
    }

    /// Whether a term is of a right kind and meets every test.
    pub fn passes(&self, term: &Term, budget: &mut Budget) -> Bounded<bool> {
        for test in &self.tests {
            if !meets(term, test, budget)? {
                return Ok(false);
            }
        }
        Ok(self.kinds.includes(Kinds::of(term)))
    }

    pub fn datatypes(&self) -> impl Iterator<Item = NamedNodeRef<'s>> {
        self.tests.iter().filter_map(|test| match test {
            Constraint::Datatype(datatype) => Some(datatype.as_ref()),
            Constraint::LanguageIn(_) => Some(rdf::LANG_STRING),
            _ => None,
        })
    }

    pub fn ranges(&self) -> impl Iterator<Item = (Bound, &'s Literal)> {
        self.tests.iter().filter_map(|test| match test {
            Constraint::Range(bound, limit) => Some((*bound, limit)),
            _ => None,
        })
    }

    pub fn patterns(&self) -> impl Iterator<Item = &'s Pattern> {
        self.tests.iter().filter_map(|test| match test {
            Constraint::Pattern(pattern) => Some(pattern),
            _ => None,
        })
    }

    pub fn languages(&self) -> impl Iterator<Item = &'s [String]> {
        self.tests.iter().filter_map(|test| match test {
            Constraint::LanguageIn(ranges) => Some(&ranges[..]),
            _ => None,
        })
    }

    /// The least and the greatest length.
    pub fn lengths(&self) -> (u64, Option<u64>) {
        self.tests.iter().fold((0, None), |(least, most), test| match **test {
            Constraint::MinLength(length) => (least.max(length), most),
            Constraint::MaxLength(length) => (least, Some(length.min(most.unwrap_or(length)))),
            _ => (least, most),
        })
    }

    /// Bounds that no value lies outside, if the values are integers.
    pub fn integer_bounds(&self) -> Option<(Option<i128>, Option<i128>)> {
        let (mut least, mut most) = self.datatypes().find_map(integer_datatype)?;
        for (bound, limit) in self.ranges() {
            let Some((floor, ceiling)) = enclosing_integers(limit) else { continue };
            match bound {
                Bound::MinInclusive => least = least.max(Some(ceiling)),
                Bound::MinExclusive => least = least.max(Some(floor + 1)),
                Bound::MaxInclusive => most = Some(floor.min(most.unwrap_or(floor))),
                Bound::MaxExclusive => most = Some((ceiling - 1).min(most.unwrap_or(ceiling))),
            }
        }
        Some((least, most))
    }

    /// Whether every term that is left certainly meets a test.
    pub fn implies(&self, test: &Constraint, budget: &mut Budget) -> Bounded<bool> {
        if let Some(listed) = &self.only {
            return listed.iter().try_fold(true, |all, term| Ok(all && meets(term, test, budget)?));
        }
        budget.spend(1 + self.tests.len() as u64)?;
        let by_value = match test {
            Constraint::NodeKind(_) => true,
            Constraint::Datatype(wanted) => self.datatypes().any(|datatype| datatype == *wanted),
            Constraint::Range(bound, limit) => self.is_within(*bound, limit),
            Constraint::MinLength(length) => self.least_length() >= *length,
            Constraint::MaxLength(length) => self.lengths().1.is_some_and(|most| most <= *length),
            Constraint::Pattern(wanted) => self
                .patterns()
                .any(|own| (own.as_str(), own.flags()) == (wanted.as_str(), wanted.flags())),
            Constraint::LanguageIn(wanted) => {
                self.languages().any(|own| own.iter().all(|range| in_languages(range, wanted)))
            }
            _ => false,
        };
        Ok(by_value && Kinds::left_by(test).includes(self.kinds))
    }

    /// Whether every term that is left is a plain string.
    pub fn are_strings(&self) -> bool {
        let is_string =
            |term: &Term| matches!(term, Term::Literal(text) if text.datatype() == xsd::STRING);
        self.datatypes().any(|datatype| datatype == xsd::STRING)
            || self.only.as_ref().is_some_and(|listed| listed.iter().all(is_string))
    }

    /// An IRI has a scheme and a colon, and a number has a digit.
    fn least_length(&self) -> u64 {
        let is_numeric = self.datatypes().any(is_exact_number);
        self.lengths().0.max(if self.kinds == Kinds::IRI { 2 } else { is_numeric.into() })
    }

    fn is_within(&self, bound: Bound, limit: &Literal) -> bool {
        let (least, most) = self.integer_bounds().unwrap_or_default();
        let extreme = if is_lower(bound) { least } else { most };
        let is_exact = self.datatypes().any(is_exact_number);
        extreme.is_some_and(|value| bound.admits((&integer(value)).into(), limit.into()))
            || self.ranges().any(|own| is_tighter(own, (bound, limit), is_exact))
    }
}

/// Keeps the terms that are in both lists.
pub(super) fn narrow(only: &mut Option<Vec<Term>>, to: &[Term]) {
    match only {
        Some(listed) => {
            let kept: HashSet<_> = to.iter().collect();
            listed.retain(|term| kept.contains(term));
        }
        None => *only = Some(to.to_vec()),
    }
}

/// The IRI or lexical form of a term.
pub(super) fn text_of(term: &Term) -> &str {
    match term {
        Term::NamedNode(iri) => iri.as_str(),
        Term::Literal(literal) => literal.value(),
        _ => "",
    }
}

/// Whether one term meets one test.
pub(crate) fn meets(term: &Term, test: &Constraint, budget: &mut Budget) -> Bounded<bool> {
    let text = text_of(term);
    let literal = if let Term::Literal(literal) = term { Some(literal.as_ref()) } else { None };
    budget.spend(2 + text.len() as u64 / 32)?;
    let by_value = match test {
        Constraint::Datatype(datatype) => literal
            .is_some_and(|literal| literal.datatype() == *datatype && is_well_formed(literal)),
        Constraint::Range(bound, limit) => bound.admits(term.as_ref(), limit.into()),
        Constraint::MinLength(length) => text.chars().count() as u64 >= *length,
        Constraint::MaxLength(length) => text.chars().count() as u64 <= *length,
        Constraint::Pattern(pattern) => pattern.is_match(text, budget)?,
        Constraint::LanguageIn(ranges) => literal
            .and_then(|literal| literal.language())
            .is_some_and(|tag| in_languages(tag, ranges)),
        Constraint::In(members) => members.contains(TermRef::from(term)),
        Constraint::HasValue(value) => value.term() == term,
        _ => true,
    };
    Ok(by_value && Kinds::left_by(test).includes(Kinds::of(term)))
}

fn in_languages(tag: &str, ranges: &[String]) -> bool {
    let tag = tag.to_ascii_lowercase() + "-";
    ranges.iter().any(|range| range == "*" || tag.starts_with(&(range.to_ascii_lowercase() + "-")))
}
