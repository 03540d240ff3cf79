//! Whether the recipient of a grant is a WebID.

use std::time::Duration;

use symbolon_agent::{CallError, CallErrorKind};
use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::rdf;

use crate::oidc::{self, DocumentError};
use crate::pod::Pod;
use crate::vocab::{self, foaf};

const PROFILE_TIME: Duration = Duration::from_secs(10);

/// Refuses a recipient whose profile shows that nobody can sign in under that name. Where the
/// profile cannot be fetched, this gives a warning.
pub async fn check_webid(pod: &Pod, webid: NamedNodeRef<'_>) -> Result<Option<String>, CallError> {
    let name = webid.as_str();
    let unchecked =
        |why: &str| Ok(Some(format!("It was not checked that {name} is a WebID: {why}.")));
    let refuse = |why: &str| {
        let why = format!("{name} is not a WebID, so nothing was shared: {why}");
        Err(CallError::new(CallErrorKind::Rejected, why))
    };
    let Some(anonymous) = &pod.elsewhere.anonymous else {
        return unchecked("this agent fetches no profiles");
    };
    if !name.parse().is_ok_and(|url| oidc::is_secure(&url)) {
        return unchecked("its profile is not served over https");
    }
    let profile =
        match tokio::time::timeout(PROFILE_TIME, oidc::public_graph(&**anonymous, name)).await {
            Ok(Ok(profile)) => profile,
            Ok(Err(DocumentError::Unusable(why))) => return refuse(&why),
            Ok(Err(DocumentError::Unreachable(why))) => return unchecked(&why),
            Err(_) => return unchecked("its profile did not come in time"),
        };
    if is_agent(&profile, webid.into()) {
        return Ok(None);
    }
    let mut subjects = profile.triples_of(vocab::OIDC_ISSUER).map(|it| TermRef::from(it.subject));
    match subjects.find(TermRef::is_named_node) {
        Some(TermRef::NamedNode(meant)) => {
            refuse(&format!("the WebID that its document describes is {}", meant.as_str()))
        }
        _ => refuse("its document describes no person or agent of that name"),
    }
}

/// An older profile leaves its issuer to a header, and only says what its subject is.
fn is_agent(profile: &Graph, subject: TermRef<'_>) -> bool {
    profile.objects_of(subject, vocab::OIDC_ISSUER).next().is_some()
        || [foaf::PERSON, foaf::AGENT].into_iter().any(|it| profile.has(subject, rdf::TYPE, it))
}
