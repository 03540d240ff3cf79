//! A Protocol Document that lives on the pod.

use super::agent::PodAgent;
use super::people::{ALICE, server};

#[test]
#[ignore = "needs a pod"]
fn a_protocol_on_the_pod_is_verified_and_refused_once_altered() {
    let agent = PodAgent::new("protocol");
    let (source, note, alice) = (agent.url("read.ttl"), agent.note("a.txt"), &ALICE.webid);
    let new = ["protocol", "new", "--action", "read", "--id", &source, "--name", "Careful read"];
    let document = agent.sandbox.run(&new).exits(0).stdout;
    agent.sandbox.write("read.ttl", &document);
    agent.ask_with(&format!("create {source}"), &["--attach", "read.ttl"]).exits(0);
    // Offered documents are fetched without credentials.
    let public = format!(
        "PREFIX acl: <http://www.w3.org/ns/auth/acl#>
         <#all> a acl:Authorization ; acl:accessTo <read.ttl> ; acl:mode acl:Read ;
             acl:agentClass <http://xmlns.com/foaf/0.1/Agent> .
         <#owner> a acl:Authorization ; acl:accessTo <read.ttl> ; acl:agent <{alice}> ;
             acl:mode acl:Read, acl:Write, acl:Control ."
    );
    ALICE.put(&format!("{source}.acl"), "text/turtle", public);
    let origins = format!("['{}']", server());
    agent.configure(&format!(
        "[negotiation]\noffer_origins = {origins}\n[outbound]\nprivate_origins = {origins}"
    ));

    let read =
        || agent.ask_with(&format!("read {note}"), &["--protocol", "read.ttl", "--format", "json"]);
    let json = read().exits(0).json();
    assert_eq!(json["result"]["content"], "private");
    assert_eq!(json["protocolHash"], agent.sandbox.run(&["hash", "read.ttl"]).stdout.trim());

    ALICE.put(&source, "text/turtle", document.replace("Careful", "Careless"));
    assert_eq!(read().exits(1).json()["error"]["code"], "pin-mismatch");
}
