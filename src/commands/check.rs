//! `symbolon check`.

use std::path::PathBuf;

use serde_json::{Value, json};
use symbolon_protocol::{GateError, Intent, PinnedProtocol, ProtocolError};
use symbolon_rdf::{Digest, Limit, Limits, text};

use super::protocol::{explain, open};
use crate::failure::{Answer, Failure, Outcome};
use crate::input::{self, Source, SyntaxArg};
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

    #[command(flatten)]
    syntax: SyntaxArg,

    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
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

    let source = Source::open(&args.message, &limits, Limit::MessageBytes)?;
    let (message, syntax) = (source.bytes(), source.syntax(args.syntax.input_format));
    let verdict = if args.response {
        protocol.admit_reply(message, syntax, &limits).map(|_| None)
    } else {
        protocol.admit(message, syntax, &limits).map(|request| request.intent().cloned())
    };
    match verdict {
        Ok(intent) => args.admit(&protocol, intent),
        Err(GateError::Unreadable(error)) => Err(source.explain(&error)),
        Err(error) if error.is_limit() => Err(Failure::undecided(error)),
        Err(error) => args.refuse(&error.to_string(), error.report().map(|report| json!(report))),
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

    fn refuse(&self, reason: &str, report: Option<Value>) -> Outcome {
        let results = report.map_or(json!([]), |mut report| report["results"].take());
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
