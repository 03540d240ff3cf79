//! Runs the rules of SHACL Advanced Features, as a pass before validation.

use std::borrow::Cow;

use symbolon_rdf::oxrdf::{Term, TermRef, Triple};
use symbolon_rdf::{Graph, GraphBuilder, Limits};

use super::{Validation, text_length};
use crate::advanced::{Body, Rule};
use crate::sparql::Answer;
use crate::{Shapes, ValidationError};

/// Steps to derive a triple and to look for it in the graph.
const TRIPLE_STEPS: u64 = 20;

/// The graph with what the rules derive. Each rule sees what those before it have added.
pub(crate) fn apply_rules<'d>(
    shapes: &Shapes,
    mut graph: Cow<'d, Graph>,
    limits: &Limits,
) -> Result<Cow<'d, Graph>, ValidationError> {
    let rules = &shapes.0.rules;
    if rules.is_empty() {
        return Ok(graph);
    }
    // The allowance is that of the graph as it was given, however much it grows.
    let mut budget = shapes.validation(&graph, limits).budget;
    let mut next = 0;
    loop {
        let mut validation = shapes.validation(&graph, limits);
        validation.budget = budget;
        let again = if shapes.0.options.iterate_rules { 0..next } else { 0..0 };
        let mut derived = Vec::new();
        for position in (next..rules.len()).chain(again) {
            derived = validation.apply(&rules[position])?;
            next = position + 1;
            if !derived.is_empty() {
                break;
            }
        }
        budget = validation.budget.clone();
        drop(validation);
        if derived.is_empty() {
            return Ok(graph);
        }
        // A graph cannot change, so it is indexed anew.
        budget.spend((graph.len() + shapes.0.constants.members().len() / 16) as u64)?;
        let mut builder = GraphBuilder::from(graph.into_owned());
        builder.extend(derived);
        graph = Cow::Owned(builder.build());
    }
}

impl Validation<'_> {
    /// The triples that a rule derives and the graph lacks.
    fn apply(&mut self, rule: &Rule) -> Result<Vec<Triple>, ValidationError> {
        let targets = self.targeted_by(&[rule.shape])?;
        let known = Vec::from_iter(targets.nodes.iter().map(|&node| self.data.term(node)));
        let mut derived = Vec::new();
        for focus in known.into_iter().chain(targets.computed.iter().map(Term::as_ref)) {
            if self.meets_conditions(rule, focus)? {
                self.derive(&rule.body, focus, &mut derived)?;
            }
        }
        Ok(derived)
    }

    fn meets_conditions(
        &mut self,
        rule: &Rule,
        focus: TermRef<'_>,
    ) -> Result<bool, ValidationError> {
        for &shape in &rule.conditions {
            if !self.at(focus, |this, node| this.holds(node, shape))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn derive(
        &mut self,
        body: &Body,
        focus: TermRef<'_>,
        derived: &mut Vec<Triple>,
    ) -> Result<(), ValidationError> {
        match body {
            Body::IllFormed(fault) => return Err(ValidationError::IllFormed(fault.clone())),
            Body::Construct(queries) => {
                for query in queries {
                    let answer = query.run(&self.scope, &[("this", focus)], &mut self.budget)?;
                    let Answer::Triples(triples) = answer else { continue };
                    triples.into_iter().try_for_each(|triple| self.add_if_new(triple, derived))?;
                }
            }
            Body::Triple(expressions) => {
                let [subjects, predicates, objects] = &**expressions;
                let subjects = self.evaluate(subjects, focus)?;
                let predicates = self.evaluate(predicates, focus)?;
                let objects = self.evaluate(objects, focus)?;
                for subject in subjects.members() {
                    for predicate in predicates.members() {
                        self.budget.spend(1 + TRIPLE_STEPS * objects.members().len() as u64)?;
                        // As in a CONSTRUCT, terms that make no triple are passed over.
                        let triple = |object: &Term| {
                            Triple::from_terms(subject.clone(), predicate.clone(), object.clone())
                                .ok()
                        };
                        let mut triples = objects.members().iter().filter_map(triple);
                        triples.try_for_each(|triple| self.add_if_new(triple, derived))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn add_if_new(
        &mut self,
        triple: Triple,
        derived: &mut Vec<Triple>,
    ) -> Result<(), ValidationError> {
        let bytes =
            text_length(triple.subject.as_ref().into()) + text_length(triple.object.as_ref());
        self.budget.spend(bytes / 4)?;
        if !self.data.graph.has(&triple.subject, triple.predicate.as_ref(), &triple.object) {
            derived.push(triple);
        }
        Ok(())
    }
}
