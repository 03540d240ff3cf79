//! From JSON to the request graph.

use foldhash::HashMap;
use serde_json::Value;
use symbolon_rdf::oxrdf::{BlankNode, NamedOrBlankNode, Term, Triple};
use symbolon_rdf::{Budget, Graph, GraphBuilder, Limit, LimitExceeded, Limits};

use super::form::{Field, Form, Forms, ID, Link, Naming, Object};
use super::places::Places;
use super::pointer::Pointer;
use super::scalar::Scalar;
use super::value::{Json, Members};
use crate::analysis::Bounded;
use crate::vocab::a2a;
use crate::{IdBase, PinnedProtocol};

/// Why JSON is not a request.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LiftError {
    /// It does not have the form that the schema gives.
    #[error("{} {cause}", if pointer.is_empty() { "the request" } else { pointer })]
    Unfit {
        /// Where, as a JSON Pointer.
        pointer: String,
        /// What is wrong, and what was expected.
        cause: String,
    },
    /// A limit was reached.
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
}

/// The graph of a request, and the triples of its arrays in the order of the JSON.
/// Asked for its places, it also notes where each triple came from.
pub(super) fn lift(
    protocol: &PinnedProtocol,
    request: &Json,
    limits: &Limits,
    places: Option<&mut Places>,
) -> Result<(Graph, Vec<Triple>), LiftError> {
    let text = request.to_string();
    limits.check(Limit::MessageBytes, text.len())?;
    let forms = protocol.request_forms(limits)?;
    let mut lifter = Lifter {
        forms,
        prefixes: protocol.prefixes(),
        limits,
        graph: GraphBuilder::new(),
        budget: limits.budget(Limit::ValidationSteps, 0),
        id: IdBase::default().mint(&format!("{} {text}", protocol.hash())).into_string(),
        nodes: 0,
        values: 0,
        items: Vec::new(),
        pointer: Pointer::default(),
        places,
    };
    lifter.value(&forms.roots, request)?;
    Ok((lifter.graph.build(), lifter.items))
}

struct Lifter<'a> {
    forms: &'a Forms,
    prefixes: &'a [(String, String)],
    limits: &'a Limits,
    graph: GraphBuilder,
    budget: Budget,
    id: String,
    nodes: usize,
    values: usize,
    items: Vec<Triple>,
    pointer: Pointer,
    places: Option<&'a mut Places>,
}

/// How well JSON suits a form, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    /// It is an object, but says that it is another.
    OtherTag,
    Faulty,
    Exact,
}

impl<'a> Lifter<'a> {
    fn unfit(&self, cause: impl Into<String>) -> LiftError {
        self.pointer.unfit(cause)
    }

    fn within<T>(
        &mut self,
        step: String,
        work: impl FnOnce(&mut Self) -> Result<T, LiftError>,
    ) -> Result<T, LiftError> {
        self.pointer.push(step);
        self.limits.check(Limit::Nesting, self.pointer.depth())?;
        let done = work(self)?;
        self.pointer.pop();
        Ok(done)
    }

    fn value(&mut self, forms: &'a [Form], json: &Json) -> Result<Term, LiftError> {
        let (fit, form) = self.best(forms, json, forms.len() > 1)?;
        if fit == Fit::OtherTag && forms.len() > 1 {
            return Err(self.unfit(self.tag_fault(forms)));
        }
        match form.ok_or_else(|| self.unfit("can have no value"))? {
            Form::Scalar(scalar) => self.scalar(scalar, json),
            Form::Object(index) => {
                let Json::Object(members) = json else {
                    return Err(self.unfit("must be an object"));
                };
                self.object(&self.forms.objects[*index], members)
            }
        }
    }

    fn tag_fault(&self, forms: &[Form]) -> String {
        let objects = forms.iter().filter_map(|form| match form {
            Form::Object(index) => self.forms.objects.get(*index),
            Form::Scalar(_) => None,
        });
        let tags: Vec<_> =
            objects.flat_map(|object| &object.fields).filter(|field| field.is_tag).collect();
        let names = tags.iter().flat_map(|tag| &tag.forms).filter_map(|form| match form {
            Form::Scalar(scalar) => scalar.schema(&[]).get("enum")?.get(0).map(Value::to_string),
            Form::Object(_) => None,
        });
        let key = tags.first().map(|tag| tag.key.as_str()).unwrap_or_default();
        format!("must have {key:?}, one of {}", names.collect::<Vec<_>>().join(", "))
    }

    /// The first form that suits best. Only a choice looks into an object's members, and only one
    /// level down, so that nothing is ever tried twice.
    fn best(
        &mut self,
        forms: &'a [Form],
        json: &Json,
        look_in: bool,
    ) -> Bounded<(Fit, Option<&'a Form>)> {
        let mut best = (Fit::None, forms.first());
        for form in forms {
            self.budget.spend(8)?;
            let fit = match (form, json) {
                (Form::Scalar(scalar), _) => match scalar.term(json, self.prefixes) {
                    Ok(term) if scalar.passes(&term, &mut self.budget)? => Fit::Exact,
                    Ok(_) => Fit::Faulty,
                    Err(_) => Fit::None,
                },
                (Form::Object(index), Json::Object(members)) if look_in => {
                    self.object_fit(&self.forms.objects[*index], members)?
                }
                (Form::Object(_), Json::Object(_)) => Fit::Exact,
                _ => Fit::None,
            };
            if fit > best.0 {
                best = (fit, Some(form));
            }
        }
        Ok(best)
    }

    fn object_fit(&mut self, object: &'a Object, members: &Members) -> Bounded<Fit> {
        self.budget.spend((members.len() * object.fields.len()) as u64)?;
        let mut fit =
            if unknown_member(object, members).is_some() { Fit::Faulty } else { Fit::Exact };
        for field in &object.fields {
            let (values, _) = values_of(field, members);
            let mut suits = field.allows(values.len());
            for value in values {
                suits &= self.best(&field.forms, value, false)?.0 == Fit::Exact;
            }
            if !suits {
                fit = fit.min(if field.is_tag { Fit::OtherTag } else { Fit::Faulty });
            }
        }
        Ok(fit)
    }

    fn scalar(&mut self, scalar: &Scalar, json: &Json) -> Result<Term, LiftError> {
        let term = scalar.term(json, self.prefixes);
        let term = term.map_err(|expected| self.unfit(format!("must be {expected}")))?;
        if let Term::NamedNode(subject) = &term {
            for (predicate, value) in &scalar.fixed {
                self.graph.add(subject, predicate, value);
            }
        }
        Ok(term)
    }

    fn object(&mut self, object: &'a Object, members: &Members) -> Result<Term, LiftError> {
        self.budget.spend((members.len() * object.fields.len() + 8 * object.fixed.len()) as u64)?;
        if let Some(unknown) = unknown_member(object, members) {
            let known: Vec<_> = object.fields.iter().map(|field| field.key.as_str()).collect();
            return Err(self.unfit(format!(
                "has the member {unknown:?}, but may have only: {}",
                known.join(", ")
            )));
        }
        let node = self.name(&object.naming, members)?;
        let action = object.action.as_ref().map(|naming| self.name(naming, members)).transpose()?;
        let subject = |link: &Link| action.as_ref().filter(|_| link.of_action).unwrap_or(&node);
        if let Some(action) = &action {
            self.graph.add(&node, a2a::ACTION, action);
        }
        for (link, value) in &object.fixed {
            self.graph.add(subject(link), &link.predicate, value);
        }
        if let Some(places) = &mut self.places {
            places.add_object(&self.pointer, &node, action.as_ref());
        }
        for field in &object.fields {
            let (key, values) = self.member(field, members)?;
            self.within(key.clone(), |lifter| lifter.field(field, subject(&field.link), values))?;
        }
        Ok(node.into())
    }

    /// The key under which a field is given, and its values.
    fn member<'j>(
        &self,
        field: &'a Field,
        members: &'j Members,
    ) -> Result<(&'a String, (&'j [Json], bool)), LiftError> {
        let mut given = field.keys().filter(|key| members.get(*key).is_some_and(is_present));
        match (given.next(), given.next()) {
            (Some(key), Some(alias)) => {
                Err(self.unfit(format!("has both {key:?} and {alias:?}, which are one member")))
            }
            (key, _) => Ok((key.unwrap_or(&field.key), values_of(field, members))),
        }
    }

    fn field(
        &mut self,
        field: &'a Field,
        subject: &NamedOrBlankNode,
        (values, is_array): (&[Json], bool),
    ) -> Result<(), LiftError> {
        if values.is_empty() && field.min > 0 {
            return Err(self.unfit(if is_array { "must not be empty" } else { "is required" }));
        }
        if let Some(places) = &mut self.places {
            places.add_member(&self.pointer, subject, field);
        }
        let mut seen = HashMap::default();
        for (index, value) in values.iter().enumerate() {
            let mut lift = |lifter: &mut Self| {
                let term = lifter.value(&field.forms, value)?;
                lifter.add(subject, &field.link, &term)?;
                if values.len() > 1 {
                    let predicate = field.link.predicate.clone();
                    lifter.items.push(Triple::new(subject.clone(), predicate, term.clone()));
                }
                let Some(first) = seen.insert(term, index) else { return Ok(()) };
                Err(lifter.unfit(format!("repeats item {first}, but the items must be unique")))
            };
            if is_array { self.within(index.to_string(), lift) } else { lift(self) }?;
        }
        Ok(())
    }

    fn add(&mut self, subject: &NamedOrBlankNode, link: &Link, value: &Term) -> Bounded<()> {
        self.values += 1;
        self.graph.add(subject, &link.predicate, value);
        if let Some(places) = &mut self.places {
            places.add_value(&self.pointer, subject, &link.predicate, value);
        }
        self.limits.check(Limit::MessageTriples, self.values)
    }

    fn name(&mut self, naming: &Naming, members: &Members) -> Result<NamedOrBlankNode, LiftError> {
        self.nodes += 1;
        self.limits.check(Limit::MessageTriples, self.nodes)?;
        let named = match naming {
            Naming::Blank => {
                return Ok(BlankNode::new_unchecked(format!("node{}", self.nodes)).into());
            }
            Naming::Fixed(iri) => return Ok(iri.clone().into()),
            Naming::Minted => {
                return Ok(IdBase::default().mint(&format!("{} {}", self.id, self.nodes)).into());
            }
            Naming::Given(form) => {
                let given = members.get(ID).unwrap_or(&Json::Null);
                self.within(ID.to_owned(), |lifter| lifter.scalar(form, given))?
            }
        };
        NamedOrBlankNode::try_from(named).map_err(|_| self.unfit("must be named by an IRI"))
    }
}

fn unknown_member<'j>(object: &Object, members: &'j Members) -> Option<&'j String> {
    let is_known = |key: &str| {
        key == ID && matches!(object.naming, Naming::Given(_))
            || object.fields.iter().flat_map(Field::keys).any(|known| known == key)
    };
    members.iter().find(|(key, value)| is_present(value) && !is_known(key)).map(|(key, _)| key)
}

fn is_present(value: &Json) -> bool {
    *value != Json::Null
}

/// A field's values, and whether they came in an array. One value may stand for an array of it.
fn values_of<'j>(field: &Field, members: &'j Members) -> (&'j [Json], bool) {
    match field.keys().filter_map(|key| members.get(key)).find(|value| is_present(value)) {
        None => (&[], false),
        Some(Json::Array(values)) if field.is_list() => (values, true),
        Some(value) => (std::slice::from_ref(value), false),
    }
}
