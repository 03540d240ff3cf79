//! `symbolon completions`.

use clap::CommandFactory;

use crate::failure::{Answer, Outcome};
use crate::{Cli, output};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to write the script for
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "symbolon", &mut script);
    output::bytes(script)?;
    Ok(Answer::Yes)
}
