//! `symbolon protocol new`.

use std::path::{Path, PathBuf};

use symbolon_protocol::analysis::{Rule, lint};
use symbolon_protocol::{Action, ProtocolBuilder, iri};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Document, Limits, Prefixes, Reader, Syntax};

use crate::failure::{Answer, Failure, Outcome};
use crate::input::SyntaxArg;
use crate::output;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("requests").required(true).args(["action", "request_shape"]))]
pub struct Args {
    /// An action to admit: one of the nine names, or a type's IRI; repeatable
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    action: Vec<Action>,

    /// A file of request shapes
    #[arg(long, value_name = "FILE")]
    request_shape: Option<PathBuf>,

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

    /// A file of response shapes
    #[arg(long, value_name = "FILE")]
    response_shape: Option<PathBuf>,

    #[command(flatten)]
    syntax: SyntaxArg,
}

pub fn run(args: Args) -> Outcome {
    let mut builder = match &args.request_shape {
        Some(path) => {
            let shapes = read_shapes(path, args.syntax)?;
            ProtocolBuilder::new(args.id, shapes.graph).abbreviations(&shapes.prefixes)
        }
        None => ProtocolBuilder::for_actions(args.id, args.action),
    };
    if let Some(path) = &args.response_shape {
        let shapes = read_shapes(path, args.syntax)?;
        builder = builder.response_shapes(shapes.graph).abbreviations(&shapes.prefixes);
    }
    builder = args.response_class.iter().fold(builder, ProtocolBuilder::response_class);
    builder = args.name.iter().fold(builder, ProtocolBuilder::name);
    builder = args.description.iter().fold(builder, ProtocolBuilder::description);
    builder = args.protocol_version.iter().fold(builder, ProtocolBuilder::version);
    builder = args.verb.iter().fold(builder, ProtocolBuilder::verb);
    for (name, namespace) in args.prefix {
        builder = builder.prefix(name, namespace);
    }
    let protocol = builder.build().map_err(|error| {
        if error.is_limit() { Failure::undecided(error) } else { Failure::input(error) }
    })?;
    let turtle = protocol.to_turtle();
    for finding in lint(turtle.as_bytes(), Syntax::Turtle, &Limits::local()).unwrap_or_default() {
        // --response-class asks for just such a shape.
        if finding.rule != Rule::CannotFail || args.response_class.is_none() {
            output::note(format_args!("warning: {finding}"));
        }
    }
    output::bytes(turtle)?;
    Ok(Answer::Yes)
}

/// Takes no base from where the file lies, since that would be under the hash.
fn read_shapes(path: &Path, syntax: SyntaxArg) -> Result<Document, Failure> {
    let limits = Limits::local();
    let source = super::open(path, &limits)?;
    let read = Reader::protocol(&limits).read(source.bytes(), source.syntax(syntax.input_format));
    read.map_err(|error| source.explain(&error))
}

fn prefix(argument: &str) -> Result<(String, String), &'static str> {
    let binding = argument
        .split_once('=')
        .filter(|&(name, namespace)| Prefixes::new().with(name, namespace).get(name).is_some());
    let (name, namespace) = binding
        .ok_or("expected a prefix, \"=\" and an IRI, as in shop=https://shop.example/ns#")?;
    Ok((name.to_owned(), namespace.to_owned()))
}
