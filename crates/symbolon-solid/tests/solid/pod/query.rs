//! Query.

use symbolon_agent::CallErrorKind::{Limit, Unsupported};

use super::*;

fn search(path: &str, filters: &[(&str, &str)]) -> Call {
    call(
        filters
            .iter()
            .fold(intent(Action::Query, path), |it, (key, value)| it.with_parameter(*key, *value)),
    )
}

#[tokio::test]
async fn filters_are_compared_as_terms_in_the_members_that_policy_allows() {
    let pod = MockPod::new();
    let books = r#"PREFIX s: <https://schema.org/>
        <#a> a s:Book ; s:name "Dune"@en ; s:offers [ s:price 9 ] . <#b> a s:Book ; s:name "\" } #" ."#;
    pod.put("notes/books", "text/turtle", books);
    pod.put("notes/hidden", "text/turtle", books);
    for (filters, expected) in [
        (&[("type", "Book")][..], &["#a", "#b"][..]),
        (&[("type", "https://schema.org/Book"), ("https://schema.org/name", "Dune")], &["#a"]),
        (&[("name", "\" } #")], &["#b"]),
        (&[("name", "Dun")], &[]),
        (&[("price", "9")], &[""]),
        (&[("type", "Book"), ("limit", "1")], &["#a"]),
    ] {
        let reply = pod.run(search("notes/", filters)).await.unwrap();
        let found = reply.values.iter().map(|iri| iri.as_str().replace(&url("notes/books"), ""));
        assert_eq!(Vec::from_iter(found), expected, "{filters:?}");
    }
    let reply = pod.run(search("notes/books", &[("name", "Dune")])).await.unwrap();
    assert!(str::from_utf8(reply.attachment.unwrap().bytes()).unwrap().contains("price"));
    assert!(pod.requests().iter().all(|request| !request.uri().path().contains("hidden")));
    pod.refuses(search("notes/a.txt", &[]), Unsupported, "not RDF").await;
}

#[tokio::test]
async fn text_is_found_in_literals_and_in_plain_documents() {
    let pod = MockPod::new();
    pod.put("notes/pets", "text/turtle", r#"<#a> <#says> "Two CATS" . <#cats> <#says> "dogs" ."#);
    pod.put("notes/shopping", "text/markdown", "Food for the cats");
    pod.put("notes/photo", "image/png", "cats");
    let reply = pod.run(search("notes/", &[("text", "Cats")])).await.unwrap();
    let mut found = Vec::from_iter(reply.values.iter().map(|iri| iri.as_str().to_owned()));
    found.sort();
    assert_eq!(found, [url("notes/pets") + "#a", url("notes/shopping")]);
}

#[tokio::test]
async fn too_many_members_are_refused_before_any_is_fetched() {
    let pod = MockPod::new();
    (0..500).for_each(|n| pod.put(&format!("notes/{n}"), "text/turtle", ""));
    pod.refuses(search("notes/", &[]), Limit, "500 documents").await;
    assert_eq!(pod.requests().len(), 1);
}
