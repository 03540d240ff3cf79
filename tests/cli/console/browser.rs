//! Every page in Chromium, which `.ci/peers/browser.sh` installs.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{MARKUP, Served, Shop};
use crate::invoke::mock::Mock;
use crate::support::Sandbox;

/// A browser with any number of profiles, each of which is named after who uses it.
pub struct Browser {
    driver: Child,
    answers: Lines<BufReader<ChildStdout>>,
    profile: &'static str,
}

impl Browser {
    pub fn start() -> Self {
        let script =
            std::env::var("SYMBOLON_TEST_BROWSER_DRIVER").expect("source .ci/peers/browser.sh");
        let mut node = Command::new("node");
        let mut driver =
            node.arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(driver.stdout.take().unwrap()).lines();
        Self { driver, answers, profile: "operator" }
    }

    pub fn switch_to(&mut self, profile: &'static str) -> &mut Self {
        self.profile = profile;
        self
    }

    /// Runs one of the driver's commands.
    #[track_caller]
    pub fn run(&mut self, command: &[&str]) -> Value {
        let line = json!([&[self.profile], command].concat());
        writeln!(self.driver.stdin.as_mut().unwrap(), "{line}").unwrap();
        let mut answer: Value =
            serde_json::from_str(&self.answers.next().unwrap().unwrap()).unwrap();
        assert_eq!(answer["error"], Value::Null, "{line}");
        answer["value"].take()
    }

    #[track_caller]
    pub fn step(&mut self, command: &[&str]) -> &mut Self {
        self.run(command);
        self
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str) -> &mut Self {
        self.step(&["click", selector])
    }

    /// Waits until the element shows this text.
    #[track_caller]
    pub fn sees(&mut self, selector: &str, text: &str) -> &mut Self {
        self.step(&["wait", &format!("{selector}:has-text({})", json!(text))])
    }

    /// Finds nothing by axe, no error of a script or the content policy, and no sideways scrolling.
    #[track_caller]
    pub fn audit(&mut self) -> &mut Self {
        let faults = self.run(&["audit"]);
        assert_eq!(faults, json!([]), "{faults:#}");
        self
    }

    /// Opens a page in a profile, and signs in on the way.
    #[track_caller]
    pub fn sign_in(&mut self, profile: &'static str, token: &str, url: &str) -> &mut Self {
        self.switch_to(profile).step(&["open", url]).step(&["fill", "#token", token]);
        self.step(&["press", "Enter"]).step(&["wait", "nav"])
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes the driver's input, and it then closes the browser.
        let _ = self.driver.wait();
    }
}

#[test]
#[ignore = "needs .ci/peers/browser.sh"]
fn the_operator_goes_through_every_page() {
    let shop = Shop::new();
    let served = shop.serve();
    let mut browser = Browser::start();
    browser.step(&["open", &served.url]).step(&["fill", "#token", "wrong"]).audit();
    browser.step(&["press", "Enter"]).sees("[role=alert]", "not known").audit();
    browser.step(&["open", &served.link]).sees("h2", "Nothing is waiting").audit();
    browser.step(&["press", "Tab"]).step(&["press", "Enter"]);
    assert_eq!(browser.run(&["evaluate", "document.activeElement.id"]), "main");
    browser.click("nav >> text=Activity").sees("h2", "No calls yet").audit();
    browser.click("nav >> text=Skills").sees("tr", "with approval").audit();

    browser.click("a:has-text('createOrder')").sees("tr", "at least 50").audit();
    let items = "[name='arguments/body/items']";
    browser
        .step(&["fill", items, "[{"])
        .click("text='Dry run'")
        .sees("#result", "is not JSON")
        .audit();
    browser.step(&["fill", items, r#"[{"tea": "Sencha", "grams": 100}]"#]);
    browser.step(&["fill", "[name='arguments/body/note']", MARKUP]).step(&["press", "Enter"]);
    browser.sees("#result", "Would send POST").audit();
    assert_eq!(shop.orders_placed(), 0);
    browser.click("text='Run'").sees("#result", "Completed").audit();
    assert_eq!(shop.orders_placed(), 1);
    browser
        .click("text=See the receipt")
        .sees(".json", "<img src=x onerror=alert(1)>")
        .sees("dd", "Holds")
        .audit();

    browser.step(&["open", &format!("{}/skills/cancelOrder", served.url)]);
    browser.step(&["fill", "[name='arguments/id']", "7"]).click("text='Run'");
    browser.click("text=See the receipt").sees(".stopped", "Call").audit();
    browser.click("nav >> text=Activity").sees(".notice", "1 change may or may not have run");
    browser.click("summary").audit().step(&["select", "[name=outcome]", "Completed"]);
    browser.click("text=Apply").sees(".chip", "completed");
    assert_eq!(browser.run(&["url"]), format!("{}/activity?outcome=completed", served.url));
    browser.step(&["download", "text=Export", shop.sandbox.path("export.json").to_str().unwrap()]);
    let verified = shop.sandbox.run(&["receipts", "verify", "export.json", "--format", "json"]);
    assert_eq!(verified.exits(0).json()["receipts"], 1);

    for (path, status) in [("activity?since=soon", 400), ("nowhere", 404)] {
        assert_eq!(browser.run(&["open", &format!("{}/{path}", served.url)]), status);
        browser.audit();
    }
    browser
        .click("text=Sign out")
        .click("text=Print a new link")
        .sees("[role=status]", "printed")
        .audit();
}

#[test]
#[ignore = "needs .ci/peers/browser.sh"]
fn a_hand_written_skill_is_tried_and_its_lineage_is_drawn() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "a"]).exits(0);
    let served = Served::start(&sandbox, "a");
    let mut browser = Browser::start();
    browser
        .step(&["open", &served.link])
        .click("nav >> text=Skills")
        .click("a:has-text('classify')");
    browser.step(&["fill", "[name='arguments/target']", "pizza:AmericanHot"]).click("text='Run'");
    browser.sees("#result", "SpicyPizza").audit().click("text=See the receipt");
    browser.sees("svg.lineage", "SpicyPizza").click("text=As a list").audit();
}

#[test]
#[ignore = "needs .ci/peers/browser.sh"]
fn a_link_from_another_site_keeps_the_session_and_an_open_page_notices_its_end() {
    let shop = Shop::new();
    let served = shop.serve();
    let (list, request) =
        (format!("{}/approvals", served.url), shop.hold(&served, "assistant", ""));
    let link = format!("<a href='{}{request}'>A request waits</a>", served.url);
    let chat = Mock::start(move |_, _| axum::response::Html(link.clone()));
    let mut browser = Browser::start();
    browser.sign_in("alice", &shop.token("alice"), &list);
    browser.step(&["open", &chat.url.replace("127.0.0.1", "localhost")]);
    browser.click("a").sees("#decision", "Waiting").step(&["open", &list]);
    shop.sandbox.run(&["token", "revoke", "shop", "alice"]).exits(0);
    browser.sees("h1", "Sign in").sign_in("bob", &shop.token("bob"), &list);
    drop(served);
    browser.sees("#offline", "does not answer");
}
