//! Security schemes as credentials that come from the environment.

use std::collections::HashSet;

use serde_json::{Value, json};
use url::Url;

use super::listing::Listed;
use crate::openapi::Document;
use crate::openapi::access::{Place, Requirement};
use crate::openapi::credential::{Credential, Kind};
use crate::openapi::document::{items, members, prose};
use crate::{Variable, names};

/// A document chooses the rest of a variable's name. With this start it cannot choose one that
/// holds another service's secret, such as `GITHUB_TOKEN`.
const VARIABLE_PREFIX: &str = "SYMBOLON_API";
/// Some documents declare this header as a parameter, in place of a scheme. It is taken for one.
const AUTHORIZATION: &str = "Authorization";

pub(super) struct Schemes<'a> {
    document: &'a Document,
    credentials: Vec<Credential>,
    /// Some documents declare a scheme, and never say which operations need it.
    is_applied: bool,
}

impl<'a> Schemes<'a> {
    pub fn new(document: &'a Document, title: &str, base_url: &Url, all: &[Listed<'_>]) -> Self {
        let (mut credentials, mut stems) = (Vec::new(), HashSet::new());
        let declared = &document.root["components"]["securitySchemes"];
        let header = json!({ "type": "apiKey", "in": "header", "name": AUTHORIZATION });
        let is_implied = declared.get(AUTHORIZATION).is_none()
            && all.iter().any(|listed| has_authorization_parameter(document, listed));
        for (name, scheme) in
            members(declared).chain(is_implied.then_some((AUTHORIZATION, &header)))
        {
            let stem = format!("{VARIABLE_PREFIX}_{}_{}", names::slug(title), names::slug(name));
            let mut stem = stem.replace('-', "_").to_ascii_uppercase();
            if !stems.insert(stem.clone()) {
                stem = format!("{stem}_{}", credentials.len());
            }
            let kind = document.resolve(scheme).ok().and_then(|it| kind(it, stem, base_url));
            credentials.extend(kind.map(|kind| Credential { scheme: Some(name.into()), kind }));
        }
        let mut levels = all.iter().map(|listed| listed.operation).chain([&document.root]);
        let is_applied = levels.any(|level| level.get("security").is_some());
        Self { document, credentials, is_applied }
    }

    pub fn credentials(&self) -> &[Credential] {
        &self.credentials
    }

    /// The variables that these operations can use.
    pub fn variables(&self, selected: &[&Listed<'_>]) -> Vec<Variable> {
        let requirements = selected.iter().flat_map(|listed| self.requirements(listed));
        let used: HashSet<_> = requirements.flat_map(|it| it.schemes).map(Some).collect();
        let credentials = self.credentials.iter().filter(|it| used.contains(&it.scheme));
        credentials.flat_map(|credential| credential.kind.variables()).collect()
    }

    pub fn requirements(&self, listed: &Listed<'_>) -> Vec<Requirement> {
        if !self.is_applied {
            let schemes = self.credentials.iter().filter_map(|it| it.scheme.clone());
            return schemes.map(|it| Requirement { schemes: vec![it], scopes: vec![] }).collect();
        }
        let stated = listed.operation.get("security").unwrap_or(&self.document.root["security"]);
        let requirement = |object: &Value| {
            let scopes = members(object).flat_map(|(_, scopes)| items(scopes)).filter_map(prose);
            Requirement {
                schemes: members(object).map(|(name, _)| name.to_owned()).collect(),
                scopes: scopes.map(str::to_owned).collect(),
            }
        };
        let stated = items(stated).iter().map(requirement).filter(|it| !it.schemes.is_empty());
        let implied = has_authorization_parameter(self.document, listed)
            .then(|| Requirement { schemes: vec![AUTHORIZATION.into()], scopes: Vec::new() });
        stated.chain(implied).collect()
    }

    /// Whether a parameter is one of an operation's secrets, and so no argument.
    pub fn supplies(&self, security: &[Requirement], place: Place, parameter: &str) -> bool {
        let is_used = |credential: &&Credential| {
            let mut schemes = security.iter().flat_map(|requirement| &requirement.schemes);
            schemes.any(|scheme| Some(scheme) == credential.scheme.as_ref())
        };
        self.credentials.iter().filter(is_used).any(|credential| match (&credential.kind, place) {
            (Kind::Header { name, .. }, Place::Header) => name.eq_ignore_ascii_case(parameter),
            (Kind::Query { name, .. }, Place::Query)
            | (Kind::Cookie { name, .. }, Place::Cookie) => name == parameter,
            _ => false,
        })
    }
}

fn has_authorization_parameter(document: &Document, listed: &Listed<'_>) -> bool {
    let parameters = [listed.operation, listed.item].map(|level| items(&level["parameters"]));
    parameters.into_iter().flatten().flat_map(|it| document.resolve(it)).any(|parameter| {
        parameter["in"] == "header"
            && prose(&parameter["name"]).is_some_and(|it| it.eq_ignore_ascii_case(AUTHORIZATION))
    })
}

fn kind(scheme: &Value, variable: String, base_url: &Url) -> Option<Kind> {
    let field = |name: &str| prose(&scheme[name]).map(str::to_ascii_lowercase).unwrap_or_default();
    let name = || prose(&scheme["name"]).map(str::to_owned);
    let token_url = prose(&scheme["flows"]["clientCredentials"]["tokenUrl"]);
    let token_url = token_url.and_then(|url| base_url.join(url).ok());
    let token_url = token_url.filter(|url| matches!(url.scheme(), "http" | "https"));
    Some(match (&*field("type"), &*field("in"), &*field("scheme"), token_url) {
        ("apikey", "header", ..) => {
            let name = name().filter(|name| http::HeaderName::try_from(name).is_ok())?;
            Kind::Header { name, variable }
        }
        ("apikey", "query", ..) => Kind::Query { name: name()?, variable },
        ("apikey", "cookie", ..) => Kind::Cookie { name: name()?, variable },
        ("http", _, "basic", _) => Kind::Basic {
            user_variable: format!("{variable}_USER"),
            password_variable: format!("{variable}_PASSWORD"),
        },
        ("oauth2", .., Some(token_url)) => Kind::ClientCredentials {
            token_url: token_url.into(),
            id_variable: format!("{variable}_CLIENT_ID"),
            secret_variable: format!("{variable}_CLIENT_SECRET"),
        },
        // The other flows need a person, who can get a token and put it in the variable.
        ("http", _, "bearer", _) | ("oauth2" | "openidconnect", ..) => Kind::Bearer { variable },
        ("http", ..) => Kind::Header { name: "Authorization".into(), variable },
        _ => return None,
    })
}
