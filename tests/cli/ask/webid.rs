//! Finding an agent from its owner's WebID.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::routing::get;
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::{Limits, Reader, Syntax};
use symbolon_runtime::wire::description::ad;

use super::mock::{Mock, fetch};
use super::{CLASSIFY, ask, pizzeria, serve};
use crate::support::{Run, Sandbox, Server};

const PREFIXES: &str = "PREFIX ad: <https://w3id.org/agent-description#>
    PREFIX interop: <http://www.w3.org/ns/solid/interop#> PREFIX schema: <https://schema.org/>";

/// An agent, and its owner's profile at `/card` on another origin.
struct Owned {
    agent: Server,
    sandbox: Sandbox,
    host: Mock,
    profile: Arc<Mutex<String>>,
    webid: String,
}

impl Owned {
    fn start(fragment: &str) -> Self {
        let profile = Arc::<Mutex<String>>::default();
        let text = profile.clone();
        let document = move || {
            std::future::ready(([("content-type", "text/turtle")], text.lock().unwrap().clone()))
        };
        let host = Mock::start(|_| Router::new().route("/card", get(document)));
        let (sandbox, webid) = (pizzeria(), format!("{}/card{fragment}", host.url));
        sandbox
            .write("a/agent.toml", format!("owner = '{webid}'\n{}", sandbox.read("a/agent.toml")));
        Self { agent: serve(&sandbox), sandbox, host, profile, webid }
    }

    /// `AGENT` stands for the agent's URL.
    fn set_profile(&self, turtle: &str) {
        let turtle = turtle.replace("AGENT", &self.agent.url);
        *self.profile.lock().unwrap() = format!("{PREFIXES}\n{turtle}");
    }

    fn ask(&self, args: &[&str]) -> Run {
        let allowed = [CLASSIFY, "--allow-origin", &self.agent.url];
        ask(&self.sandbox, &self.webid, &[&allowed[..], args].concat())
    }
}

#[test]
fn a_webid_leads_to_its_agent_if_that_origin_is_allowed() {
    for fragment in ["#me", ""] {
        let owned = Owned::start(fragment);
        let token = owned.sandbox.run(&["token", "new", "a", "alice"]).exits(0).stdout;
        owned.sandbox.write("token", token);
        for pointer in ["interop:hasAuthorizationAgent <AGENT/>", "schema:agent <AGENT>"] {
            owned.set_profile(&format!("<{fragment}> {pointer} ."));
            owned.ask(&["--token-file", "token"]).exits(0).on_stdout("SpicyPizza");
        }
        ask(&owned.sandbox, &owned.webid, &[CLASSIFY]).exits(1).on_stderr("--allow-origin");
        assert!(owned.host.posts().is_empty());
    }
}

#[test]
fn a_profile_and_a_description_must_agree() {
    let owned = Owned::start("#me");
    let described = "<#me> schema:agent <#it> . <#it> a ad:AgentDescription ; ad:url <AGENT/>";
    owned.set_profile(&format!("{described} ; ad:owner <#me> ."));
    owned.ask(&[]).exits(0);
    for (profile, code, cause) in [
        ("<#other> schema:agent <AGENT/> .".to_owned(), 3, "names no agent"),
        ("<#me> schema:agent <AGENT/>, <AGENT/2> .".to_owned(), 1, "several agents"),
        ("<#me> schema:agent <AGENT/.well-known/agent-descriptions> .".to_owned(), 1, "itself"),
        (format!("{described} ; ad:owner <#me> . <#2> a ad:AgentDescription ."), 1, "itself"),
        (format!("{described} ."), 1, "its one owner"),
        (format!("{described} ; ad:owner <#other> ."), 1, "its one owner"),
        (format!("{described} ; ad:owner <#me>, <#other> ."), 1, "its one owner"),
        (format!("{described}, <AGENT/2> ; ad:owner <#me> ."), 3, "one ad:url"),
    ] {
        owned.set_profile(&profile);
        owned.ask(&[]).exits(code).on_stderr(cause);
    }
}

#[test]
fn an_agent_without_an_owner_is_described_only_at_the_well_known_path() {
    let sandbox = pizzeria();
    let server = serve(&sandbox);
    let url = format!("{}/", server.url);
    assert_eq!(fetch(&url, &[]).status(), 405);
    for syntax in [Syntax::Turtle, Syntax::JsonLd] {
        let accept = [("accept", syntax.media_type())];
        let body = fetch(&format!("{url}.well-known/agent-descriptions"), &accept).into_body();
        let graph = Reader::data(&Limits::peer()).graph(&body, syntax).unwrap();
        let count = |it| graph.objects_of(NamedNodeRef::new(&url).unwrap(), it).count();
        let properties = [ad::NAME, ad::URL, ad::OWNER, ad::SKILL, ad::PROTOCOL_SOURCE];
        assert_eq!(properties.map(count), [1, 1, 0, 2, 2]);
    }
    // A fragment does not stop an agent's own URL from working.
    ask(&sandbox, &format!("{url}#agent"), &[CLASSIFY]).exits(0);
}

#[test]
fn an_owner_that_is_no_webid_stops_the_start() {
    let sandbox = pizzeria();
    let config = format!("owner = 'mailto:a@example.org'\n{}", sandbox.read("a/agent.toml"));
    sandbox.write("a/agent.toml", config);
    super::ask_local(&sandbox, &[CLASSIFY]).exits(2).on_stderr("must be a WebID");
}
