//! What a waiting request must not give away, or leave behind.

use symbolon_agent::Attachment;
use symbolon_runtime::engine::State;
use symbolon_runtime::wire::ErrorCode;

use super::*;

fn summary(outcome: &Outcome) -> &str {
    outcome.replies().next().unwrap().summary.as_deref().unwrap()
}

#[tokio::test]
async fn a_private_read_runs_once_when_its_caller_collects_it() {
    let office = Office::new();
    let agent = office.agent([with_approval(&["list", "read"]).within([NOTES])]).await;
    let list = || Body::Words(format!("list {NOTES}"));
    let approved = approve(&agent, &waiting(&agent, "m", list()).await).await;
    assert_eq!((approved.receipt, office.calls().len()), (None, 0));

    // The approval reaches the container's members, and no other action.
    assert_eq!(summary(&agent.call(bot(), "m", list()).await.unwrap()), "eggs; may read: false");
    let again = agent.call(bot(), "m", list()).await.unwrap();
    assert_eq!((again.state, again.replies().count()), (State::Completed, 0));
    assert_eq!(office.receipt(&again).await.words, Some(format!("list {NOTES}")));
    assert_eq!(office.calls(), ["list"]);
}

#[tokio::test]
async fn neither_a_dry_run_nor_its_failure_tells_what_only_approval_would() {
    let office = Office::new();
    let agent = office.agent([with_approval(&["read", "update"])]).await;
    for action in [Action::Read, Action::Update] {
        let (name, mut request) = (action.to_string(), pinned(intent(action.clone(), NOTE)));
        request.dry_run = true;
        let tried = agent.call(bot(), &format!("try {name}"), request).await.unwrap();
        assert!(summary(&tried).starts_with("The request would wait"), "{tried:?}");

        let missing = pinned(intent(action, MISSING));
        let shown = waiting(&agent, &name, missing.clone()).await;
        assert!(shown.review.as_ref().unwrap().dry_run.summary.contains("no such note"));
        approve(&agent, &shown).await;
        assert!(
            sentence(&agent.call(bot(), &name, missing).await.unwrap()).contains("no such note")
        );
    }
    let reader = office.agent([freely(&["read"]), with_approval(&["update"])]).await;
    let told = reader.call(bot(), "told", pinned(intent(Action::Update, MISSING))).await.unwrap();
    assert_eq!((told.error(), office.calls().len()), (Some(ErrorCode::NotConforming), 0));
}

#[tokio::test]
async fn a_secret_is_never_shown_and_no_file_keeps_it_or_an_attachment_afterwards() {
    let (office, marker) = (Office::new(), "hunter2-0a1b2c3d");
    let is_stored = || {
        let files = std::fs::read_dir(office.state.path()).unwrap().map(|it| it.unwrap().path());
        let mut contents = files.filter_map(|file| std::fs::read(file).ok());
        contents.any(|bytes| bytes.windows(marker.len()).any(|it| it == marker.as_bytes()))
    };
    let agent = office.agent([with_approval(&["login", "update"])]).await;
    let json = json!({"pin": marker, "user": "ann"}).to_string();
    let login = waiting(&agent, "login", JsonPart::new(&json).under(*logins().hash())).await;
    assert_eq!(login.sentence, r#"bot asks to use login with pin "(secret)" and user "ann"."#);
    assert!(!json!(login).to_string().contains(marker));
    let mut update = pinned(intent(Action::Update, NOTE));
    update.attachment = Some(Attachment::new(marker.repeat(5000), "text/plain"));
    let update = waiting(&agent, "update", update).await;
    agent.shutdown().await;
    assert!(is_stored());

    let agent = office.agent([with_approval(&["login", "update"])]).await;
    approve(&agent, &login).await;
    agent.approvals().deny(&alice(), &update.id, None).await.unwrap();
    agent.shutdown().await;
    assert_eq!((office.calls(), is_stored()), (vec![json], false));
}
