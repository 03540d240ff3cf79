//! Paths and names in a call's arguments. They become full IRIs before the gate, so that policy and
//! the receipt see what is meant.

use rmcp::model::JsonObject;
use serde_json::Value;
use symbolon_protocol::words::Names;
use symbolon_solid::{DESTINATION, PodAction};

use super::super::raw::Members;
use super::super::refusal::Refusal;
use super::super::server::Backend;
use super::super::tool::{ProtocolTool, every_action};
use super::is_pods;
use super::overview::shortened;

const TARGET: &str = "target";
const RECIPIENT: &str = "recipient";
/// How much of the list of known names a refusal has.
const NAMES_BYTES: usize = 1024;

/// Takes `format: iri` from the arguments that may be shorter, since a host may enforce it.
pub(in super::super) fn accept_paths(schema: &mut JsonObject) {
    for (key, forms) in [
        (TARGET, "A URL, a path from the pod's root, or a known name."),
        (RECIPIENT, "A WebID, or a known name."),
    ] {
        let argument = schema.get_mut("properties").and_then(|all| all.get_mut(key));
        let Some(Value::Object(argument)) = argument else { continue };
        if argument.remove("format").is_some() {
            let own = argument.get("description").and_then(Value::as_str);
            let description = own.into_iter().chain([forms]).collect::<Vec<_>>().join(" ");
            argument.insert("description".into(), description.into());
        }
    }
}

/// The params of `tools/call`, with each path and name replaced. What is malformed in any other way
/// is left for the gate to refuse.
pub(in super::super) async fn resolve(
    tool: &ProtocolTool,
    backend: &Backend,
    mut params: Members,
) -> Result<Members, Refusal> {
    let arguments = params.0.get("arguments").filter(|_| is_pods(&tool.protocol));
    let Some(Ok(mut arguments)) = arguments.map(|json| Members::parse(json)) else {
        return Ok(params);
    };
    let mut resolver = Resolver { backend, names: None };
    for key in [TARGET, RECIPIENT] {
        if let Some(given) = arguments.get::<String>(key).filter(|it| !is_absolute(it)) {
            arguments.set(key, resolver.resolve(key, &given).await?);
        }
    }
    let is = |row: PodAction| every_action(&tool.protocol, |action| *action == row.action());
    let is_short = |given: &String| match is(PodAction::RENAME) {
        // A rename takes a new name as it is.
        true => !is_absolute(given) && given.trim_end_matches('/').contains('/'),
        false => !is_absolute(given) && (is(PodAction::COPY) || is(PodAction::MOVE)),
    };
    if let Some(mut parameters) = arguments.get::<Vec<Members>>("parameters") {
        let is_destination =
            |it: &&mut Members| it.get::<String>("key").as_deref() == Some(DESTINATION);
        if let Some(parameter) = parameters.iter_mut().find(is_destination)
            && let Some(given) = parameter.get::<String>("value").filter(is_short)
        {
            parameter.set("value", resolver.resolve(DESTINATION, &given).await?);
            arguments.set("parameters", parameters);
        }
    }
    params.set("arguments", arguments);
    Ok(params)
}

/// Whether it starts with a scheme, and so is for the gate to judge.
fn is_absolute(given: &str) -> bool {
    given.contains("://") || symbolon_protocol::iri(given).is_ok()
}

/// Asks for the caller's names once in a call, and only if the call needs them.
struct Resolver<'a> {
    backend: &'a Backend,
    names: Option<Names>,
}

impl Resolver<'_> {
    /// For a caller with no root and no names, what is given is left for the gate to refuse.
    async fn resolve(&mut self, key: &str, given: &str) -> Result<String, Refusal> {
        let names = match self.names.take() {
            Some(names) => names,
            None => self.backend.names().await,
        };
        let names = self.names.insert(names);
        if *names == Names::new() {
            return Ok(given.to_owned());
        }
        let found = if key == RECIPIENT { names.get(given).cloned() } else { names.locate(given) };
        found.map(|iri| iri.into_string()).ok_or_else(|| {
            let known = shortened(names.iter().map(|(name, _)| format!(" “{name}”")), NAMES_BYTES);
            let known = known.map(|all| format!("; the known names are{all}")).unwrap_or_default();
            let path = names.root().filter(|_| key != RECIPIENT).map(|root| {
                format!(", no path such as /notes/a.txt that stays below {},", root.as_str())
            });
            let path = path.unwrap_or_default();
            Refusal::unfit(format!(
                "the {key} “{given:.200}” is no IRI{path} and no known name{known}"
            ))
        })
    }
}
