//! Agreement with npm rdf-canonize, which peers hash with.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;

use crate::{canonical_dataset, generate};

fn rdf_canonize(datasets: &[String]) -> Vec<String> {
    let driver = std::env::var("SYMBOLON_CANONIZE").expect("source .ci/peers/canonize.sh first");
    let mut node = Command::new("node");
    let mut node = node.arg(driver).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    node.stdin.take().unwrap().write_all(&serde_json::to_vec(datasets).unwrap()).unwrap();
    serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
#[ignore = "needs npm rdf-canonize"]
fn generated_datasets_have_the_same_canonical_form() {
    let mut rng = Rng::with_seed(3);
    let datasets: Vec<_> =
        (0..6000).map(|n| generate::statements(&mut rng, n % 2 == 1).concat()).collect();
    let theirs = rdf_canonize(&datasets);
    assert_eq!(theirs.len(), datasets.len());
    let differ = |(dataset, theirs): &(&String, String)| canonical_dataset(dataset) != *theirs;
    let differing: Vec<_> = datasets.iter().zip(theirs).filter(differ).map(|(d, _)| d).collect();
    let shortest = differing.iter().min_by_key(|dataset| dataset.len());
    assert!(differing.is_empty(), "{} differ, such as\n{}", differing.len(), shortest.unwrap());
}
