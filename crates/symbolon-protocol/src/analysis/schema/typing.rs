//! The classes and datatypes that JSON cannot state, taken from the shapes.

use foldhash::{HashMap, HashSet};
use symbolon_rdf::oxrdf::{NamedOrBlankNode, Term, TermRef, Triple};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Graph, Limits, TermId};

use super::form::{Form, Forms};
use super::lift::LiftError;
use super::matching::Matcher;
use super::pointer::Pointer;

/// Gives the triples of a reply that was read from JSON the types that lifting would: `19.9` is a
/// decimal and `"2030-01-01"` a date where the shapes want one, and an object has the class that
/// they ask for. A value never changes its JSON type, and no value is added.
pub(crate) fn add_types(
    triples: &mut Vec<Triple>,
    (forms, reply, root): (&Forms, &Graph, TermRef<'_>),
    limits: &Limits,
) -> Result<(), LiftError> {
    let Some(root) = reply.id(root) else { return Ok(()) };
    let mut typer = Typer {
        matcher: Matcher::new(forms, reply, limits).untyped(),
        pointer: Pointer::default(),
        seen: HashSet::default(),
        retyped: HashMap::default(),
        classes: Vec::new(),
    };
    typer.value(&forms.roots, root)?;
    for triple in triples.iter_mut() {
        if let Some(value) = typer.retyped.remove(triple) {
            triple.object = value;
        }
    }
    triples.append(&mut typer.classes);
    Ok(())
}

struct Typer<'a> {
    matcher: Matcher<'a>,
    pointer: Pointer,
    seen: HashSet<(TermId, usize)>,
    retyped: HashMap<Triple, Term>,
    classes: Vec<Triple>,
}

impl<'a> Typer<'a> {
    /// The term to put in the value's place, if any.
    fn value(&mut self, forms: &'a [Form], value: TermId) -> Result<Option<Term>, LiftError> {
        let term = self.matcher.graph.term(value);
        match self.matcher.choose(forms, value, self.pointer.depth())? {
            Some(Form::Scalar(scalar)) => {
                let retyped = scalar.retyped(term);
                let node = retyped.as_ref().map_or(term, Term::as_ref);
                self.classify(value, node, scalar.classes());
                Ok(retyped)
            }
            Some(&Form::Object(index)) if self.seen.insert((value, index)) => {
                self.object(value, index).map(|()| None)
            }
            // To SHACL, a string conforms to a shape whose properties are all optional.
            None if !forms.is_empty() && forms.iter().all(|it| matches!(it, Form::Object(_))) => {
                Err(self.pointer.unfit("must be an object"))
            }
            _ => Ok(None),
        }
    }

    fn object(&mut self, node: TermId, index: usize) -> Result<(), LiftError> {
        let (graph, object) = (self.matcher.graph, &self.matcher.forms.objects[index]);
        // Among alternatives of several classes, only the service can say which it means.
        if !object.fields.iter().any(|field| field.is_tag) {
            let classes = object.fixed.iter().filter(|(link, _)| link.predicate == rdf::TYPE);
            self.classify(node, graph.term(node), classes.map(|(_, class)| class));
        }
        for field in &object.fields {
            for triple in self.matcher.values(object, field, node)? {
                self.pointer.push(&field.key);
                if let Some(value) = self.value(&field.forms, triple.object)? {
                    self.retyped.insert(graph.triple(triple).into_owned(), value);
                }
                self.pointer.pop();
            }
        }
        Ok(())
    }

    fn classify<'c>(
        &mut self,
        value: TermId,
        node: TermRef<'_>,
        classes: impl Iterator<Item = &'c Term>,
    ) {
        if self.matcher.lacks_class(value)
            && let Ok(node) = NamedOrBlankNode::try_from(node.into_owned())
        {
            let typed = |class: &Term| Triple::new(node.clone(), rdf::TYPE, class.clone());
            self.classes.extend(classes.map(typed));
        }
    }
}
