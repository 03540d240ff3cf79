//! What a call yields.

use std::fmt;
use std::sync::Arc;

use futures::stream::BoxStream;
use symbolon_protocol::ReplyData;
use symbolon_rdf::oxrdf::{NamedNode, Term};

use crate::{Attachment, CallError};

/// One reply, or a stream that ends with its first error or when it is dropped.
#[expect(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub enum Replies {
    /// The answer to a request.
    One(Reply),
    /// The events of a subscription.
    Stream(BoxStream<'static, Result<Reply, CallError>>),
}

impl From<Reply> for Replies {
    fn from(reply: Reply) -> Self {
        Self::One(reply)
    }
}

impl fmt::Debug for Replies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(reply) => f.debug_tuple("One").field(reply).finish(),
            Self::Stream(_) => f.write_str("Stream(..)"),
        }
    }
}

/// The result of a call.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// One sentence for people.
    pub summary: String,
    /// The IRIs that answer the request, in the service's order.
    pub values: Vec<NamedNode>,
    /// A report, a graph or a document.
    pub attachment: Option<Attachment>,
    /// Further statements for the reply's envelope, where a response shape asks for them.
    pub properties: Vec<(NamedNode, Term)>,
    /// What the service stated. It joins the envelope if a response shape speaks of such data.
    pub data: Option<Arc<ReplyData>>,
    /// The verdict, if the call was a validation.
    pub conforms: Option<bool>,
    /// What the user should know before relying on the result.
    pub warnings: Vec<String>,
    /// Whether a ledger may keep the content. If not, only its digest is recorded.
    pub storable: bool,
    /// Whether the service itself confirmed the capability and relation that it answered for.
    pub attested: bool,
    /// Names the state of the target that was read, written or seen by a dry run.
    pub version: Option<String>,
    /// What a dry run would do to a text, for a person to review.
    pub text_change: Option<TextChange>,
    /// The documents other than the target whose content was read, which the receipt names.
    pub sources: Vec<NamedNode>,
}

/// A text as it is and as a call would leave it. One that does not exist is empty.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextChange {
    /// The text now.
    pub before: String,
    /// The text after the call.
    pub after: String,
}

impl Reply {
    /// A storable, unattested reply with no result yet.
    pub fn new(summary: impl Into<String>) -> Self {
        Self {
            summary: summary.into(),
            values: Vec::new(),
            attachment: None,
            properties: Vec::new(),
            data: None,
            conforms: None,
            warnings: Vec::new(),
            storable: true,
            attested: false,
            version: None,
            text_change: None,
            sources: Vec::new(),
        }
    }

    /// Adds IRIs to the result.
    #[must_use]
    pub fn with_values(mut self, values: impl IntoIterator<Item = NamedNode>) -> Self {
        self.values.extend(values);
        self
    }

    /// Sets the content that travels beside the reply.
    #[must_use]
    pub fn with_attachment(mut self, attachment: Attachment) -> Self {
        self.attachment = Some(attachment);
        self
    }

    /// Adds a statement to the reply's envelope.
    #[must_use]
    pub fn with_property(mut self, property: impl Into<NamedNode>, value: impl Into<Term>) -> Self {
        self.properties.push((property.into(), value.into()));
        self
    }

    /// Sets the data for response shapes to judge, nested nodes included.
    #[must_use]
    pub fn with_data(mut self, data: ReplyData) -> Self {
        self.data = Some(data.into());
        self
    }

    /// Adds a warning.
    #[must_use]
    pub fn with_warning(mut self, warning: impl Into<String>) -> Self {
        self.warnings.push(warning.into());
        self
    }

    /// Names the state of the target.
    #[must_use]
    pub fn with_version(mut self, version: impl Into<String>) -> Self {
        self.version = Some(version.into());
        self
    }

    /// Says what a dry run would do to a text.
    #[must_use]
    pub fn with_text_change(mut self, before: impl Into<String>, after: impl Into<String>) -> Self {
        self.text_change = Some(TextChange { before: before.into(), after: after.into() });
        self
    }

    /// Keeps the content out of the ledger.
    #[must_use]
    pub fn private(mut self) -> Self {
        self.storable = false;
        self
    }
}
