//! The reply gate: a binding's reply reaches its caller only if it keeps the protocol.

use symbolon_agent::{CallError, Reply};
use symbolon_protocol::{ActionStatus, Admitted, Envelope, GateError, PinnedProtocol};
use symbolon_rdf::Syntax;

use super::Authorized;
use crate::engine::{Refusal, Trace};
use crate::receipt;
use crate::wire::{self, RdfPart, ReplyForm};

impl Authorized {
    /// Puts a reply in its envelope, and that through the reply gate.
    pub(in crate::engine) fn gate_reply(
        &self,
        mut reply: Reply,
        trace: &mut Trace,
    ) -> Result<wire::Reply, Refusal> {
        let request = &self.call.request;
        let is_storable = self.may_store(&reply);
        let (mut fault, mut admitted, limits) = (None, None, &self.engine.capacity.rdf);
        let protocols = [Some(request.protocol()), self.theirs.as_ref()];
        let mut envelope = self.envelope(request, &reply);
        if let Some(data) = &reply.data
            && protocols.into_iter().flatten().any(PinnedProtocol::constrains_reply_data)
        {
            match envelope.clone().with_data(data, limits) {
                Ok(whole) => envelope = whole,
                Err(error) => fault = Some(error),
            }
        }
        let turtle = envelope.to_turtle();
        let mut record = receipt::Envelope::new(turtle.clone(), Syntax::Turtle);
        // A dry run has no result yet for the response shapes to judge.
        for protocol in protocols.into_iter().flatten().filter(|_| !self.call.dry_run) {
            let verdict = protocol.admit_reply(turtle.as_bytes(), Syntax::Turtle, limits);
            if !verdict.as_ref().is_err_and(|error| error.is_limit()) {
                record = record.gated(protocol.hash(), verdict.is_ok());
            }
            match verdict.and_then(|it| self.check_result(protocol, &reply).map(|()| it)) {
                Ok(reply) => admitted = Some(reply),
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        trace.draft.reply(if is_storable { record } else { record.withheld() });
        if let Some(attachment) = &reply.attachment {
            trace.draft.reply_attachment(&attachment.digest());
        }
        trace.draft.sources(reply.sources.iter().map(|source| source.as_str()));
        if let Some(fault) = fault {
            // The fault quotes the reply, and a refusal is stored.
            let cause =
                if is_storable || fault.is_limit() { format!(": {fault}") } else { ".".into() };
            let mut sentence =
                format!("its reply does not pass the protocol's response shapes{cause}");
            if request.protocol().is_from_json_schema() && !fault.is_limit() {
                let name = &self.route.name;
                let cause = cause.replacen(": the message does not conform", "", 1);
                sentence = format!(
                    "its reply breaks its schema{}. It is withheld; to have such replies only warn, \
                     the operator adds {name:?} to `warn` under [replies] in agent.toml.",
                    cause.trim_end_matches('.')
                );
            }
            let mut refusal = self.failure(&CallError::bad_reply(sentence));
            if is_storable {
                refusal.attach_report(&fault);
            }
            return Err(refusal);
        }
        reply.warnings.extend(self.advice(&reply));
        // A warning can quote what was read.
        if is_storable {
            trace.draft.warnings(&reply.warnings);
        }
        trace.lineage.succeed(&reply);
        let hash = self.theirs.as_ref().map_or(request.hash(), PinnedProtocol::hash);
        let mut gated = self.with_route(RdfPart::turtle(turtle, *hash), reply);
        gated.warnings.extend(trace.reading.take());
        gated.form = self.reply_form;
        if gated.form != ReplyForm::Rdf && !request.protocol().is_from_json_schema() {
            // What cannot be lowered whole is shown as it is.
            gated.lowered = admitted.and_then(|reply| reply.to_json(limits).ok());
            gated.form = if gated.lowered.is_some() { gated.form } else { ReplyForm::Rdf };
        }
        Ok(gated)
    }

    fn check_result(&self, protocol: &PinnedProtocol, reply: &Reply) -> Result<(), GateError> {
        // No other protocol looks at the content, which may be too large to read.
        let content = reply.attachment.as_ref().filter(|_| protocol.is_from_json_schema());
        let content = content.map(|it| (it.media_type(), it.bytes().as_ref()));
        protocol.check_result(content, &self.engine.capacity.rdf)
    }

    /// What response shapes that only warn have against a reply.
    fn advice(&self, reply: &Reply) -> Option<String> {
        let mut advisory = self.route.advisory.iter().filter(|_| !self.call.dry_run);
        let (_, protocol) = advisory.find(|(served, _)| served == self.call.request.hash())?;
        let fault = self.judge(protocol, reply).err()?;
        Some(format!("The reply breaks its contract, which only warns here: {fault}"))
    }

    /// Hand-written shapes need an envelope of their own, with their class and the service's data.
    fn judge(&self, protocol: &PinnedProtocol, reply: &Reply) -> Result<(), GateError> {
        let (request, limits) = (&self.call.request, &self.engine.capacity.rdf);
        let mut envelope = if protocol.is_from_json_schema() {
            self.envelope(request, reply)
        } else {
            self.envelope(&request.readmit(protocol, limits)?, reply)
        };
        if let Some(data) = reply.data.as_ref().filter(|_| protocol.constrains_reply_data()) {
            envelope = envelope.with_data(data, limits)?;
        }
        protocol.admit_reply_graph(envelope.to_graph(), limits)?;
        self.check_result(protocol, reply)
    }

    fn envelope(&self, request: &Admitted, reply: &Reply) -> Envelope {
        let mut envelope = Envelope::answering(request).with_values(reply.values.iter().cloned());
        if let Some(attachment) = &reply.attachment {
            envelope = envelope.with_attachment(attachment.digest());
        }
        for (property, value) in &reply.properties {
            envelope = envelope.with_property(property.clone(), value.clone());
        }
        if self.call.dry_run { envelope.with_status(ActionStatus::Potential) } else { envelope }
    }

    fn with_route(&self, envelope: RdfPart, reply: Reply) -> wire::Reply {
        let mut route = wire::Route::default();
        route.capability = Some(self.route.capability.as_str().to_owned());
        route.service = self.route.service.as_ref().map(|service| service.as_str().to_owned());
        route.continuity = reply.attested;
        let mut gated = wire::Reply::new(envelope);
        (gated.attachment, gated.summary) = (reply.attachment, Some(reply.summary));
        gated.version = reply.version;
        (gated.warnings, gated.verdict, gated.route) =
            (reply.warnings, reply.conforms, Some(route));
        gated
    }
}
