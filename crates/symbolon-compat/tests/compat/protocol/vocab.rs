//! The released API of `symbolon_protocol::vocab`.

use symbolon_protocol::vocab::prefixes;
use symbolon_rdf::Prefixes;
use symbolon_rdf::oxrdf::NamedNodeRef;

fn functions() {
    let _: fn() -> &'static Prefixes = prefixes;
}

fn a2a() {
    use symbolon_protocol::vocab::a2a::*;
    let _: &str = NAMESPACE;
    constants! { NamedNodeRef<'_>:
        APPEND_ACTION, GRANT_ACTION, INTENT, LIST_ACTION, PARAMETER_CLASS, PROTOCOL_DOCUMENT,
        QUERY_ACTION, RESPONSE_SHAPE_CLASS, SUBSCRIBE_ACTION, UPGRADE_OFFER, UPGRADE_RESPONSE,
        ACCEPT, ACTION, MODE, PARAMETER, PARAM_KEY, PARAM_VALUE, PROTOCOL_HASH, PROTOCOL_NAME,
        PROTOCOL_SOURCE, REASON, REQUEST_SHAPE, REQUIRED, RESPONSE_SHAPE,
    }
}

fn acl() {
    use symbolon_protocol::vocab::acl::*;
    let _: &str = NAMESPACE;
    let _: &[NamedNodeRef<'_>] = &[APPEND, CONTROL, READ, WRITE];
}

fn schema() {
    use symbolon_protocol::vocab::schema::*;
    let _: &str = NAMESPACE;
    constants! { NamedNodeRef<'_>:
        CREATE_ACTION, DELETE_ACTION, READ_ACTION, UPDATE_ACTION, ACTION, ACTIVE_ACTION_STATUS,
        COMPLETED_ACTION_STATUS, FAILED_ACTION_STATUS, POTENTIAL_ACTION_STATUS, ACTION_STATUS,
        AGENT, DESCRIPTION, ERROR, NAME, OBJECT, RECIPIENT, RESULT, TARGET,
    }
}
