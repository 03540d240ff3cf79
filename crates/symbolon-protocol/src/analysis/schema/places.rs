//! Where in the JSON each triple of a request came from, so that a violation can point there.

use foldhash::{HashMap, HashSet};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, NamedOrBlankNode, Term};
use symbolon_shacl::{Constraint, ValidationResult};

use super::form::Field;
use super::pointer::Pointer;
use crate::analysis::case::{compared_predicate, route};
use crate::vocab::a2a;

#[derive(Default)]
pub(super) struct Places {
    objects: HashMap<Term, String>,
    members: HashMap<(Term, NamedNode), Member>,
}

/// The place of a member, whether or not it was given, and those of its values.
#[derive(Default)]
struct Member {
    pointer: String,
    values: Vec<(Term, String)>,
}

/// A violation that is more than another shape's failure passed on.
pub(super) struct Located<'r> {
    pub result: &'r ValidationResult,
    pub pointer: String,
    /// The member that the constraint compares this one with.
    pub other: Option<&'r str>,
}

impl Places {
    pub fn add_object(
        &mut self,
        pointer: &Pointer,
        node: &NamedOrBlankNode,
        action: Option<&NamedOrBlankNode>,
    ) {
        for node in action.into_iter().chain([node]) {
            self.objects.entry(node.clone().into()).or_insert_with(|| pointer.to_string());
        }
        if let Some(action) = action {
            let link = a2a::ACTION.into_owned();
            self.member(pointer, node, &link);
            self.add_value(pointer, node, &link, &action.clone().into());
        }
    }

    pub fn add_member(&mut self, pointer: &Pointer, subject: &NamedOrBlankNode, field: &Field) {
        self.member(pointer, subject, &field.link.predicate);
    }

    pub fn add_value(
        &mut self,
        pointer: &Pointer,
        subject: &NamedOrBlankNode,
        predicate: &NamedNode,
        value: &Term,
    ) {
        self.member(pointer, subject, predicate).values.push((value.clone(), pointer.to_string()));
    }

    /// The causes of some results, each at the innermost place that the JSON has for it.
    pub fn locate<'r>(&'r self, results: &'r [ValidationResult]) -> Vec<Located<'r>> {
        let mut pending: Vec<_> = results.iter().rev().map(|result| (result, "")).collect();
        let mut found = Vec::new();
        while let Some((result, around)) = pending.pop() {
            let focus = result.focus_node().into_owned();
            let own = self.objects.get(&focus).map_or(around, String::as_str);
            let pointer = self.along_path(result, &focus).unwrap_or(own);
            if std::ptr::eq(result.innermost(), result) {
                let other = compared_predicate(result.constraint())
                    .and_then(|other| self.get(&focus, other))
                    .map(|member| member.pointer.as_str());
                found.push(Located { result, pointer: pointer.to_owned(), other });
            } else {
                pending.extend(result.details().iter().rev().map(|detail| (detail, pointer)));
            }
        }
        found
    }

    /// The place of a result's value or, if it is about all the values, of their member.
    fn along_path(&self, result: &ValidationResult, focus: &Term) -> Option<&str> {
        let path = result.path()?;
        let steps = route(&path)?;
        let (&last, way) = steps.split_last()?;
        let mut nodes = vec![focus];
        for &step in way {
            let members = nodes.iter().filter_map(|node| self.get(node, step));
            let next: HashSet<_> =
                members.flat_map(|it| &it.values).map(|(term, _)| term).collect();
            nodes = next.into_iter().collect();
        }
        let members: Vec<_> = nodes.iter().filter_map(|node| self.get(node, last)).collect();
        let value =
            result.value().filter(|_| !matches!(result.constraint(), Constraint::Closed(_)));
        let places = members.iter().flat_map(|member| &member.values);
        let places = places.filter(|(term, _)| Some(term.as_ref()) == value);
        match (places.map(|(_, pointer)| pointer).min(), &members[..]) {
            (Some(pointer), _) => Some(pointer),
            (None, [only]) => Some(&only.pointer),
            _ => self.get(focus, *steps.first()?).map(|member| member.pointer.as_str()),
        }
    }

    fn get(&self, subject: &Term, predicate: NamedNodeRef<'_>) -> Option<&Member> {
        self.members.get(&(subject.clone(), predicate.into_owned()))
    }

    fn member(
        &mut self,
        at: &Pointer,
        subject: &NamedOrBlankNode,
        link: &NamedNode,
    ) -> &mut Member {
        let new = || Member { pointer: at.to_string(), values: Vec::new() };
        self.members.entry((subject.clone().into(), link.clone())).or_insert_with(new)
    }
}
