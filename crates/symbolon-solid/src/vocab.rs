//! The terms that pods use.

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{dcterms, rdfs};

pub mod acl {
    symbolon_rdf::vocabulary! { "http://www.w3.org/ns/auth/acl#":
        AUTHENTICATED_AGENT = "AuthenticatedAgent",
        AUTHORIZATION = "Authorization",
        ACCESS_TO = "accessTo",
        AGENT = "agent",
        AGENT_CLASS = "agentClass",
        AGENT_GROUP = "agentGroup",
        CONDITION = "condition",
        DEFAULT = "default",
        DEFAULT_FOR_NEW = "defaultForNew",
        MODE = "mode",
    }
}

pub mod acp {
    symbolon_rdf::vocabulary! { "http://www.w3.org/ns/solid/acp#":
        ACCESS_CONTROL_CLASS = "AccessControl",
        ACCESS_CONTROL_RESOURCE = "AccessControlResource",
        AUTHENTICATED_AGENT = "AuthenticatedAgent",
        CREATOR_AGENT = "CreatorAgent",
        MATCHER = "Matcher",
        OWNER_AGENT = "OwnerAgent",
        POLICY = "Policy",
        PUBLIC_AGENT = "PublicAgent",
        PUBLIC_CLIENT = "PublicClient",
        ACCESS_CONTROL = "accessControl",
        AGENT = "agent",
        ALL_OF = "allOf",
        ALLOW = "allow",
        ANY_OF = "anyOf",
        APPLY = "apply",
        CLIENT = "client",
        DENY = "deny",
        MEMBER_ACCESS_CONTROL = "memberAccessControl",
        NONE_OF = "noneOf",
        RESOURCE = "resource",
    }
}

pub mod activity {
    symbolon_rdf::vocabulary! { "https://www.w3.org/ns/activitystreams#":
        ADD = "Add",
        CREATE = "Create",
        DELETE = "Delete",
        REMOVE = "Remove",
        UPDATE = "Update",
        OBJECT = "object",
    }
}

pub mod foaf {
    symbolon_rdf::vocabulary!("http://xmlns.com/foaf/0.1/": AGENT = "Agent", PERSON = "Person");
}

pub mod vcard {
    symbolon_rdf::vocabulary!("http://www.w3.org/2006/vcard/ns#": HAS_MEMBER = "hasMember");
}

/// An IRI as it is, and any other term as N-Triples, which escapes a literal's line breaks.
pub fn text(term: TermRef<'_>) -> String {
    match term {
        TermRef::NamedNode(iri) => iri.as_str().to_owned(),
        _ => term.to_string(),
    }
}

/// Whether a property only describes its subject for people.
pub fn is_annotation(property: NamedNodeRef<'_>) -> bool {
    [rdfs::NAMESPACE, dcterms::NAMESPACE].iter().any(|it| property.as_str().starts_with(it))
}

/// A name for a new node in the document at this URL, which must be an IRI with no fragment.
pub fn new_fragment(url: &str) -> NamedNode {
    NamedNode::new_unchecked(format!("{url}#{}", uuid::Uuid::new_v4().simple()))
}

pub mod notify {
    symbolon_rdf::vocabulary! { "http://www.w3.org/ns/solid/notifications#":
        STREAMING_HTTP_CHANNEL = "StreamingHTTPChannel2023",
        WEB_SOCKET_CHANNEL = "WebSocketChannel2023",
        CHANNEL = "channel",
        CHANNEL_TYPE = "channelType",
        RECEIVE_FROM = "receiveFrom",
        STATE = "state",
        SUBSCRIPTION = "subscription",
        TOPIC = "topic",
    }
}

const fn term(iri: &'static str) -> NamedNodeRef<'static> {
    NamedNodeRef::new_unchecked(iri)
}

pub const CONTAINS: NamedNodeRef<'_> = term("http://www.w3.org/ns/ldp#contains");
pub const FORMAT: NamedNodeRef<'_> = term("http://www.w3.org/ns/ma-ont#format");
/// The namespace of the classes that stand for media types.
pub const MEDIA_TYPES: &str = "http://www.w3.org/ns/iana/media-types/";
pub const MODIFIED: NamedNodeRef<'_> = term("http://purl.org/dc/terms/modified");
/// The namespaces of what servers themselves state of a resource.
pub const SERVER_NAMESPACES: [&str; 4] = [
    MEDIA_TYPES,
    "http://www.w3.org/ns/ldp#",
    "http://www.w3.org/ns/posix/stat#",
    "urn:npm:solid:community-server:",
];
pub const SIZE: NamedNodeRef<'_> = term("http://www.w3.org/ns/posix/stat#size");
pub const OIDC_ISSUER: NamedNodeRef<'_> = term("http://www.w3.org/ns/solid/terms#oidcIssuer");
pub const RESOURCE: NamedNodeRef<'_> = term("http://www.w3.org/ns/ldp#Resource");
pub const STORAGE: &str = "http://www.w3.org/ns/pim/space#Storage";
pub const STORAGE_DESCRIPTION: &str = "http://www.w3.org/ns/solid/terms#storageDescription";
pub const UPDATES_VIA_STREAMING_HTTP: &str =
    "http://www.w3.org/ns/solid/terms#updatesViaStreamingHttp2023";
