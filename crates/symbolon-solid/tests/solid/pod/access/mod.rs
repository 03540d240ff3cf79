//! Grant, revoke and review.

mod acp;
mod outside;
mod review;
mod wac;

use symbolon_protocol::Mode;

use super::*;

const NOTE: &str = "notes/a.txt";

fn change(action: Action, path: &str, agent: &str, modes: &[Mode]) -> Call {
    call(
        intent(action, path)
            .with_recipient(NamedNode::new(agent).unwrap())
            .with_modes(modes.to_vec()),
    )
}

fn grant(path: &str, agent: &str, modes: &[Mode]) -> Call {
    change(Action::Grant, path, agent, modes)
}

fn revoke(path: &str, agent: &str, modes: &[Mode]) -> Call {
    change(revoke_action(), path, agent, modes)
}

fn for_everyone(action: PodAction, path: &str, modes: &[Mode]) -> Call {
    call(intent(action.action(), path).with_modes(modes.to_vec()))
}

fn dry_run(mut call: Call) -> Call {
    call.dry_run = true;
    call
}

/// The lines of a review, with the pod's and the people's URLs cut short.
fn lines(reply: &Reply) -> Vec<String> {
    let text = reply.attachment.as_ref().map(|it| str::from_utf8(it.bytes()).unwrap());
    let text = text.unwrap_or_default().replace(ROOT, "/").replace("https://id.example/", "");
    text.lines().map(str::to_owned).collect()
}

impl MockPod {
    async fn review(&self, path: &str) -> Reply {
        self.run(call(intent(PodAction::ACCESS.action(), path))).await.unwrap()
    }

    /// Who has access, apart from Alice.
    async fn others(&self, path: &str) -> Vec<String> {
        let mut lines = lines(&self.review(path).await);
        lines.retain(|line| !line.starts_with("alice"));
        lines
    }
}
