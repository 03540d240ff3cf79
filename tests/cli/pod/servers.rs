//! The three servers that `.ci/peers/pod.sh` starts, and tests that run against each of them.

use std::sync::LazyLock;

use super::people::{ALICE, BOB, CAROL, Person};

/// Defines the tests `NAME::wac`, `NAME::acp` and `NAME::node`, which call `fn NAME(PodServer)`.
macro_rules! on_every_server {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            $crate::pod::servers::on_every_server!(@one $test wac Wac);
            $crate::pod::servers::on_every_server!(@one $test acp Acp);
            $crate::pod::servers::on_every_server!(@one $test node Node);
        }
    )+};
    (@one $test:ident $name:ident $server:ident) => {
        #[test]
        #[ignore = "needs a pod"]
        fn $name() {
            super::$test($crate::pod::servers::PodServer::$server);
        }
    };
}
pub(crate) use on_every_server;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PodServer {
    /// Community Solid Server under Web Access Control.
    Wac,
    /// Community Solid Server under Access Control Policies.
    Acp,
    /// Node Solid Server, which has no strong ETags. People sign in at [`Self::Wac`].
    Node,
}

static AT_ACP: LazyLock<[Person; 3]> =
    LazyLock::new(|| ["alice", "bob", "carol"].map(|name| Person::log_in(PodServer::Acp, name)));
static AT_NODE: LazyLock<[Person; 3]> = LazyLock::new(|| {
    [&*ALICE, &*BOB, &*CAROL].map(|person| person.visiting(&PodServer::Node.url()))
});

impl PodServer {
    /// Its URL, which ends in a slash.
    pub fn url(self) -> String {
        let variable = match self {
            Self::Wac => "SYMBOLON_TEST_POD",
            Self::Acp => "SYMBOLON_TEST_POD_ACP",
            Self::Node => "SYMBOLON_TEST_POD_NODE",
        };
        std::env::var(variable).expect("source .ci/peers/pod.sh")
    }

    /// Alice, who owns the pod that tests use, then Bob and Carol.
    pub fn people(self) -> [&'static Person; 3] {
        match self {
            Self::Wac => [&ALICE, &BOB, &CAROL],
            Self::Acp => AT_ACP.each_ref(),
            Self::Node => AT_NODE.each_ref(),
        }
    }
}

on_every_server!(each_person_is_known_and_only_alice_has_access);

fn each_person_is_known_and_only_alice_has_access(server: PodServer) {
    let [_, bob, carol] = server.people();
    let agent = super::agent::PodAgent::on(server, "known");
    let note = agent.note("a.txt");
    agent.ask(&format!("read {note}")).exits(0).on_stdout("private");
    let statuses = [bob.status(&note), carol.status(&note), super::people::public_status(&note)];
    assert_eq!(statuses, [403, 403, 401]);
    let mut host = agent.host();
    assert_eq!(host.call("read", serde_json::json!({"target": note}))["content"], "private");
    host.close();
}
