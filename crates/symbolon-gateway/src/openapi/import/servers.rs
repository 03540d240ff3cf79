//! Where the operations are served.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value;
use url::{ParseError, Url};

use super::listing::Listed;
use crate::Origin;
use crate::openapi::document::{items, label};
use crate::openapi::{Document, DocumentError, template};

impl Document {
    /// The base URL that was given, or else the server that most of the operations put first.
    pub(super) fn base_url(
        &self,
        origin: &Origin,
        selected: &[&Listed<'_>],
    ) -> Result<Url, DocumentError> {
        if let Some(given) = &origin.base_url {
            return usable(Url::parse(given))
                .map_err(|fault| DocumentError::new(format!("the base URL {fault}")));
        }
        let mut counts = BTreeMap::<_, usize>::new();
        for listed in selected {
            if let Some(url) = self.servers(Some(listed)).into_iter().find_map(Result::ok) {
                *counts.entry(url).or_default() += 1;
            }
        }
        let commonest = counts.into_iter().min_by_key(|(_, count)| Reverse(*count));
        let shared = self.servers(None);
        let url = commonest.map(|(url, _)| url).or_else(|| shared.iter().flatten().next().cloned());
        url.ok_or_else(|| {
            let fault = shared.into_iter().find_map(Result::err);
            let fault = fault.unwrap_or_else(|| "the document names no server".into());
            DocumentError::new(format!("{fault}; say where the service is with --base-url"))
        })
    }

    /// An agent has one base URL for a service, so an operation that is elsewhere is left out.
    pub(super) fn check_server(&self, listed: &Listed<'_>, base_url: &Url) -> Result<(), String> {
        let servers = self.servers(Some(listed));
        let bare = |url: &Url| url.as_str().trim_end_matches('/').to_owned();
        if servers.iter().flatten().any(|url| bare(url) == bare(base_url)) {
            return Ok(());
        }
        let fault = match servers.into_iter().next() {
            Some(Ok(url)) => format!("it is served from {url}, and the others from {base_url}"),
            Some(Err(fault)) => fault,
            None => "the document names no server for it".into(),
        };
        Err(format!("{fault}; import it on its own, with --operation and --base-url"))
    }

    fn servers(&self, listed: Option<&Listed<'_>>) -> Vec<Result<Url, String>> {
        let levels = listed.into_iter().flat_map(|it| [it.operation, it.item]).chain([&self.root]);
        let nearest = levels.map(|level| items(&level["servers"])).find(|it| !it.is_empty());
        match (nearest, &self.url) {
            (Some(servers), _) => servers.iter().map(|server| self.server(server)).collect(),
            (None, Some(url)) => vec![usable(url.join("/"))],
            (None, None) => Vec::new(),
        }
    }

    fn server(&self, server: &Value) -> Result<Url, String> {
        let written = server["url"].as_str().unwrap_or_default().trim();
        let fault = |fault: String| format!("the document's server {written:?} {fault}");
        let mut text = String::new();
        for (literal, name) in template::pieces(written) {
            text += literal;
            if let Some(name) = name {
                let default = &server["variables"][name]["default"];
                let value = default.as_str().map(str::to_owned).or_else(|| label(default));
                text += &value.ok_or_else(|| fault(format!("has no default for {name:?}")))?;
            }
        }
        let text = if text.is_empty() { "/" } else { &text };
        usable(Url::options().base_url(self.url.as_ref()).parse(text)).map_err(fault)
    }
}

/// A refusal leaves the text out, since it may hold a password.
fn usable(url: Result<Url, ParseError>) -> Result<Url, String> {
    match url {
        Err(ParseError::RelativeUrlWithoutBase) => Err("has no http:// or https://".into()),
        Err(error) => Err(format!("is not a URL: {error}")),
        Ok(url) if !matches!(url.scheme(), "http" | "https") => {
            Err("has no http:// or https://".into())
        }
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            Err("holds a user name or password, which belong in the environment".into())
        }
        Ok(url) if url.query().is_some() || url.fragment().is_some() => {
            Err("has a query or a fragment".into())
        }
        Ok(url) => Ok(url),
    }
}
