//! A resource's URL, in the one spelling that is checked and then sent.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};
use url::Url;

/// What `encodeURIComponent` escapes. Community Solid Server names resources in that spelling, and
/// ignores an access rule that uses another.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// Community Solid Server's file store escapes `"`, `:`, `<`, `>`, `?` and `|` in a file's name, and
/// then lists that name as it is stored, escaped once more.
const ESCAPED_ON_DISK: [&str; 6] = ["22", "3A", "3C", "3E", "3F", "7C"];

const AUXILIARY_SUFFIXES: [&str; 3] = [".acl", ".acr", ".meta"];

/// An ordinary resource on a pod. Whatever two servers could take for different resources is
/// refused, not repaired.
///
/// ```
/// use symbolon_solid::{Target, TargetError};
///
/// let notes = Target::parse("HTTPS://Alice.Pod:443/n%6Ftes/")?;
/// assert_eq!(notes.as_str(), "https://alice.pod/notes/");
/// assert!(notes.covers(&Target::parse("https://alice.pod/notes/today.ttl")?));
/// assert!(!notes.covers(&Target::parse("https://alice.pod/notes-secret/")?));
/// assert_eq!(Target::parse("https://alice.pod/notes/%2e%2e/"), Err(TargetError::DotSegment));
/// assert_eq!(Target::parse("https://alice.pod/notes/.acl"), Err(TargetError::Auxiliary));
/// # Ok::<(), TargetError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target(NamedNode);

/// Why a URL is no [`Target`]. Each message continues "… cannot be used, because".
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// It is not an absolute `http` or `https` URL.
    #[error("it is not an http or https URL")]
    NotHttp,
    /// It has a user name or a password.
    #[error("it holds a user name or password")]
    UserInfo,
    /// It has a `?` or a `#`.
    #[error("it has a query or a fragment")]
    QueryOrFragment,
    /// A segment is `.`, `..` or empty, however it is escaped.
    #[error("its path has a dot segment or an empty one")]
    DotSegment,
    /// A segment holds a separator or a control character, or is not UTF-8.
    #[error("its path has an escaped slash, a backslash, a control character or a bad escape")]
    Character,
    /// It is an access control or description resource.
    #[error("it is an .acl, .acr or .meta resource; access is changed by grant and revoke alone")]
    Auxiliary,
    /// Its path starts with `/.`, as a server's accounts, login and notification endpoints do.
    #[error("it is one of the server's own endpoints")]
    ServerEndpoint,
    /// A name starts or ends with `*`. Node Solid Server answers `notes/*` with every Turtle file
    /// there, access rules included.
    #[error("a server could read its * as a pattern; name one resource, or use find")]
    Pattern,
}

impl Target {
    /// Checks and normalises a URL.
    pub fn parse(text: &str) -> Result<Self, TargetError> {
        if text.contains(['?', '#']) {
            return Err(TargetError::QueryOrFragment);
        }
        // The URL parser would drop these, or take them for slashes.
        if text.contains(|letter: char| letter == '\\' || letter.is_control()) {
            return Err(TargetError::Character);
        }
        let (scheme, rest) = text.split_once("://").ok_or(TargetError::NotHttp)?;
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        if authority.contains('@') {
            return Err(TargetError::UserInfo);
        }
        let origin = Url::parse(&format!("{scheme}://{authority}/")).ok();
        let origin = origin.filter(|url| matches!(url.scheme(), "http" | "https"));
        let origin = origin.filter(|url| url.path() == "/").ok_or(TargetError::NotHttp)?;
        let mut url = String::from(origin);
        let path_start = url.len();
        for segment in path.split_inclusive('/') {
            let name = segment.strip_suffix('/');
            url.extend(utf8_percent_encode(&decoded(name.unwrap_or(segment))?, ESCAPED));
            url.extend(name.map(|_| '/'));
        }
        if url.get(path_start..).is_some_and(|path| path.starts_with('.')) {
            return Err(TargetError::ServerEndpoint);
        }
        NamedNode::new(url).map(Self).map_err(|_| TargetError::NotHttp)
    }

    /// The normalised URL.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// Whether it is a container: whether it ends in a slash.
    pub fn is_container(&self) -> bool {
        self.as_str().ends_with('/')
    }

    /// Whether `other` is this resource or, if this is a container, anywhere below it.
    pub fn covers(&self, other: &Self) -> bool {
        self == other || (self.is_container() && other.as_str().starts_with(self.as_str()))
    }

    pub(crate) fn iri(&self) -> NamedNodeRef<'_> {
        self.0.as_ref()
    }

    /// The container that holds it.
    pub(crate) fn parent(&self) -> Option<Self> {
        let (above, _) = self.as_str().trim_end_matches('/').rsplit_once('/')?;
        (!above.ends_with('/')).then(|| Self(NamedNode::new_unchecked(format!("{above}/"))))
    }

    /// Its last segment, decoded and with no slash.
    pub(crate) fn name(&self) -> String {
        let segment = self.as_str().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        percent_decode_str(segment).decode_utf8_lossy().into_owned()
    }

    /// The decoded path from this container to a resource below it.
    pub(crate) fn path_to(&self, below: &Self) -> String {
        let path = below.as_str().strip_prefix(self.as_str()).unwrap_or(below.as_str());
        percent_decode_str(path).decode_utf8_lossy().into_owned()
    }

    /// The document in this container that has this name.
    pub(crate) fn child(&self, name: &str) -> Result<Self, TargetError> {
        if name.is_empty() {
            return Err(TargetError::DotSegment);
        }
        Self::parse(&format!("{self}{}", utf8_percent_encode(name, ESCAPED)))
    }

    /// The member of this container that a pod's IRI names, if it is an ordinary one.
    pub(crate) fn member(&self, iri: &str) -> Option<Self> {
        let member = Self::parse(iri).ok()?;
        let parent =
            member.parent().filter(|it| it == self || it.escaped_once() == self.escaped_once())?;
        let name = member.as_str().strip_prefix(parent.as_str())?;
        Some(Self(NamedNode::new_unchecked([self.as_str(), name].concat())))
    }

    /// The URL that a file store may mean by this one.
    pub(crate) fn escaped_once(&self) -> Self {
        let undo = |url: String, code| url.replace(&format!("%25{code}"), &format!("%{code}"));
        Self(NamedNode::new_unchecked(ESCAPED_ON_DISK.iter().fold(self.to_string(), undo)))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl From<Target> for NamedNode {
    fn from(target: Target) -> Self {
        target.0
    }
}

fn decoded(segment: &str) -> Result<String, TargetError> {
    let name = percent_decode_str(segment).decode_utf8().map_err(|_| TargetError::Character)?;
    // A proxy in front of the pod may undo one more layer of escapes.
    let plain = percent_decode_str(&name).decode_utf8_lossy().to_ascii_lowercase();
    // Some file systems ignore case, and dots and spaces at the end.
    let plain_end = plain.trim_end_matches(['.', ' ']);
    if plain.contains(|letter: char| matches!(letter, '/' | '\\') || letter.is_control()) {
        Err(TargetError::Character)
    } else if plain_end.is_empty() {
        Err(TargetError::DotSegment)
    } else if AUXILIARY_SUFFIXES.iter().any(|suffix| plain_end.ends_with(suffix)) {
        Err(TargetError::Auxiliary)
    } else if plain.starts_with('*') || plain.ends_with('*') {
        Err(TargetError::Pattern)
    } else {
        Ok(name.into_owned())
    }
}
