//! `symbolon protocol new`.

use std::path::PathBuf;

use symbolon_protocol::analysis::{Rule, lint};
use symbolon_protocol::json::JsonProtocol;
use symbolon_protocol::{Action, PinnedProtocol, ProtocolBuilder, iri};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::vocab::{owl, rdf, rdfs, sh};
use symbolon_rdf::{Document, Graph, Limits, Prefixes, Syntax};

use super::from_schema::{self, SchemaArgs};
use super::shapes;
use crate::failure::{Answer, Outcome};
use crate::input::Options;
use crate::output;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("requests").required(true).args(["action", "request_shape", "json_schema"]))]
pub struct Args {
    /// An action to admit: one of the nine names, or a type's IRI; repeatable
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    action: Vec<Action>,

    /// Files of request shapes, which are read as one graph
    #[arg(long, value_name = "FILE", num_args = 1..)]
    request_shape: Vec<PathBuf>,

    #[command(flatten)]
    schemas: SchemaArgs,

    /// The class of a request's outermost node; other targets are checked on nested nodes; repeatable
    #[arg(long, value_name = "IRI", value_parser = iri, conflicts_with = "action")]
    root_class: Vec<NamedNode>,

    /// A file whose subclasses and individuals count for sh:class and targets; repeatable
    #[arg(long, value_name = "FILE", conflicts_with = "action")]
    ontology: Vec<PathBuf>,

    /// Leave out checks that are ill formed or beyond SHACL Core, and say so in the document
    #[arg(long)]
    allow_unchecked: bool,

    /// A word for the protocol's own action; repeatable
    #[arg(long, value_name = "WORD")]
    verb: Vec<String>,

    /// A prefix that people may use in requests; repeatable
    #[arg(long, value_name = "NAME=IRI", value_parser = prefix)]
    prefix: Vec<(String, String)>,

    /// The document's IRI
    #[arg(long, value_name = "IRI", value_parser = iri)]
    id: NamedNode,

    /// Its title
    #[arg(long)]
    name: Option<String>,

    /// What it is for
    #[arg(long)]
    description: Option<String>,

    /// Its version
    #[arg(long, value_name = "VERSION")]
    protocol_version: Option<String>,

    /// The class of its replies
    #[arg(long, value_name = "IRI", value_parser = iri, conflicts_with = "response_shape")]
    response_class: Option<NamedNode>,

    /// Files of response shapes, which are read as one graph
    #[arg(long, value_name = "FILE", num_args = 1..)]
    response_shape: Vec<PathBuf>,

    /// As --root-class, for a reply
    #[arg(long, value_name = "IRI", value_parser = iri, requires = "response_shape")]
    response_root_class: Vec<NamedNode>,

    #[command(flatten)]
    input: Options,
}

pub fn run(args: Args) -> Outcome {
    if let Some(mut builder) = args.schemas.builder(&args.id)? {
        builder = args.name.iter().fold(builder, JsonProtocol::name);
        builder = args.description.iter().fold(builder, JsonProtocol::description);
        builder = args.protocol_version.iter().fold(builder, JsonProtocol::version);
        output::bytes(from_schema::build(builder, args.allow_unchecked)?.to_turtle())?;
        return Ok(Answer::Yes);
    }
    let read = |paths: &[PathBuf]| {
        let core = || shapes::core(shapes::read(paths, &args.input)?, args.allow_unchecked);
        (!paths.is_empty()).then(core).transpose()
    };
    let (requests, responses) = (read(&args.request_shape)?, read(&args.response_shape)?);
    let mut builder = match requests {
        Some(Document { graph, prefixes, .. }) => {
            advise(&args, &graph);
            let builder = ProtocolBuilder::new(args.id, graph).abbreviations(&prefixes);
            expanded(&args.root_class, &prefixes).fold(builder, ProtocolBuilder::root_class)
        }
        None => ProtocolBuilder::for_actions(args.id, args.action),
    };
    if let Some(Document { graph, prefixes, .. }) = responses {
        builder = expanded(&args.response_root_class, &prefixes).fold(
            builder.response_shapes(graph).abbreviations(&prefixes),
            ProtocolBuilder::response_root_class,
        );
    }
    if !args.ontology.is_empty() {
        builder = builder.ontology(shapes::read(&args.ontology, &args.input)?.graph);
    }
    builder = args.response_class.iter().fold(builder, ProtocolBuilder::response_class);
    builder = args.name.iter().fold(builder, ProtocolBuilder::name);
    builder = args.description.iter().fold(builder, ProtocolBuilder::description);
    builder = args.protocol_version.iter().fold(builder, ProtocolBuilder::version);
    builder = args.verb.iter().fold(builder, ProtocolBuilder::verb);
    for (name, namespace) in args.prefix {
        builder = builder.prefix(name, namespace);
    }
    let turtle = builder.build().map_err(shapes::failure)?.to_turtle();
    if let Err(error) = PinnedProtocol::load(turtle.as_bytes(), Syntax::Turtle, &Limits::peer()) {
        output::note(format_args!("warning: under the default limits, {error}"));
    }
    for finding in lint(turtle.as_bytes(), Syntax::Turtle, &Limits::local()).unwrap_or_default() {
        // --response-class asks for just such a shape.
        if finding.rule != Rule::CannotFail || args.response_class.is_none() {
            output::note(format_args!("warning: {finding}"));
        }
    }
    output::bytes(turtle)?;
    Ok(Answer::Yes)
}

/// A name such as `dcat:Dataset` is also an IRI, so the files' prefixes decide.
fn expanded(classes: &[NamedNode], prefixes: &Prefixes) -> impl Iterator<Item = NamedNode> {
    classes.iter().map(|class| prefixes.expand(class.as_str()).unwrap_or_else(|| class.clone()))
}

/// Points to the options that shapes written for plain validation usually need.
fn advise(args: &Args, shapes: &Graph) {
    let has_subclass = |class| shapes.subjects_of(rdfs::SUB_CLASS_OF, class).next().is_some();
    if args.ontology.is_empty() && shapes.triples_of(sh::CLASS).any(|t| has_subclass(t.object)) {
        output::note(
            "warning: the subclasses in the shapes do not count for sh:class or targets; \
             pass the file as --ontology too if they should",
        );
    }
    let mut targets = shapes.triples_of(sh::TARGET_CLASS).map(|triple| triple.object);
    let first = targets.next();
    let has_own_shape = |class| shapes.objects_of(class, sh::PROPERTY).next().is_some();
    let mut classes = shapes.subjects_of(rdf::TYPE, owl::CLASS);
    if args.root_class.is_empty()
        && (targets.any(|other| Some(other) != first) || classes.any(has_own_shape))
    {
        output::note(
            "note: with no --root-class, the linked shapes must select just one node of a request, \
             and an owl:Class is no target",
        );
    }
}

fn prefix(argument: &str) -> Result<(String, String), &'static str> {
    let binding = argument
        .split_once('=')
        .filter(|&(name, namespace)| Prefixes::new().with(name, namespace).get(name).is_some());
    let (name, namespace) = binding
        .ok_or("expected a prefix, \"=\" and an IRI, as in shop=https://shop.example/ns#")?;
    Ok((name.to_owned(), namespace.to_owned()))
}
