//! How an operation's arguments become a request, and which responses it may get.
//!
//! The import writes these types to the architecture model, and the binding reads them from it.

use serde::{Deserialize, Serialize};

/// The argument that holds the request's body.
pub(super) const BODY: &str = "body";
/// The header by which a service can tell a retry from a new change.
pub(super) const IDEMPOTENCY_KEY: &str = "idempotency-key";

/// What an access binding says beside its method and path.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Access {
    pub parameters: Vec<Parameter>,
    pub body: Option<Body>,
    /// The successes that the document declares. With none, any 2xx is one.
    pub responses: Vec<Response>,
    /// The ways to authenticate, of which one is enough.
    pub security: Vec<Requirement>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Parameter {
    pub name: String,
    /// Its name among the arguments, if its own is taken.
    pub argument: Option<String>,
    #[serde(rename = "in")]
    pub place: Place,
    pub style: Style,
    #[serde(default)]
    pub explode: bool,
    #[serde(default)]
    pub required: bool,
}

impl Parameter {
    pub fn argument(&self) -> &str {
        self.argument.as_deref().unwrap_or(&self.name)
    }
}

/// Of two parameters with one name, the one in the earlier place keeps it as its argument.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Place {
    Path,
    Query,
    Header,
    Cookie,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Style {
    Simple,
    Label,
    Matrix,
    Form,
    SpaceDelimited,
    PipeDelimited,
    DeepObject,
    /// The value as JSON text, for a parameter that has `content`.
    Json,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Body {
    pub encoding: Encoding,
    /// The one that is sent or, for bytes, all that the service takes.
    pub media_types: Vec<String>,
    #[serde(default)]
    pub required: bool,
    /// The fields of a form that are not sent in the default way.
    #[serde(default)]
    pub fields: Vec<Field>,
}

/// Of the bodies that an operation takes, the earliest kind is chosen: the gate sees most of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Encoding {
    Json,
    Form,
    Multipart,
    /// The argument, which is a string.
    Text,
    /// The attachment.
    Bytes,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Field {
    pub name: String,
    pub style: Option<Style>,
    pub explode: bool,
    pub media_type: Option<String>,
    /// Whether it is a file, which the attachment can supply.
    pub file: bool,
    /// Whether a file must be given. The gate demands the other fields.
    pub required: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Response {
    /// A code, or `2XX`.
    pub status: String,
    /// With none, the document says nothing of the content.
    #[serde(default)]
    pub media_types: Vec<String>,
}

/// Security schemes that are used together.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Requirement {
    pub schemes: Vec<String>,
    #[serde(default)]
    pub scopes: Vec<String>,
}
