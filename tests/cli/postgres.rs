//! Databases on the server that `.ci/peers/postgres.sh` starts.

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use url::Url;

/// Creates an empty database, and gives its URL.
pub async fn new_database() -> Url {
    let server = std::env::var("SYMBOLON_TEST_POSTGRES").expect("source .ci/peers/postgres.sh");
    let name = format!("test_{}", symbolon_runtime::ledger::new_task_id());
    let mut admin = PgConnection::connect(&server).await.unwrap();
    admin.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
    let mut url = Url::parse(&server).unwrap();
    url.set_path(&name);
    url
}

/// The section of `agent.toml` that puts the ledger in a new database.
pub fn ledger_section() -> String {
    let url = tokio::runtime::Runtime::new().unwrap().block_on(new_database());
    format!("[ledger]\nurl = \"{url}\"\n")
}
