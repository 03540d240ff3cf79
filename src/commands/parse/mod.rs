//! `symbolon parse`.

mod batch;
mod translator;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use symbolon_protocol::PinnedProtocol;
use symbolon_protocol::translate::Translator;
use symbolon_protocol::words::{Grade, Grammar, Names, Reading, Resolution, Source};
use symbolon_rdf::text::printable_line;
use symbolon_rdf::{Limit, Limits};
use symbolon_runtime::outbound::Outbound;

pub use self::translator::TranslatorArgs;
use super::protocol::{explain, open};
use crate::failure::{Answer, Failure, Outcome};
use crate::{input, output, process};

#[derive(clap::Args)]
pub struct Args {
    /// The request, in English; `-` reads it from stdin
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    text: Option<String>,

    /// Read JSON Lines with a `text` member, and print a line for each
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,

    /// A Protocol Document whose verbs and prefixes may be used; repeatable
    #[arg(long = "protocol", value_name = "FILE")]
    protocols: Vec<PathBuf>,

    /// The container that paths such as /notes/a.txt lie under
    #[arg(long, value_name = "URL")]
    root: Option<String>,

    /// A name for a person or a place; repeatable
    #[arg(long = "name", value_name = "NAME=IRI")]
    names: Vec<String>,

    /// Where the intent's id is minted [default: urn:a2a:intent:]
    #[arg(long, value_name = "IRI")]
    base: Option<String>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    translator: TranslatorArgs,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// For programs, on one line
    Json,
    /// The intent as Turtle
    Turtle,
    /// The intent as JSON-LD
    Jsonld,
}

struct Parser {
    grammar: Grammar,
    translator: Option<Arc<dyn Translator>>,
    format: Format,
}

impl Parser {
    async fn read(&self, text: &str) -> Reading {
        // RDF has no place to say that a change needs confirmation.
        let is_rdf = matches!(self.format, Format::Turtle | Format::Jsonld);
        let reading = if is_rdf { self.grammar.parse(text) } else { self.grammar.read(text) };
        match (&self.translator, reading) {
            (Some(translator), Reading::Unknown(_)) => {
                self.grammar.parse_or_translate(text, translator.as_ref()).await
            }
            (_, reading) => reading,
        }
    }
}

pub fn run(args: Args) -> Outcome {
    let translator = args.translator.translator(&Outbound::new())?;
    let parser = Parser { grammar: args.grammar()?, translator, format: args.format };
    process::run_once(async {
        match &args.batch {
            Some(path) => batch::run(path, &parser).await,
            None => print(&parser.read(&args.text()?).await, args.format),
        }
    })
}

impl Args {
    fn grammar(&self) -> Result<Grammar, Failure> {
        let limits = Limits::peer();
        let mut grammar = Grammar::new().with_names(self.names()?);
        if let Some(base) = &self.base {
            grammar = grammar.with_base(base).map_err(Failure::input)?;
        }
        for path in &self.protocols {
            let source = open(path, &limits)?;
            let protocol = PinnedProtocol::load(source.bytes(), source.syntax(None), &limits);
            grammar = grammar.with_protocol(&protocol.map_err(|error| explain(&source, &error))?);
        }
        Ok(grammar)
    }

    fn names(&self) -> Result<Names, Failure> {
        let mut names = Names::new();
        if let Some(root) = &self.root {
            names = names.with_root(root).map_err(Failure::input)?;
        }
        self.names.iter().try_fold(names, |names, pair| {
            let unpaired = || Failure::input(format!("--name takes NAME=IRI, not {pair:?}"));
            let (name, iri) = pair.split_once('=').ok_or_else(unpaired)?;
            names.with_name(name, iri.trim()).map_err(Failure::input)
        })
    }

    fn text(&self) -> Result<String, Failure> {
        match self.text.as_deref().unwrap_or_default() {
            "-" => {
                let stdin = input::Source::open(Path::new("-"), &Limits::peer(), Limit::TextBytes)?;
                // A pipe's line end is no part of the request, and would change its id.
                Ok(stdin.text()?.trim_end_matches(['\r', '\n']).to_owned())
            }
            text => Ok(text.to_owned()),
        }
    }
}

fn print(reading: &Reading, format: Format) -> Outcome {
    if let Reading::Resolved(found) = reading
        && found.needs_confirmation()
    {
        output::note(match found.source() {
            Source::Translated => {
                "A translator read this as a change. Check it before you act on it."
            }
            _ => "This change rests on a guess. Check it before you act on it.",
        });
    }
    match (format, reading) {
        (Format::Json, _) => output::bytes(json_line(reading)?)?,
        (Format::Text, Reading::Resolved(found)) => output::line(fields(found))?,
        (Format::Text, _) => output::line(declined(reading))?,
        (Format::Turtle, Reading::Resolved(found)) => output::bytes(found.intent().to_turtle())?,
        (Format::Jsonld, Reading::Resolved(found)) => output::json(&found.intent().to_json_ld())?,
        (Format::Turtle | Format::Jsonld, _) => output::note(declined(reading)),
    }
    Ok(match reading {
        Reading::Refused(reason) if reason.is_limit() => Answer::Undecided,
        _ => reading.intent().is_some().into(),
    })
}

fn json_line(value: &impl serde::Serialize) -> Result<String, Failure> {
    Ok(output::compact_json(value)? + "\n")
}

fn summary(reading: &Reading) -> String {
    match reading {
        Reading::Resolved(found) if found.source() == Source::Translated => {
            format!("translated: {}", found.intent())
        }
        Reading::Resolved(found) if found.grade() == Grade::Likely => {
            format!("likely: {}", found.intent())
        }
        Reading::Resolved(found) => found.intent().to_string(),
        Reading::Refused(reason) => format!("refused: {reason}"),
        Reading::Unknown(reason) => format!("unknown: {reason}"),
    }
}

/// The reason, and below it the suggestion.
fn declined(reading: &Reading) -> String {
    let suggestion = match reading {
        Reading::Refused(reason) | Reading::Unknown(reason) => reason.suggestion(),
        Reading::Resolved(_) => None,
    };
    let suggestion = suggestion.map(|text| format!("\nsuggestion: {}", printable_line(text)));
    summary(reading) + &suggestion.unwrap_or_default()
}

fn fields(found: &Resolution) -> String {
    let intent = found.intent();
    let modes: Vec<_> = intent.modes().iter().map(|mode| mode.name()).collect();
    let mut rows = vec![("action", intent.action().to_string())];
    rows.extend(intent.target().map(|iri| ("target", iri.as_str().to_owned())));
    rows.extend(intent.recipient().map(|iri| ("recipient", iri.as_str().to_owned())));
    rows.extend((!modes.is_empty()).then(|| ("modes", modes.join(", "))));
    rows.extend(intent.parameters().iter().map(|parameter| {
        ("parameter", format!("{}={:?}", parameter.key.escape_debug(), parameter.value))
    }));
    rows.extend(intent.agent().map(|iri| ("agent", iri.as_str().to_owned())));
    rows.push(("id", intent.id().as_str().to_owned()));
    rows.extend(
        (found.source() == Source::Translated).then(|| ("source", "translated".to_owned())),
    );
    rows.extend(found.guesses().iter().map(|guess| ("guess", guess.to_string())));
    let lines: Vec<_> = rows.iter().map(|(name, value)| format!("{name:<11}{value}")).collect();
    lines.join("\n")
}
