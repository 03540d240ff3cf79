//! Requests with paths and names in place of URLs.

use symbolon_protocol::words::{Cause, Grade, Grammar, NameError, Names};

use super::{assert_reads, expand, protocol, summary};

fn names() -> Names {
    let known =
        [("Bob", "$B"), ("Will", "https://id.example/will"), ("shopping list", "/plan.ttl")];
    let names = Names::new().with_root("https://alice.example/docs").unwrap();
    known.iter().fold(names, |names, (name, iri)| names.with_name(name, &expand(iri)).unwrap())
}

fn grammar() -> Grammar {
    Grammar::new().with_names(names())
}

#[test]
fn paths_and_names_become_full_iris() {
    for (text, expected, grade) in [
        ("let Bob read /plan.ttl", "grant $D $B Read", Grade::Exact),
        ("give BOB write access to /plan.ttl.", "grant $D $B Write", Grade::Exact),
        ("let Will read /", "grant $C https://id.example/will Read", Grade::Exact),
        ("what's in /notes/?", "list $Cnotes/", Grade::Exact),
        (
            "delete \"/Crème brûlée #2.txt\"",
            "delete $CCr%C3%A8me%20br%C3%BBl%C3%A9e%20%232.txt",
            Grade::Exact,
        ),
        ("read /a%20b.txt", "read $Ca%20b.txt", Grade::Exact),
        ("add \"/usr/bin\" to my shopping list", "append $D text=/usr/bin", Grade::Exact),
        ("add call Bob to my Shopping  List", "append $D text=call Bob", Grade::Likely),
        ("Hi Bob, will you read $E", "read $E", Grade::Exact),
        ("delete the shopping list", "delete $D", Grade::Likely),
        ("delete the shopping list at $E", "delete $E", Grade::Likely),
        ("delete plan.ttl", "delete $D", Grade::Likely),
        ("open notes/a.txt", "read $Cnotes/a.txt", Grade::Likely),
        ("make a new folder called recipes", "create $Crecipes/", Grade::Likely),
        ("whats in my pod", "list $C", Grade::Likely),
    ] {
        let reading = grammar().read(&expand(text));
        assert_eq!(summary(&reading), expand(expected), "{text}: {reading:?}");
        assert_eq!(reading.into_result().unwrap().grade(), grade, "{text}");
    }
    let revocation = protocol("urn:symbolon:vocab:RevokeAction", 1, r#"skos:altLabel "revoke""#);
    let revoke = "urn:symbolon:vocab:RevokeAction $D $B";
    assert_reads(
        &grammar().with_protocol(&revocation),
        &[("revoke Bob's access to /plan.ttl", revoke)],
    );
}

#[test]
fn no_path_leaves_the_root_or_stands_without_one() {
    for path in
        ["/../x.txt", "/a/%2e%2e/x.txt", "\"/a/../b c.txt\"", "//b.example/x", "/a%2Fb", "../x.txt"]
    {
        assert_eq!(grammar().read(&format!("delete {path}")).intent(), None, "{path}");
    }
    let reason = Grammar::new().read("delete /a.txt").into_result().unwrap_err();
    assert!(reason.to_string().contains("no root is known"), "{reason}");
}

#[test]
fn an_unknown_name_is_refused_with_the_known_ones() {
    let reading = grammar().read("let Dave read /plan.ttl");
    assert_eq!(summary(&reading), "refused");
    let reason = reading.into_result().unwrap_err();
    assert_eq!((reason.cause(), reason.words()), (Cause::UnknownName, "Dave"));
    assert!(reason.to_string().ends_with("Bob, shopping list, Will"), "{reason}");
    let done = grammar().complete(reason.missing().unwrap(), "bob");
    assert_eq!(summary(&done), expand("grant $D $B Read"));
}

#[test]
fn a_root_or_a_name_that_cannot_be_used_is_an_error() {
    for root in ["notes/", "urn:a:b", "https://a.example/?x", "https://"] {
        assert!(matches!(Names::new().with_root(root), Err(NameError::Root(_))), "{root}");
    }
    assert!(matches!(names().with_name("", "urn:a:b"), Err(NameError::Name(_))));
    assert!(matches!(names().with_name("BOB", "urn:a:b"), Err(NameError::Repeated(_))));
    assert!(matches!(Names::new().with_name("notes", "/notes/"), Err(NameError::Iri(_))));
}
