//! `symbolon mcp`.

use symbolon_runtime::client::{Client, ClientBuilder, StepKind};
use symbolon_runtime::mcp::Tools;
use tokio::io::{stdin, stdout};

use super::ask::{AgentArgs, Session};
use crate::failure::{Answer, Failure, Outcome};
use crate::{output, process};

#[derive(clap::Args)]
pub struct Args {
    /// Cut a result's text or JSON past this size [default: 100000, or the folder's own limit]
    #[arg(long, value_name = "BYTES")]
    max_result_bytes: Option<usize>,

    #[command(flatten)]
    agent: AgentArgs,
}

pub fn run(args: Args) -> Outcome {
    process::start_logs("error");
    process::run_server(async {
        let session = args.agent.open().await?;
        let outcome = tokio::select! {
            outcome = serve(&session, args.max_result_bytes) => outcome,
            () = process::stop_requested() => Ok(Answer::Yes),
        };
        session.close().await;
        outcome
    })
}

async fn serve(session: &Session, max_result_bytes: Option<usize>) -> Outcome {
    let tools = match session.local() {
        Some(local) if !session.needs_client => {
            Tools::local(local.agent(), local.caller(), session.outbound().timeout())
        }
        Some(_) => Tools::trusting(connect(session.builder()).await?),
        None => Tools::new(connect(session.builder()).await?),
    };
    let tools = tools.map_err(Failure::undecided)?;
    let tools = max_result_bytes.into_iter().fold(tools, Tools::max_result_bytes);
    tools.serve(stdin(), stdout()).await.map_err(Failure::input)?;
    Ok(Answer::Yes)
}

async fn connect(builder: ClientBuilder) -> Result<Client, Failure> {
    // Stdout belongs to the host, which keeps stderr as the server's log.
    let builder = builder.on_step(|step| {
        if step.kind == StepKind::Warning {
            output::note(format_args!("warning: {}", step.detail));
        }
    });
    builder.connect().await.map_err(|error| {
        if error.is_input() { Failure::input(error) } else { Failure::undecided(error) }
    })
}
