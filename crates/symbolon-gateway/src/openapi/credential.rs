//! Where a deployment's secrets come from, and where they go. A model never holds one itself.

use serde::{Deserialize, Serialize};

use crate::Variable;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Credential {
    /// The security scheme that it serves. With none, it goes with every request.
    pub scheme: Option<String>,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Kind {
    Header { name: String, variable: String },
    Query { name: String, variable: String },
    Cookie { name: String, variable: String },
    Bearer { variable: String },
    Basic { user_variable: String, password_variable: String },
    ClientCredentials { token_url: String, id_variable: String, secret_variable: String },
}

impl Kind {
    pub fn variables(&self) -> Vec<Variable> {
        let it = |name: &String, purpose: String| Variable { name: name.clone(), purpose };
        match self {
            Self::Header { name, variable } => vec![it(variable, format!("the header {name}"))],
            Self::Query { name, variable } => vec![it(variable, format!("the query key {name}"))],
            Self::Cookie { name, variable } => vec![it(variable, format!("the cookie {name}"))],
            Self::Bearer { variable } => vec![it(variable, "a bearer token".into())],
            Self::Basic { user_variable, password_variable } => vec![
                it(user_variable, "the user name for basic authentication".into()),
                it(password_variable, "the password for basic authentication".into()),
            ],
            Self::ClientCredentials { token_url, id_variable, secret_variable } => vec![
                it(id_variable, format!("the OAuth 2 client id, for {token_url}")),
                it(secret_variable, format!("the OAuth 2 client secret, for {token_url}")),
            ],
        }
    }
}
