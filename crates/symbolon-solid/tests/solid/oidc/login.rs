use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytes::Bytes;
use http::{Method, Request};
use symbolon_agent::{Transport, TransportError};
use symbolon_solid::oidc::{ClientCredentials, Login, LoginError};
use url::Url;

use super::issuer::{ISSUER, WEBID, Web};

fn url(text: &str) -> Url {
    text.parse().unwrap()
}

fn login(web: &Arc<Web>, secret: &str) -> Login {
    Login::new(web.clone(), ClientCredentials::new(url(ISSUER), "the id", secret)).unwrap()
}

async fn get(web: &Arc<Web>, address: &str) -> Result<u16, TransportError> {
    let pod = login(web, "a:secret").transport_to(&url("https://ann.example/"));
    Ok(pod.send(Request::get(address).body(Bytes::new()).unwrap()).await?.status().as_u16())
}

#[tokio::test]
async fn what_a_login_sends_verifies() {
    let (web, agent) = (Web::new(600), url("https://agent.example/tasks?page=2"));
    let login = login(&web, "a:secret");
    let headers = login.headers(&Method::GET, &agent).await.unwrap();
    let token = headers["authorization"].to_str().unwrap().strip_prefix("DPoP ").unwrap();
    assert_eq!(
        web.verifier().verify(token, &headers, &Method::GET, &agent).await.unwrap().as_str(),
        WEBID
    );
    assert_eq!(login.webid().await.unwrap().as_str(), WEBID);
}

#[tokio::test]
async fn a_token_is_reused_until_it_nears_its_end() {
    for (lifetime, logins) in [(600, 1), (0, 3)] {
        let web = Web::new(lifetime);
        let login = login(&web, "a:secret");
        futures::future::try_join_all([(); 3].map(|()| login.webid())).await.unwrap();
        assert_eq!(web.requests_to("/token"), logins);
    }
}

#[tokio::test]
async fn an_expired_token_is_not_used_when_the_issuer_is_down() {
    let web = Web::new(0);
    let login = login(&web, "a:secret");
    login.webid().await.unwrap();
    web.is_down.store(true, Ordering::Relaxed);
    assert!(matches!(login.webid().await, Err(LoginError::Failed(_))));
}

#[tokio::test]
async fn a_401_is_tried_once_more_with_a_nonce_or_a_new_token() {
    let web = Web::new(600);
    assert_eq!(get(&web, "https://ann.example/guarded").await, Ok(200));
    assert_eq!(web.requests_to("/token"), 1);
    let web = Web::new(600);
    assert_eq!(get(&web, "https://ann.example/never").await, Ok(401));
    assert_eq!((web.requests_to("/never"), web.requests_to("/token")), (2, 2));
}

#[tokio::test]
async fn credentials_go_to_one_origin_and_never_in_the_clear() {
    let web = Web::new(600);
    for elsewhere in ["https://bob.example/", "https://ann.example:8443/", "http://ann.example/"] {
        assert!(matches!(get(&web, elsewhere).await, Err(TransportError::NotSent(_))));
    }
    assert_eq!(web.requests_to(""), 0);
    assert!(
        login(&web, "a:secret").headers(&Method::GET, &url("http://agent.example/")).await.is_err()
    );
    assert!(
        Login::new(web, ClientCredentials::new(url("http://id.example/"), "id", "secret")).is_err()
    );
}

#[tokio::test]
async fn errors_name_the_cause_and_not_the_secret() {
    let refused = login(&Web::new(600), "hunter2").webid().await.unwrap_err();
    assert_eq!(
        refused,
        LoginError::Refused { issuer: ISSUER.into(), code: "invalid_client".into() }
    );
    for (json, cause) in
        [(r#""hunter2""#, "\"issuer\""), (r#"{"id": "a", "secret": hunter2}"#, "column")]
    {
        let error = ClientCredentials::from_json(json.as_bytes(), None).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
    }
}
