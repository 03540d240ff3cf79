//! What a person sees of a request's words before it goes, and their yes to a guess.

use symbolon_protocol::words::{Missing, Resolution, Source};
use symbolon_wire::ErrorCode;

use super::{Answer, Client, ClientError, Prepared, Remedy};

impl Prepared {
    /// How the words were read, if they do not spell the request out: the reading rests on a
    /// guess, a translator, a name, a path or a later answer. A caller should always show its
    /// [sentence](Resolution::sentence) and its [guesses](Resolution::guesses).
    pub fn reading(&self) -> Option<&Resolution> {
        self.words.as_deref().filter(|words| !words.is_literal).map(|words| &words.resolution)
    }

    /// The text that words for a create, an update or an append lack, if nothing is attached.
    /// Only the agent knows whether it needs any. [`Ask::complete`](super::Ask::complete) gives it.
    pub fn missing_text(&self) -> Option<Missing> {
        self.words.as_ref().filter(|_| self.extras.attachment.is_none())?.resolution.missing_text()
    }

    /// Whether it is a change that rests on a guess, the grammar's or a translator's, so that it
    /// is not sent until it is confirmed.
    pub fn needs_confirmation(&self) -> bool {
        self.needs_confirmation
    }

    /// Records that a person has seen the intent and agrees.
    pub fn confirm(self) -> Self {
        Self { needs_confirmation: false, ..self }
    }

    /// The refusal to send it without that.
    pub(super) fn unconfirmed(&self) -> ClientError {
        let reading = self.reading();
        let guesses = reading.into_iter().flat_map(Resolution::guesses);
        let mut doubts: Vec<_> = guesses.map(ToString::to_string).collect();
        if reading.is_some_and(|reading| reading.source() == Source::Translated) {
            doubts.push("a translator read it".to_owned());
        }
        let rule = format!(
            "nothing was changed, as nobody has confirmed this reading: {}",
            doubts.join("; ")
        );
        ClientError::new(ErrorCode::Denied, rule)
            .with_remedy(Remedy::Confirm)
            .with_suggestion(reading.map(Resolution::sentence))
    }
}

impl Client {
    /// Asks what a request would do, without having it happen. This needs no confirmation, and
    /// goes under a message id of its own, so the request can still be sent under the caller's.
    ///
    /// ```no_run
    /// # use symbolon_client::{Ask, Client, ClientError};
    /// # async fn remove(client: Client, agrees: fn(&str, Option<&str>) -> bool)
    /// # -> Result<(), ClientError> {
    /// let mut prepared = client.prepare(Ask::words("drop https://alice.pod/mix.m3u")).await?;
    /// if let Some(reading) = prepared.reading().filter(|_| prepared.needs_confirmation()) {
    ///     let effect = client.dry_run(&prepared).await?;
    ///     if agrees(&reading.sentence(), effect.summary()) {
    ///         prepared = prepared.confirm();
    ///     }
    /// }
    /// client.send(prepared).await?;
    /// # Ok(()) }
    /// ```
    pub async fn dry_run(&self, prepared: &Prepared) -> Result<Answer, ClientError> {
        let mut trial = prepared.clone().confirm();
        (trial.extras.dry_run, trial.extras.message_id) = (true, None);
        self.check_extras(&trial.extras)?;
        self.send(trial).await
    }
}
