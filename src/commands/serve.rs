//! `symbolon serve`.

use std::path::PathBuf;

use futures::future::{OptionFuture, pending};
use futures::{FutureExt, Stream, StreamExt};
use symbolon_runtime::folder::{Folder, FolderError, Reloader};
use url::Url;

use crate::failure::{Answer, Failure, Outcome};
use crate::{log_queue, output, process};

#[derive(clap::Args)]
pub struct Args {
    /// The agent's folder
    dir: PathBuf,
    /// Listen here, not where agent.toml says; port 0 takes a free one
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Also serve the console here, and print a link that signs the operator in
    #[arg(long, value_name = "ADDR")]
    console: Option<String>,
}

pub fn run(args: Args) -> Outcome {
    process::start_logs("warn,symbolon=info");
    let folder = Folder::open(args.dir)?;
    process::run_server(async {
        let reload_requests = process::reload_requests();
        let listening = folder.listen(args.listen.as_deref()).await?;
        let console = match &args.console {
            Some(address) => Some(listening.console(address).await?.on_link_request(print_link)),
            None => None,
        };
        let (public, address) = (listening.agent().url(), listening.address());
        // Polled before the line is printed, so that a signal which follows it is caught.
        let mut stop = Box::pin(process::stop_requested());
        if (&mut stop).now_or_never().is_some() {
            return Ok(Answer::Yes);
        }
        if public == address {
            output::line(format_args!("Listening on {address}"))?;
        } else {
            output::line(format_args!("Public at {public}, listening on {address}"))?;
        }
        // Scripts read the agent's URL from stdout, which holds nothing else.
        log_queue::push(format!("MCP at {}\n", listening.agent().mcp_url()).as_bytes());
        if let Some(console) = &console {
            log_queue::push(format!("Console listening on {}\n", console.address()).as_bytes());
            print_link(&console.operator_link().map_err(Failure::undecided)?);
        }
        let reloads = tokio::spawn(reload_on_request(listening.reloader(), reload_requests));
        let stopping = async {
            stop.await;
            reloads.abort();
            tracing::info!("stopping once calls have finished");
        };
        // The console stops when the agent does.
        let console = OptionFuture::from(console.map(|console| console.serve(pending())));
        tokio::join!(listening.serve(stopping), console);
        Ok(Answer::Yes)
    })
}

fn print_link(link: &Url) {
    log_queue::push(format!("Open the console as the operator, once: {link}\n").as_bytes());
}

async fn reload_on_request(reloader: Reloader, mut requests: impl Stream<Item = ()> + Unpin) {
    while requests.next().await.is_some() {
        match reloader.reload().await {
            Ok(()) => tracing::info!("reloaded the folder"),
            Err(error) => tracing::error!(
                "the folder did not reload, so the agent goes on as it was: {}",
                output::printable(&error.to_string())
            ),
        }
    }
}

impl From<FolderError> for Failure {
    fn from(error: FolderError) -> Self {
        if error.is_input() { Self::input(error) } else { Self::undecided(error) }
    }
}
