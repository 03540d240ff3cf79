//! From JSON to the request graph.

use serde_json::{Map, Value};
use symbolon_rdf::oxrdf::{BlankNode, NamedOrBlankNode, Term};
use symbolon_rdf::{Budget, Graph, GraphBuilder, Limit, LimitExceeded};

use super::RequestSchema;
use super::form::{Field, Form, ID, Link, Naming, Object};
use super::scalar::Scalar;
use crate::IdBase;
use crate::analysis::Bounded;
use crate::vocab::a2a;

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

pub(super) fn lift(schema: &RequestSchema, request: &Value) -> Result<Graph, LiftError> {
    let text = request.to_string();
    schema.limits.check(Limit::MessageBytes, text.len())?;
    let mut lifter = Lifter {
        schema,
        graph: GraphBuilder::new(),
        budget: schema.limits.budget(Limit::ValidationSteps, 0),
        id: IdBase::default().mint(&format!("{} {text}", schema.protocol.hash())).into_string(),
        nodes: 0,
        pointer: Vec::new(),
    };
    lifter.value(&schema.forms.roots, request)?;
    Ok(lifter.graph.build())
}

struct Lifter<'a> {
    schema: &'a RequestSchema,
    graph: GraphBuilder,
    budget: Budget,
    id: String,
    nodes: usize,
    pointer: Vec<String>,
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
        let steps = self
            .pointer
            .iter()
            .map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1")));
        LiftError::Unfit { pointer: steps.collect(), cause: cause.into() }
    }

    fn within<T>(
        &mut self,
        step: String,
        work: impl FnOnce(&mut Self) -> Result<T, LiftError>,
    ) -> Result<T, LiftError> {
        self.pointer.push(step);
        self.schema.limits.check(Limit::Nesting, self.pointer.len())?;
        let done = work(self)?;
        self.pointer.pop();
        Ok(done)
    }

    fn value(&mut self, forms: &'a [Form], json: &Value) -> Result<Term, LiftError> {
        let (fit, form) = self.best(forms, json, forms.len() > 1)?;
        if fit == Fit::OtherTag && forms.len() > 1 {
            return Err(self.unfit(self.tag_fault(forms)));
        }
        match form.ok_or_else(|| self.unfit("can have no value"))? {
            Form::Scalar(scalar) => self.scalar(scalar, json),
            Form::Object(index) => {
                let members = json.as_object().ok_or_else(|| self.unfit("must be an object"))?;
                self.object(&self.schema.forms.objects[*index], members)
            }
        }
    }

    fn tag_fault(&self, forms: &[Form]) -> String {
        let objects = forms.iter().filter_map(|form| match form {
            Form::Object(index) => self.schema.forms.objects.get(*index),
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
        json: &Value,
        look_in: bool,
    ) -> Bounded<(Fit, Option<&'a Form>)> {
        let mut best = (Fit::None, forms.first());
        for form in forms {
            self.budget.spend(8)?;
            let fit = match (form, json) {
                (Form::Scalar(scalar), _) => {
                    match scalar.term(json, self.schema.protocol.prefixes()) {
                        Ok(term) if scalar.passes(&term, &mut self.budget)? => Fit::Exact,
                        Ok(_) => Fit::Faulty,
                        Err(_) => Fit::None,
                    }
                }
                (Form::Object(index), Value::Object(members)) if look_in => {
                    self.object_fit(&self.schema.forms.objects[*index], members)?
                }
                (Form::Object(_), Value::Object(_)) => Fit::Exact,
                _ => Fit::None,
            };
            if fit > best.0 {
                best = (fit, Some(form));
            }
        }
        Ok(best)
    }

    fn object_fit(&mut self, object: &'a Object, members: &Map<String, Value>) -> Bounded<Fit> {
        self.budget.spend((members.len() * object.fields.len()) as u64)?;
        let mut fit =
            if unknown_member(object, members).is_some() { Fit::Faulty } else { Fit::Exact };
        for field in &object.fields {
            let values = values_of(field, members);
            let count = values.len() as u64;
            let mut suits = count >= field.min && field.max.is_none_or(|max| count <= max);
            for value in values {
                suits &= self.best(&field.forms, value, false)?.0 == Fit::Exact;
            }
            if !suits {
                fit = fit.min(if field.is_tag { Fit::OtherTag } else { Fit::Faulty });
            }
        }
        Ok(fit)
    }

    fn scalar(&mut self, scalar: &Scalar, json: &Value) -> Result<Term, LiftError> {
        let term = scalar.term(json, self.schema.protocol.prefixes());
        let term = term.map_err(|expected| self.unfit(format!("must be {expected}")))?;
        if let Term::NamedNode(subject) = &term {
            for (predicate, value) in &scalar.fixed {
                self.graph.add(subject, predicate, value);
            }
        }
        Ok(term)
    }

    fn object(
        &mut self,
        object: &'a Object,
        members: &Map<String, Value>,
    ) -> Result<Term, LiftError> {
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
        for field in &object.fields {
            for value in self.within(field.key.clone(), |lifter| lifter.field(field, members))? {
                self.graph.add(subject(&field.link), &field.link.predicate, &value);
            }
        }
        Ok(node.into())
    }

    fn field(
        &mut self,
        field: &'a Field,
        members: &Map<String, Value>,
    ) -> Result<Vec<Term>, LiftError> {
        let values = values_of(field, members);
        if values.is_empty() && field.min > 0 {
            return Err(self.unfit("is required"));
        }
        let mut terms = Vec::new();
        for (index, value) in values.iter().enumerate() {
            let lift = |lifter: &mut Self| lifter.value(&field.forms, value);
            terms.push(if field.is_list() {
                self.within(index.to_string(), lift)
            } else {
                lift(self)
            }?);
        }
        Ok(terms)
    }

    fn name(
        &mut self,
        naming: &Naming,
        members: &Map<String, Value>,
    ) -> Result<NamedOrBlankNode, LiftError> {
        self.nodes += 1;
        self.schema.limits.check(Limit::MessageTriples, self.nodes)?;
        let named = match naming {
            Naming::Blank => {
                return Ok(BlankNode::new_unchecked(format!("node{}", self.nodes)).into());
            }
            Naming::Fixed(iri) => return Ok(iri.clone().into()),
            Naming::Minted => {
                return Ok(IdBase::default().mint(&format!("{} {}", self.id, self.nodes)).into());
            }
            Naming::Given(form) => {
                let given = members.get(ID).unwrap_or(&Value::Null);
                self.within(ID.to_owned(), |lifter| lifter.scalar(form, given))?
            }
        };
        NamedOrBlankNode::try_from(named).map_err(|_| self.unfit("must be named by an IRI"))
    }
}

fn unknown_member<'j>(object: &Object, members: &'j Map<String, Value>) -> Option<&'j String> {
    let is_known = |key: &str| {
        key == ID && matches!(object.naming, Naming::Given(_))
            || object.fields.iter().any(|field| field.key == key)
    };
    members.iter().find(|(key, value)| !value.is_null() && !is_known(key)).map(|(key, _)| key)
}

/// One value may stand for a list of it.
fn values_of<'j>(field: &Field, members: &'j Map<String, Value>) -> &'j [Value] {
    match members.get(&field.key) {
        None | Some(Value::Null) => &[],
        Some(Value::Array(values)) if field.is_list() => values,
        Some(value) => std::slice::from_ref(value),
    }
}
