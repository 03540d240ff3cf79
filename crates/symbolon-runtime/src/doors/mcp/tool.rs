//! One protocol as a tool: its definition, and the request that a call stands for.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rmcp::model::{JsonObject, MetaObject, Tool, ToolAnnotations};
use serde_json::Value;
use symbolon_agent::Attachment;
use symbolon_protocol::{Action, PinnedProtocol};
use symbolon_rdf::{LimitExceeded, Limits, Syntax};
use symbolon_solid::media_type_by_name;

use super::extras::{Extra, Extras};
use super::pod;
use super::raw::{Members, Raw, raw};
use super::refusal::Refusal;
use super::schema::{self, Input, JsonOutput};

/// Room for any UUID or URN, as in a message id.
const LONGEST_RETRY_KEY: usize = 512;

pub(super) struct ProtocolTool {
    pub name: String,
    pub protocol: PinnedProtocol,
    only_reads: bool,
    has_dry_runs: bool,
    /// Whether a call may wait for approval, so that even a read needs a key to come back with.
    may_wait: bool,
    /// It is made when it is first needed, so an agent that no host calls starts no later.
    interface: OnceLock<Result<Interface, LimitExceeded>>,
}

/// What a host is shown of a tool, and how its calls and results are mapped.
pub(super) struct Interface {
    pub definition: Raw,
    arguments: HashSet<String>,
    extras: Extras,
    /// Only for a protocol from JSON Schema. A hand-written one's schemas need no mapping.
    input: Option<Input>,
    pub output: Option<JsonOutput>,
}

/// A call, ready for the gate.
#[derive(Clone)]
pub(super) struct ToolCall {
    pub protocol: PinnedProtocol,
    pub json: String,
    pub attachment: Option<Attachment>,
    pub is_dry_run: bool,
    pub retry_key: Option<String>,
    pub expected_version: Option<String>,
    /// What a pod's tool is asked to do, and to what.
    pub action: Option<Action>,
    pub target: Option<String>,
    /// How long to wait for an event, if it subscribes.
    pub wait: Option<Duration>,
    /// What to add if the gate refuses it.
    pub advice: Option<String>,
}

pub(super) fn every_action(protocol: &PinnedProtocol, holds: impl Fn(&Action) -> bool) -> bool {
    !protocol.actions().is_empty() && protocol.actions().iter().all(holds)
}

/// Whether a request under the protocol, which has this schema, can come with an attachment.
pub(crate) fn takes_content(protocol: &PinnedProtocol, request: &Value) -> bool {
    protocol.actions().iter().any(|action: &Action| match action {
        // An object has no content of its own, so this keyword speaks of the attachment.
        _ if protocol.is_from_json_schema() => {
            request["type"] == "object" && request["contentMediaType"].is_string()
        }
        Action::Create | Action::Update | Action::Append => true,
        // With no target, what it acts on must be attached.
        _ => !action.is_built_in() && !protocol.needs_target(action),
    })
}

impl ProtocolTool {
    pub fn new(
        name: String,
        protocol: PinnedProtocol,
        only_reads: bool,
        has_dry_runs: bool,
        may_wait: bool,
    ) -> Self {
        Self { name, protocol, only_reads, has_dry_runs, may_wait, interface: OnceLock::new() }
    }

    pub fn interface(&self, limits: &Limits) -> Result<&Interface, LimitExceeded> {
        self.interface.get_or_init(|| self.build(limits)).as_ref().map_err(Clone::clone)
    }

    fn build(&self, limits: &Limits) -> Result<Interface, LimitExceeded> {
        let protocol = &self.protocol;
        let (request, reply) =
            (protocol.request_schema(limits)?, protocol.response_schema(limits)?);
        let wanted = self.extras(&request);
        let (input, output, mut input_schema, output_schema);
        if protocol.is_from_json_schema() {
            let (request, reply) =
                (Input::new(request), JsonOutput::new(reply, protocol.unchecked()));
            (input, input_schema) = (Some(request.0), request.1);
            (output, output_schema) = (Some(reply.0), reply.1);
        } else {
            (input, input_schema) = (None, schema::into_object(request));
            (output, output_schema) = (None, Some(schema::fields_schema(reply)));
        }
        if pod::is_pods(protocol) {
            pod::accept_paths(&mut input_schema);
        }
        let extras = Extras::add(wanted, &mut input_schema);
        let properties = input_schema.get("properties").and_then(|all| all.as_object());
        let arguments = properties.into_iter().flat_map(|all| all.keys().cloned()).collect();
        let definition = raw(&self.definition(input_schema, output_schema));
        Ok(Interface { definition, arguments, extras, input, output })
    }

    fn extras(&self, request: &Value) -> Vec<Extra> {
        let (protocol, actions) = (&self.protocol, self.protocol.actions());
        let has_content = takes_content(protocol, request);
        let replaces = actions.iter().any(|it| matches!(it, Action::Update | Action::Delete));
        let extras = [
            (Extra::Content, has_content),
            (Extra::MediaType, has_content),
            (Extra::ContentEncoding, has_content),
            (Extra::DryRun, self.has_dry_runs && !every_action(protocol, Action::only_reads)),
            (Extra::ExpectedVersion, replaces && pod::is_pods(protocol)),
            (Extra::RetryKey, !self.only_reads || self.may_wait),
            (Extra::WaitSeconds, actions.contains(&Action::Subscribe)),
        ];
        extras.into_iter().filter_map(|(extra, applies)| applies.then_some(extra)).collect()
    }

    fn definition(&self, input: JsonObject, output: Option<JsonObject>) -> Tool {
        let protocol = &self.protocol;
        let only_adds = |action: &Action| {
            action.only_reads() || matches!(action, Action::Create | Action::Append)
        };
        let hints = ToolAnnotations::new()
            .read_only(self.only_reads)
            .destructive(!self.only_reads && !every_action(protocol, only_adds));
        let pin = [("protocolHash".to_owned(), protocol.hash().to_string().into())];
        let mut tool = Tool::new(self.name.clone(), self.description(), input)
            .with_annotations(hints)
            .with_meta(MetaObject(pin.into_iter().collect()));
        tool.title = protocol.name().map(str::to_owned);
        tool.output_schema = output.map(Arc::new);
        tool
    }

    fn description(&self) -> String {
        let protocol = &self.protocol;
        let meanings = protocol.actions().iter().filter_map(meaning);
        let mut lines: Vec<_> = protocol.description().into_iter().chain(meanings).collect();
        if lines.is_empty() {
            lines.extend(protocol.name());
        }
        let pin = format!("Pinned protocol: {}", protocol.hash());
        lines.push(&pin);
        lines.join("\n")
    }

    /// Reads the params of `tools/call`.
    pub fn read_call(
        &self,
        interface: &Interface,
        mut params: Members,
        mut meta: Members,
        limits: &Limits,
    ) -> Result<ToolCall, Refusal> {
        let mut arguments = params
            .take_object("arguments")
            .map_err(|error| Refusal::unfit(format!("the arguments cannot be read: {error}")))?;
        let given = interface.extras.take(&mut arguments, &mut meta)?;
        let (is_dry_run, retry_key, wait) = (given.is_dry_run(), given.retry_key(), given.wait()?);
        if retry_key.as_ref().is_some_and(|key| !(1..=LONGEST_RETRY_KEY).contains(&key.len())) {
            return Err(Refusal::unfit(format!("a retry key has 1 to {LONGEST_RETRY_KEY} bytes")));
        }
        let (named, target) =
            (arguments.get::<String>("action"), arguments.get::<String>("target"));
        let action = match self.protocol.actions() {
            [only] => Some(only),
            several => several.iter().find(|it| named.as_deref() == Some(it.name())),
        };
        let is = |wanted: Action| action == Some(&wanted);
        let attachment = given.attachment(|bytes, suggested| match &target {
            // A binding gives bytes of no known type the one type that its service takes.
            _ if interface.input.is_some() => Some("application/octet-stream"),
            None => Some(Syntax::detect(None, bytes).media_type()),
            // A default would relabel the document that the content replaces.
            Some(target) => {
                media_type_by_name(target).or((!is(Action::Update)).then_some(suggested))
            }
        })?;
        let wait = (is(Action::Subscribe) && !is_dry_run).then_some(wait);
        let mut unknown =
            arguments.0.keys().filter(|key| !interface.arguments.contains(*key)).peekable();
        let has_unknown = unknown.peek().is_some();
        if interface.input.is_some() {
            unknown.try_for_each(|key| interface.extras.refuse_misspelling(key))?;
        }
        let advice = has_unknown.then(|| interface.extras.advice()).flatten();
        let json = match &interface.input {
            Some(input) => input.request(arguments, limits.nesting).map_err(Refusal::unfit)?,
            None => raw(&arguments),
        };
        let (protocol, json) = (self.protocol.clone(), Box::<str>::from(json).into());
        let action = action.filter(|_| pod::is_pods(&self.protocol)).cloned();
        let expected_version = given.expected_version();
        Ok(ToolCall {
            protocol,
            json,
            attachment,
            is_dry_run,
            retry_key,
            expected_version,
            action,
            target,
            wait,
            advice,
        })
    }
}

fn meaning(action: &Action) -> Option<&str> {
    Some(match action {
        Action::Read => "read: returns the content of the target.",
        Action::Create => "create: stores content at the target, which must not exist yet.",
        Action::Update => "update: replaces all the content of the target.",
        Action::Append => "append: adds content to the target.",
        Action::Delete => "delete: removes the target.",
        Action::List => "list: returns the members of the target, a container.",
        Action::Grant => "grant: gives the recipient access to the target, in the modes named.",
        Action::Subscribe => "subscribe: waits for the next change to the target, and returns it.",
        Action::Query => "query: searches, with the parameters as filters.",
        _ => return None,
    })
}
