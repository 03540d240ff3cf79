//! The released API of `symbolon_runtime::wire`.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;

use a2a::{AgentCard, AgentExtension, Artifact, Message, TaskState};
use http::StatusCode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use symbolon_agent::Attachment;
use symbolon_protocol::{HandshakeError, Offer, Response};
use symbolon_rdf::{Digest, LimitExceeded, Limits, Syntax};
use symbolon_runtime::client::ClientError;
use symbolon_runtime::wire::{
    Body, CardParams, DRY_RUN, ERROR, EXT, ErrorCode, KIND, ListedProtocol, PROTOCOL_HASH, RECEIPT,
    RESULTS, ROUTE, RdfPart, Reply, Request, Route, Status, VERDICT, WARNINGS, WORDS, WireError,
    Wording, http_refusal,
};

use crate::pin::AutoTraits;

fn constants() {
    constants! { &str:
        DRY_RUN, ERROR, EXT, KIND, PROTOCOL_HASH, RECEIPT, RESULTS, ROUTE, VERDICT, WARNINGS, WORDS,
    }
}

fn functions() {
    let _: fn(StatusCode, ErrorCode, &str) -> Value = http_refusal;
}

fn body() {
    implements!(Body: AutoTraits + Debug + Clone + Eq);
    let _ = |value: Body| match value {
        Body::Words(..) | Body::Rdf(..) => {}
    };
    let _: fn(String) -> Body = Body::Words;
    let _: fn(RdfPart) -> Body = Body::Rdf;
}

fn card_params() {
    implements!(CardParams: AutoTraits + Debug + Clone + Default + Eq + Serialize);
    some_fields! { CardParams {
        formats: Vec<String>,
        nl_negotiation: bool,
        protocol_documents: Vec<ListedProtocol>,
        dry_run: bool,
    }}
    let _: fn(Vec<ListedProtocol>) -> CardParams = CardParams::new;
    let _: fn(&AgentCard) -> Result<Option<CardParams>, WireError> = CardParams::read;
    let _: fn(&CardParams) -> AgentExtension = CardParams::to_extension;
}

fn error_code() {
    implements!(ErrorCode: AutoTraits + Debug + Copy + Eq + Hash + Serialize + DeserializeOwned);
    implements!(ErrorCode: Display);
    let _ = [
        ErrorCode::Unresolved,
        ErrorCode::UnknownProtocol,
        ErrorCode::PinMismatch,
        ErrorCode::NotConforming,
        ErrorCode::UpgradeRequired,
        ErrorCode::Denied,
        ErrorCode::Limit,
        ErrorCode::Conflict,
        ErrorCode::UpstreamFailed,
        ErrorCode::OutcomeUnknown,
    ];
    let _: fn(ErrorCode) -> &'static str = ErrorCode::as_str;
    let _: fn(ErrorCode) -> bool = ErrorCode::is_undecided;
    let _: fn(ErrorCode) -> TaskState = ErrorCode::task_state;
}

fn listed_protocol() {
    implements!(ListedProtocol: AutoTraits + Debug + Clone + Eq + Serialize + DeserializeOwned);
    some_fields! { ListedProtocol {
        hash: Digest,
        source: Option<String>,
        name: Option<String>,
        required: bool,
    }}
}

fn rdf_part() {
    implements!(RdfPart: AutoTraits + Debug + Clone + Eq);
    some_fields! { RdfPart { text: String, syntax: Syntax, protocol: Option<Digest> } }
    let _: fn(String, Digest) -> RdfPart = RdfPart::turtle;
}

fn reply() {
    implements!(Reply: AutoTraits + Debug + Clone + Eq);
    some_fields! { Reply {
        envelope: RdfPart,
        attachment: Option<Attachment>,
        summary: Option<String>,
        warnings: Vec<String>,
        verdict: Option<bool>,
        route: Option<Route>,
    }}
    let _: fn(RdfPart) -> Reply = Reply::new;
    let _: fn(&Artifact, &Limits) -> Result<Reply, WireError> = Reply::read;
    let _: fn(Reply) -> Artifact = Reply::into_artifact;
}

fn request() {
    implements!(Request: AutoTraits + Debug + Clone + Default + Eq);
    some_fields! { Request {
        body: Option<Body>,
        offer: Option<Offer>,
        response: Option<Response>,
        attachment: Option<Attachment>,
        dry_run: bool,
        words: Option<Wording>,
    }}
    let _: fn(&Message, &Limits) -> Result<Request, WireError> = Request::read;
    let _: fn(&Message) -> bool = Request::uses_extension;
    let _: fn(Request, String) -> Message = Request::into_message;
}

fn route() {
    implements!(Route: AutoTraits + Debug + Clone + Default + Eq + Serialize + DeserializeOwned);
    some_fields! { Route { capability: Option<String>, service: Option<String>, continuity: bool } }
}

fn status() {
    implements!(Status: AutoTraits + Debug + Clone + Default + Eq);
    some_fields! { Status {
        text: String,
        error: Option<ErrorCode>,
        results: Option<Value>,
        offer: Option<Offer>,
        response: Option<Response>,
        understood: Option<RdfPart>,
    }}
    let _: fn(&Message, &Limits) -> Result<Status, WireError> = Status::read;
    let _: fn(Status, &str, &str) -> Message = Status::into_message;
    fn new(text: impl Into<String>) -> Status {
        Status::new(text)
    }
    fn refusal(error: ErrorCode, text: impl Into<String>) -> Status {
        Status::refusal(error, text)
    }
}

fn wire_error() {
    implements!(WireError: AutoTraits + Error + From<HandshakeError> + From<LimitExceeded>);
    implements!(ClientError: From<WireError>);
    let _ = [WireError::Hash];
    let _: fn(String) -> WireError = WireError::Malformed;
    let _: fn(HandshakeError) -> WireError = WireError::Handshake;
    let _: fn(LimitExceeded) -> WireError = WireError::Limit;
    let _: fn(&WireError) -> ErrorCode = WireError::code;
}

fn wording() {
    implements!(Wording: AutoTraits + Debug + Clone + Eq + Serialize + DeserializeOwned);
    some_fields! { Wording { text: String, translator: Option<String> } }
}
