//! Single readings: synonyms, addresses, parameters, reasons, ids and limits.

use symbolon_protocol::words::{Cause, Grammar, Reason};

use super::{assert_reads, expand};

fn reason(text: &str) -> Reason {
    Grammar::new().parse(&expand(text)).into_result().unwrap_err()
}

#[test]
fn every_synonym_of_solid_a2a_is_read() {
    let synonyms = [
        ("read $D", "read,get,fetch,retrieve,view,open,download"),
        ("create $D", "create,write,put,add,upload,store,save"),
        ("update $D", "update,modify,change,edit,patch,replace"),
        ("append $D", "append,add to,log,post to"),
        ("delete $D", "delete,remove,erase,destroy"),
        ("list $D", "list,enumerate,browse"),
        ("subscribe $D", "subscribe,watch,notify"),
        ("query $D", "query,search,find,look up"),
    ];
    for (expected, verbs) in synonyms {
        for verb in verbs.split(',') {
            assert_reads(&Grammar::new(), &[(&format!("{verb} $D"), expected)]);
        }
    }
    for verb in ["share", "grant", "give-access", "authorize"] {
        assert_reads(&Grammar::new(), &[(&format!("{verb} $D to $B"), "grant $D $B Read")]);
    }
}

#[test]
fn what_solid_a2a_misreads_is_read_rightly() {
    assert_reads(
        &Grammar::new(),
        &[
            ("do not delete $D", "refused"),
            ("should I delete $D?", "refused"),
            ("delete $D if it is empty", "refused"),
            ("read $D and delete $E", "refused"),
            ("read https://a.example/delete/x", "read https://a.example/delete/x"),
            ("grant $B read access to $D", "grant $D $B Read"),
            ("share read but not write access to $D with $B", "grant $D $B Read"),
            ("delete https://a.example/bob's-notes", "delete https://a.example/bob's-notes"),
        ],
    );
}

#[test]
fn an_address_is_taken_whole_or_not_at_all() {
    assert_reads(
        &Grammar::new(),
        &[
            ("read HTTPS://A.Example/X", "read HTTPS://A.Example/X"),
            ("read http://[::1]:3000/x.", "read http://[::1]:3000/x"),
            (
                "read https://a.example/?u=https://b.example/",
                "read https://a.example/?u=https://b.example/",
            ),
            ("read https://a.example/😀.ttl", "read https://a.example/😀.ttl"),
            ("\u{feff}read $D\r\n", "read $D"),
            ("delete <https://a.example/x.>", "delete https://a.example/x."),
            ("delete https://a.example/x/..", "delete https://a.example/x/.."),
            ("**delete $D**", "delete $D"),
            ("delete $D—thanks", "delete $D"),
            (
                "let did:web:bob.example read urn:uuid:1",
                "grant urn:uuid:1 did:web:bob.example Read",
            ),
            ("delete \"https://a.example/x.\"", "unknown"),
            ("delete \"https://a.example/my notes\"", "unknown"),
            ("delete https://a.example/my notes", "unknown"),
            ("delete https://a.example/{id}", "unknown"),
            ("delete https://a.example/bob's", "unknown"),
            ("delete https://a.example/\u{202e}txt.exe", "unknown"),
            ("delete [$D]($E)", "refused"),
            ("delete $D！", "unknown"),
            ("delete ../secret", "unknown"),
        ],
    );
}

#[test]
fn parameters_and_the_agent_are_kept_as_written() {
    assert_reads(
        &Grammar::new(),
        &[
            ("search $D for k=1 k=2 k=1", "query $D k=1 k=2 k=1"),
            ("search $D for max-price=1,5, a_b.c=x=y.", "query $D max-price=1,5 a_b.c=x=y"),
            (
                r#"append text="say \"no\", then stop" to $D"#,
                r#"append $D text=say "no", then stop"#,
            ),
            ("append text='don't' to $D", "append $D text=don't"),
            ("create $D with text=\"\"", "create $D text="),
            (
                "create $D with source=https://b.example/?a=1&b=2",
                "create $D source=https://b.example/?a=1&b=2",
            ),
            ("give $B read access to $D expires=Friday", "grant $D $B Read expires=Friday"),
            ("On behalf of $B, read $D", "read $D as $B"),
            ("append text=\"never closed to $D", "refused"),
            ("search $D for k=", "unknown"),
            ("search $D for k==v", "unknown"),
            ("search $D for k!=v", "unknown"),
            ("search $D for k>=1", "unknown"),
        ],
    );
}

#[test]
fn a_reason_names_the_words_that_stopped_the_reading() {
    for (text, cause, words) in [
        ("Please don’t delete $D", Cause::Negation, "don’t"),
        ("If you don't mind, delete $D unless it is new", Cause::Condition, "unless"),
        ("Delete $D tomorrow", Cause::Time, "tomorrow"),
        ("Download and erase $D", Cause::SeveralRequests, "and erase"),
        ("Should I delete $D", Cause::Question, "Should I"),
        ("Bob told me to delete $D", Cause::Report, "told"),
        ("Revoke everything on $D", Cause::Revocation, "Revoke"),
        ("Delete the header at $D", Cause::Part, "Delete the header"),
        ("please zap urn:a:b", Cause::Unrecognised, "zap urn:a:b"),
        ("Delete $D recursively", Cause::Unrecognised, "recursively"),
    ] {
        let reason = reason(text);
        assert_eq!((reason.cause(), reason.words()), (cause, words), "{text}");
        assert!(reason.to_string().contains(words));
    }
    assert!(!reason("read \u{1b}[2J $D").to_string().contains('\u{1b}'));
}

#[test]
fn the_id_follows_from_the_base_and_the_exact_text() {
    let id =
        |grammar: &Grammar, text| grammar.parse(text).intent().unwrap().id().as_str().to_owned();
    let based = Grammar::new().with_base("https://agent.example/intents").unwrap();
    let plain = id(&Grammar::new(), "read urn:a:b");
    let digest = plain.strip_prefix("urn:a2a:intent:").unwrap();
    assert_eq!(
        id(&based, "read urn:a:b"),
        format!("https://agent.example/intents#intent-{digest}")
    );
    assert_ne!(id(&Grammar::new(), "Read urn:a:b"), plain);
    assert!(Grammar::new().with_base("not a base").is_err());
}

#[test]
fn a_request_may_fill_the_limit_and_not_pass_it() {
    let padded = |length| format!("{:length$}", "read urn:a:b");
    assert!(Grammar::new().parse(&padded(16 * 1024)).intent().is_some());
    assert!(reason(&padded(16 * 1024 + 1)).is_limit());
}
