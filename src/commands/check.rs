//! `symbolon check`.

use std::path::PathBuf;

use serde_json::{Value, json};
use symbolon_protocol::{Admitted, GateError, Intent, PinnedProtocol, ProtocolError};
use symbolon_rdf::{Digest, Limit, Limits, Syntax, text};

use super::protocol::{explain, open};
use crate::failure::{Answer, Failure, Outcome};
use crate::input::{self, Source};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// The message, or - for stdin
    message: PathBuf,

    /// The Protocol Document
    #[arg(long, value_name = "FILE")]
    protocol: PathBuf,

    /// Refuse unless the protocol has this hash
    #[arg(long, value_name = "HASH")]
    pin: Option<String>,

    /// Check a reply, against the response shapes
    #[arg(long)]
    response: bool,

    /// json, or the RDF syntax: turtle, ntriples, nquads, trig, jsonld or rdfxml [default: by extension, then content]
    #[arg(long, value_name = "SYNTAX", value_parser = input_format)]
    input_format: Option<InputFormat>,

    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy)]
enum InputFormat {
    Json,
    Rdf(Syntax),
}

fn input_format(name: &str) -> Result<InputFormat, String> {
    match name {
        "json" => Ok(InputFormat::Json),
        _ => name.parse().map(InputFormat::Rdf).map_err(|error| format!("{error}, or json")),
    }
}

fn has_keywords(text: &str) -> bool {
    let json: Value = serde_json::from_str(text).unwrap_or_default();
    let node = json.get(0).unwrap_or(&json).as_object();
    node.is_some_and(|node| node.keys().any(|key| key.starts_with('@')))
}

pub fn run(args: Args) -> Outcome {
    let limits = Limits::peer();
    let source = open(&args.protocol, &limits)?;
    let (document, syntax) = (source.bytes(), source.syntax(None));
    let loaded = match args.pin.as_deref().map(str::parse::<Digest>) {
        None => PinnedProtocol::load(document, syntax, &limits),
        Some(Ok(pin)) => PinnedProtocol::verify(document, syntax, &pin, &limits),
        Some(Err(cause)) => {
            return args.refuse(&format!("no protocol has that pin: {cause}"), None);
        }
    };
    let protocol = match loaded {
        Err(mismatch @ ProtocolError::PinMismatch { .. }) => {
            let note = input::earlier_reading(document, syntax).unwrap_or_default();
            return args.refuse(&format!("{mismatch}{note}"), None);
        }
        loaded => loaded.map_err(|error| explain(&source, &error))?,
    };

    let takes_any_json = protocol.is_from_json_schema();
    let size = if args.response && takes_any_json { Limit::DataBytes } else { Limit::MessageBytes };
    let source = Source::open(&args.message, &limits, size)?;
    let is_json_file = args.message.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    let format = match args.input_format {
        // For a hand-written protocol, `json` has always been a name for JSON-LD too.
        Some(InputFormat::Json) if !takes_any_json && has_keywords(&source.text()?) => {
            InputFormat::Rdf(Syntax::JsonLd)
        }
        Some(format) => format,
        None if takes_any_json && is_json_file => InputFormat::Json,
        None => InputFormat::Rdf(source.syntax(None)),
    };
    let intent = |request: Admitted| request.intent().filter(|_| !takes_any_json).cloned();
    let verdict = match (format, args.response) {
        (InputFormat::Rdf(syntax), false) => {
            protocol.admit(source.bytes(), syntax, &limits).map(intent)
        }
        (InputFormat::Rdf(syntax), true) => {
            protocol.admit_reply(source.bytes(), syntax, &limits).map(|_| None)
        }
        (InputFormat::Json, false) => protocol.admit_json(&source.text()?, &limits).map(intent),
        (InputFormat::Json, true) if takes_any_json && protocol.has_response_shapes() => {
            let text = source.text()?;
            protocol
                .check_result(Some(("application/json", text.as_bytes())), &limits)
                .map(|()| None)
        }
        (InputFormat::Json, true) => {
            return Err(Failure::input(
                "a reply in JSON needs a protocol with --response-json-schema",
            ));
        }
    };
    match verdict {
        Ok(intent) => args.admit(&protocol, intent),
        Err(GateError::Unreadable(error)) => Err(source.explain(&error)),
        Err(GateError::NotJson(cause)) => {
            Err(Failure::input(format!("{} is not JSON: {cause}", source.name())))
        }
        Err(error) if error.is_limit() => Err(Failure::undecided(error)),
        Err(error) => args.refuse(&error.to_string(), error.results()),
    }
}

impl Args {
    fn admit(&self, protocol: &PinnedProtocol, intent: Option<Intent>) -> Outcome {
        let mut verdict = json!({ "admitted": true, "protocolHash": protocol.hash() });
        let mut sentence = "Admitted".to_owned();
        if let Some(intent) = intent {
            sentence = format!("{sentence}: {intent}");
            verdict["intent"] = json!(intent);
        }
        if !protocol.unchecked().is_empty() {
            let unchecked = protocol.unchecked().join(", ");
            let unchecked = text::printable_line(&unchecked);
            output::note(format_args!("warning: the protocol leaves unchecked: {unchecked}"));
            verdict["unchecked"] = json!(protocol.unchecked());
        }
        self.print(&sentence, &verdict).map(|()| Answer::Yes)
    }

    fn refuse(&self, reason: &str, results: Option<Value>) -> Outcome {
        let results = results.unwrap_or(json!([]));
        let verdict = json!({ "admitted": false, "reason": reason, "results": results });
        self.print(&format!("Refused: {reason}"), &verdict).map(|()| Answer::No)
    }

    fn print(&self, sentence: &str, verdict: &Value) -> Result<(), Failure> {
        match self.format {
            Format::Text => output::line(sentence),
            Format::Json => output::json(verdict),
        }
    }
}
