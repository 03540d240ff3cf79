//! An agent that is a folder.

use std::fs;
use std::path::Path;

use axum::{Json, Router};
use serde_json::json;
use symbolon_runtime::folder::{Folder, LocalAgent};
use symbolon_runtime::server::ExposeSecret;
use tempfile::TempDir;
use tokio::net::TcpListener;

use crate::server::support::{Peer, json_of, message};

const CLASSIFY: &str = "classify pizza:AmericanHot";

/// A copy of the example agent.
struct Pizzeria(TempDir);

impl Pizzeria {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/pizzeria"), folder.path());
        Self(folder)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn write(self, file: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.0.path().join(file), content).unwrap();
        self
    }

    fn edit(self, file: &str, old: &str, new: &str) -> Self {
        let text = self.read(file);
        assert!(text.contains(old), "{file} does not hold {old:?}");
        self.write(file, text.replacen(old, new, 1))
    }

    fn configure(self, more: &str) -> Self {
        let text = self.read("agent.toml");
        self.write("agent.toml", format!("{text}\n{more}\n"))
    }

    async fn start(&self) -> (LocalAgent, Peer) {
        let agent = Folder::open(self.0.path()).unwrap().start_local().await.unwrap();
        let local = Peer::anonymous(agent.url()).with_token(agent.token().expose_secret());
        (agent, local)
    }

    async fn failure(self) -> String {
        let started = async { Folder::open(self.0.path())?.start_local().await };
        let error = started.await.err().unwrap();
        assert!(error.is_input(), "{error}");
        error.to_string()
    }
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if !entry.path().is_dir() {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        } else if entry.file_name() != ".state" {
            copy(&entry.path(), &to.join(entry.file_name()));
        }
    }
}

#[tokio::test]
async fn the_answer_follows_the_ontology() {
    let pizzeria = Pizzeria::new();
    let (_first, local) = pizzeria.start().await;
    assert!(local.say(CLASSIFY).await.envelope().contains("SpicyPizza"));

    let pizzeria = pizzeria.edit("domain/menu.ttl", "pizza:SpicyPizza a", "pizza:FieryPizza a");
    let (_second, local) = pizzeria.start().await;
    let task = local.say(CLASSIFY).await;
    assert!(task.envelope().contains("FieryPizza") && !task.envelope().contains("SpicyPizza"));
}

#[tokio::test]
async fn validation_takes_its_graph_from_the_attachment() {
    let pizzeria = Pizzeria::new();
    let (_agent, local) = pizzeria.start().await;
    for (sample, conforms) in [("samples/margherita.ttl", true), ("samples/no-base.ttl", false)] {
        let graph = json!({ "text": pizzeria.read(sample), "mediaType": "text/turtle" });
        let task = local.send(message(json!([{ "text": "validate" }, graph]))).await;
        let verdict = &task.is("COMPLETED").0["artifacts"][0]["metadata"];
        assert_eq!(verdict[symbolon_runtime::wire::VERDICT], conforms);
    }
    local.say("validate").await.is("INPUT_REQUIRED").says("attach");
}

#[tokio::test]
async fn local_is_a_caller_under_policy_and_hosted_services_are_no_way_around_it() {
    let pizzeria = Pizzeria::new()
        .edit("agent.toml", r#"["classify", "validate"]"#, r#"["validate"]"#)
        .configure("[[allow]]\ncallers = [\"local\"]\ncapabilities = [\"classify\"]");
    let (agent, local) = pizzeria.start().await;
    local.say(CLASSIFY).await.is("COMPLETED");

    let stranger = Peer::anonymous(agent.url());
    stranger.say(CLASSIFY).await.has_code("denied");
    let class = json!({ "class": "http://www.co-ode.org/ontologies/pizza/pizza.owl#AmericanHot" });
    assert_eq!(stranger.post("services/classification/classify", &class).await.status(), 404);
    let (other, _) = pizzeria.start().await;
    for guess in ["local", other.token().expose_secret()] {
        assert_eq!(stranger.clone().with_token(guess).get("tasks").await.status(), 401);
    }
}

#[tokio::test]
async fn a_service_that_names_another_capability_breaks_continuity() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let reply = json!({
        "capability": "urn:test:Other",
        "relation": "http://www.w3.org/2000/01/rdf-schema#subClassOf",
        "classifications": ["urn:test:Wrong"],
    });
    tokio::spawn(axum::serve(listener, Router::new().fallback(async || Json(reply))).into_future());
    let pizzeria = Pizzeria::new().edit("deployments.ttl", "services/classification/", &url);
    let (_agent, local) = pizzeria.start().await;
    let task = local.say(CLASSIFY).await;
    assert!(task.has_code("upstream-failed").says("urn:test:Other").0["artifacts"].is_null());
}

#[tokio::test]
async fn the_first_protocol_in_the_list_is_preferred() {
    let pizzeria = Pizzeria::new();
    let next = pizzeria.read("protocols/classify.ttl").replace("Classify a pizza", "The next");
    let pizzeria = pizzeria
        .write("next.ttl", next)
        .edit("agent.toml", "protocols = [", r#"protocols = ["next.ttl", "#)
        .configure("[negotiation]\nrequire = [\"categorise\"]");
    let (_agent, local) = pizzeria.start().await;
    let offer = local.say(CLASSIFY).await.has_code("upgrade-required").handshake("upgrade-offer");
    assert_eq!(offer["protocolName"], "The next");
    let card = json_of(&local.get(".well-known/agent-card.json").await);
    assert_eq!(card["x-solid"]["protocolSources"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn behind_a_proxy_the_card_gives_the_public_url() {
    let public = "public_url = \"https://agents.example/pizza\"\nlisten = ";
    let pizzeria = Pizzeria::new().edit("agent.toml", "listen = ", public);
    let listening =
        Folder::open(pizzeria.0.path()).unwrap().listen(Some("127.0.0.1:0")).await.unwrap();
    let peer = Peer::anonymous(listening.address());
    tokio::spawn(listening.serve(std::future::pending()));
    let card = json_of(&peer.get(".well-known/agent-card.json").await);
    assert_eq!(card["supportedInterfaces"][0]["url"], "https://agents.example/pizza/");
    let offer = peer.say(CLASSIFY).await.is("COMPLETED").handshake("upgrade-offer");
    assert!(
        offer["protocolSource"]
            .as_str()
            .unwrap()
            .starts_with("https://agents.example/pizza/protocols/")
    );
}

#[tokio::test]
async fn a_rule_that_names_a_webid_puts_dpop_on_the_card() {
    let rule = "[[allow]]\ncallers = [\"https://bob.pod/me\"]\ncapabilities = [\"classify\"]";
    for (more, has_dpop) in [("", false), (rule, true)] {
        let pizzeria = Pizzeria::new().configure(more);
        let (agent, local) = pizzeria.start().await;
        let card = json_of(&local.get(".well-known/agent-card.json").await);
        assert_eq!(card["securitySchemes"]["dpop"].is_object(), has_dpop);
        let unproven = Peer::anonymous(agent.url()).with_header("authorization", "DPoP a.b.c");
        assert_eq!(unproven.get("tasks").await.status(), 401);
    }
}

#[tokio::test]
async fn agent_toml_may_be_saved_as_windows_does() {
    let pizzeria = Pizzeria::new();
    let text = format!("\u{feff}{}", pizzeria.read("agent.toml").replace('\n', "\r\n"));
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let pizzeria = pizzeria.write("agent.toml", &text);
    Folder::open(pizzeria.0.path()).unwrap();
    let pizzeria = pizzeria.write("agent.toml", utf16);
    pizzeria.start().await.1.say(CLASSIFY).await.is("COMPLETED");
}

#[tokio::test]
async fn a_fault_in_agent_toml_is_named() {
    for (more, expected) in [
        ("[limts]", "unknown key `limts`"),
        ("[limits]\nconections = 1", "unknown key `conections`"),
        ("[limits.rdf]\nnestin = 1", "unknown key `nestin`"),
        ("[limits]\nconnections = 0", "nonzero"),
        ("[ledger]\nretention = \"soon\"", "write a time as"),
        ("[ledger]\nurl_env = \"SYMBOLON_TEST_UNSET\"", "SYMBOLON_TEST_UNSET is not set"),
        ("[ledger]\nsigning_key = \"absent.pem\"", "absent.pem"),
        ("[translator]\nmodle = \"m\"", "unknown key `modle`"),
        ("withn = []", "unknown key `withn`"),
        ("[[allow]]\npublic = true", "missing key `capabilities`"),
        ("[[allow]]\npublic = true\ncapabilities = [\"clasify\"]", "there are: classify, validate"),
    ] {
        let said = Pizzeria::new().configure(more).failure().await;
        assert!(said.contains(expected), "no {expected:?} in {said:?}");
    }
    let secret = "ledger = \"postgres://me:hunter2@db\"\nname = ";
    let said = Pizzeria::new().edit("agent.toml", "name = ", secret).failure().await;
    assert!(said.contains("agent.toml:1:10") && !said.contains("hunter2"), "{said}");
}

#[tokio::test]
async fn a_model_that_does_not_fit_together_stops_the_start() {
    let conforms = "dcterms:conformsTo :ClassifyProtocol";
    for (file, old, new, expected) in [
        ("agent.toml", "environment = \"local\"", "environment = \"green\"", "green"),
        ("agent.toml", "environment = \"local\"", "", "missing key `environment`"),
        ("agent.toml", "\"architecture.ttl\"", "\"absent.ttl\"", "absent.ttl"),
        ("agent.toml", "\"protocols/classify.ttl\", ", "", "cannot be asked for"),
        ("agent.toml", ":ClassificationService", ":Other", "[[services]]"),
        ("architecture.ttl", ":Agent a", ":Agent a a", "architecture.ttl"),
        (
            "architecture.ttl",
            conforms,
            &format!("{conforms}, :ValidateProtocol"),
            "two capabilities",
        ),
        ("architecture.ttl", ":Classification , :Validation", ":Classification", "validate.ttl"),
        ("protocols/classify.ttl", "sh:minCount", "sh:minCont", "classify.ttl"),
    ] {
        let said = Pizzeria::new().edit(file, old, new).failure().await;
        assert!(said.contains(expected), "no {expected:?} in {said:?}");
    }
}
