//! An attachment that follows its message in the same HTTP body, as raw bytes.
//!
//! The message holds a part whose `url` is the content's digest. So nothing is kept between
//! requests, any replica can take one, and what the message says covers the content.

use a2a::{Part, PartContent};
use http::HeaderName;
use symbolon_agent::Attachment;

use crate::parts::{WireError, media_type_of};

/// The length of the JSON at the start of a body. The rest of the body is the file.
pub const JSON_LENGTH: HeaderName = HeaderName::from_static("symbolon-json-length");
/// In a request, `true` lets a large attachment of the reply come as a file.
pub const ACCEPT_FILE: HeaderName = HeaderName::from_static("symbolon-accept-file");
/// The media type of a body that has a file.
pub const MEDIA_TYPE: &str = "application/octet-stream";

/// The part that stands for a file.
pub fn part(file: &Attachment) -> Part {
    let content = PartContent::Url(file.digest().to_string());
    Part { content, ..Part::text("") }.with_media_type(file.media_type())
}

/// Removes the part that stands for a file, and gives the file under that part's media type.
pub fn take(parts: &mut Vec<Part>, file: Attachment) -> Result<Attachment, WireError> {
    let digest = file.digest().to_string();
    let names_it = |part: &Part| matches!(&part.content, PartContent::Url(url) if *url == digest);
    let index = parts.iter().position(names_it).ok_or_else(|| {
        WireError::malformed(format!("no part names the file that came, whose digest is {digest}"))
    })?;
    Ok(file.with_media_type(media_type_of(&parts.remove(index), MEDIA_TYPE)?))
}
