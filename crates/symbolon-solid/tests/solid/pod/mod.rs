//! The pod binding, against a pod in memory.

mod access;
mod guards;
mod intercept;
mod mock;
mod query;
mod resources;
mod search;
mod subscribe;
mod transfer;
mod versions;

use std::sync::Arc;

use symbolon_agent::{Attachment, Binding, Call, CallError, CallErrorKind, Replies, Reply};
use symbolon_protocol::{Action, Intent, Limits, PinnedProtocol};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};
use symbolon_solid::{PodAction, PodBinding, revoke_action, revoke_protocol};

use self::mock::MockPod;

const ROOT: &str = "https://pod.example/alice/";
const ALICE: &str = "https://id.example/alice";
const BOB: &str = "https://id.example/bob";
const CAROL: &str = "https://id.example/carol";

fn url(path: &str) -> String {
    if path.contains("://") { path.to_owned() } else { format!("{ROOT}{path}") }
}

fn intent(action: Action, path: &str) -> Intent {
    let id = NamedNode::new("urn:example:1").unwrap();
    Intent::new(id, action).with_target(NamedNode::new(url(path)).unwrap())
}

fn with_text(action: Action, path: &str, text: &str) -> Call {
    call(intent(action, path).with_parameter("text", text))
}

fn attached(action: Action, path: &str, media_type: &str, bytes: &[u8]) -> Call {
    let mut call = call(intent(action, path));
    call.attachment = Some(Attachment::new(bytes.to_vec(), media_type));
    call
}

/// A call whose policy allows everything but what has "hidden" in its name.
fn call(intent: Intent) -> Call {
    let protocol = match intent.action() {
        action if *action == revoke_action() => revoke_protocol(),
        action => PodAction::of(action)
            .map_or_else(|| PinnedProtocol::for_action(action.clone()), |it| it.protocol()),
    };
    let mut call = Call::new(protocol.unwrap().admit_intent(&intent, &Limits::peer()).unwrap());
    call.scope =
        Arc::new(|_: &Action, target: NamedNodeRef<'_>| !target.as_str().contains("hidden"));
    call
}

impl MockPod {
    fn binding(&self) -> PodBinding {
        PodBinding::new(&ROOT.parse().unwrap(), Arc::new(self.clone())).unwrap()
    }

    async fn run(&self, call: Call) -> Result<Reply, CallError> {
        intercept::run_on(&self.binding(), call).await
    }

    /// Asserts that the call fails in this way, and that nothing was changed.
    async fn refuses(&self, call: Call, kind: CallErrorKind, said: &str) {
        let before = self.snapshot();
        let error = self.run(call).await.unwrap_err();
        assert!(error.to_string().contains(said), "no {said:?} in: {error}");
        assert_eq!(error.kind(), kind, "{error}");
        assert_eq!(self.snapshot(), before);
    }
}
