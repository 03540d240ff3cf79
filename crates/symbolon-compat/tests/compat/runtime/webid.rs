//! The released API of `symbolon_runtime::webid`.

use std::fmt::Debug;
use std::path::PathBuf;

use symbolon_runtime::ledger::Ledger;
use symbolon_runtime::outbound::{Origins, Outbound};
use symbolon_runtime::server::Authenticator;
use symbolon_runtime::webid::{CredentialSource, WebIdCallers};
use symbolon_solid::oidc::{Login, LoginError};
use url::Url;

use crate::pin::AutoTraits;

fn credential_source() {
    implements!(CredentialSource: AutoTraits + Debug + Clone + Eq);
    let _: fn(PathBuf) -> CredentialSource = CredentialSource::File;
    let _: fn(String) -> CredentialSource = CredentialSource::Environment;
    let _: fn(&CredentialSource, &Outbound, Option<&Url>) -> Result<Login, LoginError> =
        CredentialSource::login;
}

fn web_id_callers() {
    implements!(WebIdCallers: Send + Sync + Unpin + Authenticator);
    let _: fn(&Outbound, Origins, Ledger) -> WebIdCallers = WebIdCallers::new;
}
