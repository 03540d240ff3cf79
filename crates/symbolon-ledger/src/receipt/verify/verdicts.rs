//! Asking each gate again.

use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::{Digest, Limits, Syntax, changed_reading};

use super::{Check, Problem};
use crate::receipt::envelope::JSON;
use crate::receipt::{Details, Envelope, Verdict};

impl Check<'_> {
    pub(super) fn protocol(&mut self, hash: Digest, turtle: &str) -> Result<(), Problem> {
        let protocol = PinnedProtocol::verify(turtle.as_bytes(), Syntax::Turtle, &hash, &limits())
            .map_err(|error| Problem {
                limit: error.is_limit(),
                ..format!("protocol {hash}: {error}").into()
            })?;
        self.protocols.insert(hash, protocol);
        Ok(())
    }

    /// Puts each envelope through the gates that judged it.
    pub(super) fn verdicts(&mut self, details: &Details) -> Result<(), Problem> {
        for (side, envelope) in [(Side::Request, &details.request), (Side::Reply, &details.reply)] {
            let Some(envelope) = envelope else { continue };
            for verdict in envelope.verdicts() {
                self.verdict(side, envelope, verdict)?;
            }
        }
        Ok(())
    }

    fn verdict(
        &mut self,
        side: Side,
        envelope: &Envelope,
        verdict: &Verdict,
    ) -> Result<(), Problem> {
        let hash = &verdict.protocol_hash;
        let protocol = self.protocols.get(hash);
        let protocol =
            protocol.ok_or_else(|| format!("names the protocol {hash}, which the export lacks"))?;
        let Some(bytes) = envelope.bytes() else {
            self.found.withheld += 1;
            return Ok(());
        };
        let json = str::from_utf8(bytes).ok().filter(|_| envelope.media_type() == JSON);
        let syntax = Syntax::from_media_type(envelope.media_type()).filter(|_| json.is_none());
        let (name, refusal) = match (side, syntax, json) {
            (Side::Request, _, Some(json)) => {
                ("request", protocol.admit_json(json, &limits()).err())
            }
            (Side::Request, Some(syntax), _) => {
                ("request", protocol.admit(bytes, syntax, &limits()).err())
            }
            (Side::Reply, Some(syntax), _) => {
                ("reply", protocol.admit_reply(bytes, syntax, &limits()).err())
            }
            _ => return Err("has an envelope that is not RDF".into()),
        };
        let mismatch = match refusal {
            Some(error) if error.is_limit() => {
                let problem = format!("has a {name} that cannot be judged: {error}").into();
                return Err(Problem { limit: true, ..problem });
            }
            Some(error) if verdict.admitted => {
                format!("says that its {name} was admitted, but the gate refuses it: {error}")
            }
            None if !verdict.admitted => {
                format!("says that its {name} was refused, but the gate admits it")
            }
            _ => {
                self.found.verdicts += 1;
                return Ok(());
            }
        };
        // It stays a problem, or such a feature would excuse a forged verdict.
        let cause = syntax
            .and_then(|syntax| changed_reading(bytes, syntax))
            .map(|feature| format!("; it has {feature}, which Symbolon 0.1.0 could misread"));
        Err((mismatch + &cause.unwrap_or_default()).into())
    }
}

#[derive(Clone, Copy)]
enum Side {
    Request,
    Reply,
}

/// Wider than the defaults, since the agent's operator may have raised them.
fn limits() -> Limits {
    const FACTOR: usize = 32;
    let mut limits = Limits::local();
    limits.message_bytes *= FACTOR;
    limits.message_triples *= FACTOR;
    limits.json_values *= FACTOR;
    limits.protocol_bytes *= FACTOR;
    limits.protocol_triples *= FACTOR;
    limits.steps *= FACTOR as u64;
    limits
}
