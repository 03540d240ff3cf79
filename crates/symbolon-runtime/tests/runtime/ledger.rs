//! The ledger, on SQLite and on PostgreSQL.

/// Makes two tests of each scenario, one for each database.
macro_rules! on_both_databases {
    ($($scenario:ident),+ $(,)?) => {
        mod sqlite {
            $(#[tokio::test]
            async fn $scenario() {
                super::$scenario(crate::ledger::support::Place::folder()).await;
            })+
        }

        mod postgres {
            $(#[tokio::test]
            #[ignore = "needs PostgreSQL: .ci/peers/postgres.sh"]
            async fn $scenario() {
                super::$scenario(crate::ledger::support::Place::postgres().await).await;
            })+
        }
    };
}

mod clock;
mod failures;
mod log;
mod messages;
mod records;
mod search;
pub mod support;
mod tasks;
