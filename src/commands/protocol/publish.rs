//! `symbolon protocol publish`.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;
use symbolon_agent::{CallError, CallErrorKind, Transport};
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::{Limits, Syntax};
use symbolon_runtime::client::fetch_protocol;
use symbolon_runtime::outbound::{Origins, is_loopback};
use symbolon_solid::Target;
use url::Url;

use crate::commands::ask::ConnectionArgs;
use crate::failure::{Answer, Failure, Outcome};
use crate::input::SyntaxArg;
use crate::output::{self, Format};
use crate::process;

#[derive(clap::Args)]
pub struct Args {
    /// The Protocol Document, or - for stdin
    file: PathBuf,

    /// Its URL on the pod, where nothing may be yet
    url: String,

    #[command(flatten)]
    syntax: SyntaxArg,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    connection: ConnectionArgs,
}

pub fn run(args: &Args) -> Outcome {
    let limits = Limits::local();
    let (protocol, turtle) = read(args, &limits)?;
    let target = Target::parse(&args.url)
        .map_err(|cause| Failure::input(format!("the URL cannot be used, because {cause}")))?;
    let url = Url::parse(target.as_str()).map_err(Failure::input)?;
    let outbound = args.connection.outbound()?;
    let is_private = url.scheme() == "https" || is_loopback(&url);
    let signed_in: Arc<dyn Transport> = match args.connection.login(&outbound)? {
        Some(_) if !is_private && !args.connection.insecure_http => {
            let rule = "credentials are not sent to another machine over plain HTTP; use https";
            return Err(Failure::input(rule));
        }
        Some(login) => Arc::new(login.transport_to(&url)),
        None => Arc::new(outbound.clone()),
    };
    let hash = protocol.hash();
    process::run_once(async {
        let anonymous = Arc::new(outbound.clone());
        symbolon_solid::publish(&target, turtle, signed_in, anonymous).await.map_err(failure)?;
        let guarded = outbound.guarded(Origins::none().allow_private(&url));
        fetch_protocol(&guarded, &url, hash, &limits).await.map_err(|error| {
            let said = format!("{url} is stored, but others cannot verify its pin: {error}");
            if error.code().is_undecided() {
                Failure::undecided(said)
            } else {
                Failure::refused(said)
            }
        })?;
        match args.format {
            Format::Text => output::line(format_args!("{hash}  {url}"))?,
            Format::Json => output::json(&json!({ "hash": hash, "source": url }))?,
        }
        if protocol.id().is_none_or(|id| id.as_str().split('#').next() != Some(url.as_str())) {
            output::note(format_args!(
                "It has another IRI, so offer it with --protocol-source {url}"
            ));
        }
        Ok(Answer::Yes)
    })
}

/// The protocol and its Turtle, which every pod serves. A file in Turtle keeps its comments.
fn read(args: &Args, limits: &Limits) -> Result<(PinnedProtocol, String), Failure> {
    let source = super::open(&args.file, limits)?;
    let syntax = source.syntax(args.syntax.input_format);
    let protocol = PinnedProtocol::load(source.bytes(), syntax, limits)
        .map_err(|error| super::explain(&source, &error))?;
    let turtle = match syntax {
        Syntax::Turtle => source.text()?.into_owned(),
        _ => protocol.to_turtle(),
    };
    Ok((protocol, turtle))
}

fn failure(error: CallError) -> Failure {
    match error.kind() {
        CallErrorKind::Upstream | CallErrorKind::Limit => Failure::undecided(error),
        _ => Failure::refused(error),
    }
}
