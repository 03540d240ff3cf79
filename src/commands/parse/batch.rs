//! `symbolon parse --batch`.

use std::path::Path;

use serde::Deserialize;
use symbolon_protocol::words::Reading;
use symbolon_rdf::{Limit, Limits};

use super::{Format, Parser, json_line, summary};
use crate::failure::{Answer, Failure, Outcome};
use crate::input::Source;
use crate::output;

/// Lines are written in blocks of about this size, unless each one waits for a translator.
const BLOCK_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
struct Request {
    text: String,
}

pub async fn run(path: &Path, parser: &Parser) -> Outcome {
    let mut block = String::new();
    for request in requests(path)? {
        block += &entry(&parser.read(&request.text).await, parser.format)?;
        if block.len() >= BLOCK_BYTES || parser.translator.is_some() {
            output::bytes(std::mem::take(&mut block))?;
        }
    }
    output::bytes(block)?;
    Ok(Answer::Yes)
}

/// All are read first, so that a bad line leaves no half of an answer.
fn requests(path: &Path) -> Result<Vec<Request>, Failure> {
    let source = Source::open(path, &Limits::local(), Limit::DataBytes)?;
    let request = |(number, line): (usize, &str)| {
        serde_json::from_str(line).map_err(|error| {
            let (name, cause) = (source.name(), error.to_string().replace("line 1 ", ""));
            Failure::input(format!("{name}, line {number}: expected {{\"text\": \"…\"}}: {cause}"))
        })
    };
    let text = source.text()?;
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).map(request).collect()
}

fn entry(reading: &Reading, format: Format) -> Result<String, Failure> {
    let line = || symbolon_rdf::text::printable_line(&summary(reading)).into_owned();
    match (format, reading.intent()) {
        (Format::Text, _) => Ok(line() + "\n"),
        (Format::Json, _) => json_line(reading),
        (Format::Jsonld, intent) => json_line(&intent.map(|intent| intent.to_json_ld())),
        (Format::Turtle, Some(intent)) => Ok(intent.to_turtle() + "\n"),
        (Format::Turtle, None) => Ok(format!("# {}\n\n", line())),
    }
}
