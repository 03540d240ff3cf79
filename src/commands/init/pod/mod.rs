//! An agent for a Solid pod.

mod account;
mod login;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use symbolon_rdf::{GraphBuilder, write};
use symbolon_runtime::outbound::{Outbound, is_loopback};
use symbolon_solid::{PodAction, Target};
use url::Url;

pub(super) use self::login::Flags as LoginFlags;
use super::Template;
use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Format};
use crate::process;

const CREDENTIALS: &str = "credentials.json";
/// The lines of `agent.toml` that name that file, which start out as a comment.
const POD_TABLE: [&str; 2] = ["[pod]", "credentials_file = \"credentials.json\""];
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

/// Writes the agent, logged in if the flags or the person name an account.
pub(super) fn init(root: &Target, login: &LoginFlags, folder: &Path, format: Format) -> Outcome {
    let plain = template(root, false)?;
    super::check_absent(plain.files.iter().map(|(name, _)| name.as_str()), folder)?;
    process::run_once(async {
        let outbound = Outbound::new();
        let Some(account) = login.account(root, &outbound).await? else {
            super::write(&plain.files, folder)?;
            return super::print(&plain, folder, format);
        };
        let logged_in = template(root, true)?;
        let keep = |credentials: &str| {
            super::check_absent([CREDENTIALS].into_iter(), folder)?;
            super::write(&logged_in.files, folder)?;
            let path = folder.join(CREDENTIALS);
            write_private(&path, credentials).map_err(|error| super::cannot_write(&path, &error))
        };
        let webid = login.connect(&account, root, &outbound, keep).await;
        account.log_out().await;
        let webid = webid?;
        if format == Format::Json {
            output::json(&serde_json::json!({"folder": folder.to_string_lossy(), "webid": webid}))?;
            return Ok(Answer::Yes);
        }
        output::line(format_args!("Logged in as {webid}."))?;
        super::print(&logged_in, folder, format)
    })
}

fn write_private(path: &Path, content: &str) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)?.write_all(content.as_bytes())
}

fn template(root: &Target, is_logged_in: bool) -> Result<Template, Failure> {
    let uncomment = |config: String, line: &&str| config.replace(&format!("# {line}"), line);
    let table = POD_TABLE.iter().filter(|_| is_logged_in);
    let config = table.fold(include_str!("agent.toml").to_owned(), uncomment);
    let architecture = architecture()?;
    let files = [
        ("agent.toml", config.as_str()),
        (".gitignore", IGNORED),
        ("architecture.ttl", &architecture),
        ("deployments.ttl", include_str!("deployments.ttl")),
    ];
    // A target is an IRI, so it holds nothing that a Turtle or TOML string would have to escape.
    let fill = |content: &str| content.replace("POD_URL", root.as_str());
    Ok(Template {
        files: files.map(|(name, content)| (name.to_owned(), fill(content).into())).into(),
        next_step: match is_logged_in {
            true => "It only reads, and only for you, until agent.toml allows more.\nTry it",
            false => {
                "It only reads, and only for you, until agent.toml allows more.\n\
                 It has no login, which `init --email ADDRESS` makes on Community Solid Server.\n\
                 Set SYMBOLON_POD_CLIENT_ID and SYMBOLON_POD_CLIENT_SECRET, then try it"
            }
        },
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
