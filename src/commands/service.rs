//! `symbolon service`.

use std::path::PathBuf;
use std::time::Duration;

use symbolon_agent::Model;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Limit, Limits};
use symbolon_services::{Host, Services, StartError};
use tokio::net::TcpListener;

use crate::failure::{Answer, Failure, Outcome};
use crate::input::{Options, Source};
use crate::{output, process};

/// How long requests under way get to finish when the process is told to stop.
const DRAIN_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    /// The ESKA model that holds the service's contract
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    architecture: Vec<PathBuf>,

    /// Serve only this service, where the model has several that fit
    #[arg(long, value_name = "IRI", value_parser = |iri: &str| NamedNode::new(iri))]
    service: Option<NamedNode>,

    /// Classify with this OWL 2 ontology; if no operation classifies, it is a --shapes-ontology
    #[arg(long, value_name = "FILE")]
    ontology: Option<PathBuf>,

    /// Validate against these SHACL shapes; repeatable
    #[arg(long, value_name = "FILE")]
    shapes: Vec<PathBuf>,

    /// Add this file's RDFS and OWL statements to each graph that is validated; repeatable
    #[arg(long, value_name = "FILE", requires = "shapes")]
    shapes_ontology: Vec<PathBuf>,

    /// A catalogue of local copies of what the shapes and their ontology import; repeatable
    #[arg(long = "catalog", value_name = "FILE", requires = "shapes")]
    catalogs: Vec<PathBuf>,

    #[command(flatten)]
    validation: super::validate::Flags,

    /// Run this SPARQL CONSTRUCT query over each request's graph
    #[arg(long, value_name = "FILE")]
    rule: Option<PathBuf>,

    /// The rule of one capability, where there are several; repeatable
    #[arg(long, value_name = "IRI=FILE", value_parser = capability_and_file)]
    rule_for: Vec<(NamedNode, PathBuf)>,

    /// How long to reason at start-up, such as 30s or 5min [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    reasoning_budget: Option<Duration>,

    /// The work that one request may take; a step is about 20 ns
    #[arg(long, value_name = "COUNT", default_value_t = Limits::peer().steps)]
    steps: u64,

    /// The address to listen on, such as 127.0.0.1:8081; port 0 takes a free one
    #[arg(long, value_name = "ADDR")]
    listen: String,
}

pub fn run(args: Args) -> Outcome {
    process::start_logs("warn,symbolon=info");
    let model = Model::new(Options::default().merged(&args.architecture, &Limits::local())?.graph);
    let services = host(&model, &args)?.start().map_err(explain)?;
    process::run_server(serve(services, &args.listen))
}

fn host<'a>(model: &'a Model, args: &Args) -> Result<Host<'a>, Failure> {
    let mut limits = Limits::peer();
    limits.steps = args.steps;
    let mut host = Host::new(model).limits(limits);
    host = args.service.iter().cloned().fold(host, Host::service);
    host = args.ontology.iter().fold(host, Host::ontology);
    host = args.shapes.iter().fold(host, Host::shapes);
    host = args.shapes_ontology.iter().fold(host, Host::shapes_ontology);
    host = host.validation(args.validation.options());
    let input = Options { catalogs: args.catalogs.clone(), ..Options::default() };
    for (iri, file) in input.catalog(&Limits::local())?.entries() {
        host = host.import(iri, file);
    }
    host = args.rule.iter().fold(host, Host::rule);
    for (capability, file) in &args.rule_for {
        host = host.rule_for(capability.clone(), file);
    }
    Ok(host.reasoning_budget(args.reasoning_budget.unwrap_or(Host::REASONING_BUDGET)))
}

async fn serve(services: Services, address: &str) -> Outcome {
    let unusable = |error| Failure::input(format!("cannot listen on {address}: {error}"));
    let listener = TcpListener::bind(address).await.map_err(unusable)?;
    for operation in services.operations() {
        tracing::info!("serving {} by {}", operation.capability.iri, operation.iri);
    }
    output::line(format_args!("Listening on http://{}", listener.local_addr().map_err(unusable)?))?;
    let server =
        axum::serve(listener, services.router()).with_graceful_shutdown(process::stop_requested());
    let patience = async {
        process::stop_requested().await;
        tokio::time::sleep(DRAIN_TIME).await;
    };
    tokio::select! {
        ended = server.into_future() => ended.map_err(Failure::undecided)?,
        () = patience => {}
    }
    Ok(Answer::Yes)
}

fn explain(error: StartError) -> Failure {
    if let StartError::Rdf { path, error } = &error
        && let Ok(source) = Source::open(path, &Limits::local(), Limit::DataBytes)
    {
        return source.explain(error);
    }
    if error.is_limit() { Failure::undecided(error) } else { Failure::input(error) }
}

fn capability_and_file(argument: &str) -> Result<(NamedNode, PathBuf), String> {
    let (iri, file) =
        argument.rsplit_once('=').ok_or("expected a capability's IRI, \"=\" and a file")?;
    Ok((NamedNode::new(iri).map_err(|error| error.to_string())?, file.into()))
}
