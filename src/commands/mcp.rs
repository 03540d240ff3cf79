//! `symbolon mcp`.

use symbolon_runtime::client::{ClientBuilder, StepKind};
use symbolon_runtime::mcp::Tools;
use tokio::io::{stdin, stdout};

use super::ask::AgentArgs;
use crate::failure::{Answer, Failure, Outcome};
use crate::{output, process};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    agent: AgentArgs,
}

pub fn run(args: Args) -> Outcome {
    process::start_logs("error");
    process::run_server(async {
        let session = args.agent.open().await?;
        let outcome = tokio::select! {
            outcome = serve(session.builder()) => outcome,
            () = process::stop_requested() => Ok(Answer::Yes),
        };
        session.close().await;
        outcome
    })
}

async fn serve(builder: ClientBuilder) -> Outcome {
    // Stdout belongs to the host, which keeps stderr as the server's log.
    let builder = builder.on_step(|step| {
        if step.kind == StepKind::Warning {
            output::note(format_args!("warning: {}", step.detail));
        }
    });
    let client = builder.connect().await.map_err(|error| {
        if error.is_input() { Failure::input(error) } else { Failure::undecided(error) }
    })?;
    let tools = Tools::new(client).map_err(Failure::undecided)?;
    tools.serve(stdin(), stdout()).await.map_err(Failure::input)?;
    Ok(Answer::Yes)
}
