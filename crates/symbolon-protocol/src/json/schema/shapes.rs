//! Rules as SHACL. Every shape has an IRI, since look-alike blank nodes are costly to hash.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashMap;
use symbolon_rdf::oxrdf::{BlankNode, Literal, NamedNode, NamedNodeRef, Term};
use symbolon_rdf::vocab::{rdf, sh};
use symbolon_rdf::{Budget, GraphBuilder, Limit, Limits};

use super::SchemaError;
use super::rules::{ANYTHING, Id, NOTHING, Rule, Rules, Step};
use crate::ProtocolError;
use crate::json::layout::predicate_of;
use crate::vocab::json;

/// The cells of a longer list get IRIs too.
const LONGEST_BLANK_LIST: usize = 12;

/// Writes the shape of a rule and all that it needs, and gives its IRI.
pub(super) fn write(
    rules: &mut Rules,
    root: Id,
    stem: &str,
    graph: &mut GraphBuilder,
    unchecked: &mut BTreeSet<String>,
) -> Result<NamedNode, SchemaError> {
    let (shapes, paths, pending) = Default::default();
    let mut writer =
        Writer { rules, stem, graph, unchecked, shapes, paths, pending, names: 0, triples: 0 };
    let mut budget = Budget::new(Limit::ProtocolTriples, Limits::peer().protocol_triples as u64);
    let root = writer.shape(root);
    while let Some((shape, id)) = writer.pending.pop_front() {
        writer.define(&shape, id);
        budget.spend(std::mem::take(&mut writer.triples)).map_err(ProtocolError::from)?;
    }
    Ok(root)
}

struct Writer<'a> {
    rules: &'a mut Rules,
    stem: &'a str,
    graph: &'a mut GraphBuilder,
    unchecked: &'a mut BTreeSet<String>,
    shapes: HashMap<Id, NamedNode>,
    paths: HashMap<Step, Term>,
    pending: VecDeque<(NamedNode, Id)>,
    names: usize,
    triples: u64,
}

impl Writer<'_> {
    fn name(&mut self) -> NamedNode {
        self.names += 1;
        NamedNode::new_unchecked(format!("{}{}", self.stem, self.names))
    }

    fn add(&mut self, shape: &NamedNode, parameter: NamedNodeRef<'_>, value: impl Into<Term>) {
        self.triples += 1;
        self.graph.add(shape, parameter, &value.into());
    }

    fn shape(&mut self, id: Id) -> NamedNode {
        let id = self.sayable(id);
        if let Some(shape) = self.shapes.get(&id) {
            return shape.clone();
        }
        let shape = self.name();
        self.shapes.insert(id, shape.clone());
        self.pending.push_back((shape.clone(), id));
        shape
    }

    /// The rule in a form whose outermost part SHACL can say.
    fn sayable(&mut self, mut id: Id) -> Id {
        loop {
            id = self.rules.resolved(id);
            let other = match self.rules.get(id).clone() {
                _ if self.rules.is_plain(id) => return id,
                Rule::Not(inner) => self.rules.negation(inner).ok_or("minContains"),
                Rule::One(parts) => Ok(self.rules.exactly_one(&parts)),
                Rule::AtMost(..) => Err("maxContains"),
                Rule::Unchecked => Ok(ANYTHING),
                _ => return id,
            };
            id = other.unwrap_or_else(|keyword| {
                self.unchecked.insert(keyword.to_owned());
                ANYTHING
            });
        }
    }

    fn define(&mut self, shape: &NamedNode, id: Id) {
        match self.rules.get(id).clone() {
            Rule::All(parts) if parts.is_empty() => self.add(shape, rdf::TYPE, sh::NODE_SHAPE),
            Rule::All(parts) => {
                let mut used = Vec::new();
                for part in parts {
                    self.constrain(shape, part, &mut used);
                }
            }
            Rule::Worded(message, inner) => {
                self.add(shape, sh::MESSAGE, Literal::from(message));
                self.constrain(shape, inner, &mut Vec::new());
            }
            Rule::Closed(keys) => {
                let keys = keys.iter().map(|key| predicate_of(key).into());
                let allowed =
                    self.list(keys.chain([rdf::TYPE.into(), json::HAS_KEY.into()]).collect());
                self.add(shape, sh::CLOSED, Literal::from(true));
                self.add(shape, sh::IGNORED_PROPERTIES, allowed);
            }
            Rule::Values { step, min, max, each } => {
                self.set_path(shape, step);
                let counts =
                    [(sh::MIN_COUNT, Some(min).filter(|&min| min > 0)), (sh::MAX_COUNT, max)];
                for (parameter, count) in counts {
                    count
                        .into_iter()
                        .for_each(|count| self.add(shape, parameter, Literal::from(count)));
                }
                if each != ANYTHING {
                    let each = self.sayable(each);
                    let parameter = if self.has_path(each) { sh::PROPERTY } else { sh::NODE };
                    let each = self.shape(each);
                    self.add(shape, parameter, each);
                }
            }
            Rule::AtLeast(count, step, of) => {
                self.qualify(shape, sh::QUALIFIED_MIN_COUNT, count, step, of)
            }
            Rule::AtMost(count, step, of) => {
                self.qualify(shape, sh::QUALIFIED_MAX_COUNT, count, step, of)
            }
            _ => self.constrain(shape, id, &mut Vec::new()),
        }
    }

    /// Adds a rule to a node shape. Most parameters may be `used` only once on one shape.
    fn constrain(&mut self, shape: &NamedNode, id: Id, used: &mut Vec<NamedNodeRef<'static>>) {
        let id = self.sayable(id);
        let mut is_free = |parameter| {
            !used.contains(&parameter) && {
                used.push(parameter);
                true
            }
        };
        let (parameter, value) = match self.rules.get(id).clone() {
            Rule::Test(parameter, value) if is_free(parameter) => (parameter, value),
            Rule::In(terms) if is_free(sh::IN) => (sh::IN, self.list(terms)),
            _ if id == NOTHING && is_free(sh::IN) => (sh::IN, rdf::NIL.into()),
            Rule::Any(parts) if id != NOTHING => (sh::OR, self.shapes(parts)),
            Rule::One(parts) => (sh::XONE, self.shapes(parts)),
            Rule::Not(inner) => (sh::NOT, self.shape(inner).into()),
            _ if self.has_path(id) => (sh::PROPERTY, self.shape(id).into()),
            _ => (sh::NODE, self.shape(id).into()),
        };
        self.add(shape, parameter, value);
    }

    fn has_path(&self, id: Id) -> bool {
        matches!(self.rules.get(id), Rule::Values { .. } | Rule::AtLeast(..) | Rule::AtMost(..))
    }

    fn qualify(
        &mut self,
        shape: &NamedNode,
        parameter: NamedNodeRef<'_>,
        count: u64,
        step: Step,
        of: Id,
    ) {
        self.set_path(shape, step);
        let of = self.shape(of);
        self.add(shape, sh::QUALIFIED_VALUE_SHAPE, of);
        self.add(shape, parameter, Literal::from(count));
    }

    fn shapes(&mut self, parts: Vec<Id>) -> Term {
        let shapes = parts.into_iter().map(|part| self.shape(part).into()).collect();
        self.list(shapes)
    }

    fn list(&mut self, members: Vec<Term>) -> Term {
        if members.len() <= LONGEST_BLANK_LIST {
            return self.blank_list(&members);
        }
        members.into_iter().rfold(rdf::NIL.into(), |rest: Term, member| {
            let cell = self.name();
            self.add(&cell, rdf::FIRST, member);
            self.add(&cell, rdf::REST, rest);
            cell.into()
        })
    }

    fn blank_list(&mut self, members: &[Term]) -> Term {
        self.triples += 2 * members.len() as u64;
        self.graph.list(members).into()
    }

    fn set_path(&mut self, shape: &NamedNode, step: Step) {
        let path = self.paths.get(&step).cloned().unwrap_or_else(|| self.path(&step));
        self.paths.insert(step, path.clone());
        self.add(shape, sh::PATH, path);
    }

    fn path(&mut self, step: &Step) -> Term {
        let (skipped, last) = match *step {
            Step::Link(link) => (0, vec![link.into()]),
            Step::Keys(ref keys) => {
                let keys: Vec<Term> = keys.iter().map(|key| predicate_of(key).into()).collect();
                let list = (keys.len() > 1).then(|| self.list(keys.clone()));
                (0, list.map_or(keys, |list| vec![self.blank(sh::ALTERNATIVE_PATH, &list)]))
            }
            Step::Cells(from) => (from, vec![self.blank(sh::ZERO_OR_MORE_PATH, &rdf::REST.into())]),
            Step::Items(from) => (
                from,
                vec![self.blank(sh::ZERO_OR_MORE_PATH, &rdf::REST.into()), rdf::FIRST.into()],
            ),
            Step::Item(index) => (index, vec![rdf::FIRST.into()]),
        };
        match &[vec![rdf::REST.into(); skipped], last].concat()[..] {
            [only] => only.clone(),
            steps => self.blank_list(steps),
        }
    }

    fn blank(&mut self, parameter: NamedNodeRef<'_>, value: &Term) -> Term {
        let node = BlankNode::default();
        self.graph.add(&node, parameter, value);
        node.into()
    }
}
