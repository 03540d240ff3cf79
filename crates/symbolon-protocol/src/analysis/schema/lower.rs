//! From a graph to JSON. What the forms do not name is given under a key that none of them has.

use foldhash::HashSet;
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Digest, Graph, IdTriple, Limits, TermId};

use super::form::{Field, Form, Forms, ID, Naming, Object};
use super::lift::LiftError;
use super::matching::Matcher;
use super::order::Order;
use super::pointer::Pointer;
use super::scalar::native;
use super::value::{Json, Members};
use crate::vocab::schema;
use crate::{Admitted, AdmittedReply, IdBase, PinnedProtocol, describe};

/// The member for a reply's `schema:result`s, where no shape names them.
const RESULT: &str = "result";

pub(crate) fn lower_request(request: &Admitted, limits: &Limits) -> Result<String, LiftError> {
    let lowerer = Lowerer::new(request.protocol().request_forms(limits)?, request.graph(), limits);
    Lowerer { order: Some(&request.order), ..lowerer }.root(request.root(), Members::new())
}

/// Leaves out what every envelope says, unless a shape names it: the protocol's own classes, that
/// the action is completed, and the digest of the attachment that travels beside it.
pub(crate) fn lower_reply(
    reply: &AdmittedReply,
    protocol: &PinnedProtocol,
    limits: &Limits,
) -> Result<String, LiftError> {
    let (forms, graph, root) = (protocol.reply_forms(limits)?, reply.graph(), reply.root());
    let mut lowerer = Lowerer::new(forms, graph, limits);
    let classes = protocol.route_types().chain(protocol.reply_gate().root_classes());
    let classes: HashSet<TermRef<'_>> = classes.chain([schema::ACTION]).map(Into::into).collect();
    let is_taken = forms
        .root_fields()
        .any(|field| field.key == RESULT || field.link.predicate == schema::RESULT);
    let mut results = Vec::new();
    for &triple in graph.id(root).map_or(&[][..], |root| graph.outgoing(root)) {
        let stated = graph.triple(triple);
        let is_told = match (stated.predicate, stated.object) {
            (rdf::TYPE, class) => classes.contains(&class),
            (schema::ACTION_STATUS, status) => status == schema::COMPLETED_ACTION_STATUS.into(),
            (schema::RESULT, _) if graph.text(triple.object).parse::<Digest>().is_ok() => true,
            (schema::RESULT, TermRef::NamedNode(result)) if !is_taken => {
                results.push(result.as_str().into());
                true
            }
            _ => false,
        };
        lowerer.told.extend(is_told.then_some(triple));
    }
    let is_wanted = !results.is_empty() || forms.roots.is_empty();
    lowerer
        .root(root, is_wanted.then(|| (RESULT.into(), Json::Array(results))).into_iter().collect())
}

struct Lowerer<'a> {
    matcher: Matcher<'a>,
    graph: &'a Graph,
    order: Option<&'a Order>,
    pointer: Pointer,
    /// The triples that the JSON stands for so far.
    told: HashSet<IdTriple>,
    /// The nodes whose objects are being written.
    open: Vec<TermId>,
}

impl<'a> Lowerer<'a> {
    fn new(forms: &'a Forms, graph: &'a Graph, limits: &'a Limits) -> Self {
        let (matcher, pointer) = (Matcher::new(forms, graph, limits), Pointer::default());
        Self { matcher, graph, order: None, pointer, told: HashSet::default(), open: Vec::new() }
    }

    fn root(mut self, root: TermRef<'_>, mut members: Members) -> Result<String, LiftError> {
        let (graph, forms) = (self.graph, self.matcher.forms);
        let root = graph.id(root).ok_or_else(|| self.pointer.unfit("has no triples"))?;
        members.extend(match self.matcher.choose(&forms.roots, root, 0)? {
            Some(&Form::Object(index)) => self.object(&forms.objects[index], root)?,
            _ => self.description(root)?,
        });
        // These are about IRIs that the forms give as strings.
        let mut included = Vec::new();
        for triple in graph.ids() {
            if !self.told.contains(triple) {
                let mut described = self.description(triple.subject)?;
                described.insert("@id".into(), self.name(triple.subject));
                included.push(Json::Object(described));
            }
        }
        members.extend((!included.is_empty()).then(|| ("@included".into(), Json::Array(included))));
        Ok(Json::Object(members).to_string())
    }

    fn object(&mut self, object: &'a Object, node: TermId) -> Result<Members, LiftError> {
        if self.open.contains(&node) {
            return Err(self.pointer.unfit("leads back to what holds it, which JSON cannot"));
        }
        self.open.push(node);
        self.told.extend(object.fixed.iter().filter_map(|fixed| self.matcher.fixed(fixed, node)));
        let mut members = Members::new();
        for field in &object.fields {
            self.pointer.push(&field.key);
            members.extend(self.field(object, field, node)?.map(|json| (field.key.clone(), json)));
            self.pointer.pop();
        }
        self.open.pop();
        if let Some(naming) = &object.action
            && let Some(action) = self.matcher.action(node)
            && self.is_implied(naming, action.object)
            && self.graph.outgoing(action.object).iter().all(|triple| self.told.contains(triple))
        {
            self.told.insert(action);
        }
        members.extend(self.unnamed(node)?);
        match &object.naming {
            Naming::Given(_) => _ = members.insert(ID.into(), self.name(node)),
            naming if self.is_implied(naming, node) => {}
            _ => _ = members.insert("@id".into(), self.name(node)),
        }
        Ok(members)
    }

    fn field(
        &mut self,
        object: &Object,
        field: &'a Field,
        node: TermId,
    ) -> Result<Option<Json>, LiftError> {
        let mut triples = self.matcher.values(object, field, node)?;
        if let Some(order) = self.order {
            order.sort(&mut triples);
        }
        if !field.allows(triples.len()) {
            let count = triples.len();
            return Err(self
                .pointer
                .unfit(format!("has {count} values, which its schema forbids")));
        }
        self.told.extend(&triples);
        match triples[..] {
            [] => Ok(None),
            _ if field.is_tag && field.min == 0 => Ok(None),
            [only] if !field.is_list() => self.value(&field.forms, only.object).map(Some),
            _ => {
                let values = triples.iter().map(|triple| triple.object);
                self.array(values, |lowerer, value| lowerer.value(&field.forms, value)).map(Some)
            }
        }
    }

    fn array(
        &mut self,
        values: impl IntoIterator<Item = TermId>,
        lower: impl Fn(&mut Self, TermId) -> Result<Json, LiftError>,
    ) -> Result<Json, LiftError> {
        let mut array = Vec::new();
        for value in values {
            self.pointer.push(array.len());
            array.push(lower(self, value)?);
            self.pointer.pop();
        }
        Ok(Json::Array(array))
    }

    fn value(&mut self, forms: &'a [Form], value: TermId) -> Result<Json, LiftError> {
        let (graph, objects) = (self.graph, &self.matcher.forms.objects);
        let term = graph.term(value);
        match self.matcher.choose(forms, value, self.pointer.depth())? {
            Some(&Form::Object(index)) => self.object(&objects[index], value).map(Json::Object),
            Some(Form::Scalar(scalar)) => {
                self.told.extend(scalar.fixed.iter().filter_map(|(predicate, fixed)| {
                    let (predicate, object) = graph.id(predicate).zip(graph.id(fixed))?;
                    Some(IdTriple { subject: value, predicate, object })
                }));
                scalar.json(term).map_or_else(|| self.description(value).map(Json::Object), Ok)
            }
            None => {
                let found = describe::term(term);
                Err(self.pointer.unfit(format!("is {found}, which its schema has no form for")))
            }
        }
    }

    /// The node's other triples, each under its predicate's IRI.
    fn unnamed(&mut self, node: TermId) -> Result<Members, LiftError> {
        let graph = self.graph;
        let rest: Vec<_> =
            graph.outgoing(node).iter().filter(|&&triple| self.told.insert(triple)).collect();
        let mut members = Members::new();
        for triples in rest.chunk_by(|left, right| left.predicate == right.predicate) {
            let key = graph.text(triples[0].predicate);
            self.pointer.push(key);
            let values = self.array(triples.iter().map(|triple| triple.object), Self::formless)?;
            members.insert(key.to_owned(), values);
            self.pointer.pop();
        }
        Ok(members)
    }

    fn formless(&mut self, value: TermId) -> Result<Json, LiftError> {
        self.matcher.visit(value, self.pointer.depth())?;
        native(self.graph.term(value)).map_or_else(|| self.description(value).map(Json::Object), Ok)
    }

    /// A term that has no form, as expanded JSON-LD writes it.
    fn description(&mut self, value: TermId) -> Result<Members, LiftError> {
        if let TermRef::Literal(literal) = self.graph.term(value) {
            let datatype = ("@type", literal.datatype().as_str());
            let kind = literal.language().map_or(datatype, |tag| ("@language", tag));
            let members = [("@value", literal.value()), kind];
            return Ok(members.map(|(key, text)| (key.to_owned(), text.into())).into());
        }
        if let Some(values) = self.list(value) {
            return Ok([("@list".to_owned(), self.array(values, Self::formless)?)].into());
        }
        let mut members = self.unnamed(value)?;
        if !self.is_implied(&Naming::Blank, value) {
            members.insert("@id".into(), self.name(value));
        }
        Ok(members)
    }

    /// The members of an RDF list of whose cells nothing else is said.
    fn list(&mut self, head: TermId) -> Option<Vec<TermId>> {
        let graph = self.graph;
        let sole = |cell, link: NamedNodeRef<'_>| graph.objects(cell, graph.id(link)?).next();
        let (mut cell, mut cells, mut values) = (head, Vec::new(), Vec::new());
        while graph.term(cell) != rdf::NIL.into() {
            let is_bare = graph.outgoing(cell).len() == 2 && self.is_implied(&Naming::Blank, cell);
            if !is_bare || cells.len() > graph.len() {
                return None;
            }
            cells.push(cell);
            values.push(sole(cell, rdf::FIRST)?);
            cell = sole(cell, rdf::REST)?;
        }
        self.told.extend(cells.into_iter().flat_map(|cell| graph.outgoing(cell)));
        Some(values)
    }

    /// Whether the node's name says nothing: the shapes fix it, or nobody chose it and nothing
    /// else refers to it.
    fn is_implied(&self, naming: &Naming, node: TermId) -> bool {
        let is_shared = || self.graph.incoming(node).nth(1).is_some();
        match (naming, self.graph.term(node)) {
            (Naming::Fixed(_), _) => true,
            (Naming::Minted, TermRef::NamedNode(iri)) => IdBase::default().has_minted(iri),
            (_, term) => term.is_blank_node() && !is_shared(),
        }
    }

    fn name(&self, node: TermId) -> Json {
        match self.graph.term(node) {
            TermRef::NamedNode(iri) => iri.as_str().into(),
            _ => Json::String(format!("_:b{}", node.index())),
        }
    }
}
