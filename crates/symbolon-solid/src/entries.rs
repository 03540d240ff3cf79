//! The result of `browse` and `find`.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use symbolon_agent::{Attachment, CallError};

use crate::pod::Member;

/// Resources with their names, types, sizes and dates. A reply carries it as JSON.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Entries {
    /// A page of members, or the matches that were kept.
    pub entries: Vec<Entry>,
    /// How many there are in all.
    pub total: usize,
    /// The parameter `after` that gives the next page, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// What a search left out, by cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_searched: Vec<String>,
}

/// One resource. What its server does not tell is absent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// Its decoded path below the target. A container's ends in a slash.
    pub name: String,
    /// Its URL.
    pub url: String,
    /// Its media type, or `container`.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Its size in bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    /// When it last changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub modified: Option<DateTime<Utc>>,
    /// The text around the first match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
}

impl Entries {
    /// The media type of the attachment that holds it.
    pub const MEDIA_TYPE: &str = "application/vnd.symbolon.entries+json";

    /// Reads an attachment, if it holds entries.
    pub fn read(attachment: &Attachment) -> Option<Self> {
        let is_ours = attachment.media_type() == Self::MEDIA_TYPE;
        is_ours.then(|| serde_json::from_slice(attachment.bytes()).ok())?
    }

    pub(crate) fn to_attachment(&self) -> Result<Attachment, CallError> {
        let json = serde_json::to_vec(self).map_err(CallError::bad_reply)?;
        Ok(Attachment::new(json, Self::MEDIA_TYPE))
    }
}

impl Entry {
    pub(crate) fn new(name: String, Member { url, media_type, size, modified }: Member) -> Self {
        let kind = if url.is_container() { Some("container".to_owned()) } else { media_type };
        Self { name, url: url.to_string(), kind, size, modified, excerpt: None }
    }
}
