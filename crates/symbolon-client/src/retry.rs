//! What a lost answer means, and whether asking again is safe.

use std::time::Duration;

use a2a::Message;

use super::ask::Extras;
use super::channel::Fault;
use super::prepare::Form;
use super::received::Received;
use super::{Client, ClientError, StepKind, timer};
use symbolon_wire::ErrorCode;

/// Each further retry waits this much longer than the last.
const BACKOFF: Duration = Duration::from_millis(250);
const IDS_NEED_A_CALLER: &str = "an agent does not remember an anonymous caller's message ids";

/// What it means when a request ends midway. A client believes only the built-in list of reads.
pub(super) fn code_if_lost(form: &Form, is_dry_run: bool) -> ErrorCode {
    if is_dry_run || form.intent().is_some_and(|intent| intent.action().only_reads()) {
        ErrorCode::UpstreamFailed
    } else {
        ErrorCode::OutcomeUnknown
    }
}

impl Client {
    /// Sends a message, and again if its answer is lost and that cannot run it twice.
    pub(super) async fn send_with_retries(
        &self,
        message: Message,
        extras: &Extras,
    ) -> Result<Received, Fault> {
        let send = async |message| {
            let response = self.channel.send(message, extras.file.clone()).await?;
            Ok(Received::read(response, &self.limits))
        };
        if self.retries == 0 || !self.has_credentials || !self.is_symbolon() {
            return send(message).await;
        }
        let cause = match send(message.clone()).await {
            Err(Fault::Lost(cause)) => cause,
            settled => return settled,
        };
        for retry in 1..=self.retries {
            self.steps.report(StepKind::Warning, format_args!("{cause}; asking again"));
            timer::sleep(BACKOFF * retry).await;
            // A retry that fails or is turned away tells nothing of the first attempt.
            if let Ok(received) = send(message.clone()).await
                && !matches!(received.status.error, Some(ErrorCode::Denied | ErrorCode::Limit))
            {
                return Ok(received);
            }
        }
        Err(Fault::Lost(cause))
    }

    /// The error for a fault that came once the message with this id was on its way.
    pub(super) fn lost(&self, fault: Fault, code_if_lost: ErrorCode, id: &str) -> ClientError {
        match fault {
            Fault::Lost(cause) if code_if_lost == ErrorCode::OutcomeUnknown => {
                let advice = if self.has_credentials {
                    format!("to find out, ask again with the message id {id}")
                } else {
                    format!("asking again could run it twice, since {IDS_NEED_A_CALLER}")
                };
                ClientError::new(code_if_lost, format!("{cause}\nit may have run; {advice}"))
                    .with_message_id(self.has_credentials.then(|| id.to_owned()))
            }
            fault => fault.into(),
        }
    }

    /// Whoever names a change counts on its running once.
    pub(super) fn warn_if_id_is_ignored(&self, form: &Form, extras: &Extras) {
        let may_change = code_if_lost(form, extras.dry_run) == ErrorCode::OutcomeUnknown;
        if may_change && extras.message_id.is_some() && !self.has_credentials {
            let warning = format_args!("{IDS_NEED_A_CALLER}, so a retry will run again");
            self.steps.report(StepKind::Warning, warning);
        }
    }
}
