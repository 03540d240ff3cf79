//! Settings as triples: a field is a `symbolon:` property, a sequence a list, a structure a node.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use symbolon_rdf::oxrdf::{BlankNode, Literal, NamedNode, NamedOrBlankNodeRef, Term, TermRef};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_rdf::{Graph, GraphBuilder};

use super::vocab::NAMESPACE;

/// No setting lies deeper, so this only ends a cycle.
const DEEPEST: usize = 6;

/// States each field of a structure of its node. What is absent, false or empty is left out.
pub(super) fn write(graph: &mut GraphBuilder, node: &NamedNode, settings: &impl Serialize) {
    write_fields(graph, node.into(), &serde_json::to_value(settings).unwrap_or_default());
}

fn write_fields(graph: &mut GraphBuilder, node: NamedOrBlankNodeRef<'_>, fields: &Value) {
    for (name, value) in fields.as_object().into_iter().flatten() {
        if let Some(value) = term(graph, value) {
            graph.add(node, &NamedNode::new_unchecked(format!("{NAMESPACE}{name}")), &value);
        }
    }
}

fn term(graph: &mut GraphBuilder, value: &Value) -> Option<Term> {
    match value {
        Value::Bool(true) => Some(Literal::from(true).into()),
        Value::String(text) => Some(Literal::new_simple_literal(text).into()),
        Value::Array(members) if !members.is_empty() => {
            let members: Vec<_> = members.iter().filter_map(|member| term(graph, member)).collect();
            Some(graph.list(&members).into())
        }
        Value::Object(_) => {
            let node = BlankNode::default();
            write_fields(graph, node.as_ref().into(), value);
            Some(node.into())
        }
        _ => None,
    }
}

/// The settings that a node, or a list of nodes, stands for.
pub(super) fn read<T: DeserializeOwned>(graph: &Graph, node: TermRef<'_>) -> Result<T, String> {
    serde_json::from_value(value(graph, node, 0)?).map_err(|error| error.to_string())
}

fn value(graph: &Graph, node: TermRef<'_>, depth: usize) -> Result<Value, String> {
    if depth > DEEPEST {
        return Err("its nodes are nested too deeply".into());
    }
    if let TermRef::Literal(literal) = node {
        return Ok(match literal.datatype() {
            xsd::BOOLEAN => matches!(literal.value(), "true" | "1").into(),
            _ => literal.value().into(),
        });
    }
    if node == rdf::NIL.into() || graph.objects_of(node, rdf::FIRST).next().is_some() {
        let members = graph.list_of(node).map_err(|error| error.to_string())?;
        return members.into_iter().map(|member| value(graph, member, depth + 1)).collect();
    }
    let mut fields = serde_json::Map::new();
    for triple in graph.outgoing_of(node) {
        if let Some(name) = triple.predicate.as_str().strip_prefix(NAMESPACE)
            && fields.insert(name.into(), value(graph, triple.object, depth + 1)?).is_some()
        {
            return Err(format!("symbolon:{name} has more than one value"));
        }
    }
    Ok(fields.into())
}
