//! `symbolon init`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Sandbox, repository};

fn files_in(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    let mut pending = vec![folder.to_owned()];
    while let Some(path) = pending.pop() {
        if path.is_file() {
            let name = path.strip_prefix(folder).unwrap().to_owned();
            files.insert(name, fs::read_to_string(&path).unwrap());
        } else if !path.ends_with(".state") {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        }
    }
    files
}

#[test]
fn writes_every_file_of_the_example() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "new/agent"]).exits(0);
    assert_eq!(files_in(&sandbox.path("new/agent")), files_in(&repository("examples/pizzeria")));
}

#[test]
fn a_clash_leaves_the_folder_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("a/deployments.ttl", "mine");
    sandbox.run(&["init", "a"]).exits(2).says("deployments.ttl already exists");
    assert_eq!(files_in(&sandbox.path("a")), [("deployments.ttl".into(), "mine".into())].into());
}

#[test]
fn the_suggested_command_quotes_the_folder() {
    Sandbox::new().run(&["init", "Zoë's $agent"]).exits(0).says(r"--local 'Zoë'\''s $agent' ");
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        Sandbox::new().run(&["completions", shell]).exits(0).says("receipts").says("attach");
    }
}
