//! The prebuilt shapes. Their triples are the reference's, so their hashes are too.

use symbolon_rdf::oxrdf::{BlankNode, Literal, NamedNode, NamedNodeRef, NamedOrBlankNodeRef};
use symbolon_rdf::vocab::{rdf, sh};
use symbolon_rdf::{Graph, GraphBuilder};

use crate::vocab::{a2a, schema};
use crate::{Action, ActionStatus};

/// The shape that names a protocol for anything but one built-in action.
const REQUEST_SHAPE: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("urn:symbolon:vocab:RequestShape");

/// The shape of a reply where the protocol has none.
pub(crate) const REPLY_SHAPE: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("urn:symbolon:vocab:ReplyShape");

/// A shape for an intent with one of these actions. Several are joined with `sh:or`, since
/// separate request shapes would all apply. Without an `id`, one built-in action gives
/// `a2a:ReadIntentShape` or its like.
///
/// ```
/// use symbolon_protocol::{Action, Digest, Limits, request_shape};
///
/// let hash = Digest::of_graph(&request_shape([Action::Read], None), &Limits::peer())?;
/// assert!(hash.to_string().starts_with("sha256:553e95cb"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn request_shape(actions: impl IntoIterator<Item = Action>, id: Option<NamedNode>) -> Graph {
    let mut actions = Vec::from_iter(actions);
    actions.sort();
    actions.dedup();
    let id = id.unwrap_or_else(|| default_id(&actions));
    let mut writer = Writer::default();
    writer.graph.add(&id, rdf::TYPE, sh::NODE_SHAPE).add(&id, sh::TARGET_CLASS, a2a::INTENT);
    let action = writer.required(&id, a2a::ACTION);
    writer.graph.add(&action, sh::MAX_COUNT, &Literal::from(1));
    writer.graph.add(&action, sh::NAME, &Literal::from("action"));
    let branches: Vec<_> = actions.iter().map(|action| writer.action(action)).collect();
    if let [only] = &branches[..] {
        writer.graph.add(&action, sh::NODE, only);
    } else {
        let list = writer.graph.list(&branches);
        writer.graph.add(&action, sh::OR, &list);
    }
    writer.graph.build()
}

fn default_id(actions: &[Action]) -> NamedNode {
    let stem = match actions {
        [only] if only.is_built_in() => only.type_iri().as_str().rsplit(['#', '/']).next(),
        _ => None,
    };
    stem.map_or(REQUEST_SHAPE.into_owned(), |stem| {
        let name = stem.trim_end_matches("Action");
        NamedNode::new_unchecked(format!("{}{name}IntentShape", a2a::NAMESPACE))
    })
}

/// A shape that asks nothing of a reply but its class. Without an `id`, it is `a2a:ResponseShape`.
///
/// ```
/// use symbolon_protocol::{Action, response_shape};
///
/// assert_eq!(response_shape(Action::Read.type_iri(), None).len(), 7);
/// ```
pub fn response_shape(class: NamedNodeRef<'_>, id: Option<NamedNode>) -> Graph {
    let id = id.unwrap_or_else(|| a2a::RESPONSE_SHAPE_CLASS.into_owned());
    let mut writer = Writer::default();
    writer.graph.add(&id, rdf::TYPE, sh::NODE_SHAPE).add(&id, sh::TARGET_CLASS, class);
    writer.typed(&id, class);
    writer.graph.build()
}

/// The built-in shape of a reply's envelope: a node of one of these classes, with one status, and
/// results that are IRIs or a digest. With no classes, any node that has a status is the envelope.
pub(crate) fn reply_shape<'a>(classes: impl Iterator<Item = NamedNodeRef<'a>>) -> Graph {
    let mut writer = Writer::default();
    writer.graph.add(REPLY_SHAPE, rdf::TYPE, sh::NODE_SHAPE);
    let mut classes = classes.peekable();
    if classes.peek().is_none() {
        writer.graph.add(REPLY_SHAPE, sh::TARGET_SUBJECTS_OF, schema::ACTION_STATUS);
    }
    for class in classes {
        writer.graph.add(REPLY_SHAPE, sh::TARGET_CLASS, class);
    }
    let class = writer.required(REPLY_SHAPE, rdf::TYPE);
    writer.graph.add(&class, sh::MAX_COUNT, &Literal::from(1));

    let status = writer.required(REPLY_SHAPE, schema::ACTION_STATUS);
    let statuses = writer.graph.list(ActionStatus::ALL.map(ActionStatus::iri));
    writer.graph.add(&status, sh::MAX_COUNT, &Literal::from(1)).add(&status, sh::IN, &statuses);

    let result = writer.property(REPLY_SHAPE, schema::RESULT);
    let (iri, digest) = (writer.node(sh::NODE_SHAPE), writer.node(sh::NODE_SHAPE));
    writer.graph.add(&iri, sh::NODE_KIND, sh::IRI);
    writer.graph.add(&digest, sh::PATTERN, &Literal::from("^sha256:[0-9a-f]{64}$"));
    let either = writer.graph.list([&iri, &digest]);
    writer.graph.add(&result, sh::OR, &either);
    writer.graph.build()
}

#[derive(Default)]
struct Writer {
    graph: GraphBuilder,
}

impl Writer {
    fn node(&mut self, class: NamedNodeRef<'_>) -> BlankNode {
        let node = BlankNode::default();
        self.graph.add(&node, rdf::TYPE, class);
        node
    }

    fn property<'a>(
        &mut self,
        parent: impl Into<NamedOrBlankNodeRef<'a>>,
        path: NamedNodeRef<'_>,
    ) -> BlankNode {
        let property = self.node(sh::PROPERTY_SHAPE);
        self.graph.add(parent.into(), sh::PROPERTY, &property).add(&property, sh::PATH, path);
        property
    }

    fn required<'a>(
        &mut self,
        parent: impl Into<NamedOrBlankNodeRef<'a>>,
        path: NamedNodeRef<'_>,
    ) -> BlankNode {
        let property = self.property(parent, path);
        self.graph.add(&property, sh::MIN_COUNT, &Literal::from(1));
        property
    }

    fn typed<'a>(&mut self, parent: impl Into<NamedOrBlankNodeRef<'a>>, class: NamedNodeRef<'_>) {
        let property = self.required(parent, rdf::TYPE);
        self.graph.add(&property, sh::HAS_VALUE, class);
    }

    fn action(&mut self, action: &Action) -> BlankNode {
        let shape = self.node(sh::NODE_SHAPE);
        self.typed(&shape, action.type_iri());
        let grant = *action == Action::Grant;
        let fields = [
            (action.needs_target(), action.target_predicate(), "target"),
            (grant, schema::RECIPIENT, "recipient"),
            (grant, a2a::MODE, "mode"),
        ];
        for (_, path, name) in fields.into_iter().filter(|(needed, ..)| *needed) {
            let property = self.required(&shape, path);
            self.graph.add(&property, sh::NODE_KIND, sh::IRI);
            self.graph.add(&property, sh::NAME, &Literal::from(name));
        }
        shape
    }
}
