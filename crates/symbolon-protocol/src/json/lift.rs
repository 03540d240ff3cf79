//! From JSON text to triples, with nothing lost.

use foldhash::{HashMap, HashSet};
use json_event_parser::{JsonEvent, SliceJsonParser};
use symbolon_rdf::oxrdf::{BlankNode, Literal, LiteralRef, NamedNode, Term};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Budget, GraphBuilder, Limit, Limits};

use super::layout::{Keys, predicate_of};
use super::number::{self, LARGEST_EXPONENT};
use super::violation::{Violation, Violations, pointer_step};
use crate::GateError;
use crate::vocab::json;

/// Adds the triples of a JSON text to the graph, and gives the term of its value.
pub(super) fn lift(
    text: &str,
    keys: &Keys,
    graph: &mut GraphBuilder,
    most_values: usize,
    limits: &Limits,
) -> Result<Term, GateError> {
    let mut lifter = Lifter {
        parser: SliceJsonParser::new(text.as_bytes()),
        values: Budget::new(Limit::JsonValues, most_values as u64),
        predicates: HashMap::default(),
        nodes: 0,
        keys,
        graph,
        limits,
    };
    let first = lifter.next()?;
    let value = lifter.value(first, 0)?;
    lifter.next()?;
    Ok(value)
}

struct Lifter<'a> {
    parser: SliceJsonParser<'a>,
    values: Budget,
    predicates: HashMap<String, NamedNode>,
    nodes: usize,
    keys: &'a Keys,
    graph: &'a mut GraphBuilder,
    limits: &'a Limits,
}

impl<'a> Lifter<'a> {
    fn next(&mut self) -> Result<JsonEvent<'a>, GateError> {
        self.parser.parse_next().map_err(|error| GateError::NotJson(error.to_string()))
    }

    fn node(&mut self) -> BlankNode {
        self.nodes += 1;
        BlankNode::new_unchecked(format!("n{}", self.nodes))
    }

    fn value(&mut self, event: JsonEvent<'a>, depth: usize) -> Result<Term, GateError> {
        self.values.spend(1)?;
        self.limits.check(Limit::Nesting, depth)?;
        Ok(match event {
            JsonEvent::Null => json::NULL.into(),
            JsonEvent::Boolean(flag) => Literal::from(flag).into(),
            JsonEvent::String(text) => Literal::new_simple_literal(text).into(),
            JsonEvent::Number(number) => number::literal(&number)
                .ok_or_else(|| unfit(format!("has an exponent beyond {LARGEST_EXPONENT}")))?
                .into(),
            JsonEvent::StartArray => self.array(depth + 1)?,
            JsonEvent::StartObject => self.object(depth + 1)?,
            _ => return Err(GateError::NotJson("a value is missing".into())),
        })
    }

    fn array(&mut self, depth: usize) -> Result<Term, GateError> {
        let (mut head, mut last) = (Term::from(rdf::NIL), None);
        for index in 0_usize.. {
            let event = self.next()?;
            if event == JsonEvent::EndArray {
                break;
            }
            let item = self.value(event, depth).map_err(|error| under(index.to_string(), error))?;
            let cell = self.node();
            self.graph.add(&cell, rdf::FIRST, &item);
            match last.replace(cell.clone()) {
                Some(before) => _ = self.graph.add(&before, rdf::REST, &cell),
                None => head = cell.into(),
            }
        }
        if let Some(last) = last {
            self.graph.add(&last, rdf::REST, rdf::NIL);
        }
        Ok(head)
    }

    fn object(&mut self, depth: usize) -> Result<Term, GateError> {
        let (node, mut seen) = (self.node(), HashSet::default());
        self.graph.add(&node, rdf::TYPE, json::OBJECT);
        while let JsonEvent::ObjectKey(key) = self.next()? {
            let event = self.next()?;
            let value = match seen.insert(key.clone()) {
                true => self.value(event, depth),
                false => Err(unfit("is given twice")),
            };
            let value = value.map_err(|error| under(&key, error))?;
            let name = LiteralRef::new_simple_literal(&key);
            if self.keys.are_listed {
                self.graph.add(&node, json::HAS_KEY, name);
            }
            if let Some(predicate) = self.predicates.get(&*key) {
                self.graph.add(&node, predicate, &value);
            } else if self.keys.is_predicate(&key) {
                let predicate = predicate_of(&key);
                self.graph.add(&node, &predicate, &value);
                self.predicates.insert(key.into_owned(), predicate);
            } else {
                let member = self.node();
                self.graph.add(&node, json::MEMBER, &member);
                self.graph.add(&member, json::KEY, name).add(&member, json::VALUE, &value);
            }
        }
        Ok(node.into())
    }
}

fn unfit(cause: impl Into<String>) -> GateError {
    Violations::new(vec![Violation::new("", cause)], None).into()
}

/// The same error, as the array or object around its value sees it.
fn under(step: impl AsRef<str>, mut error: GateError) -> GateError {
    if let GateError::Json(found) = &mut error {
        for violation in &mut found.list {
            violation.pointer.insert_str(0, &pointer_step(step.as_ref()));
        }
    }
    error
}
