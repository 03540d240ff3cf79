//! An agent for a Solid pod.

use symbolon_rdf::{GraphBuilder, write};
use symbolon_runtime::outbound::is_loopback;
use symbolon_solid::{PodAction, Target};
use url::Url;

use super::Template;
use crate::failure::Failure;

const IGNORED: &str =
    "# Keys, tokens, the ledger and the pod's secret.\n.state/\ncredentials.json\n";

/// Reads `--pod`.
pub(super) fn root(text: &str) -> Result<Target, String> {
    let root = Target::parse(&format!("{}/", text.trim_end_matches('/')));
    let root = root.map_err(|why| why.to_string())?;
    if Url::parse(root.as_str()).is_ok_and(|url| url.scheme() == "https" || is_loopback(&url)) {
        Ok(root)
    } else {
        Err("a pod on another machine needs https".to_owned())
    }
}

pub(super) fn template(root: &Target) -> Result<Template, Failure> {
    let architecture = architecture()?;
    let files = [
        ("agent.toml", include_str!("agent.toml")),
        (".gitignore", IGNORED),
        ("architecture.ttl", &architecture),
        ("deployments.ttl", include_str!("deployments.ttl")),
    ];
    // A target is an IRI, so it holds nothing that a Turtle or TOML string would have to escape.
    let fill = |content: &str| content.replace("POD_URL", root.as_str());
    Ok(Template {
        files: files.map(|(name, content)| (name.to_owned(), fill(content).into())).into(),
        next_step: "It only reads, and only for you, until agent.toml allows more.\n\
                    Set SYMBOLON_POD_CLIENT_ID and SYMBOLON_POD_CLIENT_SECRET, then try it",
        first_request: format!("list {root}"),
    })
}

/// The model, which ends with a capability for each further action.
fn architecture() -> Result<String, Failure> {
    let mut further = GraphBuilder::new();
    for action in PodAction::ALL {
        further.merge(&action.capability().map_err(Failure::input)?);
    }
    let prefixes = symbolon_agent::vocab::prefixes().with("", "urn:symbolon:pod:");
    let further = write::turtle(&further.build(), &prefixes);
    Ok([include_str!("architecture.ttl"), &further].join("\n"))
}
