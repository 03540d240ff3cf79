//! Files that are larger than the agent reads whole.

use std::fs;

use super::agent::PodAgent;

/// Bytes that repeat at no chunk's length.
pub fn photo(bytes: usize) -> Vec<u8> {
    let mut photo = Vec::from_iter((0..=250).rev()).repeat(bytes / 251 + 1);
    photo.truncate(bytes);
    photo
}

#[test]
#[ignore = "needs a pod"]
fn a_phone_s_photo_goes_up_and_down_by_default_and_a_larger_file_is_refused_by_name() {
    let agent = PodAgent::new("photo");
    let (url, content) = (agent.url("photo.jpg"), photo(26_000_000));
    agent.sandbox.write("photo.jpg", &content).write("film.mp4", photo(40_000_000));
    agent.ask_with(&format!("create {url}"), &["--attach", "photo.jpg"]).exits(0);
    let read = agent.result(&format!("read {url}"), &["--output", "back.jpg"]);
    assert_eq!((&read["mediaType"], &read["bytes"]), (&"image/jpeg".into(), &26_000_000.into()));
    assert!(fs::read(agent.sandbox.path("back.jpg")).unwrap() == content);
    agent.ask(&format!("read {url}")).exits(0).on_stderr("--output");

    let film = format!("create {}", agent.url("film.mp4"));
    agent.ask_with(&film, &["--attach", "film.mp4"]).exits(3).on_stderr("file_bytes");
    // RDF is parsed before it is stored, so it has the limit of what is read whole.
    let as_rdf = ["--attach", "photo.jpg", "--media-type", "text/turtle"];
    let graph = format!("create {}", agent.url("graph.ttl"));
    agent.ask_with(&graph, &as_rdf).exits(3).on_stderr("bytes of data");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a pod"]
fn a_file_of_100_mb_passes_through_an_agent_whose_memory_does_not_grow() {
    let agent = PodAgent::new("film");
    agent.configure("[limits]\nfile_bytes = 110_000_000\ncall_timeout = '10m'");
    agent.configure("[outbound]\ntimeout = '10m'");
    agent.allow("remote", "capabilities = ['copy']");
    let (server, content) = (agent.serve(), photo(100_000_000));
    agent.sandbox.write("film.mp4", &content);
    let ask = |words: String, flags: &[&str]| {
        let remote = ["ask", "--agent", &server.url, "--token-file", "token", "--timeout", "10m"];
        agent.sandbox.run(&[&remote[..], &[&words], flags].concat()).exits(0)
    };
    let (film, copy) = (agent.url("film.mp4"), agent.url("copy.mp4"));
    ask(format!("read {}", agent.note("note.txt")), &[]);
    let before = server.peak_memory();

    ask(format!("create {film}"), &["--attach", "film.mp4"]);
    ask(format!("copy {film} to {copy}"), &["--yes"]);
    ask(format!("read {copy}"), &["--output", "back.mp4"]);
    assert!(fs::read(agent.sandbox.path("back.mp4")).unwrap() == content);
    let growth = server.peak_memory() - before;
    println!("{} MB more", growth / 1_000_000);
    assert!(growth < 30_000_000, "{growth} bytes");

    let open = fs::read_dir(format!("/proc/{}/fd", server.process.id())).unwrap();
    let sizes = open.filter_map(|file| fs::metadata(file.ok()?.path()).ok()).map(|it| it.len());
    assert!(sizes.max() < Some(100_000_000), "a temporary file is still open");
    for url in [film, copy] {
        ask(format!("delete {url}"), &[]);
    }
}
