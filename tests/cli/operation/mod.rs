//! What an operator does to an agent, and what happens to one.

mod database;
mod maintenance;
mod reload;
mod start;
mod tokens;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use crate::receipts::kitchen::{Kitchen, SERVE};
use crate::support::{Sandbox, Server};

const LEDGER: &str = "agent/.state/ledger.sqlite";
const KEY: &str = "agent/.state/signing-key.pem";

/// The whole answer to a GET, with its status line.
fn get(server: &Server, path: &str, token: Option<&str>) -> String {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let authorization = token.map(|token| format!("authorization: Bearer {token}\r\n"));
    write!(stream, "GET {path} HTTP/1.0\r\n{}\r\n", authorization.unwrap_or_default()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

fn status(server: &Server, path: &str, token: Option<&str>) -> u16 {
    get(server, path, token).split(' ').nth(1).unwrap().parse().unwrap()
}

/// Starts the agent with its log in the file `log`.
fn serve_with_log(sandbox: &Sandbox) -> Server {
    let log = std::fs::File::create(sandbox.path("log")).unwrap();
    Server::of(sandbox.command(SERVE).env_remove("SYMBOLON_LOG").stderr(log))
}

fn signal(server: &Server, name: &str) {
    let id = server.process.id().to_string();
    let kill = Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &id]).status();
    assert!(kill.unwrap().success());
}

/// Stops the agent as a supervisor does.
fn stop(mut server: Server) {
    signal(&server, "TERM");
    assert_eq!(server.process.wait().unwrap().code(), Some(0));
}

async fn until(condition: impl Fn() -> bool) {
    let wait = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), wait).await.unwrap();
}

/// Runs an agent for just these orders, and gives their outcomes.
async fn run_orders(kitchen: &Kitchen, orders: &[&str]) -> Vec<String> {
    let (server, mut outcomes) = (kitchen.serve(), Vec::new());
    for order in orders {
        outcomes.push(kitchen.order(&server.url, order).await.unwrap().outcome);
    }
    stop(server);
    outcomes
}

/// Runs SQL behind the agent's back.
async fn execute(url: &str, sql: &'static str) {
    use sqlx::{Connection, Executor};
    sqlx::any::install_default_drivers();
    let mut connection = sqlx::AnyConnection::connect(url).await.unwrap();
    connection.execute(sql).await.unwrap();
    connection.close().await.unwrap();
}

fn sqlite_url(sandbox: &Sandbox) -> String {
    format!("sqlite:{}", sandbox.path(LEDGER).display())
}

/// Overwrites the pages of the table in which every call looks up its message id.
async fn corrupt_a_page(sandbox: &Sandbox) {
    use sqlx::Connection;
    let mut connection = sqlx::SqliteConnection::connect(&sqlite_url(sandbox)).await.unwrap();
    let pages = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size
        WHERE tbl_name = 'messages' AND rootpage > 0";
    let pages: Vec<(i32, i32)> = sqlx::query_as(pages).fetch_all(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    let file = std::fs::File::options().write(true).open(sandbox.path(LEDGER)).unwrap();
    for (page, size) in pages {
        let offset = u64::try_from((page - 1) * size).unwrap();
        std::os::unix::fs::FileExt::write_all_at(&file, &[0xFF; 512], offset).unwrap();
    }
}
