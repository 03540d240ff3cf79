//! `symbolon invoke`.

mod files;
mod report;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use symbolon_agent::{
    Adapters, Binding, CallError, CallErrorKind, Choice, Deployments, Entity, HttpBinding, Input,
    InputKind, Interpretation, Lineage, Model,
};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Digest, Limit, Limits};
use symbolon_runtime::outbound::Outbound;

use super::model::unusable;
use crate::failure::{Answer, Failure, Outcome};
use crate::input::{self, Source};
use crate::output::{self, Format};
use crate::process;

#[derive(clap::Args)]
pub struct Args {
    /// The agents, capabilities and services; several files are read as one
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    architecture: Vec<PathBuf>,

    /// Where the services run
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    deployment_model: Vec<PathBuf>,

    /// The environment's identifier or IRI
    #[arg(long, value_name = "NAME")]
    environment: String,

    /// The capability to invoke
    #[arg(long, value_name = "IRI", value_parser = iri)]
    capability: NamedNode,

    /// An IRI or an RDF file, whichever the capability takes
    #[arg(long, value_name = "IRI|FILE")]
    input: String,

    /// The agent, if several have a contract for the capability
    #[arg(long, value_name = "IRI", value_parser = iri)]
    agent: Option<NamedNode>,

    /// The service, if several expose the capability
    #[arg(long, value_name = "IRI", value_parser = iri)]
    service: Option<NamedNode>,

    /// A SPARQL query to discover contracts with, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    query: Option<PathBuf>,

    /// Also write the result to this file, as JSON
    #[arg(long, value_name = "FILE", value_parser = files::destination)]
    output: Option<PathBuf>,

    /// Write the call's PROV-O lineage to this file, as Turtle, even if the call fails
    #[arg(long, value_name = "FILE", value_parser = files::destination)]
    provenance: Option<PathBuf>,

    /// How long to wait for the service
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = humantime::parse_duration)]
    timeout: Duration,

    /// PEM certificates to trust, beside the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten, next_help_heading = "Reading --input")]
    reading: input::Options,
}

pub fn run(args: Args) -> Outcome {
    let binding = bind(&args)?;
    if binding.takes() == InputKind::Iri {
        let input = iri(&args.input).map_err(|cause| {
            Failure::input(format!(
                "{} takes an IRI, not {:?}: {cause}",
                args.capability, args.input
            ))
        })?;
        let entity = Entity::new(&args.input, Digest::of_bytes(&args.input));
        process::run_once(invoke(&args, &binding, Input::Iri(input.as_ref()), entity))
    } else {
        let (graph, entity) = files::input(Path::new(&args.input), &args.reading)?;
        process::run_once(invoke(&args, &binding, Input::Graph(&graph), entity))
    }
}

fn iri(text: &str) -> Result<NamedNode, String> {
    NamedNode::new(text).map_err(|error| error.to_string())
}

fn bind(args: &Args) -> Result<HttpBinding, Failure> {
    let (graph, sources) = files::merged(&args.architecture)?;
    let model = sources.into_iter().fold(Model::new(graph), Model::with_source);
    let (graph, sources) = files::merged(&args.deployment_model)?;
    let deployments = sources.into_iter().fold(Deployments::new(graph), Deployments::with_source);

    let discovery = match &args.query {
        Some(path) => model.discover_with(&open(path)?.text()?),
        None => model.discover(),
    };
    let choice = Choice::default()
        .agent(args.agent.as_ref().map(NamedNode::as_ref))
        .service(args.service.as_ref().map(NamedNode::as_ref));
    let contract = discovery.and_then(|found| found.contract(args.capability.as_ref(), choice));
    let contract = contract.map_err(unusable)?;
    let deployment = deployments.resolve(contract.operation.service.as_ref(), &args.environment);
    let deployment = deployment.map_err(unusable)?;

    let mut transport = Outbound::builder().timeout(args.timeout);
    if let Some(path) = &args.ca_file {
        transport = transport.ca_pem(open(path)?.bytes()).map_err(Failure::input)?;
    }
    HttpBinding::new(contract, deployment, &Adapters::standard(), Arc::new(transport.build()))
        .map_err(unusable)
}

fn open(path: &Path) -> Result<Source, Failure> {
    Source::open(path, &Limits::peer(), Limit::DataBytes)
}

async fn invoke(args: &Args, binding: &HttpBinding, input: Input<'_>, entity: Entity) -> Outcome {
    let mut lineage = Lineage::start();
    lineage.set_provenance(binding.provenance());
    lineage.set_input(entity);
    let record = |lineage: &Lineage| match &args.provenance {
        Some(path) => files::write(path, &report::lineage(lineage)),
        None => Ok(()),
    };
    // No call is made that could not be recorded, and one that is cut short leaves its start.
    record(&lineage)?;
    let outcome = binding.invoke(input).await;
    match &outcome {
        Ok(found) => lineage.succeed(&found.reply),
        Err(error) => lineage.fail(error, binding.contract().operation.capability.read_only),
    }
    let recorded = record(&lineage);
    let answer = present(args, binding, outcome.map_err(failed)?)?;
    recorded.map(|()| answer)
}

fn present(args: &Args, binding: &HttpBinding, found: Interpretation) -> Outcome {
    for warning in &found.reply.warnings {
        output::note(format_args!("warning: {warning}"));
    }
    let json = report::json(binding, &args.input, &found);
    match args.format {
        Format::Json => output::json(&json)?,
        Format::Text => output::line(report::text(binding, &found.reply))?,
    }
    if let Some(path) = &args.output {
        files::write(path, &format!("{json:#}\n"))?;
    }
    Ok(found.reply.conforms.map_or(Answer::Yes, Answer::from))
}

fn failed(error: CallError) -> Failure {
    match error.kind() {
        CallErrorKind::Incomplete | CallErrorKind::Unsupported => Failure::input(error),
        CallErrorKind::Denied | CallErrorKind::Conflict | CallErrorKind::Rejected => {
            Failure::refused(error)
        }
        _ => Failure::undecided(error),
    }
}
