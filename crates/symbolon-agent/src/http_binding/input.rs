//! Which part of a call is the service's input. Any other part is refused, never dropped.

use symbolon_protocol::{Admitted, Intent};
use symbolon_rdf::media_type::{essence, is_json};
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Document, Limits, Reader, Syntax, TermKind};

use crate::{Attachment, Call, CallError, CallErrorKind, Capability, Input, InputKind};

pub(super) enum Source<'a> {
    /// The intent's target.
    Target(NamedNodeRef<'a>),
    /// The request's own graph.
    Request(&'a Admitted),
    /// A graph that is yet to be read.
    Attachment(&'a Attachment, Syntax),
}

impl<'a> Source<'a> {
    pub fn of(
        call: &'a Call,
        capability: &Capability,
        takes: InputKind,
    ) -> Result<Self, CallError> {
        let name = &capability.iri;
        let refuse =
            |what: &str| Err(CallError::unsupported(format!("{name} cannot honour {what}")));
        let lack =
            |what| Err(CallError::new(CallErrorKind::Incomplete, format!("{name} needs {what}")));
        let request = &*call.request;
        let intent = request.intent().filter(|intent| !is_the_input(request, intent, capability));
        if let Some(unused) = intent.and_then(|intent| unused(request, intent)) {
            return refuse(&unused);
        }
        match (intent.map(Intent::target), takes, &call.attachment) {
            (None, InputKind::Graph, None) => Ok(Self::Request(request)),
            (None, InputKind::Iri, _) => refuse("a graph: it takes one IRI"),
            (None, _, Some(_)) | (_, InputKind::Iri, Some(_)) => refuse("an attachment"),
            (Some(Some(target)), InputKind::Iri, None) => Ok(Self::Target(target)),
            (Some(None), InputKind::Iri, None) => lack("a target"),
            (Some(Some(target)), InputKind::Graph, _) => refuse(&format!(
                "the target {target}: it takes an attached graph, and fetches none"
            )),
            (Some(None), InputKind::Graph, Some(attachment)) => match syntax_of(attachment) {
                Some(syntax) => Ok(Self::Attachment(attachment, syntax)),
                None => refuse(&format!(
                    "an attachment of the type {:?}: it takes RDF, such as text/turtle",
                    attachment.media_type()
                )),
            },
            (Some(None), InputKind::Graph, None) => lack("an attached RDF graph"),
        }
    }
}

/// Whether the capability's input type is that of the intent itself, or of its action.
fn is_the_input(request: &Admitted, intent: &Intent, capability: &Capability) -> bool {
    let input_type = capability.input_type.as_ref();
    intent.action().type_iri() == input_type
        || request.graph().has(request.root(), rdf::TYPE, input_type)
}

/// The first thing that an intent says beyond its action, target and agent.
fn unused(request: &Admitted, intent: &Intent) -> Option<String> {
    let parameter =
        intent.parameters().first().map(|found| format!("the parameter {:?}", found.key));
    parameter
        .or_else(|| intent.recipient().map(|recipient| format!("the recipient {recipient}")))
        .or_else(|| intent.modes().first().map(|mode| format!("the access mode {mode}")))
        .or_else(|| {
            request.extras().next().map(|triple| format!("the property {}", triple.predicate))
        })
}

/// The syntax that an attachment's media type stands for, or `None` if that is not RDF.
fn syntax_of(attachment: &Attachment) -> Option<Syntax> {
    let media_type = essence(attachment.media_type());
    Syntax::from_media_type(&media_type).or_else(|| match media_type.as_str() {
        // A part with no media type gets one of these, so only here does the content decide.
        "" | "text/plain" | "application/octet-stream" => {
            Some(Syntax::detect(None, attachment.bytes()))
        }
        // Tools still send the names from before registration, and N3's for its Turtle subset.
        "application/x-turtle" | "application/turtle" | "text/n3" | "text/rdf+n3" => {
            Some(Syntax::Turtle)
        }
        "application/x-trig" => Some(Syntax::TriG),
        "text/x-nquads" | "text/nquads" => Some(Syntax::NQuads),
        "application/xml" | "text/xml" => Some(Syntax::RdfXml),
        other => is_json(other).then_some(Syntax::JsonLd),
    })
}

pub(super) fn read(
    attachment: &Attachment,
    syntax: Syntax,
    limits: &Limits,
) -> Result<Document, CallError> {
    let (bytes, media_type) = (attachment.bytes(), attachment.media_type());
    Reader::data(limits).with_base(Input::BASE.into_owned()).read(bytes, syntax).map_err(|error| {
        let kind =
            if error.limit().is_some() { CallErrorKind::Limit } else { CallErrorKind::Unsupported };
        CallError::new(kind, format!("cannot read the attachment ({media_type}) as RDF: {error}"))
    })
}

/// Says so if the result may name things by [`Input::BASE`], which their author never wrote.
pub(super) fn base_warning(input: Input<'_>) -> Option<String> {
    let (graph, base) = (input.graph().ok()?, Input::BASE);
    let mut iris = graph.term_ids().filter(|&term| graph.kind(term) == TermKind::Iri);
    iris.any(|iri| graph.text(iri).starts_with(base.as_str()))
        .then(|| format!("the input states no base, so its relative IRIs were put under {base}"))
}
