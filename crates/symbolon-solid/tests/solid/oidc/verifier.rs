use chrono::Utc;
use http::{HeaderMap, Method};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use symbolon_solid::oidc::{Verifier, VerifyError};

use super::issuer::{WEBID, Web, key, public, sign, token_claims};

const AGENT: &str = "https://agent.example/rpc";
const HOLDER_KEY: u8 = 2;

/// A request that is right until a test alters it.
struct Presented {
    token: Value,
    token_key: EncodingKey,
    proof: Value,
    proof_header: Header,
    proof_key: EncodingKey,
}

impl Presented {
    fn new() -> Self {
        let holder = public(&key(HOLDER_KEY));
        let mut proof_header = Header::new(Algorithm::ES256);
        proof_header.typ = Some("dpop+jwt".into());
        proof_header.jwk = Some(holder.clone());
        Self {
            token: token_claims(&holder),
            token_key: key(Web::ISSUER_KEY),
            proof: json!({"jti": "1", "htm": "POST", "htu": AGENT, "iat": Utc::now().timestamp()}),
            proof_header,
            proof_key: key(HOLDER_KEY),
        }
    }

    fn with_shared_secret(&mut self) {
        self.proof_key = EncodingKey::from_secret(&[7; 32]).unwrap();
        let secret = Jwk::from_encoding_key(&self.proof_key, Algorithm::HS256).unwrap();
        self.token = token_claims(&secret);
        (self.proof_header.alg, self.proof_header.jwk) = (Algorithm::HS256, Some(secret));
    }

    async fn to(&self, verifier: &Verifier) -> Result<String, VerifyError> {
        let proof = jsonwebtoken::encode(&self.proof_header, &self.proof, &self.proof_key).unwrap();
        let headers = HeaderMap::from_iter([("dpop".parse().unwrap(), proof.parse().unwrap())]);
        let token = sign(&self.token, &self.token_key);
        Ok(verifier
            .verify(&token, &headers, &Method::POST, &AGENT.parse().unwrap())
            .await?
            .into_string())
    }
}

#[tokio::test]
async fn a_proof_works_once_and_documents_are_fetched_once() {
    let web = Web::new(600);
    let (verifier, mut request) = (web.verifier(), Presented::new());
    assert_eq!(request.to(&verifier).await.unwrap(), WEBID);
    assert!(request.to(&verifier).await.unwrap_err().to_string().contains("used before"));
    request.proof["jti"] = "2".into();
    assert_eq!(request.to(&verifier).await.unwrap(), WEBID);
    assert_eq!((web.requests_to("/card"), web.requests_to("/keys")), (1, 1));
}

#[test]
fn a_token_has_expired_once_its_time_and_the_clock_skew_have_passed() {
    let verifier = Web::new(600).verifier();
    for (seconds_left, has_expired) in [(600, false), (-600, true)] {
        let mut request = Presented::new();
        request.token["exp"] = (Utc::now().timestamp() + seconds_left).into();
        assert_eq!(verifier.has_expired(&sign(&request.token, &request.token_key)), has_expired);
    }
    assert!(verifier.has_expired("no token"));
}

#[tokio::test]
async fn each_fault_is_refused_by_name() {
    type Fault = fn(&mut Presented);
    let faults: [(Fault, &str); 17] = [
        (|it| it.proof["htm"] = "GET".into(), "another method"),
        (|it| it.proof["htu"] = "https://other.example/rpc".into(), "another URL"),
        (|it| it.proof["ath"] = "AAAA".into(), "another token"),
        (|it| it.proof["iat"] = (Utc::now().timestamp() - 600).into(), "within a minute"),
        (|it| it.proof["iat"] = (Utc::now().timestamp() + 600).into(), "within a minute"),
        (|it| it.proof["iat"] = 1e300.into(), "within a minute"),
        (|it| it.proof_header.typ = Some("JWT".into()), "dpop+jwt"),
        (|it| it.proof_key = key(3), "not signed by its public key"),
        (Presented::with_shared_secret, "not signed by its public key"),
        (|it| it.token = token_claims(&public(&key(3))), "bound to another key"),
        (|it| it.token["cnf"] = Value::Null, "key binding"),
        (
            |it| it.token["iss"] = "https://other.example/".into(),
            "does not name the token's issuer",
        ),
        (
            |it| it.token["webid"] = "https://ann.example/card#bob".into(),
            "does not name the token's issuer",
        ),
        (|it| it.token["webid"] = "http://ann.example/card#me".into(), "not served over https"),
        (|it| it.token_key = key(3), "not signed by its issuer"),
        (|it| it.token["exp"] = 1000.into(), "expired"),
        (|it| it.token["aud"] = "other".into(), "audience"),
    ];
    let verifier = Web::new(600).verifier();
    for (fault, cause) in faults {
        let mut request = Presented::new();
        fault(&mut request);
        let refused = request.to(&verifier).await;
        assert!(
            matches!(&refused, Err(VerifyError::Invalid(said)) if said.contains(cause)),
            "{cause}: {refused:?}"
        );
    }
}

#[tokio::test]
async fn an_origin_that_is_not_allowed_is_never_asked() {
    let web = Web::new(600);
    let verifier = web.verifier().only(|url| url.domain() == Some("ann.example"));
    let refused = Presented::new().to(&verifier).await.unwrap_err();
    assert!(refused.to_string().contains("https://id.example/ are not accepted"), "{refused}");
    assert_eq!(web.requests_to(""), 0);
}
