//! The released API of `symbolon_protocol`.

mod analysis;
mod translate;
mod vocab;
mod words;

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use symbolon_protocol::{
    Action, ActionStatus, Admitted, AdmittedReply, Agreed, CustomType, Envelope, GateError,
    Handshake, HandshakeError, IdBase, Intent, IntentError, InvalidIri, Mode, Negotiation,
    NegotiationError, Offer, OptionalOffer, Parameter, PinnedProtocol, ProtocolBuilder,
    ProtocolError, RequiredOffer, Response, Settled, UnknownAction, WordsAllowed, iri, matches_pin,
    may_downgrade, request_shape, response_shape,
};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, Term, TermRef, TripleRef};
use symbolon_rdf::{Digest, Graph, LimitExceeded, Limits, Prefixes, ReadError, Syntax};
use symbolon_shacl::{Report, ShapesError, ValidationError};

use crate::pin::{AutoTraits, same, sendable};

fn re_exports() {
    same::<symbolon_protocol::Digest, symbolon_rdf::Digest>();
    same::<symbolon_protocol::Graph, symbolon_rdf::Graph>();
    same::<symbolon_protocol::Limits, symbolon_rdf::Limits>();
    same::<symbolon_protocol::Syntax, symbolon_rdf::Syntax>();
}

fn functions() {
    let _: fn(&str) -> Result<NamedNode, InvalidIri> = iri;
    let _: fn(&[u8], Syntax, &str, &Limits) -> bool = matches_pin;
    let _: fn(&Offer, &Response) -> bool = may_downgrade;
    let _: fn(NamedNodeRef<'_>, Option<NamedNode>) -> Graph = response_shape;
    fn call_request_shape(
        actions: impl IntoIterator<Item = Action>,
        id: Option<NamedNode>,
    ) -> Graph {
        request_shape(actions, id)
    }
}

fn action() {
    implements!(Action: AutoTraits + Debug + Clone + Ord + Hash + Serialize + DeserializeOwned);
    implements!(Action: Display + FromStr<Err = UnknownAction>);
    implements!(Action: TryFrom<String, Error = UnknownAction>);
    implements!(String: From<Action>);
    let _ = [
        Action::Read,
        Action::Create,
        Action::Update,
        Action::Append,
        Action::Delete,
        Action::List,
        Action::Grant,
        Action::Subscribe,
        Action::Query,
    ];
    let _: fn(CustomType) -> Action = Action::Custom;
    let _: [Action; 9] = Action::BUILT_IN;
    let _: fn(&Action) -> NamedNodeRef<'_> = Action::type_iri;
    let _: fn(&Action) -> &str = Action::name;
    let _: fn(&Action) -> bool = Action::is_built_in;
    let _: fn(&Action) -> bool = Action::only_reads;
    let _: fn(&Action) -> bool = Action::needs_target;
    let _: fn(&Action) -> NamedNodeRef<'static> = Action::target_predicate;
    fn from_type<'a>(iri: impl Into<NamedNodeRef<'a>>) -> Action {
        Action::from_type(iri)
    }
}

fn action_status() {
    implements!(ActionStatus: AutoTraits + Debug + Copy + Eq + Hash);
    let _ = |value: ActionStatus| match value {
        ActionStatus::Completed
        | ActionStatus::Active
        | ActionStatus::Potential
        | ActionStatus::Failed => {}
    };
    let _: fn(ActionStatus) -> NamedNodeRef<'static> = ActionStatus::iri;
}

fn admitted() {
    implements!(Admitted: AutoTraits + Debug + Clone);
    let _: fn(&Admitted) -> &PinnedProtocol = Admitted::protocol;
    let _: fn(&Admitted) -> &Digest = Admitted::hash;
    let _: fn(&Admitted) -> &Graph = Admitted::graph;
    let _: fn(&Admitted) -> TermRef<'_> = Admitted::root;
    let _: fn(&Admitted) -> Option<&Intent> = Admitted::intent;
    let _: fn(&Admitted) -> Option<NamedNodeRef<'_>> = Admitted::route_type;
    let _: fn(&Admitted) -> String = Admitted::to_turtle;
    let _: fn(&Admitted, &PinnedProtocol, &Limits) -> Result<Admitted, GateError> =
        Admitted::readmit;
    fn extras(this: &Admitted) -> impl ExactSizeIterator<Item = TripleRef<'_>> {
        sendable(Admitted::extras(this))
    }
}

fn admitted_reply() {
    implements!(AdmittedReply: AutoTraits + Debug + Clone);
    let _: fn(&AdmittedReply) -> &Graph = AdmittedReply::graph;
    let _: fn(&AdmittedReply) -> TermRef<'_> = AdmittedReply::root;
    let _: fn(&AdmittedReply) -> &[NamedNode] = AdmittedReply::values;
    let _: fn(&AdmittedReply) -> Option<&Digest> = AdmittedReply::attachment;
    let _: fn(&AdmittedReply) -> Option<ActionStatus> = AdmittedReply::status;
    let _: fn(&AdmittedReply, &Admitted) -> bool = AdmittedReply::answers;
}

fn agreed() {
    implements!(Agreed: AutoTraits + Debug + Clone);
    let _: fn(&Agreed) -> &Offer = Agreed::offer;
}

fn custom_type() {
    implements!(CustomType: AutoTraits + Debug + Clone + Ord + Hash);
}

fn envelope() {
    implements!(Envelope: AutoTraits + Debug + Clone);
    let _: fn(&Admitted) -> Envelope = Envelope::answering;
    let _: fn(Envelope, ActionStatus) -> Envelope = Envelope::with_status;
    let _: fn(Envelope, Digest) -> Envelope = Envelope::with_attachment;
    let _: fn(&Envelope) -> Graph = Envelope::to_graph;
    let _: fn(&Envelope) -> String = Envelope::to_turtle;
    fn with_values(this: Envelope, values: impl IntoIterator<Item = NamedNode>) -> Envelope {
        Envelope::with_values(this, values)
    }
    fn with_property(
        this: Envelope,
        predicate: impl Into<NamedNode>,
        value: impl Into<Term>,
    ) -> Envelope {
        Envelope::with_property(this, predicate, value)
    }
}

fn gate_error() {
    implements!(GateError: AutoTraits + Error + From<LimitExceeded> + From<IntentError>);
    implements!(GateError: From<ReadError> + From<ValidationError>);
    let _: fn(ReadError) -> GateError = GateError::Unreadable;
    let _: fn(LimitExceeded) -> GateError = GateError::Limit;
    let _: fn(String) -> GateError = GateError::Unchecked;
    let _: fn(String) -> GateError = GateError::NoRoot;
    let _: fn(String, String) -> GateError = GateError::SeveralRoots;
    let _: fn(String) -> GateError = GateError::SilentRoot;
    let _: fn(String) -> GateError = GateError::Unreachable;
    let _: fn(String) -> GateError = GateError::Subclass;
    let _: fn(Box<Report>) -> GateError = GateError::NotConforming;
    let _: fn(String) -> GateError = GateError::UnwantedIntent;
    let _: fn(IntentError) -> GateError = GateError::Misreadable;
    let _: fn(&GateError) -> bool = GateError::is_limit;
    let _: fn(&GateError) -> bool = GateError::is_unreadable;
    let _: fn(&GateError) -> bool = GateError::is_incomplete;
    let _: fn(&GateError) -> Option<&Report> = GateError::report;
}

fn handshake() {
    implements!(Handshake: AutoTraits + TryFrom<Value, Error = HandshakeError> + Debug + Clone);
    implements!(Handshake: Eq + Serialize + DeserializeOwned + From<Offer> + From<Response>);
    let _ = |value: Handshake| match value {
        Handshake::Offer(..) | Handshake::Response(..) => {}
    };
    let _: fn(Offer) -> Handshake = Handshake::Offer;
    let _: fn(Response) -> Handshake = Handshake::Response;
    let _: fn(&Value) -> Result<Handshake, HandshakeError> = Handshake::from_json;
    let _: fn(&Handshake) -> Graph = Handshake::to_graph;
    let _: fn(&Handshake) -> String = Handshake::to_turtle;
    let _: fn(&[u8], Syntax, &Limits) -> Result<Handshake, HandshakeError> = Handshake::from_rdf;
    let _: fn(&Graph) -> Result<Handshake, HandshakeError> = Handshake::from_graph;
}

fn handshake_error() {
    implements!(HandshakeError: AutoTraits + Error + From<ReadError>);
    let _: fn(ReadError) -> HandshakeError = HandshakeError::Unreadable;
    let _: fn(String) -> HandshakeError = HandshakeError::Malformed;
}

fn id_base() {
    implements!(IdBase: AutoTraits + Debug + Clone + Eq + Default);
    let _: fn(&str) -> Result<IdBase, InvalidIri> = IdBase::new;
    let _: fn(&IdBase, &str) -> NamedNode = IdBase::mint;
}

fn intent() {
    implements!(Intent: AutoTraits + Debug + Clone + Eq + Hash + Serialize + DeserializeOwned);
    implements!(Intent: Display);
    let _: fn(&[u8], Syntax, &Limits) -> Result<Intent, IntentError> = Intent::from_rdf;
    let _: fn(&Graph) -> Result<Intent, IntentError> = Intent::from_graph;
    let _: fn(&Intent) -> Graph = Intent::to_graph;
    let _: fn(&Intent) -> String = Intent::to_turtle;
    let _: fn(&Intent) -> Value = Intent::to_json_ld;
    let _: fn(NamedNode, Action) -> Intent = Intent::new;
    let _: fn(&Intent) -> NamedNodeRef<'_> = Intent::id;
    let _: fn(&Intent) -> &Action = Intent::action;
    let _: fn(&Intent) -> Option<NamedNodeRef<'_>> = Intent::target;
    let _: fn(&Intent) -> Option<NamedNodeRef<'_>> = Intent::recipient;
    let _: fn(&Intent) -> Option<NamedNodeRef<'_>> = Intent::agent;
    let _: fn(&Intent) -> &[Mode] = Intent::modes;
    let _: fn(&Intent) -> &[Parameter] = Intent::parameters;
    fn with_target(this: Intent, target: impl Into<Option<NamedNode>>) -> Intent {
        Intent::with_target(this, target)
    }
    fn with_recipient(this: Intent, recipient: impl Into<Option<NamedNode>>) -> Intent {
        Intent::with_recipient(this, recipient)
    }
    fn with_agent(this: Intent, agent: impl Into<Option<NamedNode>>) -> Intent {
        Intent::with_agent(this, agent)
    }
    fn with_modes(this: Intent, modes: impl IntoIterator<Item = Mode>) -> Intent {
        Intent::with_modes(this, modes)
    }
    fn with_parameter(this: Intent, key: impl Into<String>, value: impl Into<String>) -> Intent {
        Intent::with_parameter(this, key, value)
    }
}

fn intent_error() {
    implements!(IntentError: AutoTraits + Error + From<ReadError>);
    implements!(GateError: From<IntentError>);
    let _: fn(ReadError) -> IntentError = IntentError::Unreadable;
    let _: fn(&'static str) -> IntentError = IntentError::Missing;
    all_variant_fields! { IntentError::Several {
        field: &'static str,
        first: String,
        second: String,
    }}
    all_variant_fields! { IntentError::Unfit {
        field: &'static str,
        expected: &'static str,
        found: String,
    }}
    let _: fn(String) -> IntentError = IntentError::Unread;
}

fn invalid_iri() {
    implements!(InvalidIri: AutoTraits + Clone + Eq + Error);
    implements!(ProtocolError: From<InvalidIri>);
}

fn mode() {
    implements!(Mode: AutoTraits + Debug + Copy + Ord + Hash + Serialize + DeserializeOwned);
    implements!(Mode: Display);
    let _ = |value: Mode| match value {
        Mode::Read | Mode::Write | Mode::Append | Mode::Control => {}
    };
    let _: [Mode; 4] = Mode::ALL;
    let _: fn(Mode) -> &'static str = Mode::name;
    let _: fn(Mode) -> NamedNodeRef<'static> = Mode::iri;
    let _: fn(&str) -> Option<Mode> = Mode::from_name;
    let _: fn(NamedNodeRef<'_>) -> Option<Mode> = Mode::from_iri;
}

fn negotiation() {
    implements!(Negotiation: AutoTraits + Debug + From<Offer>);
    let _ = |value: Negotiation| match value {
        Negotiation::Required(..) | Negotiation::Optional(..) => {}
    };
    let _: fn(RequiredOffer) -> Negotiation = Negotiation::Required;
    let _: fn(OptionalOffer) -> Negotiation = Negotiation::Optional;
}

fn negotiation_error() {
    implements!(NegotiationError: AutoTraits + Clone + Eq + Error);
    let _ = [NegotiationError::Unanswered];
    all_variant_fields! { NegotiationError::Unrelated { offered: Digest, answered: Digest } }
    all_variant_fields! { NegotiationError::DowngradeRefused { reason: Option<String> } }
}

fn offer() {
    implements!(Offer: AutoTraits + Debug + Clone + Eq + Serialize + DeserializeOwned);
    implements!(Negotiation: From<Offer>);
    implements!(Handshake: From<Offer>);
    let _: fn(Digest, &str) -> Result<Offer, HandshakeError> = Offer::new;
    let _: fn(Offer, bool) -> Offer = Offer::with_required;
    let _: fn(&Offer) -> &Digest = Offer::hash;
    let _: fn(&Offer) -> &str = Offer::source;
    let _: fn(&Offer) -> bool = Offer::is_required;
    let _: fn(&Offer) -> Option<&str> = Offer::name;
    fn with_name(this: Offer, name: impl Into<String>) -> Offer {
        Offer::with_name(this, name)
    }
}

fn optional_offer() {
    implements!(OptionalOffer: AutoTraits + Debug);
    let _: fn(&OptionalOffer) -> &Offer = OptionalOffer::offer;
    let _: fn(OptionalOffer, Option<&Response>) -> Result<Settled, NegotiationError> =
        OptionalOffer::settle;
}

fn parameter() {
    implements!(Parameter: AutoTraits + Debug + Clone + Ord + Hash + Serialize + DeserializeOwned);
    all_fields! { Parameter { key: String, value: String } }
}

fn pinned_protocol() {
    implements!(PinnedProtocol: AutoTraits + Clone + Eq + Debug);
    let _: fn(Action) -> Result<PinnedProtocol, ProtocolError> = PinnedProtocol::for_action;
    let _: fn(&[u8], Syntax, &Limits) -> Result<PinnedProtocol, ProtocolError> =
        PinnedProtocol::load;
    let _: fn(&[u8], Syntax, &Digest, &Limits) -> Result<PinnedProtocol, ProtocolError> =
        PinnedProtocol::verify;
    let _: fn(Graph, &Limits) -> Result<PinnedProtocol, ProtocolError> = PinnedProtocol::from_graph;
    let _: fn(&PinnedProtocol) -> String = PinnedProtocol::to_turtle;
    let _: fn(&PinnedProtocol) -> String = PinnedProtocol::to_json_ld;
    let _: fn(&PinnedProtocol) -> Value = PinnedProtocol::discovery_view;
    let _: fn(&PinnedProtocol) -> &Digest = PinnedProtocol::hash;
    let _: fn(&PinnedProtocol) -> Option<NamedNodeRef<'_>> = PinnedProtocol::id;
    let _: fn(&PinnedProtocol) -> Option<&str> = PinnedProtocol::name;
    let _: fn(&PinnedProtocol) -> Option<&str> = PinnedProtocol::description;
    let _: fn(&PinnedProtocol) -> Option<&str> = PinnedProtocol::version;
    let _: fn(&PinnedProtocol) -> &[String] = PinnedProtocol::verbs;
    let _: fn(&PinnedProtocol) -> &[(String, String)] = PinnedProtocol::prefixes;
    let _: fn(&PinnedProtocol) -> bool = PinnedProtocol::is_for_intents;
    let _: fn(&PinnedProtocol) -> &[Action] = PinnedProtocol::actions;
    let _: fn(&PinnedProtocol) -> &[NamedNode] = PinnedProtocol::root_classes;
    let _: fn(&PinnedProtocol, &Action) -> bool = PinnedProtocol::needs_target;
    let _: fn(&PinnedProtocol) -> bool = PinnedProtocol::has_response_shapes;
    let _: fn(&PinnedProtocol) -> &Graph = PinnedProtocol::graph;
    let _: fn(&PinnedProtocol) -> &Prefixes = PinnedProtocol::abbreviations;
    let _: fn(&PinnedProtocol, &[u8], Syntax, &Limits) -> Result<Admitted, GateError> =
        PinnedProtocol::admit;
    let _: fn(&PinnedProtocol, Graph, &Limits) -> Result<Admitted, GateError> =
        PinnedProtocol::admit_graph;
    let _: fn(&PinnedProtocol, &Intent, &Limits) -> Result<Admitted, GateError> =
        PinnedProtocol::admit_intent;
    let _: fn(&PinnedProtocol, &[u8], Syntax, &Limits) -> Result<AdmittedReply, GateError> =
        PinnedProtocol::admit_reply;
    let _: fn(&PinnedProtocol, Graph, &Limits) -> Result<AdmittedReply, GateError> =
        PinnedProtocol::admit_reply_graph;
    fn route_types(this: &PinnedProtocol) -> impl Iterator<Item = NamedNodeRef<'_>> {
        sendable(PinnedProtocol::route_types(this))
    }
}

fn protocol_builder() {
    implements!(ProtocolBuilder: AutoTraits + Debug + Clone);
    let _: fn(NamedNode, Graph) -> ProtocolBuilder = ProtocolBuilder::new;
    let _: fn(ProtocolBuilder, &Prefixes) -> ProtocolBuilder = ProtocolBuilder::abbreviations;
    let _: fn(ProtocolBuilder, Graph) -> ProtocolBuilder = ProtocolBuilder::response_shapes;
    let _: fn(ProtocolBuilder) -> Result<PinnedProtocol, ProtocolError> = ProtocolBuilder::build;
    fn for_actions(id: NamedNode, actions: impl IntoIterator<Item = Action>) -> ProtocolBuilder {
        ProtocolBuilder::for_actions(id, actions)
    }
    fn name(this: ProtocolBuilder, name: impl Into<String>) -> ProtocolBuilder {
        ProtocolBuilder::name(this, name)
    }
    fn description(this: ProtocolBuilder, description: impl Into<String>) -> ProtocolBuilder {
        ProtocolBuilder::description(this, description)
    }
    fn version(this: ProtocolBuilder, version: impl Into<String>) -> ProtocolBuilder {
        ProtocolBuilder::version(this, version)
    }
    fn verb(this: ProtocolBuilder, verb: impl Into<String>) -> ProtocolBuilder {
        ProtocolBuilder::verb(this, verb)
    }
    fn prefix(
        this: ProtocolBuilder,
        prefix: impl Into<String>,
        namespace: impl Into<String>,
    ) -> ProtocolBuilder {
        ProtocolBuilder::prefix(this, prefix, namespace)
    }
    fn response_class<'a>(
        this: ProtocolBuilder,
        class: impl Into<NamedNodeRef<'a>>,
    ) -> ProtocolBuilder {
        ProtocolBuilder::response_class(this, class)
    }
}

fn protocol_error() {
    implements!(ProtocolError: AutoTraits + Error + From<LimitExceeded> + From<ReadError>);
    implements!(ProtocolError: From<ShapesError> + From<InvalidIri>);
    let _: fn(ReadError) -> ProtocolError = ProtocolError::Unreadable;
    let _: fn(LimitExceeded) -> ProtocolError = ProtocolError::Limit;
    all_variant_fields! { ProtocolError::PinMismatch { expected: Digest, found: Digest } }
    let _: fn(ShapesError) -> ProtocolError = ProtocolError::Shapes;
    let _: fn(String) -> ProtocolError = ProtocolError::IllFormed;
    let _: fn(&ProtocolError) -> bool = ProtocolError::is_limit;
}

fn required_offer() {
    implements!(RequiredOffer: AutoTraits + Debug);
    let _: fn(&RequiredOffer) -> &Offer = RequiredOffer::offer;
    let _: fn(RequiredOffer, Option<&Response>) -> Result<Agreed, NegotiationError> =
        RequiredOffer::settle;
}

fn response() {
    implements!(Response: AutoTraits + Debug + Clone + Eq + Serialize + DeserializeOwned);
    implements!(Handshake: From<Response>);
    let _: fn(Digest) -> Response = Response::accept;
    let _: fn(Digest) -> Response = Response::decline;
    let _: fn(&Response) -> &Digest = Response::hash;
    let _: fn(&Response) -> bool = Response::is_accepted;
    let _: fn(&Response) -> Option<&str> = Response::reason;
    fn with_reason(this: Response, reason: impl Into<String>) -> Response {
        Response::with_reason(this, reason)
    }
}

fn settled() {
    implements!(Settled: AutoTraits + Debug);
    let _ = |value: Settled| match value {
        Settled::Agreed(..) | Settled::Words(..) => {}
    };
    let _: fn(Agreed) -> Settled = Settled::Agreed;
    let _: fn(WordsAllowed) -> Settled = Settled::Words;
}

fn unknown_action() {
    implements!(UnknownAction: AutoTraits + Clone + Eq + Error);
}

fn words_allowed() {
    implements!(WordsAllowed: AutoTraits + Debug);
    let _: fn(&WordsAllowed) -> Option<&str> = WordsAllowed::reason;
}
