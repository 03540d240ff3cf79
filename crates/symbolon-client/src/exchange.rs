//! The handshake, and sending a request.

use a2a::{Message, TaskState};
use symbolon_agent::Effect;
use symbolon_protocol::{Negotiation, NegotiationError, Offer, Response, Settled};
use symbolon_rdf::{Prefixes, Syntax, write};

use super::ask::Extras;
use super::downgrade::PlainWords;
use super::memory::Fact;
use super::offers::counter_offer;
use super::prepare::Form;
use super::received::Received;
use super::retry::code_if_lost;
use super::{Answer, Client, ClientError, Prepared, StepKind};
use symbolon_wire::{Body, Dialect, ErrorCode, JsonPart, RdfPart, Request, file};

const NOT_ACTIVATED: &str = "the agent did not echo the extension in A2A-Extensions";

impl Client {
    /// Sends a request and waits for its one answer.
    pub async fn send(&self, prepared: Prepared) -> Result<Answer, ClientError> {
        // An agent that has forgotten the offer runs nothing. It would repeat that refusal to the
        // caller's own message id, though, so a named message always has its handshake.
        if let Some((offer, _)) = &prepared.offer
            && prepared.extras.message_id.is_none()
            && self.catalog.has_accepted(offer.hash())
        {
            match self.exchange(Prepared { offer: None, ..prepared.clone() }).await {
                Err(error) if error.code() == ErrorCode::UnknownProtocol => {}
                outcome => return outcome,
            }
        }
        self.exchange(prepared).await
    }

    async fn exchange(&self, prepared: Prepared) -> Result<Answer, ClientError> {
        let Prepared { mut form, extras, takes_offers, .. } = self.agree(prepared).await?;
        let dialect = self.dialect();
        let mut received =
            self.deliver(&form, &extras, message(&form, &extras, None, dialect)).await?;
        // Release 0.1 sent JSON-LD as text, so only that form is a retry of one of its messages.
        if received.status.error == Some(ErrorCode::Conflict)
            && dialect == Dialect::Standard
            && extras.message_id.is_some()
            && matches!(&form, Form::Rdf(_, part) if part.syntax == Syntax::JsonLd)
            && self.has_credentials
            && self.is_symbolon()
        {
            let as_text = message(&form, &extras, None, Dialect::Legacy);
            received = self.deliver(&form, &extras, as_text).await?;
        }
        // Other content under the caller's id would conflict, and a new id could run twice.
        if let Some(offer) = counter_offer(&received, &form)
            && takes_offers
            && extras.message_id.is_none()
        {
            form = self.accept(offer, &form).await?;
            let mut message =
                message(&form, &extras, Some(Response::accept(*offer.hash())), dialect);
            message.task_id =
                received.task_id.filter(|_| received.state == TaskState::InputRequired);
            message.context_id = received.context_id;
            received = self.deliver(&form, &extras, message).await?;
        } else if takes_offers {
            self.accept_for_later(&form, &received.status).await;
        }
        if extras.waits_for_approval && received.is_waiting() {
            received = self.await_decision(received, code_if_lost(&form, false)).await?;
        }
        if received.state != TaskState::Completed {
            self.report_receipt(received.receipt.as_deref());
            return Err(received.into_error(code_if_lost(&form, extras.dry_run)));
        }
        let Received { artifacts, file, status, receipt, is_activated, .. } = received;
        let answer =
            self.check_activation(&form, &extras, is_activated).and_then(|()| {
                match extras.dry_run {
                    true => self.preview(&form, &artifacts),
                    false => self.answer(&form, artifacts, file, &status.text, is_activated),
                }
            });
        self.report_receipt(receipt.as_deref());
        match answer {
            Ok(answer) => Ok(answer.with_receipt(receipt)),
            Err(error) => Err(error.with_receipt(receipt)),
        }
    }

    /// Settles what has to be settled before the request itself goes.
    pub(super) async fn agree(&self, mut prepared: Prepared) -> Result<Prepared, ClientError> {
        if prepared.needs_confirmation {
            return Err(prepared.unconfirmed());
        }
        self.place_attachment(&mut prepared.extras)?;
        if let Some((offer, fallback)) = prepared.offer.take()
            && let Some(words) = self.negotiate(offer, fallback, &mut prepared.extras).await?
        {
            prepared.form = Form::Words(words);
        }
        self.warn_if_id_is_ignored(&prepared.form, &prepared.extras);
        Ok(prepared)
    }

    /// Makes our offer, alone. Gives the words if they are to take the protocol's place.
    async fn negotiate(
        &self,
        offer: Offer,
        fallback: Option<PlainWords>,
        extras: &mut Extras,
    ) -> Result<Option<PlainWords>, ClientError> {
        let source = offer.source().to_owned();
        let mut request = Request::default();
        request.offer = Some(offer.clone());
        let message = request.into_message_in(self.dialect(), a2a::new_message_id());
        let response = self.channel.send(message, None).await;
        let response =
            response.map_err(|fault| ClientError::from(fault).with_effect(Effect::NotRun))?;
        let Received { status, receipt, context_id, is_activated, .. } =
            Received::read(response, &self.limits);
        if !is_activated {
            let cause =
                format!("{NOT_ACTIVATED}, so the offer has no answer, and nothing was sent");
            return Err(ClientError::new(ErrorCode::UpgradeRequired, cause).with_receipt(receipt));
        }
        extras.context_id = context_id.filter(|id| !id.is_empty());
        let answer = status.response.as_ref();
        let settled = match Negotiation::from(offer) {
            Negotiation::Required(offer) => offer.settle(answer).map(Settled::Agreed),
            Negotiation::Optional(offer) => offer.settle(answer),
        };
        let (code, cause) = match settled {
            Ok(Settled::Agreed(agreed)) => {
                self.catalog.note(Fact::Accepted(agreed.offer().hash()));
                self.steps.report(StepKind::Offer, format_args!("the agent accepted {source}"));
                return Ok(None);
            }
            // A wrong pin means that someone altered the document, which is no time to trust words.
            Ok(Settled::Words(_)) if status.error == Some(ErrorCode::PinMismatch) => {
                (ErrorCode::PinMismatch, format!("the agent declined the offer: {}", status.text))
            }
            Ok(Settled::Words(allowed)) => {
                let reason = allowed.reason().unwrap_or("it gave no reason");
                let why =
                    format!("the agent declined the offer ({reason}), so this read goes in words");
                self.steps.report(StepKind::Downgrade, why);
                return Ok(fallback);
            }
            Err(error @ NegotiationError::DowngradeRefused { .. }) => {
                (ErrorCode::UpgradeRequired, error.to_string())
            }
            Err(error) if status.text.is_empty() => (ErrorCode::UpstreamFailed, error.to_string()),
            Err(error) => (ErrorCode::UpstreamFailed, format!("{error}: {}", status.text)),
        };
        Err(ClientError::new(status.error.unwrap_or(code), cause).with_receipt(receipt))
    }

    async fn deliver(
        &self,
        form: &Form,
        extras: &Extras,
        message: Message,
    ) -> Result<Received, ClientError> {
        let id = message.message_id.clone();
        let lost = |fault| self.lost(fault, code_if_lost(form, extras.dry_run), &id);
        let received = self.send_with_retries(message, extras).await.map_err(lost)?;
        self.report_sent(form, &id);
        self.note_requirement(form, &received.status);
        Ok(received)
    }

    /// An agent that did not activate the extension may have taken the request for anything.
    pub(super) fn check_activation(
        &self,
        form: &Form,
        extras: &Extras,
        is_activated: bool,
    ) -> Result<(), ClientError> {
        let (Form::Rdf(request, _) | Form::Json(request)) = form else { return Ok(()) };
        let is_required = request.route_type().is_some_and(|of| self.catalog.requires(of.as_str()));
        let code = match code_if_lost(form, false) {
            _ if is_activated => return Ok(()),
            ErrorCode::OutcomeUnknown => ErrorCode::OutcomeUnknown,
            _ if is_required || extras.requires_pin => ErrorCode::UpgradeRequired,
            _ => return Ok(()),
        };
        let cause = format!("{NOT_ACTIVATED}, so nothing shows that it kept to the pin");
        Err(ClientError::new(code, cause).with_effect(Effect::Unknown))
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.params.as_ref().map(|params| params.dialect).unwrap_or_default()
    }

    /// Whether the card shows Symbolon's additions, so that the agent is held to its own forms.
    pub(super) fn is_symbolon(&self) -> bool {
        self.params.as_ref().is_some_and(|params| params.dry_run)
    }

    pub(super) fn report_sent(&self, form: &Form, id: &str) {
        let form = match form {
            Form::Rdf(_, part) => part.syntax.media_type(),
            Form::Json(_) => "application/json",
            Form::Words(_) => "words",
        };
        let binding = self.channel.name();
        self.steps.report(StepKind::Sent, format_args!("{form} over A2A {binding}, message {id}"));
    }

    pub(super) fn report_receipt(&self, receipt: Option<&str>) {
        if let Some(receipt) = receipt {
            self.steps.report(StepKind::Receipt, receipt);
        }
    }
}

pub(super) fn message(
    form: &Form,
    extras: &Extras,
    response: Option<Response>,
    dialect: Dialect,
) -> Message {
    let mut request = match form {
        // In a data part numbers become doubles, so the graph is written anew, with typed strings.
        Form::Rdf(request, part)
            if part.syntax == Syntax::JsonLd && dialect == Dialect::Standard =>
        {
            let text = write::json_ld(request.graph(), &Prefixes::default());
            Request::from(Body::Rdf(RdfPart::new(text, part.syntax, part.protocol)))
        }
        Form::Rdf(_, part) => Body::Rdf(part.clone()).into(),
        Form::Json(request) => {
            JsonPart::new(request.json().unwrap_or_default()).under(*request.hash()).into()
        }
        Form::Words(words) => Body::Words(words.text.clone()).into(),
    };
    let Extras { attachment, message_id, context_id, dry_run, words, .. } = extras.clone();
    let words = words.filter(|_| matches!(form, Form::Rdf(..)));
    (request.response, request.attachment) = (response, attachment);
    (request.dry_run, request.words) = (dry_run, words);
    request.expected_version.clone_from(&extras.expected_version);
    let message_id = message_id.unwrap_or_else(a2a::new_message_id);
    let mut message = Message { context_id, ..request.into_message_in(dialect, message_id) };
    message.parts.extend(extras.file.iter().map(file::part));
    message
}
