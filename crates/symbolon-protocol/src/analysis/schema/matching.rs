//! Which form a node of a graph has.

use foldhash::HashMap;
use symbolon_rdf::oxrdf::Term;
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Budget, Graph, IdTriple, Limit, Limits, TermId, TermKind};

use super::form::{Field, Form, Forms, Link, Naming, Object};
use super::scalar::Scalar;
use crate::analysis::Bounded;
use crate::vocab::a2a;

pub(super) struct Matcher<'a> {
    pub forms: &'a Forms,
    pub graph: &'a Graph,
    limits: &'a Limits,
    budget: Budget,
    /// Whether the graph was read from JSON, which states no classes and few datatypes.
    is_untyped: bool,
    known: HashMap<(TermId, usize), bool>,
}

/// How well a value suits a form, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    /// It is of the right sort, and breaks a constraint.
    Faulty,
    /// It conforms, but needs another spelling or another datatype.
    Loose,
    /// It conforms. An object counts two for each triple that it names, and a scalar counts one.
    Exact(usize),
}

impl<'a> Matcher<'a> {
    pub fn new(forms: &'a Forms, graph: &'a Graph, limits: &'a Limits) -> Self {
        let budget = limits.budget(Limit::ValidationSteps, graph.len());
        Self { forms, graph, limits, budget, is_untyped: false, known: HashMap::default() }
    }

    pub fn untyped(self) -> Self {
        Self { is_untyped: true, ..self }
    }

    /// Charges for one value, and fails past the limit on nesting.
    pub fn visit(&mut self, value: TermId, depth: usize) -> Bounded<()> {
        self.budget.spend(8 + self.graph.text(value).len() as u64 / 32)?;
        self.limits.check(Limit::Nesting, depth)
    }

    /// The first form that suits best.
    pub fn choose(
        &mut self,
        forms: &'a [Form],
        value: TermId,
        depth: usize,
    ) -> Bounded<Option<&'a Form>> {
        Ok(self.best(forms, value, depth, forms.len() > 1)?.1)
    }

    /// The node that has a link: the object's own, or its action.
    pub fn subject(&self, link: &Link, node: TermId) -> TermId {
        link.of_action.then(|| self.action(node)).flatten().map_or(node, |triple| triple.object)
    }

    /// The triple that leads from an intent to its action.
    pub fn action(&self, subject: TermId) -> Option<IdTriple> {
        let predicate = self.graph.id(a2a::ACTION)?;
        let object = self.graph.objects(subject, predicate).next()?;
        Some(IdTriple { subject, predicate, object })
    }

    /// A triple that the shapes dictate, if the graph has it.
    pub fn fixed(&self, (link, value): &(Link, Term), node: TermId) -> Option<IdTriple> {
        let subject = self.subject(link, node);
        let (predicate, object) = self.graph.id(&link.predicate).zip(self.graph.id(value))?;
        let triple = IdTriple { subject, predicate, object };
        self.graph.contains(subject, predicate, object).then_some(triple)
    }

    /// The triples that a member stands for.
    pub fn values(
        &mut self,
        object: &Object,
        field: &Field,
        node: TermId,
    ) -> Bounded<Vec<IdTriple>> {
        let (graph, subject) = (self.graph, self.subject(&field.link, node));
        let Some(predicate) = graph.id(&field.link.predicate) else { return Ok(Vec::new()) };
        let values = graph.objects(subject, predicate);
        self.budget.spend(((1 + values.len()) * (1 + object.fixed.len())) as u64)?;
        let is_given = |&value: &TermId| match &field.forms[..] {
            [Form::Scalar(tag)] if field.is_tag => tag.json(graph.term(value)).is_some(),
            _ => !object
                .fixed
                .iter()
                .any(|(link, fixed)| *link == field.link && fixed.as_ref() == graph.term(value)),
        };
        Ok(values.filter(is_given).map(|object| IdTriple { subject, predicate, object }).collect())
    }

    /// Whether JSON gave the node no class, so that the shapes may.
    pub fn lacks_class(&self, node: TermId) -> bool {
        let classes = self.graph.id(rdf::TYPE).map(|is| self.graph.objects(node, is).len());
        self.is_untyped && classes.unwrap_or(0) == 0
    }

    fn best(
        &mut self,
        forms: &'a [Form],
        value: TermId,
        depth: usize,
        look_in: bool,
    ) -> Bounded<(Fit, Option<&'a Form>)> {
        let mut best = (Fit::None, None);
        for form in forms {
            self.visit(value, depth)?;
            let fit = match *form {
                Form::Scalar(ref scalar) => self.scalar_fit(scalar, value)?,
                Form::Object(_) if self.graph.kind(value) == TermKind::Literal => Fit::None,
                Form::Object(index) if look_in => self.object_fit(index, value, depth)?,
                Form::Object(_) => Fit::Exact(0),
            };
            if fit > best.0 {
                best = (fit, Some(form));
            }
        }
        Ok(best)
    }

    fn scalar_fit(&mut self, scalar: &Scalar, value: TermId) -> Bounded<Fit> {
        let term = self.graph.term(value);
        let retyped = self.is_untyped.then(|| scalar.retyped(term)).flatten();
        let fit = match scalar.json(term) {
            Some(_) => Fit::Exact(1),
            None if retyped.is_some() || scalar.is_open => Fit::Loose,
            None => return Ok(Fit::None),
        };
        let has_fixed = self.lacks_class(value)
            || scalar
                .fixed
                .iter()
                .all(|(predicate, fixed)| self.graph.has(term, predicate.as_ref(), fixed));
        let passes =
            scalar.passes(&retyped.unwrap_or_else(|| term.into_owned()), &mut self.budget)?;
        Ok(if has_fixed && passes { fit } else { Fit::Faulty })
    }

    fn object_fit(&mut self, index: usize, node: TermId, depth: usize) -> Bounded<Fit> {
        let object = &self.forms.objects[index];
        if !self.known.contains_key(&(node, index)) {
            // A node that leads back to itself conforms unless something else is wrong.
            self.known.insert((node, index), true);
            let conforms = self.conforms(object, node, depth)?;
            self.known.insert((node, index), conforms);
        }
        if self.known.get(&(node, index)) != Some(&true) {
            return Ok(Fit::Faulty);
        }
        let mut named = 0;
        for field in &object.fields {
            named += 2 * self.values(object, field, node)?.len();
        }
        Ok(Fit::Exact(named))
    }

    fn conforms(&mut self, object: &'a Object, node: TermId, depth: usize) -> Bounded<bool> {
        let is_named = match &object.naming {
            Naming::Fixed(iri) => self.graph.term(node) == iri.as_ref().into(),
            Naming::Given(name) => self.scalar_fit(name, node)? > Fit::Faulty,
            Naming::Blank | Naming::Minted => true,
        };
        let is_there = |fixed: &(Link, Term)| {
            self.fixed(fixed, node).is_some()
                || fixed.0.predicate == rdf::TYPE && self.lacks_class(node)
        };
        if !is_named || !object.fixed.iter().all(is_there) {
            return Ok(false);
        }
        for field in &object.fields {
            let values = self.values(object, field, node)?;
            if !field.allows(values.len()) {
                return Ok(false);
            }
            for triple in values {
                if self.best(&field.forms, triple.object, depth + 1, true)?.0 <= Fit::Faulty {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
