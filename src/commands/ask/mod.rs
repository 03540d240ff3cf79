//! `symbolon ask`.

mod agent;
mod connection;
mod dialogue;
mod entries;
mod findings;
mod print;
mod request;

use std::path::PathBuf;
use std::pin::pin;

use symbolon_runtime::client::{Ask, Client, ClientBuilder, ClientError, Prepared, StepKind};

pub use self::agent::{AgentArgs, Session};
pub use self::connection::ConnectionArgs;
use self::dialogue::Dialogue;
use self::print::Printer;
use self::request::RequestArgs;
use super::parse::TranslatorArgs;
use crate::failure::{Answer, Failure, Outcome};
use crate::output::Format;
use crate::process;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    request: RequestArgs,

    /// Send a change that rests on a guess, without asking
    #[arg(long)]
    yes: bool,

    /// Print answers until Ctrl-C, as for a subscription
    #[arg(long)]
    stream: bool,

    /// Save the reply's content, byte for byte (`-` for stdout)
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Leave out the steps
    #[arg(long, short)]
    quiet: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    agent: AgentArgs,

    #[command(flatten)]
    translator: TranslatorArgs,
}

/// Why there is no result: the request got no answer, or the answer could not be written.
enum Stop {
    Client(ClientError),
    Command(Failure),
}

impl From<ClientError> for Stop {
    fn from(error: ClientError) -> Self {
        Self::Client(error)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Command(failure)
    }
}

pub fn run(args: Args) -> Outcome {
    process::start_logs("error");
    let ask = args.request.read()?;
    let mut printer = Printer::new(args.format, args.output.clone(), args.request.is_json())?;
    printer.is_quiet = args.quiet;
    process::run_once(async {
        let session = args.agent.open().await?;
        let mut builder =
            args.request.skill().into_iter().fold(session.builder(), ClientBuilder::only_skill);
        if let Some(translator) = args.translator.translator(session.outbound())? {
            builder = builder.translator(translator);
        }
        let result = args.exchange(builder, ask, &mut printer).await;
        session.close().await;
        match result {
            Ok(answer) => Ok(answer),
            Err(Stop::Client(error)) => printer.error(&error),
            Err(Stop::Command(failure)) => Err(failure),
        }
    })
}

impl Args {
    async fn exchange(
        &self,
        builder: ClientBuilder,
        ask: Ask,
        printer: &mut Printer,
    ) -> Result<Answer, Stop> {
        let dialogue = Dialogue::new();
        let shows_all = !self.quiet && self.format == Format::Text;
        let client = dialogue.show_steps(builder, shows_all).connect().await?;
        let mut prepared = dialogue.prepare(&client, ask).await?;
        printer.describe(&prepared);
        if prepared.needs_confirmation()
            && (self.yes || dialogue.agrees(&client, &prepared, printer).await?)
        {
            prepared = prepared.confirm();
            printer.confirmed();
        }
        let result = self.send(&client, prepared, printer).await;
        // The new checkpoint covers this call's receipt. The call is over, so a fault can only warn.
        let was_recorded = match &result {
            Err(Stop::Client(error)) => error.receipt().is_some(),
            _ => true,
        };
        if was_recorded && let Err(error) = client.check_log().await {
            print::step(StepKind::Warning, &error.to_string());
        }
        result
    }

    async fn send(
        &self,
        client: &Client,
        prepared: Prepared,
        printer: &mut Printer,
    ) -> Result<Answer, Stop> {
        if self.stream || prepared.streams() {
            return follow(client, prepared, printer).await;
        }
        let answer = client.send(prepared).await?;
        printer.answer(&answer)?;
        Ok((answer.verdict() != Some(false)).into())
    }
}

/// Prints answers until the task ends, the person stops it, or nobody reads them.
async fn follow(
    client: &Client,
    prepared: Prepared,
    printer: &mut Printer,
) -> Result<Answer, Stop> {
    let mut stop = pin!(process::person_left());
    let mut answers = tokio::select! {
        biased;
        () = &mut stop => return Err(Failure::undecided("stopped before the agent answered").into()),
        answers = client.stream(prepared) => answers?,
    };
    let mut all_conform = true;
    let ended = async {
        while let Some(answer) = answers.next().await? {
            all_conform &= answer.verdict() != Some(false);
            if !printer.event(&answer)? {
                break;
            }
        }
        Ok::<_, Stop>(())
    };
    let ended = tokio::select! {
        () = stop => Ok(()),
        ended = ended => ended,
    };
    let cancelled = answers.cancel().await;
    ended?;
    cancelled?;
    Ok(all_conform.into())
}
