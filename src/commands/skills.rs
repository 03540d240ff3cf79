//! `symbolon skills`.

use serde_json::{Value, json};
use symbolon_rdf::Limits;
use symbolon_rdf::text::printable_line;
use symbolon_runtime::client::{Client, ClientError, Skill};

use super::ask::AgentArgs;
use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Format};
use crate::process;

const SUMMARY_CHARACTERS: usize = 80;

#[derive(clap::Args)]
pub struct Args {
    /// Show this skill alone, with the JSON Schemas of its arguments and its result
    name: Option<String>,

    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    agent: AgentArgs,
}

pub fn run(args: Args) -> Outcome {
    process::start_logs("error");
    process::run_once(async {
        let session = args.agent.open().await?;
        let connected = session.builder().only_skills(args.name.clone()).connect().await;
        session.close().await;
        let client = connected.map_err(failure)?;
        match (&args.name, args.format) {
            (Some(name), format) => show(&client, name, format)?,
            (None, Format::Json) => output::json(&json!({ "skills": client.skills() }))?,
            (None, Format::Text) => output::bytes(table(&client.skills()))?,
        }
        Ok(Answer::Yes)
    })
}

fn table(skills: &[Skill]) -> String {
    let width =
        skills.iter().map(|skill| skill.name.len().min(SUMMARY_CHARACTERS)).max().unwrap_or(0);
    let row = |skill: &Skill| {
        let effect = if skill.is_read_only { "reads" } else { "changes" };
        let about = if skill.title == skill.name { &skill.description } else { &skill.title };
        let [name, about] =
            [&*skill.name, about.lines().next().unwrap_or_default()].map(printable_line);
        format!("{name:width$}  {effect:7}  {about:.SUMMARY_CHARACTERS$}\n")
    };
    skills.iter().map(row).collect()
}

fn show(client: &Client, name: &str, format: Format) -> Result<(), Failure> {
    let (protocol, limits) = (client.protocol_of(name).map_err(failure)?, Limits::peer());
    let input = protocol.request_schema(&limits).map_err(Failure::undecided)?;
    let result = protocol.response_schema(&limits).map_err(Failure::undecided)?;
    let skill = client.skills().into_iter().find(|skill| skill.name == name);
    if format == Format::Json {
        let mut all = skill.map_or_else(|| json!({ "name": name }), |skill| json!(skill));
        all["inputSchema"] = input;
        all["outputSchema"] = result.unwrap_or(Value::Null);
        all["unchecked"] = json!(protocol.unchecked());
        return output::json(&all);
    }
    let mut lines = Vec::from_iter(skill.map(|skill| skill.description));
    lines.push(format!("Pin: {}", protocol.hash()));
    if !protocol.unchecked().is_empty() {
        lines.push(format!("Unchecked: {}", protocol.unchecked().join(", ")));
    }
    lines.push(format!("Arguments: {input:#}"));
    lines.extend(result.map(|schema| format!("Result: {schema:#}")));
    output::line(lines.join("\n"))
}

fn failure(error: ClientError) -> Failure {
    match error.code() {
        _ if error.is_input() => Failure::input(error),
        code if code.is_undecided() => Failure::undecided(format!("{code}: {error}")),
        code => Failure::refused(format!("{code}: {error}")),
    }
}
