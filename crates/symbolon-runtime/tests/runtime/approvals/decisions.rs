//! From waiting to the end.

use std::time::Duration;

use symbolon_agent::Attachment;
use symbolon_rdf::Digest;
use symbolon_runtime::engine::{
    ApprovalError, ApprovalQuery, ApprovalSettings, ApprovalState, Approvals, State,
};
use symbolon_runtime::wire::ErrorCode;

use super::*;

const LONG: Duration = Duration::from_secs(120);

fn update(text: &'static str) -> Request {
    let mut request = pinned(intent(Action::Update, NOTE));
    request.attachment = Some(Attachment::new(text, "text/plain"));
    request
}

#[tokio::test]
async fn an_approved_request_runs_once_after_a_restart_and_its_receipt_says_who_decided() {
    let office = Office::new();
    let agent = office.agent([with_approval(&["update"])]).await;
    let first = agent.call(bot(), "m", update("oat milk")).await.unwrap();
    assert_eq!(
        (first.state, first.error()),
        (State::AuthRequired, Some(ErrorCode::ApprovalRequired))
    );
    let id = &first.approval().unwrap().id;
    assert_eq!(
        first.approval().unwrap().url,
        Some(format!("https://office.example/approvals/{id}"))
    );
    agent.shutdown().await;

    let agent = office.agent([with_approval(&["update"])]).await;
    assert_eq!(agent.call(bot(), "m", update("oat milk")).await.unwrap(), first);
    let other = agent.call(bot(), "m", update("beer")).await.unwrap();
    assert_eq!(other.error(), Some(ErrorCode::Conflict));
    let shown = agent.approvals().get(id).await.unwrap();
    assert_eq!(shown.sentence, format!("bot asks to update <{NOTE}>, with 8 bytes of text/plain."));
    let change = shown.review.clone().unwrap().dry_run.text_change.unwrap();
    assert_eq!((&*change.before, &*change.after, office.calls().len()), ("eggs", "oat milk", 0));

    assert_eq!(approve(&agent, &shown).await.outcome.as_deref(), Some("completed"));
    let ended = agent.call(bot(), "m", update("oat milk")).await.unwrap();
    assert_eq!((ended.state, &ended.task), (State::Completed, &first.task));
    assert_eq!((office.calls().len(), &**office.store.text.lock().unwrap()), (1, "oat milk"));
    assert_eq!(agent.approvals().get(id).await.unwrap().review, None);

    let receipt = office.receipt(&ended).await;
    assert_eq!((receipt.approved_by.as_deref(), receipt.rule), (Some("alice"), Some(1)));
    assert_eq!(
        (receipt.shown_digest, receipt.message_id.as_deref()),
        (Some(shown.digest), Some("m"))
    );
    assert!(
        receipt.shown.unwrap().contains("Dry run: It has 4 bytes.") && receipt.decided_at.is_some()
    );
    assert_eq!(receipt.request_attachment, Some(Digest::of_bytes("oat milk")));
    waiting(&agent, "again", update("oat milk")).await;
}

#[tokio::test]
async fn only_another_named_approver_decides_and_only_on_what_was_shown() {
    let office = Office::new();
    let agent = office.agent([with_approval(&["refund"])]).await;
    let (shown, other) =
        (waiting(&agent, "a", refund(1)).await, waiting(&agent, "b", refund(1)).await);
    let (approvals, id) = (agent.approvals(), &shown.id);
    for (approver, digest, error) in [
        (bot(), shown.digest, ApprovalError::OwnRequest("bot".into())),
        (Caller::named("eve"), shown.digest, ApprovalError::NotApprover("eve".into())),
        (alice(), other.digest, ApprovalError::OtherDigest),
    ] {
        assert_eq!(approvals.approve(&approver, id, &digest).await, Err(error));
    }
    assert_eq!(approvals.get("\0").await, Err(ApprovalError::NotFound("\0".into())));
    let mut query = ApprovalQuery::default();
    for (approver, count) in [(alice(), 2), (Caller::named("eve"), 0), (Caller::ANONYMOUS, 0)] {
        query.approver = Some(approver);
        assert_eq!(approvals.list(&query).await.unwrap().len(), count);
    }
    assert_eq!(office.calls().len(), 0);
}

#[tokio::test]
async fn denial_cancellation_and_expiry_are_final_and_leave_a_receipt() {
    let office = Office::new();
    let agent = office.agent([with_approval(&["refund"])]).await;
    let denied = waiting(&agent, "denied", refund(1)).await;
    agent.approvals().deny(&alice(), &denied.id, Some("too much")).await.unwrap();
    let cancelled = waiting(&agent, "cancelled", refund(1)).await;
    let task = agent.call(bot(), "cancelled", refund(1)).await.unwrap().task;
    assert!(agent.cancel(&alice(), &task).await.is_err());
    assert_eq!(agent.cancel(&bot(), &task).await.unwrap().state, State::Canceled);

    let mut settings = ApprovalSettings::default();
    settings.expiry = Duration::from_millis(1);
    let hasty = office.builder([with_approval(&["refund"])]).approvals(settings);
    let expired = waiting(&hasty.build().await.unwrap(), "expired", refund(1)).await;
    tokio::time::sleep(Duration::from_millis(5)).await;

    let lenient = office.agent([with_approval(&["refund"]), freely(&["refund"])]).await;
    for (shown, state, outcome, says) in [
        (
            denied,
            ApprovalState::Denied,
            "denied",
            "denied by alice, and nothing was done. The reason: too much",
        ),
        (cancelled, ApprovalState::Canceled, "canceled", "cancelled"),
        (expired, ApprovalState::Expired, "denied", "expired"),
    ] {
        let late = agent.approvals().approve(&alice(), &shown.id, &shown.digest).await;
        assert_eq!(late, Err(ApprovalError::Decided(state)));
        let ended = lenient.call(bot(), &shown.message_id, refund(1)).await.unwrap();
        assert!(ended.state.is_final() && sentence(&ended).contains(says), "{ended:?}");
        let receipt = office.receipt(&ended).await;
        assert_eq!((&*receipt.summary.outcome, receipt.approval), (outcome, Some(shown.id)));
        assert_eq!(receipt.denied_by.is_some(), state == ApprovalState::Denied);
        assert!(receipt.approved_by.is_none() && receipt.request.is_some());
    }
    assert_eq!(office.calls().len(), 0);
}

#[tokio::test]
async fn a_target_that_has_changed_since_the_dry_run_is_left_alone() {
    let office = Office::new();
    let agent = office.agent([with_approval(&["update"])]).await;
    let shown = waiting(&agent, "m", update("oat milk")).await;
    *office.store.text.lock().unwrap() = "eggs and ham".into();
    assert_eq!(approve(&agent, &shown).await.outcome.as_deref(), Some("conflict"));
    assert_eq!(office.calls().len(), 0);
}

#[tokio::test]
async fn policy_is_checked_again_when_a_decision_from_elsewhere_is_carried_out() {
    for (later, outcome) in [
        (with_approval(&["refund"]), "completed"),
        (with_approval(&["login"]), "denied"),
        (freely(&["refund"]).approvers(["carol"]), "denied"),
    ] {
        let office = Office::new();
        let agent = office.agent([with_approval(&["refund"])]).await;
        let shown = waiting(&agent, "m", refund(1)).await;
        agent.shutdown().await;
        let approvals = Approvals::in_ledger(office.ledger().await);
        approvals.approve(&alice(), &shown.id, &shown.digest).await.unwrap();

        let _agent = office.agent([later]).await;
        let ended = approvals.wait_for_end(&shown.id, LONG).await.unwrap();
        assert_eq!(ended.outcome.as_deref(), Some(outcome));
        assert_eq!(office.calls().len(), usize::from(outcome == "completed"));
    }
}

#[tokio::test]
async fn a_callers_waiting_requests_are_bounded_even_when_they_come_at_once() {
    let (office, mut settings) = (Office::new(), ApprovalSettings::default());
    settings.waiting_per_caller = 3;
    let rule = Rule::public(["refund"]).approvers(["alice"]);
    let agent = office.builder([rule]).approvals(settings).build().await.unwrap();
    let ask =
        async |number: usize| agent.call(bot(), &number.to_string(), refund(1)).await.unwrap();
    let outcomes = futures::future::join_all((0..8).map(ask)).await;
    let refused = outcomes.iter().position(|it| it.error() == Some(ErrorCode::Limit)).unwrap();
    let waiting: Vec<_> = outcomes.iter().filter(|it| it.approval().is_some()).collect();
    assert_eq!(waiting.len(), 3);
    agent.cancel(&bot(), &waiting[0].task).await.unwrap();
    assert!(ask(refused).await.approval().is_some());

    let anonymous = agent.call(Caller::ANONYMOUS, "m", refund(2)).await.unwrap();
    let shown = agent.approvals().get(&anonymous.approval().unwrap().id).await.unwrap();
    approve(&agent, &shown).await;
    assert_eq!(office.calls(), [r#"{"amount":2}"#]);
}
