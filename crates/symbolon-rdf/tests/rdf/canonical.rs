//! Properties and limits of canonicalization.

use fastrand::Rng;
use symbolon_rdf::{Digest, Limit, Limits, canonicalize};

use crate::generate::{disguised, statements};
use crate::{canonical, canonical_dataset, on_small_stack, repeated, turtle};

#[test]
fn labels_and_order_never_matter_but_each_triple_does() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..400 {
        let mut lines = statements(&mut rng, false);
        let expected = canonical_dataset(&lines.concat());
        assert_eq!(canonical_dataset(&disguised(&mut rng, &lines)), expected);
        assert_eq!(canonical_dataset(&expected), expected);
        assert_eq!(canonical(&turtle(&lines.concat().repeat(2))), expected);
        let changed = rng.usize(..lines.len());
        lines[changed] = "_:n0_ <urn:x:other> _:n1_ .\n".to_owned();
        assert_ne!(canonical_dataset(&lines.concat()), expected);
    }
}

#[test]
fn lines_are_in_code_point_order_with_canonical_escapes() {
    let graph = turtle(r#":s :p "\U00010000", "\uFB01", "\uFFFF\u0001\t", "x"@EN-gb ."#);
    let objects = [r#""\uFFFF\u0001\t""#, r#""x"@en-gb"#, "\"\u{FB01}\"", "\"\u{10000}\""];
    assert_eq!(canonical(&graph), objects.map(|o| format!("<urn:x:s> <urn:x:p> {o} .\n")).concat());
}

#[test]
fn symmetry_ends_in_a_named_limit() {
    let clique = repeated(144, |n| format!("_:n{} :p _:n{} .", n / 12, n % 12));
    let tree = repeated(1364, |n| format!("_:n{} :p _:n{} .", n / 4, n + 1));
    let list = format!(":s :p ({}) .", "1 ".repeat(5000));
    let mut limits = Limits::peer();
    (limits.steps, limits.steps_per_triple) = (500_000, 0);
    for text in [clique, tree, list] {
        let overrun = on_small_stack(|| canonicalize(&turtle(&text), &limits)).unwrap_err();
        assert_eq!(overrun.limit, Limit::CanonicalizationSteps);
    }
}

#[test]
fn five_hundred_similar_shapes_meet_no_limit() {
    let each =
        |shape: &dyn Fn(usize) -> String| repeated(500, |n| format!(":s :property {} .", shape(n)));
    for text in [
        each(&|n| format!("[ :path :p{n} ; :minCount 1 ; :in (1 2 3) ]")),
        each(&|_| "[ :path :p ; :or ([ :class :A ] [ :class :B ]) ]".to_owned()),
        format!(
            "[] :property {} [] .",
            repeated(500, |n| format!("[ :path :p{n} ; :node [ :in (1 2) ] ],"))
        ),
        format!(":s :or ({}) .", repeated(500, |n| format!("[ :path :p{n} ]"))),
    ] {
        let graph = turtle(&text);
        assert_eq!(canonicalize(&graph, &Limits::peer()).unwrap().lines().count(), graph.len());
    }
}

#[test]
fn a_digest_has_one_spelling() {
    let text = Digest::of_bytes("").to_string();
    assert_eq!(text, "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    for bad in [&text[7..], &text[..70], &text.replace('e', "E"), &text.replace("256", "384")] {
        assert!(bad.parse::<Digest>().is_err(), "{bad}");
    }
}
