//! Signing in, and what keeps other sites and strangers out.

use std::net::TcpListener;

use super::client::Visitor;
use super::{Shop, eventually, links};

const CANCEL: [(&str, &str); 2] = [("arguments/id", "1"), ("mode", "run")];

#[test]
fn the_operators_link_works_once_and_a_new_one_goes_only_to_the_log() {
    let shop = Shop::new();
    let served = shop.serve();
    let (mut stranger, link) =
        (Visitor::of(&served.url), served.link.strip_prefix(&served.url).unwrap());
    stranger
        .get("/activity?outcome=denied")
        .leads_to("/sign-in?next=%2Factivity%3Foutcome%3Ddenied");
    stranger.get("/sign-in?code=wrong").has_status(403);
    assert_eq!(stranger.send("HEAD", link, "").header("set-cookie"), None);

    let mut operator = served.operator();
    operator.get("/activity").has_status(200).shows("Operator");
    stranger.get(link).has_status(403).shows("has been used");

    stranger.post("/sign-in/link", &[]).has_status(200).hides("code=");
    let new = eventually(|| links(&shop.sandbox.read(&served.log)).into_iter().nth(1));
    stranger.get(new.strip_prefix(&served.url).unwrap()).leads_to("/");

    let mut copy = operator.clone();
    operator.submit("/sign-out", &[]).leads_to("/sign-in");
    copy.get("/").leads_to("/sign-in");
}

#[test]
fn a_revoked_token_ends_its_session_and_attempts_are_bounded() {
    let shop = Shop::new();
    let served = shop.serve();
    let mut alice = shop.signed_in(&served, "alice");
    alice.get("/approvals").has_status(200);
    shop.sandbox.run(&["token", "revoke", "shop", "alice"]).exits(0);
    alice.get("/approvals").leads_to("/sign-in?next=%2Fapprovals");

    for token in ["", "sym_wrong", "a\r\nb", "é"] {
        alice.post("/sign-in", &[("token", token)]).has_status(403).shows("not known");
    }
    alice.post("/sign-in", &[("token", &"a".repeat(17_000))]).has_status(413);
    assert!((0..200).any(|_| alice.post("/sign-in", &[("token", "sym_wrong")]).status() == 429));
    // Failed attempts do not lock the operator out.
    served.operator().get("/skills").has_status(200);
}

#[test]
fn signing_in_never_leads_to_another_site() {
    let shop = Shop::new();
    let served = shop.serve();
    let token = shop.token("alice");
    let after =
        |next| Visitor::of(&served.url).post("/sign-in", &[("token", &token), ("next", next)]);
    after("/skills?q=a").leads_to("/skills?q=a");
    for next in [
        "https://a.invalid/",
        "//a.invalid",
        "/\\a.invalid",
        "/.//a.invalid",
        "/\t/a.invalid",
        "javascript:1",
    ] {
        after(next).leads_to("/");
    }
}

#[test]
fn a_forged_form_does_nothing() {
    let shop = Shop::new();
    let served = shop.serve();
    let mut operator = served.operator();
    let others_key = shop.signed_in(&served, "alice").get("/skills").field("form-key");
    let skill = "/skills/cancelOrder";
    operator.post(skill, &CANCEL).has_status(403);
    operator.post(skill, &[CANCEL[0], CANCEL[1], ("form-key", &others_key)]).has_status(403);
    for origin in ["https://a.invalid", "null", &served.agent.url] {
        operator.with("origin", origin).submit(skill, &CANCEL).has_status(403);
        Visitor::of(&served.url).with("origin", origin).post("/sign-in/link", &[]).has_status(403);
    }
    operator.with("sec-fetch-site", "same-site").submit(skill, &CANCEL).has_status(403);
    operator
        .get("/skills/cancelOrder?arguments/id=4242&mode=run")
        .has_status(200)
        .hides(r#""4242""#);
    assert!(shop.service.requests().is_empty());

    operator.with("origin", &served.url).submit(skill, &CANCEL).has_status(200);
    assert_eq!(shop.service.requests().len(), 1);
}

#[test]
fn a_rebound_name_gets_nothing_and_every_answer_has_the_policy() {
    let shop = Shop::new();
    let served = shop.serve();
    let mut operator = served.operator();
    for host in
        ["a.invalid", "127.0.0.1.a.invalid:80", "localhost.a.invalid", "a.invalid@localhost", ""]
    {
        for path in ["/activity", "/sign-in", "/assets/console.js"] {
            operator.with("host", host).get(path).has_status(421).hides("Shop");
        }
    }
    for host in ["localhost:9", "LOCALHOST", "[::1]:9"] {
        operator.with("host", host).get("/activity").has_status(200);
    }
    for path in ["/", "/activity", "/nowhere", "/assets/console.css"] {
        let answer = operator.get(path);
        let policy = answer.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
        assert_eq!(answer.header("cache-control") == Some("no-store"), !path.contains("assets"));
    }
}

#[test]
fn two_consoles_on_one_host_have_cookies_of_their_own() {
    let shop = Shop::new();
    let token = shop.token("alice");
    let servers = [shop.serve(), shop.serve()];
    let cookies = servers.each_ref().map(|served| {
        let answer = Visitor::of(&served.url).post("/sign-in", &[("token", &token)]);
        let (cookie, attributes) = answer.header("set-cookie").unwrap().split_once(';').unwrap();
        assert!(attributes.ends_with("HttpOnly; SameSite=Strict"), "{attributes}");
        cookie.to_owned()
    });
    assert_ne!(cookies[0].split('=').next(), cookies[1].split('=').next());
    for served in &servers {
        Visitor::of(&served.url).with("cookie", &cookies.join("; ")).get("/skills").has_status(200);
    }
    Visitor::of(&servers[0].url).with("cookie", &cookies[1]).get("/skills").has_status(303);
}

#[test]
fn behind_tls_it_takes_its_public_name_and_sets_a_secure_cookie() {
    let shop = Shop::new();
    shop.configure("[approvals]\nconsole_url = \"https://console.invalid\"\n");
    let served = shop.serve();
    assert_eq!(served.url, "https://console.invalid");
    let log = shop.sandbox.read(&served.log);
    let address = log.lines().find_map(|line| line.strip_prefix("Console listening on ")).unwrap();

    let proxy = Visitor::of(address).with("origin", "https://console.invalid");
    for mut proxy in [proxy.with("host", "console.invalid"), proxy] {
        let answer = proxy.post("/sign-in", &[("token", &shop.token("alice"))]).leads_to("/");
        let cookie = answer.header("set-cookie").unwrap();
        assert!(cookie.starts_with("__Host-") && cookie.ends_with("; Secure"), "{cookie}");
        proxy.get("/skills").has_status(200);
    }
}

#[test]
fn a_console_that_cannot_start_says_why() {
    let shop = Shop::new();
    let serve = |address: &str| {
        shop.sandbox.run(&["serve", "shop", "--listen", "127.0.0.1:0", "--console", address])
    };
    serve("8081").exits(2).on_stderr("not an address");
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    serve(&taken).exits(3).on_stderr(&taken);
    shop.configure("[approvals]\nconsole_url = \"https://console.invalid/shop/\"\n");
    serve("127.0.0.1:0").exits(2).on_stderr("no path");
}
