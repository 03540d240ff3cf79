//! The terms of the A2A RDF extension, and the access modes that it borrows.

use std::sync::LazyLock;

use symbolon_rdf::oxrdf::{Literal, NamedNode, NamedNodeRef, NamedOrBlankNode, Term, Triple};
use symbolon_rdf::{Graph, Prefixes};

/// The extension's own terms.
pub mod a2a {
    symbolon_rdf::vocabulary! { "https://w3id.org/jeswr/a2a#":
        APPEND_ACTION = "AppendAction",
        GRANT_ACTION = "GrantAction",
        INTENT = "Intent",
        LIST_ACTION = "ListAction",
        PARAMETER_CLASS = "Parameter",
        PROTOCOL_DOCUMENT = "ProtocolDocument",
        QUERY_ACTION = "QueryAction",
        RESPONSE_SHAPE_CLASS = "ResponseShape",
        SUBSCRIBE_ACTION = "SubscribeAction",
        UPGRADE_OFFER = "UpgradeOffer",
        UPGRADE_RESPONSE = "UpgradeResponse",
        ACCEPT = "accept",
        ACTION = "action",
        MODE = "mode",
        PARAMETER = "parameter",
        PARAM_KEY = "paramKey",
        PARAM_VALUE = "paramValue",
        PROTOCOL_HASH = "protocolHash",
        PROTOCOL_NAME = "protocolName",
        PROTOCOL_SOURCE = "protocolSource",
        REASON = "reason",
        REQUEST_SHAPE = "requestShape",
        REQUIRED = "required",
        RESPONSE_SHAPE = "responseShape",
    }
}

/// Symbolon's own terms in a Protocol Document.
pub mod symbolon {
    symbolon_rdf::vocabulary! { "urn:symbolon:vocab:":
        /// A class of a request's root. The request shapes then check nested nodes too.
        ROOT_CLASS = "rootClass",
        /// The same, for a reply.
        RESPONSE_ROOT_CLASS = "responseRootClass",
        /// Something that the source of a shape asked for, and that the gate does not check.
        UNCHECKED = "unchecked",
        /// The name by which callers and rules know the protocol's action.
        SKILL = "skill",
    }
}

/// JSON as triples, and what a document says of that.
pub mod json {
    /// The start of the predicates that stand for keys, which follow it percent-encoded.
    pub const KEYS: &str = "urn:symbolon:key:";

    symbolon_rdf::vocabulary! { "urn:symbolon:json:":
        /// The class of objects.
        OBJECT = "Object",
        /// The value `null`.
        NULL = "null",
        /// The JSON of an action, or the value of a member node.
        VALUE = "value",
        /// From an object to a member whose key the shapes do not name.
        MEMBER = "member",
        /// The key of a member node.
        KEY = "key",
        /// From an object to each of its keys.
        HAS_KEY = "hasKey",
        /// From a document to the layout of its requests' JSON.
        REQUEST = "request",
        /// The same, for replies.
        RESPONSE = "response",
        /// A layout's shape for the whole value.
        SHAPE = "shape",
        /// The JSON Schema that the shape was made from.
        SCHEMA = "schema",
        /// Whether only the named keys are predicates.
        HAS_MEMBER_NODES = "hasMemberNodes",
        /// One of those keys.
        NAMED_KEY = "namedKey",
        /// Whether objects list their keys.
        LISTS_KEYS = "listsKeys",
        /// Whether a reply may hold no JSON.
        OPTIONAL = "optional",
    }
}

/// The modes of Web Access Control.
pub mod acl {
    symbolon_rdf::vocabulary! { "http://www.w3.org/ns/auth/acl#":
        APPEND = "Append",
        CONTROL = "Control",
        READ = "Read",
        WRITE = "Write",
    }
}

/// Schema.org, with the four actions that the extension takes from it.
pub mod schema {
    pub use symbolon_rdf::vocab::schema::*;
    symbolon_rdf::vocabulary! { "https://schema.org/":
        CREATE_ACTION = "CreateAction",
        DELETE_ACTION = "DeleteAction",
        READ_ACTION = "ReadAction",
        UPDATE_ACTION = "UpdateAction",
    }
}

/// The namespace that later releases of the reference move to. It is read as `a2a:`.
const NEXT_NAMESPACE: &str = "https://jeswr.org/ns/a2a#";

/// The common prefixes, with `a2a:` and `acl:`.
pub fn prefixes() -> &'static Prefixes {
    static PREFIXES: LazyLock<Prefixes> = LazyLock::new(|| {
        Prefixes::common().with("a2a", a2a::NAMESPACE).with("acl", acl::NAMESPACE)
    });
    &PREFIXES
}

/// The `a2a:` term that an IRI in the next namespace stands for.
pub(crate) fn current_name(iri: NamedNodeRef<'_>) -> Option<NamedNode> {
    let local = iri.as_str().strip_prefix(NEXT_NAMESPACE)?;
    Some(NamedNode::new_unchecked([a2a::NAMESPACE, local].concat()))
}

/// The graph with the next namespace read as `a2a:`; `None` if that changes nothing.
pub(crate) fn renamed(graph: &Graph) -> Option<Graph> {
    let found = graph.term_ids().any(|id| graph.text(id).starts_with(NEXT_NAMESPACE));
    found.then(|| graph.iter().map(|triple| rename_triple(triple.into_owned())).collect())
}

fn rename_triple(Triple { subject, predicate, object }: Triple) -> Triple {
    let rename = |iri: NamedNode| current_name(iri.as_ref()).unwrap_or(iri);
    let subject = match subject {
        NamedOrBlankNode::NamedNode(iri) => rename(iri).into(),
        blank => blank,
    };
    let object = match object {
        Term::NamedNode(iri) => rename(iri).into(),
        Term::Literal(literal) => match current_name(literal.datatype()) {
            Some(datatype) => Literal::new_typed_literal(literal.value(), datatype).into(),
            None => literal.into(),
        },
        blank => blank,
    };
    Triple::new(subject, rename(predicate), object)
}
