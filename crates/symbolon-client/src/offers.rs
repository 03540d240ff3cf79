//! The offers that an agent makes.

use a2a::TaskState;
use symbolon_protocol::Offer;

use super::memory::Fact;
use super::prepare::Form;
use super::received::Received;
use super::{Client, ClientError, StepKind};
use symbolon_wire::{ErrorCode, Status};

impl Client {
    /// Takes the agent's offer. What is sent under it is our own reading, never the agent's.
    pub(super) async fn accept(&self, offer: &Offer, form: &Form) -> Result<Form, ClientError> {
        let protocol = self.catalog.offered(offer).await?;
        let request = match form {
            Form::Rdf(request, _) | Form::Json(request) => request.readmit(&protocol, &self.limits),
            Form::Words(words) => protocol.admit_intent(&words.intent, &self.limits),
        }?;
        self.steps.report(StepKind::Offer, format_args!("accepted the agent's {}", offer.source()));
        self.catalog.note(Fact::Offered(offer.hash()));
        self.report_admitted(&request);
        Ok(self.written(request))
    }

    /// Takes an offer that came with the answer to words, so that the next request has a pin.
    pub(super) async fn accept_for_later(&self, form: &Form, status: &Status) {
        let (Form::Words(_), Some(offer)) = (form, &status.offer) else { return };
        if let Err(error) = self.accept(offer, form).await {
            self.steps.report(StepKind::Warning, error.context("the offer was not taken"));
        }
    }

    /// Remembers that words were refused for want of a pin, whatever becomes of the offer.
    pub(super) fn note_requirement(&self, form: &Form, status: &Status) {
        let is_required = status.error == Some(ErrorCode::UpgradeRequired)
            || status.offer.as_ref().is_some_and(Offer::is_required);
        if is_required && let Form::Words(words) = form {
            self.catalog.note(Fact::Required(words.intent.action().type_iri().as_str()));
        }
    }
}

/// An offer that came in place of an answer, with the agent's word that nothing ran.
pub(super) fn counter_offer<'a>(received: &'a Received, form: &Form) -> Option<&'a Offer> {
    let wants_another = match form {
        Form::Rdf(..) | Form::Json(_) => received.status.error == Some(ErrorCode::UnknownProtocol),
        Form::Words(_) => received.state == TaskState::InputRequired,
    };
    received
        .status
        .offer
        .as_ref()
        .filter(|_| wants_another && received.state != TaskState::Completed)
}
