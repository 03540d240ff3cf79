//! The terms that pods use.

use symbolon_rdf::oxrdf::NamedNodeRef;

pub mod acl {
    symbolon_rdf::vocabulary! { "http://www.w3.org/ns/auth/acl#":
        AUTHENTICATED_AGENT = "AuthenticatedAgent",
        AUTHORIZATION = "Authorization",
        ACCESS_TO = "accessTo",
        AGENT = "agent",
        AGENT_CLASS = "agentClass",
        AGENT_GROUP = "agentGroup",
        DEFAULT = "default",
        MODE = "mode",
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
    symbolon_rdf::vocabulary!("http://xmlns.com/foaf/0.1/": AGENT = "Agent");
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

pub const ACCESS_CONTROL_RESOURCE: &str = "http://www.w3.org/ns/solid/acp#AccessControlResource";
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
pub const RESOURCE: NamedNodeRef<'_> = term("http://www.w3.org/ns/ldp#Resource");
pub const STORAGE: &str = "http://www.w3.org/ns/pim/space#Storage";
pub const STORAGE_DESCRIPTION: &str = "http://www.w3.org/ns/solid/terms#storageDescription";
pub const UPDATES_VIA_STREAMING_HTTP: &str =
    "http://www.w3.org/ns/solid/terms#updatesViaStreamingHttp2023";
