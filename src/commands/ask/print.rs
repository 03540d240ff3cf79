//! Printing an answer, or why there is none.

use std::fmt::Display;
use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::executor::block_on_stream;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use symbolon_agent::Attachment;
use symbolon_protocol::json::is_json_type;
use symbolon_protocol::words::Source;
use symbolon_rdf::{Prefixes, text};
use symbolon_runtime::client::{self, ClientError, Prepared, Remedy};
use symbolon_runtime::wire::ran;
use symbolon_solid::Entries;

use super::{entries, findings};
use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Format};

const NEEDS_CONFIRMATION: &str = "needsConfirmation";

pub struct Printer {
    format: Format,
    output: Option<PathBuf>,
    /// The JSON fields that are known before the answer.
    known: Map<String, Value>,
    has_saved: bool,
    /// Whether the request was in JSON.
    is_json: bool,
    /// Whether the steps are left out.
    pub is_quiet: bool,
}

/// An answer as `--format json` gives it.
#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    fields: Map<String, Value>,
    result: PrintedResult<'a>,
}

#[derive(Serialize)]
struct PrintedResult<'a> {
    #[serde(flatten)]
    fields: Map<String, Value>,
    /// It stays text, since a `Value` would round its numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    json: Option<&'a RawValue>,
}

impl Printer {
    /// Fails now if the output has nowhere to go, rather than after the request has run.
    pub fn new(format: Format, output: Option<PathBuf>, is_json: bool) -> Result<Self, Failure> {
        if let Some(path) = &output {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            if path.is_dir() || folder.is_some_and(|folder| !folder.is_dir()) {
                let path = path.display();
                return Err(Failure::input(format!(
                    "{path} is not a file in a folder that exists"
                )));
            }
            if is_stdout(path) && format == Format::Json {
                return Err(Failure::input("--output - and --format json cannot share stdout"));
            }
        }
        Ok(Self { format, output, known: Map::new(), has_saved: false, is_json, is_quiet: false })
    }

    /// Tells how words were read, unless they spell the request out.
    pub fn describe(&mut self, prepared: &Prepared) {
        let hash = prepared.protocol().map(|protocol| protocol.hash());
        self.known = fields([("intent", json!(prepared.intent())), ("protocolHash", json!(hash))]);
        let Some(reading) = prepared.reading() else { return };
        let sentence = reading.sentence();
        step("read as", &sentence);
        reading.guesses().iter().for_each(|guess| step("guess", &guess.to_string()));
        if reading.source() == Source::Translated {
            step("guess", "a translator read this as the request above");
        }
        self.known.extend(fields([
            ("grade", json!(reading.grade())),
            ("sentence", sentence.into()),
            ("guesses", json!(reading.guesses())),
            (NEEDS_CONFIRMATION, json!(reading.needs_confirmation().then_some(true))),
        ]));
    }

    pub fn confirmed(&mut self) {
        self.known.remove(NEEDS_CONFIRMATION);
    }

    /// Tells what a change that is yet to be confirmed would do.
    pub fn dry_run(&mut self, outcome: &Result<client::Answer, ClientError>) {
        let json = match outcome {
            Ok(answer) => {
                step("dry run", answer.summary().unwrap_or("the agent would carry it out"));
                answer.warnings().iter().for_each(|warning| step("warning", warning));
                let warnings = Some(answer.warnings()).filter(|all| !all.is_empty());
                fields([("summary", json!(answer.summary())), ("warnings", json!(warnings))])
            }
            Err(error) => {
                step("dry run", &format!("{}: {error}", error.code()));
                fields([("error", json!({"code": error.code(), "message": error.to_string()}))])
            }
        };
        self.known.insert("dryRun".into(), json.into());
    }

    /// Prints a request's one answer.
    pub fn answer(&mut self, answer: &client::Answer) -> Result<(), Failure> {
        self.save(answer)?;
        match self.format {
            Format::Json => output::json(&self.json(answer)),
            Format::Text => output::bytes(self.text(answer)),
        }
    }

    /// Prints one of a stream's answers, as one line if it is JSON. Says whether anyone reads on.
    pub fn event(&mut self, answer: &client::Answer) -> Result<bool, Failure> {
        self.save(answer)?;
        let text = match self.format {
            Format::Json => output::compact_json(&self.json(answer))? + "\n",
            Format::Text => self.text(answer),
        };
        match io::stdout().write_all(text.as_bytes()) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
            Err(error) => Err(Failure::undecided(format!("cannot write to stdout: {error}"))),
        }
    }

    pub fn error(&self, error: &ClientError) -> Outcome {
        let message = format!("{error}{}", error.remedy().map_or("", hint));
        if error.is_input() {
            return Err(Failure::input(message));
        }
        let code = error.code();
        if self.format == Format::Text {
            let fail = if code.is_undecided() { Failure::undecided } else { Failure::refused };
            let suggestion = error.suggestion().map(text::printable_line);
            let suggestion = suggestion.map(|it| format!("\nsuggestion: {it}")).unwrap_or_default();
            return Err(fail(format!("{code}: {message}{suggestion}")));
        }
        let cause = fields([
            ("code", json!(code)),
            ("message", message.into()),
            ("results", json!(error.results())),
            ("status", json!(error.status())),
            ("details", json!(error.details())),
            ("approval", json!(error.approval().map(|it| &it.id))),
            ("approvalUrl", json!(error.approval().map(|it| &it.url))),
            ("messageId", json!(error.approval().map(|it| &it.message_id))),
            ("expiresAt", json!(error.approval().map(|it| &it.expires_at))),
            ("suggestion", json!(error.suggestion())),
            ("missing", json!(error.missing().map(|missing| missing.slot()))),
            ("question", json!(error.missing().map(|missing| missing.question()))),
            ("ran", ran(error.effect()).into()),
        ]);
        let mut json = self.known.clone();
        json.extend(fields([("error", cause.into()), ("receipt", json!(error.receipt()))]));
        output::bytes(output::compact_json(&json)? + "\n")?;
        Ok(if code.is_undecided() { Answer::Undecided } else { Answer::No })
    }

    /// The result as JSON, for a caller who asked in JSON or under a protocol that speaks it.
    fn result<'a>(&self, answer: &'a client::Answer) -> Option<&'a RawValue> {
        if answer.attachment().is_some_and(Attachment::is_in_file) {
            return None;
        }
        if let Some(entries) =
            answer.attachment().filter(|it| it.media_type() == Entries::MEDIA_TYPE)
        {
            return serde_json::from_slice(entries.bytes()).ok();
        }
        let speaks_json = answer.protocol().is_some_and(|it| it.is_from_json_schema());
        serde_json::from_str((self.is_json || speaks_json).then(|| answer.json())??).ok()
    }

    fn json<'a>(&self, answer: &'a client::Answer) -> Printed<'a> {
        let values: Vec<&str> = answer.values().iter().map(|value| value.as_str()).collect();
        let mut result = fields([
            ("values", values.into()),
            ("summary", json!(answer.summary())),
            ("version", json!(answer.version())),
            ("conforms", json!(answer.verdict())),
            ("warnings", json!(Some(answer.warnings()).filter(|all| !all.is_empty()))),
        ]);
        let raw = self.result(answer);
        let is_repeat = |it: &&Attachment| raw.is_some() && is_json_type(it.media_type());
        result.extend(
            answer.attachment().filter(|it| !is_repeat(it)).into_iter().flat_map(content_fields),
        );
        let mut json = self.known.clone();
        // After a handshake the protocol may be another than the one prepared, or none.
        let pinned = answer.protocol().filter(|_| !answer.went_in_words());
        json.insert("protocolHash".into(), json!(pinned.map(|protocol| protocol.hash())));
        json.insert("receipt".into(), json!(answer.receipt()));
        Printed { fields: json, result: PrintedResult { fields: result, json: raw } }
    }

    /// What goes to stdout. Where there is content, it has stdout to itself.
    fn text(&self, answer: &client::Answer) -> String {
        for warning in answer.warnings() {
            step("warning", warning);
        }
        if let Some(version) = answer.version().filter(|_| !self.is_quiet) {
            step("version", version);
        }
        let lowered = self.result(answer).filter(|_| answer.attachment().is_none());
        let lowered =
            lowered.map(|json| Attachment::new(json.get().to_owned(), "application/json"));
        let content =
            answer.attachment().or(lowered.as_ref()).filter(|_| answer.verdict().is_none());
        let takes_stdout = self.output.as_deref().map_or(content.is_some(), is_stdout);
        let mut shown = String::new();
        match answer.summary() {
            Some(summary) if takes_stdout => output::note(summary),
            Some(summary) => shown = format!("{summary}\n"),
            None => {}
        }
        match content {
            _ if self.output.is_some() => {}
            Some(content) => shown += &readable(content),
            None => shown.extend(details(answer).iter().flat_map(|line| ["  ", line, "\n"])),
        }
        text::printable(&shown).into_owned()
    }

    /// Saves the attachment or, if there is none, the values. A stream's answers follow each other.
    fn save(&mut self, answer: &client::Answer) -> Result<(), Failure> {
        let Some(path) = &self.output else { return Ok(()) };
        let values: String = answer.values().iter().flat_map(|it| [it.as_str(), "\n"]).collect();
        let content = answer.attachment().cloned().unwrap_or_else(|| Attachment::new(values, ""));
        let mut chunks = block_on_stream(content.chunks());
        if is_stdout(path) {
            return chunks.try_for_each(|chunk| output::bytes(chunk.map_err(Failure::undecided)?));
        }
        let file = match std::mem::replace(&mut self.has_saved, true) {
            true => OpenOptions::new().append(true).open(path),
            false => File::create(path),
        };
        let written = file.and_then(|mut file| {
            chunks.try_for_each(|chunk| file.write_all(&chunk.map_err(io::Error::other)?))
        });
        written.map_err(|error| {
            let path = path.display();
            Failure::undecided(format!("the agent answered, but {path} cannot be written: {error}"))
        })
    }
}

/// Writes a labelled line to stderr.
pub fn step(label: impl Display, detail: &str) {
    output::note(format_args!("{label:<11}{}", text::printable_line(detail)));
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

fn hint(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::AllowOrigin => "\nif you trust that origin, add --allow-origin URL",
        Remedy::Confirm => "\nif the reading is right, add --yes",
        Remedy::Forget => "\nif its operator meant that, add --forget",
        Remedy::GiveSource => "\nsay where the agent can fetch it with --protocol-source URL",
        _ => "",
    }
}

/// An object of the fields that have a value.
fn fields<const N: usize>(all: [(&str, Value); N]) -> Map<String, Value> {
    let present = all.into_iter().filter(|(_, value)| !value.is_null());
    present.map(|(name, value)| (name.to_owned(), value)).collect()
}

fn content_fields(content: &Attachment) -> Map<String, Value> {
    let (text, encoding) = match (!content.is_in_file()).then(|| str::from_utf8(content.bytes())) {
        None => (None, None),
        Some(Ok(text)) => (Some(text.to_owned()), None),
        Some(Err(_)) => (Some(BASE64_STANDARD.encode(content.bytes())), Some("base64")),
    };
    fields([
        ("content", text.into()),
        ("contentEncoding", json!(encoding)),
        ("bytes", content.len().into()),
        ("mediaType", content.media_type().into()),
        ("digest", json!(content.digest())),
    ])
}

/// The values and the findings, with the protocol's prefixes.
fn details(answer: &client::Answer) -> Vec<String> {
    let mut prefixes = Prefixes::common();
    prefixes.extend(answer.protocol().iter().flat_map(|protocol| protocol.prefixes().to_vec()));
    let values = answer.values().iter().map(|value| match prefixes.split(value.as_str()) {
        Some((prefix, name)) => format!("{prefix}:{name}"),
        None => value.as_str().to_owned(),
    });
    let findings = answer.attachment().map(|report| findings::lines(report, &prefixes));
    values.chain(findings.unwrap_or_default()).collect()
}

/// Content as whole lines of text, or a remark if it is not text.
fn readable(content: &Attachment) -> String {
    if let Some(entries) = Entries::read(content) {
        return entries::table(&entries);
    }
    match (!content.is_in_file()).then(|| text::decode(content.bytes())) {
        Some(Ok(text)) if !text.contains('\0') => {
            text.lines().flat_map(|line| [line, "\n"]).collect()
        }
        _ => {
            let (size, media_type) = (content.len(), content.media_type());
            output::note(format_args!(
                "{size} bytes of {media_type}; save them with --output FILE"
            ));
            String::new()
        }
    }
}
