//! Reading notifications, as Turtle or as JSON-LD in the protocol's own compact form.

use serde_json::{Deserializer, Value};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, NamedOrBlankNodeRef, TermRef};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Document, Graph, Limits, Reader, Syntax};

use crate::vocab::{activity, notify};

/// The types of activity, and what each says of its object.
const ACTIVITIES: [(NamedNodeRef<'_>, Change); 5] = [
    (activity::ADD, Change::Added),
    (activity::CREATE, Change::Created),
    (activity::DELETE, Change::Deleted),
    (activity::REMOVE, Change::Removed),
    (activity::UPDATE, Change::Updated),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Added,
    Created,
    Deleted,
    Removed,
    Updated,
}

pub struct Notification {
    pub change: Change,
    pub object: NamedNode,
    /// The topic's state after the change, which is usually its ETag.
    pub state: Option<String>,
    /// Whether it only gives the state at which its channel opened.
    pub is_initial: bool,
}

/// Takes the whole notifications from the start of a stream of Turtle. Nothing marks the end of
/// one, and the network may cut the stream anywhere.
pub fn take_turtle(unread: &mut Vec<u8>) -> Vec<Notification> {
    let last_line_end = unread.windows(2).rposition(|pair| pair == b".\n").map(|at| at + 2);
    let reader = Reader::data(&Limits::peer());
    for end in [Some(unread.len()), last_line_end].into_iter().flatten() {
        let document = unread.get(..end).map(|text| reader.read(text, Syntax::Turtle));
        if let Some(Ok(Document { graph, prefixes, .. })) = document
            && let Some(found) = in_graph(&graph)
        {
            // The stream is one document, so what follows may use these prefixes.
            let declare = |(name, namespace)| format!("PREFIX {name}: <{namespace}>\n");
            unread.splice(..end, String::from_iter(prefixes.iter().map(declare)).bytes());
            return found;
        }
    }
    Vec::new()
}

/// Takes the whole notifications from the start of a stream of JSON objects.
pub fn take_json(unread: &mut Vec<u8>) -> Vec<Notification> {
    let mut objects = Deserializer::from_slice(unread).into_iter::<Value>();
    let found = objects.by_ref().map_while(Result::ok).filter_map(|it| in_json(&it)).collect();
    let end = objects.byte_offset();
    unread.drain(..end);
    found
}

fn in_json(json: &Value) -> Option<Notification> {
    let change = strings(json, "type").find_map(|name| {
        let name = name.strip_prefix(activity::NAMESPACE).unwrap_or(name);
        let is_named = |class: &NamedNodeRef<'_>| {
            class.as_str().strip_prefix(activity::NAMESPACE) == Some(name)
        };
        ACTIVITIES.iter().find(|(class, _)| is_named(class)).map(|(_, change)| *change)
    })?;
    let object = strings(json, "object").chain(strings(&json["object"], "id")).next()?;
    let state = strings(json, "state").next().map(str::to_owned);
    Some(Notification { change, object: NamedNode::new(object).ok()?, state, is_initial: false })
}

/// The strings of a member, which JSON-LD may give as one value or as an array.
pub fn strings<'a>(json: &'a Value, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let value = &json[key];
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    values.iter().filter_map(Value::as_str)
}

/// `None` if there is none yet, or one still lacks its object.
fn in_graph(graph: &Graph) -> Option<Vec<Notification>> {
    let typed = graph.triples_of(rdf::TYPE).filter_map(|triple| {
        let (_, change) = ACTIVITIES.iter().find(|(class, _)| triple.object == (*class).into())?;
        Some(at_node(graph, triple.subject, *change))
    });
    typed.collect::<Option<Vec<_>>>().filter(|found| !found.is_empty())
}

fn at_node(graph: &Graph, node: NamedOrBlankNodeRef<'_>, change: Change) -> Option<Notification> {
    let TermRef::NamedNode(object) = graph.objects_of(node, activity::OBJECT).next()? else {
        return None;
    };
    let state = graph.objects_of(node, notify::STATE).find_map(|state| match state {
        TermRef::Literal(state) => Some(state.value().to_owned()),
        _ => None,
    });
    Some(Notification { change, object: object.into_owned(), state, is_initial: false })
}
