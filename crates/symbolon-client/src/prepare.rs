//! All that happens before anything is sent: reading, choosing a protocol, gating.

use std::slice;

use symbolon_protocol::words::Resolution;
use symbolon_protocol::{Action, Admitted, GateError, Intent, Offer, PinnedProtocol};
use symbolon_rdf::{Graph, Prefixes, Reader, Syntax, write};
use url::Url;

use super::ask::{Content, Extras};
use super::downgrade::PlainWords;
use super::words::Words;
use super::{Ask, Client, ClientError, Remedy, StepKind};
use symbolon_wire::{ErrorCode, RdfPart};

/// A request that has passed the client's own checks, and can be looked at before it is sent.
#[derive(Debug, Clone)]
#[must_use]
pub struct Prepared {
    pub(super) form: Form,
    /// Our offer, if the card does not list the protocol, and the words that may follow a no.
    pub(super) offer: Option<(Offer, Option<PlainWords>)>,
    /// Whether the agent may offer another protocol in place of this one.
    pub(super) takes_offers: bool,
    pub(super) extras: Extras,
    pub(super) words: Option<Box<Words>>,
    pub(super) needs_confirmation: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Form {
    Rdf(Box<Admitted>, RdfPart),
    /// Under a protocol from JSON Schema, to an agent that takes JSON.
    Json(Box<Admitted>),
    Words(PlainWords),
}

impl Form {
    fn rdf(request: Admitted, text: String, syntax: Syntax) -> Self {
        let part = RdfPart::new(text, syntax, Some(*request.hash()));
        Self::Rdf(Box::new(request), part)
    }

    pub(super) fn protocol(&self) -> Option<&PinnedProtocol> {
        match self {
            Self::Rdf(request, _) | Self::Json(request) => Some(request.protocol()),
            Self::Words(_) => None,
        }
    }

    pub(super) fn intent(&self) -> Option<&Intent> {
        match self {
            Self::Rdf(request, _) | Self::Json(request) => request.intent(),
            Self::Words(words) => Some(&words.intent),
        }
    }
}

impl Prepared {
    /// The request's one reading, if it is an intent.
    pub fn intent(&self) -> Option<&Intent> {
        self.form.intent()
    }

    /// The protocol that admitted it, or `None` if it goes in words.
    pub fn protocol(&self) -> Option<&PinnedProtocol> {
        self.form.protocol()
    }

    /// Whether it is answered again and again, and so belongs to [`Client::stream`].
    pub fn streams(&self) -> bool {
        !self.extras.dry_run && self.intent().is_some_and(|it| *it.action() == Action::Subscribe)
    }
}

impl Client {
    /// Reads the request, finds its protocol and gates it. The request does not go to the agent,
    /// which is only asked for its names if words are not exact without them.
    pub async fn prepare(&self, ask: Ask) -> Result<Prepared, ClientError> {
        self.check_extras(&ask.extras)?;
        let of_skill = ask.skill.as_deref().map(|skill| self.protocol_of(skill)).transpose()?;
        let protocols =
            ask.protocol.as_ref().or(of_skill).map_or(self.protocols(), slice::from_ref);
        let words = match &ask.content {
            Content::Words(text) => {
                Some(self.read_words(text, ask.completion.as_ref(), protocols).await?)
            }
            _ => None,
        };
        let resolution = words.as_ref().map(|words| &words.resolution);
        let intent = match &ask.content {
            Content::Intent(intent) => Some(intent),
            _ => resolution.map(Resolution::intent),
        };
        let plain_words = || self.plain_words(words.as_ref(), ask.extras.requires_pin);
        let mut offer = None;
        let form = if let Some(lack) = self.lack_of_protocols(&ask, intent) {
            self.report_intent(intent);
            let words = plain_words().map_err(|error| error.context(lack))?;
            self.steps
                .report(StepKind::Downgrade, format_args!("{lack}, so this read goes in words"));
            Form::Words(words)
        } else {
            let request = match &ask.content {
                Content::Json(text) => self.admit_json(text, &ask)?,
                content => self.admit(content, intent, protocols)?,
            };
            self.check_requirement(&request)?;
            if self.catalog.find(request.hash()).is_none() {
                let fallback = plain_words().ok();
                let own = own_offer(request.protocol(), ask.source.as_ref())?;
                offer = Some((own.with_required(fallback.is_none()), fallback));
            }
            self.as_written(request, &ask.content)
        };
        let needs_confirmation =
            !ask.extras.dry_run && resolution.is_some_and(Resolution::needs_confirmation);
        let takes_offers = ask.protocol.is_none();
        let extras = Extras { words: words.as_ref().map(|it| self.wording(it)), ..ask.extras };
        let words = words.map(Box::new);
        Ok(Prepared { form, offer, takes_offers, extras, words, needs_confirmation })
    }

    pub(super) fn check_extras(&self, extras: &Extras) -> Result<(), ClientError> {
        if let Some(attachment) = &extras.attachment {
            self.check_attachment_size(attachment.len())?;
        }
        if extras.dry_run && !self.params.as_ref().is_some_and(|params| params.dry_run) {
            let danger = "the agent's card promises no dry runs, so it might carry the request out";
            return Err(ClientError::new(ErrorCode::Denied, danger));
        }
        if extras.expected_version.is_some() && !self.params.as_ref().is_some_and(|it| it.versions)
        {
            let danger = "the agent's card promises no check of versions, so it might overwrite";
            return Err(ClientError::new(ErrorCode::Denied, danger));
        }
        Ok(())
    }

    /// Why there can be no pin, if there can be none.
    fn lack_of_protocols(&self, ask: &Ask, intent: Option<&Intent>) -> Option<&str> {
        let Some(params) = &self.params else { return Some("the agent lacks the RDF extension") };
        let once_offered = |protocol: &PinnedProtocol| {
            intent.is_none_or(|intent| protocol.actions().contains(intent.action()))
        };
        let has_one = !params.protocol_documents.is_empty()
            || ask.protocol.is_some()
            || self.protocols().iter().any(once_offered);
        (!has_one).then_some("the agent lists no protocol")
    }

    /// Gates the request under the first protocol for its kind that admits it.
    fn admit(
        &self,
        content: &Content,
        intent: Option<&Intent>,
        protocols: &[PinnedProtocol],
    ) -> Result<Admitted, ClientError> {
        let graph = match content {
            Content::Rdf(text, syntax) => self.read_message(text, *syntax)?,
            _ => intent.map(Intent::to_graph).unwrap_or_default(),
        };
        symbolon_wire::refuse_policy(&graph)?;
        let fits = |protocol: &&PinnedProtocol| match intent {
            Some(intent) => protocol.actions().contains(intent.action()),
            None => protocol.route_types().any(|class| graph.id(class).is_some()),
        };
        let fitting: Vec<_> = protocols.iter().filter(fits).collect();
        // A protocol that names no class can still admit the request, so the others get a try.
        let others = protocols.iter().filter(|protocol| !fits(protocol));
        let mut refusal: Option<(&PinnedProtocol, GateError)> = None;
        for protocol in fitting.iter().copied().chain(others) {
            match protocol.admit_graph(graph.clone(), &self.limits) {
                Ok(request) => {
                    self.report_admitted(&request);
                    return Ok(request);
                }
                Err(error) => refusal = refusal.or(Some((protocol, error))),
            }
        }
        match refusal {
            Some((protocol, error))
                if !fitting.is_empty() || intent.is_none() && protocols.len() == 1 =>
            {
                self.report_pin(protocol);
                self.report_intent(intent);
                Err(error.into())
            }
            _ => Err(self.catalog.missing().unwrap_or_else(|| {
                let what = intent.map_or("this message".into(), |it| it.action().to_string());
                let cause = format!("there is no protocol for {what}{}", self.examples());
                ClientError::new(ErrorCode::UnknownProtocol, cause)
            })),
        }
    }

    /// A caller's own Turtle or JSON-LD goes as it was written, so that a retry has the same content.
    fn as_written(&self, request: Admitted, content: &Content) -> Form {
        let (text, syntax) = match content {
            Content::Rdf(text, Syntax::Turtle | Syntax::NTriples) => (text, Syntax::Turtle),
            Content::Rdf(text, Syntax::JsonLd) => (text, Syntax::JsonLd),
            _ => return self.written(request),
        };
        Form::rdf(request, text.clone(), syntax)
    }

    /// The request as JSON if it stands for that, or else in Turtle, as far as the agent takes those.
    pub(super) fn written(&self, request: Admitted) -> Form {
        if request.json().is_some() && self.params.as_ref().is_some_and(|params| params.json) {
            return Form::Json(Box::new(request));
        }
        let formats = self.params.iter().flat_map(|params| &params.formats);
        let takes = |syntax| formats.clone().any(|it| Syntax::from_media_type(it) == Some(syntax));
        if takes(Syntax::JsonLd)
            && !takes(Syntax::Turtle)
            && let Some(text) = write::graph(request.graph(), Syntax::JsonLd, &Prefixes::default())
        {
            return Form::rdf(request, text, Syntax::JsonLd);
        }
        let text = request.to_turtle();
        Form::rdf(request, text, Syntax::Turtle)
    }

    fn read_message(&self, text: &str, syntax: Syntax) -> Result<Graph, ClientError> {
        Reader::message(&self.limits).graph(text.as_bytes(), syntax).map_err(|error| {
            let cause = format!("the message cannot be read: {error}");
            match error.limit() {
                Some(_) => ClientError::new(ErrorCode::Limit, cause),
                None => ClientError::new(ErrorCode::NotConforming, cause),
            }
        })
    }

    /// A line that shows what can be asked, from the card's skills.
    pub(super) fn examples(&self) -> String {
        let firsts = self.card.skills.iter().filter_map(|skill| skill.examples.as_ref()?.first());
        if self.params.is_none() {
            let why = "the agent lists no protocols, so it is sent only words that are understood here as a read";
            return format!("\n{why}");
        }
        let quoted: Vec<_> = firsts.take(3).map(|example| format!("{example:?}")).collect();
        match quoted.as_slice() {
            [] if self.protocols().iter().any(PinnedProtocol::is_from_json_schema) => {
                "\nthe agent's skills take JSON, not words".to_owned()
            }
            [] => String::new(),
            _ => format!("\nthe agent takes requests such as {}", quoted.join(", ")),
        }
    }

    pub(super) fn report_admitted(&self, request: &Admitted) {
        self.report_pin(request.protocol());
        self.report_intent(request.intent().filter(|_| request.json().is_none()));
        self.steps.report(StepKind::Gate, "the request conforms");
    }

    pub(super) fn report_pin(&self, protocol: &PinnedProtocol) {
        let (hash, name) = (protocol.hash(), protocol.name().unwrap_or("a protocol"));
        let cached = if self.catalog.is_cached(hash) { ", from memory" } else { "" };
        self.steps.report(StepKind::Pin, format_args!("verified {hash} ({name}{cached})"));
    }

    fn report_intent(&self, intent: Option<&Intent>) {
        if let Some(intent) = intent {
            self.steps.report(StepKind::Intent, intent);
        }
    }
}

fn own_offer(protocol: &PinnedProtocol, source: Option<&Url>) -> Result<Offer, ClientError> {
    let id = protocol.id();
    let source = source.map(Url::as_str).or_else(|| id?.as_str().split('#').next());
    let offer = Offer::new(*protocol.hash(), source.unwrap_or_default()).map_err(|_| {
        let hash = protocol.hash();
        let cause = format!(
            "the agent's card does not list {hash}, and an offer needs an HTTP(S) source for it"
        );
        ClientError::new(ErrorCode::UnknownProtocol, cause).with_remedy(Remedy::GiveSource)
    })?;
    Ok(match protocol.name() {
        Some(name) => offer.with_name(name),
        None => offer,
    })
}
