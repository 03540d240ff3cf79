//! `symbolon init --openapi`: the flags, and getting the document.

use std::path::{Component, Path, PathBuf};

use symbolon_agent::Transport;
use symbolon_gateway::openapi::Document;
use symbolon_gateway::{Import, Origin};
use symbolon_rdf::{Limit, Limits};
use symbolon_runtime::outbound::Outbound;
use url::Url;

use crate::failure::Failure;
use crate::input::Source;

const STDIN: &str = "-";

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Flags {
    /// Write an agent for the API that this OpenAPI 3 document describes: a JSON or YAML file, or
    /// an http(s) URL. It may read, and each change is a commented rule
    #[arg(long, value_name = "FILE", group = "source")]
    openapi: Option<String>,

    /// Where the API is, in place of the document's `servers`
    #[arg(long, value_name = "URL", requires = "openapi")]
    base_url: Option<String>,

    /// Import this operation, and only those that are named. Repeat it for more
    #[arg(long = "operation", value_name = "ID", requires = "openapi")]
    operations: Vec<String>,

    /// Import the operations with this tag, and only those that are named. Repeat it for more
    #[arg(long = "tag", value_name = "TAG", requires = "openapi")]
    tags: Vec<String>,
}

impl Flags {
    /// The `[import]` table that the flags ask for, if they ask for one.
    pub fn origin(&self, folder: &Path) -> Result<Option<Origin>, Failure> {
        let Some(location) = &self.openapi else { return Ok(None) };
        let mut origin = Origin::default();
        origin.openapi = Some(match web_address(location)? {
            None if location != STDIN => relative_to(folder, location),
            _ => location.clone(),
        });
        origin.base_url.clone_from(&self.base_url);
        origin.operations.clone_from(&self.operations);
        origin.tags.clone_from(&self.tags);
        Ok(Some(origin))
    }
}

pub(super) async fn import(
    location: &str,
    origin: &Origin,
    folder: &Path,
) -> Result<Import, Failure> {
    let (name, document) = match web_address(location)? {
        Some(url) => {
            let document = Document::parse(&fetch(&url).await?);
            (location.to_owned(), document.map(|document| document.fetched_from(url)))
        }
        None => {
            let path = if location == STDIN { STDIN.into() } else { resolve(folder, location) };
            let mut limits = Limits::local();
            limits.data_bytes = Document::MAX_BYTES;
            let source = Source::open(&path, &limits, Limit::DataBytes)?;
            (source.name().to_owned(), Document::parse(source.bytes()))
        }
    };
    let import = document.and_then(|document| {
        // Only a new import has no namespace. To `sync`, an operation that has gone is a change.
        if origin.namespace.is_none() {
            document.check_selection(origin)?;
        }
        document.import(origin)
    });
    import.map_err(|error| Failure::input(format!("{name}: {error}")))
}

fn web_address(location: &str) -> Result<Option<Url>, Failure> {
    let url = Url::parse(location).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    if url.as_ref().is_some_and(|url| !url.username().is_empty() || url.password().is_some()) {
        return Err(Failure::input(
            "the document's URL holds a user name or password, which agent.toml would keep; \
             download the document, and name the file",
        ));
    }
    Ok(url)
}

async fn fetch(url: &Url) -> Result<Vec<u8>, Failure> {
    let outbound = Outbound::builder().max_response_bytes(Document::MAX_BYTES).build();
    let request = axum::http::Request::get(url.as_str())
        .header("accept", "application/json, application/yaml;q=0.9, */*;q=0.5")
        .body(Default::default());
    let response =
        outbound.send(request.map_err(Failure::input)?).await.map_err(Failure::undecided)?;
    let status = response.status();
    let target = response.headers().get("location").and_then(|value| value.to_str().ok());
    match target.filter(|_| status.is_redirection()) {
        Some(target) => Err(Failure::input(format!(
            "{url} redirects to {target}; name that URL if you want it fetched"
        ))),
        None if status.is_success() => Ok(response.into_body().into()),
        None if status.is_server_error() => {
            Err(Failure::undecided(format!("{url} answered {status}")))
        }
        None => Err(Failure::input(format!("{url} answered {status}"))),
    }
}

/// A file's path as `agent.toml` keeps it: from the folder, so that the two can move together.
fn relative_to(folder: &Path, file: &str) -> String {
    if Path::new(file).is_absolute() {
        return file.to_owned();
    }
    let (from, to) = (physical(folder), physical(Path::new(file)));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).collect();
    path.to_string_lossy().into_owned()
}

/// A path from `agent.toml`, whose folder may not exist yet.
fn resolve(folder: &Path, file: &str) -> PathBuf {
    if Path::new(file).is_absolute() { file.into() } else { physical(&folder.join(file)) }
}

/// An absolute path with no `..`, and with the links to its directories followed.
fn physical(path: &Path) -> PathBuf {
    let mut physical = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        if component == Component::ParentDir {
            physical.pop();
            continue;
        }
        physical.push(component);
        if let Some(real) = physical.canonicalize().ok().filter(|real| real.is_dir()) {
            physical = real;
        }
    }
    physical
}
