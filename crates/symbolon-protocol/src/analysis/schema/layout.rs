//! What the shapes say of a request's JSON, for whoever writes it with other keys.

use foldhash::HashSet;
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{IdTriple, LimitExceeded, Limits, TermId};

use super::form::Form;
use super::matching::Matcher;
use super::order::Order;
use super::value::Json;
use crate::Admitted;
use crate::analysis::Bounded;

/// How a request is laid out as JSON. RDF alone cannot tell an array of one member from that
/// member, or a class that the sender stated from one that the shapes dictate.
#[derive(Debug, Clone, Default)]
pub struct JsonLayout {
    arrays: HashSet<(TermId, TermId)>,
    strings: HashSet<IdTriple>,
    classes: HashSet<IdTriple>,
    order: Order,
}

impl JsonLayout {
    /// The layout of a request. Its methods take triples of [`Admitted::graph`].
    pub fn of(request: &Admitted, limits: &Limits) -> Result<Self, LimitExceeded> {
        let forms = request.protocol().request_forms(limits)?;
        let mut matcher = Matcher::new(forms, request.graph(), limits);
        let mut layout = Self { order: request.order.clone(), ..Self::default() };
        let (mut pending, mut seen) = (Vec::new(), HashSet::default());
        if let Some(root) = request.graph().id(request.root())
            && let Some(&Form::Object(index)) = matcher.choose(&forms.roots, root, 0)?
        {
            pending.push((root, index));
        }
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                layout.add(&mut matcher, next, &mut pending)?;
            }
        }
        Ok(layout)
    }

    /// Whether the triple's value is in an array, even if it is the only one.
    pub fn is_in_array(&self, triple: IdTriple) -> bool {
        self.arrays.contains(&(triple.subject, triple.predicate))
    }

    /// Whether the triple's value is a string, as an IRI or a date is.
    pub fn is_string(&self, triple: IdTriple) -> bool {
        self.strings.contains(&triple)
    }

    /// Whether the triple gives a class that the shapes dictate, so that JSON leaves it out.
    pub fn is_implied(&self, triple: IdTriple) -> bool {
        self.classes.contains(&triple)
    }

    /// Puts the values of one property in the order of their array, if the request came as JSON.
    pub fn sort(&self, triples: &mut [IdTriple]) {
        self.order.sort(triples);
    }

    fn add(
        &mut self,
        matcher: &mut Matcher<'_>,
        (node, index): (TermId, usize),
        pending: &mut Vec<(TermId, usize)>,
    ) -> Bounded<()> {
        let (graph, object) = (matcher.graph, &matcher.forms.objects[index]);
        let classes = object.fixed.iter().filter(|(link, _)| link.predicate == rdf::TYPE);
        self.classes.extend(classes.filter_map(|fixed| matcher.fixed(fixed, node)));
        for field in &object.fields {
            for triple in matcher.values(object, field, node)? {
                if field.is_tag && field.min > 0 {
                    self.classes.remove(&triple);
                } else if field.is_list() {
                    self.arrays.insert((triple.subject, triple.predicate));
                }
                match matcher.choose(&field.forms, triple.object, 0)? {
                    Some(&Form::Object(index)) => pending.push((triple.object, index)),
                    Some(Form::Scalar(scalar)) => {
                        if let Some(Json::String(_)) = scalar.json(graph.term(triple.object)) {
                            self.strings.insert(triple);
                        }
                        let is_class = |stated: &IdTriple| {
                            let stated = graph.triple(*stated);
                            scalar.classes().any(|class| {
                                stated.predicate == rdf::TYPE && class.as_ref() == stated.object
                            })
                        };
                        self.classes
                            .extend(graph.outgoing(triple.object).iter().copied().filter(is_class));
                    }
                    None => {}
                }
            }
        }
        Ok(())
    }
}
