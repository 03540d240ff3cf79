//! Finding receipts by the index, a page at a time.

use futures::future::join_all;
use symbolon_runtime::ledger::{Entry, Ledger, ReceiptFilter};
use symbolon_runtime::receipt::{Draft, Outcome};

use super::support::*;

on_both_databases!(pages_hold_each_match_once_the_latest_first);

const DEEP: &str = "https://pod.example/a/b/c/d/e/f/g/h/i/";

fn draft(number: usize) -> Draft {
    let mut draft = Draft::new("urn:example:agent");
    draft.caller(["alice", "bob"][number % 2]).message_id(format!("m{}", number / 2));
    match number % 5 {
        0 => draft.action("query").target("https://pod.example/notes/").sources(
            (0..number % 15).map(|member| format!("https://pod.example/notes/{member}.ttl")),
        ),
        1 => draft.action("read").target("https://pod.example/notes/7.ttl"),
        2 => draft.action("read").target("https://pod.example/notes-old/7.ttl"),
        3 => draft.action("read").target(format!("{DEEP}{}/x", number % 2)),
        _ => &mut draft,
    };
    draft
}

async fn all_pages(ledger: &Ledger, filter: &ReceiptFilter) -> Vec<String> {
    let (mut ids, mut before) = (Vec::new(), None);
    loop {
        let page = ledger.receipt_page(filter, before.as_deref(), 25).await.unwrap();
        assert!(page.summaries.len() == 25 || page.next.is_none());
        ids.extend(page.summaries.into_iter().map(|summary| summary.id));
        before = page.next;
        if before.is_none() {
            return ids;
        }
    }
}

async fn pages_hold_each_match_once_the_latest_first(place: Place) {
    let ledger = place.open().await;
    let drafts: Vec<_> = (0..150).map(draft).collect();
    let writes = drafts.iter().enumerate().map(|(number, draft)| {
        let denied = Outcome::Error { code: "denied".into(), message: "no".into() };
        let outcome = if number % 7 == 0 { denied } else { Outcome::Completed };
        ledger.record(Entry::new(draft.sign(outcome, &KEY).unwrap(), "").drafted_as(draft))
    });
    join_all(writes).await.into_iter().for_each(Result::unwrap);

    type Case = (fn(&mut ReceiptFilter), fn(usize) -> bool);
    let cases: [Case; 9] = [
        (|_| (), |_| true),
        (|it| it.message_id = Some("m3".into()), |n| n / 2 == 3),
        (|it| it.outcome = Some("denied".into()), |n| n % 7 == 0),
        (|it| it.outcome = Some("completed".into()), |n| n % 7 != 0),
        (|it| it.within = Some("HTTPS://pod.example/%6Eotes".into()), |n| n % 5 < 2),
        (|it| it.within = Some("https://pod.example/".into()), |n| n % 5 < 4),
        (|it| it.within = Some(format!("{DEEP}1/")), |n| n % 10 == 3),
        (
            |it| it.target = Some("https://pod.example/notes/7.ttl".into()),
            |n| n % 5 == 1 || n % 15 == 10,
        ),
        (|it| (it.caller, it.action) = (Some("bob".into()), Some("query".into())), |n| n % 10 == 5),
    ];
    // The second round has the index that the migration of an older ledger leads to.
    for _ in 0..2 {
        for (choose, is_wanted) in cases {
            let mut filter = ReceiptFilter::default();
            choose(&mut filter);
            let wanted = (0..drafts.len()).rev().filter(|n| is_wanted(*n)).map(|n| drafts[n].id());
            assert_eq!(all_pages(&ledger, &filter).await, Vec::from_iter(wanted), "{filter:?}");
        }
        place
            .execute("DELETE FROM receipt_keys; INSERT INTO unindexed SELECT id FROM receipts")
            .await;
    }
    ledger.receipt_page(&ReceiptFilter::default(), Some("no id"), 1).await.unwrap_err();
}
