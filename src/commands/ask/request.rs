//! What to ask, from the arguments and the files that they name.

use std::fs::File;
use std::path::{Path, PathBuf};

use symbolon_agent::Attachment;
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::{Limit, Limits, ReadErrorKind, Reader, Syntax, text};
use symbolon_runtime::client::Ask;
use symbolon_solid::media_type_by_name;
use url::Url;

use crate::commands::protocol;
use crate::failure::Failure;
use crate::input::{Source, SyntaxArg};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("request").args(["text", "message", "json"])))]
#[command(group(clap::ArgGroup::new("asked").required(true).multiple(true).args(["text", "message", "json", "skill"])))]
pub struct RequestArgs {
    /// The request, in words (`-` for stdin)
    text: Option<String>,

    /// The request, as RDF
    #[arg(long, value_name = "FILE")]
    message: Option<PathBuf>,

    /// The request, as the JSON arguments of a skill (`-` for stdin)
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// The skill to ask for, as `symbolon skills` lists it; alone, it has no arguments
    #[arg(long, value_name = "NAME")]
    skill: Option<String>,

    /// Content to send beside it: the graph to validate, the bytes to store
    #[arg(long, value_name = "FILE")]
    attach: Option<PathBuf>,

    /// The attachment's media type [default: by extension, then content]
    #[arg(long, value_name = "TYPE", requires = "attach")]
    media_type: Option<String>,

    #[command(flatten)]
    syntax: SyntaxArg,

    /// Use this Protocol Document and no other; it is offered if the card does not list it
    #[arg(long, value_name = "FILE")]
    protocol: Option<PathBuf>,

    /// Where the agent can fetch that document [default: its own IRI]
    #[arg(long, value_name = "URL", requires = "protocol")]
    protocol_source: Option<Url>,

    /// Never fall back to words, even for a read
    #[arg(long)]
    require_pin: bool,

    /// Name the message, so that a retry gets the first answer and runs nothing twice
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    message_id: Option<String>,

    /// Make the change only if the target still has this version, which a read or a dry run gave
    #[arg(long, value_name = "VERSION", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    if_version: Option<String>,

    /// Show what would happen, without doing it
    #[arg(long)]
    dry_run: bool,
}

impl RequestArgs {
    pub fn read(&self) -> Result<Ask, Failure> {
        let limits = Limits::peer();
        let mut ask = self.content(&limits)?.dry_run(self.dry_run).require_pin(self.require_pin);
        if let Some(path) = &self.attach {
            ask = ask.attach(self.attachment(path, &limits)?);
        }
        if let Some(path) = &self.protocol {
            ask = ask.under(read_protocol(path, &limits)?);
        }
        ask = self.if_version.iter().fold(ask, Ask::expected_version);
        ask = self.skill.iter().fold(ask, Ask::skill);
        if let Some(source) = &self.protocol_source {
            ask = ask.source(source.clone());
        }
        if let Some(id) = &self.message_id {
            ask = ask.message_id(id);
        }
        Ok(ask)
    }

    pub fn skill(&self) -> Option<&str> {
        self.skill.as_deref()
    }

    /// Whether the request is in JSON, as its result then is.
    pub fn is_json(&self) -> bool {
        self.text.is_none() && self.message.is_none()
    }

    fn content(&self, limits: &Limits) -> Result<Ask, Failure> {
        if let Some(path) = &self.json {
            return Ok(Ask::json(Source::open(path, limits, Limit::MessageBytes)?.text()?));
        } else if self.is_json() {
            return Ok(Ask::json("{}"));
        }
        let Some(path) = &self.message else {
            return Ok(match self.text.as_deref().unwrap_or_default() {
                "-" => {
                    Ask::words(Source::open("-".as_ref(), limits, Limit::TextBytes)?.text()?.trim())
                }
                text => Ask::words(text),
            });
        };
        let source = Source::open(path, limits, Limit::MessageBytes)?;
        let (text, syntax) = (source.text()?, source.syntax(self.syntax.input_format));
        // The client would find this too, but could not point into the file.
        match Reader::message(limits).graph(text.as_bytes(), syntax) {
            Err(error) => Err(source.explain(&error)),
            Ok(_) => Ok(Ask::rdf(text, syntax)),
        }
    }

    fn attachment(&self, path: &Path, limits: &Limits) -> Result<Attachment, Failure> {
        // With a message, `--input-format` is about the message.
        let chosen = self.syntax.input_format.filter(|_| self.message.is_none());
        let chosen = self.media_type.as_deref().or(chosen.map(Syntax::media_type));
        // A large file is never read whole, so only its name can tell what it is.
        if path.metadata().is_ok_and(|it| it.is_file() && it.len() > limits.data_bytes as u64) {
            let named = media_type_by_name(&path.to_string_lossy());
            let named = named.or(Syntax::from_path(path).map(Syntax::media_type));
            let media_type = chosen.or(named).unwrap_or("application/octet-stream");
            let attached = File::open(path).and_then(|it| Attachment::from_file(it, media_type));
            return attached.map_err(|error| {
                Failure::input(format!("cannot read {}: {error}", path.display()))
            });
        }
        let source = Source::open(path, limits, Limit::DataBytes)?;
        let media_type = chosen.unwrap_or_else(|| media_type(path, &source, limits));
        if let Some(syntax) = Syntax::from_media_type(media_type) {
            check_syntax(&source, syntax, limits)?;
        }
        Ok(Attachment::new(source.bytes().to_vec(), media_type))
    }
}

/// Only the agent knows whether it can take a relative IRI, a remote context or a named graph.
fn check_syntax(source: &Source, syntax: Syntax, limits: &Limits) -> Result<(), Failure> {
    let read = Reader::data(limits).with_base(source.base()?).graph(source.bytes(), syntax);
    let broken = read.err().filter(|error| {
        matches!(error.kind(), ReadErrorKind::Syntax { .. } | ReadErrorKind::Encoding(_))
    });
    broken.map_or(Ok(()), |error| Err(source.explain(&error)))
}

fn read_protocol(path: &Path, limits: &Limits) -> Result<PinnedProtocol, Failure> {
    let source = protocol::open(path, limits)?;
    PinnedProtocol::load(source.text()?.as_bytes(), source.syntax(None), limits)
        .map_err(|error| protocol::explain(&source, &error))
}

fn media_type(path: &Path, source: &Source, limits: &Limits) -> &'static str {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let may_be_rdf = Syntax::from_path(path).is_some() || matches!(&*extension, "json" | "xml");
    if !may_be_rdf && let Some(media_type) = media_type_by_name(&path.to_string_lossy()) {
        return media_type;
    }
    let Ok(text) = text::decode(source.bytes()) else {
        return Syntax::from_path(path).map_or("application/octet-stream", Syntax::media_type);
    };
    let syntax = source.syntax(None);
    let has_triples = || {
        let reader = source.base().map(|base| Reader::data(limits).with_base(base));
        reader.is_ok_and(|it| it.graph(source.bytes(), syntax).is_ok_and(|graph| !graph.is_empty()))
    };
    match extension.as_str() {
        "json" if !text.contains("\"@") => "application/json",
        "xml" if !has_triples() => "application/xml",
        _ if Syntax::from_path(path).is_some() || has_triples() => syntax.media_type(),
        _ if text.contains('\0') => "application/octet-stream",
        _ => "text/plain",
    }
}
