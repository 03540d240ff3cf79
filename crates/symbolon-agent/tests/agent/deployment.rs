//! Location, resolved apart from meaning.

use url::Url;

use crate::support::{Fixture, fails_with, iri};

const BASE: &str = "http://service.test/v1/";

#[test]
fn an_environment_is_found_by_identifier_or_iri() {
    let deployments = Fixture::new().deployments();
    let resolve = |name| deployments.resolve(iri("Service").as_ref(), name);
    let deployment = resolve("blue").unwrap();
    assert_eq!(deployment, resolve("urn:t:Blue").unwrap());
    assert_eq!(deployment.identifier, "urn:t:Running");
    assert_eq!(deployment.endpoint("//ask"), "http://service.test/v1/ask");
    fails_with(resolve("red"), "no environment \"red\"; it has:\n  blue");
}

#[test]
fn each_step_needs_exactly_one() {
    for (more, problem) in [
        (
            ":Navy a eska:DeploymentEnvironment ; dcterms:identifier 'blue' .",
            "several environments",
        ),
        (
            ":Two a eska:ServiceDeployment ; eska:deploysService :Service ; eska:inEnvironment :Blue .",
            "several deployments",
        ),
        (
            ":Running eska:hasDeploymentBinding :Untyped .",
            "more than one eska:hasDeploymentBinding",
        ),
        (":At eska:baseURL 'http://other.test/' .", "more than one eska:baseURL"),
        (":At symbolon:secretHeader 'X-Key' .", "no symbolon:secretVariable"),
    ] {
        fails_with(Fixture::new().with(more).deployment(), problem);
    }
    fails_with(
        Fixture::new().edit("eska:inEnvironment :Blue ;", "").deployment(),
        "no eska:ServiceDeployment",
    );
    fails_with(
        Fixture::new().edit("a eska:HTTPDeploymentBinding", "a :Ftp").deployment(),
        "HTTPDeploymentBinding",
    );
}

#[test]
fn a_base_url_is_plain_http() {
    for (url, problem) in [
        ("file:///srv", "http://"),
        ("services/a/", "relative"),
        ("http://service.test/?a=1", "query"),
        ("http://me:hunter2@service.test/", "password"),
    ] {
        let error = fails_with(Fixture::new().edit(BASE, url).deployment(), problem);
        assert!(!error.to_string().contains("hunter2"));
    }
}

#[test]
fn a_relative_base_url_stays_on_the_agents_address() {
    let resolve = |url| {
        let deployments = Fixture::new().edit(BASE, url).deployments();
        let address = Url::parse("https://agent.test/garden/").unwrap();
        deployments.relative_to(address).resolve(iri("Service").as_ref(), "blue")
    };
    let hosted = resolve("services/a").unwrap();
    assert!(hosted.hosted && !resolve(BASE).unwrap().hosted);
    assert_eq!(hosted.endpoint("/ask"), "https://agent.test/garden/services/a/ask");
    fails_with(resolve("//other.test/"), "leaves the agent's address");
}
