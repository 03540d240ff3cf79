//! Targets in the one spelling that policy compares.

use std::fmt;

use percent_encoding::percent_decode_str;
use url::{Position, Url};

/// An HTTP resource, without query or fragment, with its path's escapes undone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Place(String);

impl Place {
    /// Refuses whatever two servers could take for different resources.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let url = Url::parse(text).map_err(|_| "it is not a URL")?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err("it is not an http or https URL");
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err("it holds a user name or password");
        }
        // The parser resolves dot segments, so they are looked for in the text.
        let before_query = text.split(['?', '#']).next().unwrap_or_default();
        before_query.split('/').try_for_each(check_segment)?;
        if url.path().contains("//") {
            return Err("its path has an empty segment");
        }
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        Ok(Self(format!("{}{path}", &url[..Position::BeforePath])))
    }

    /// Whether `other` is this resource or, if this is a container, anywhere below it.
    pub fn covers(&self, other: &Self) -> bool {
        self == other || (self.0.ends_with('/') && other.0.starts_with(&self.0))
    }

    pub fn ends_with(&self, suffix: &str) -> bool {
        self.0.ends_with(suffix)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

fn check_segment(segment: &str) -> Result<(), &'static str> {
    let decoded = percent_decode_str(segment).decode_utf8().map_err(|_| "it is not UTF-8")?;
    if matches!(&*decoded, "." | "..") {
        Err("its path has a dot segment")
    } else if decoded.contains(['/', '\\']) || decoded.contains(char::is_control) {
        Err("its path has an escaped slash, a backslash or a control character")
    } else {
        Ok(())
    }
}
