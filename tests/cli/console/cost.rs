//! Activity costs the same however long the history is.

use super::Shop;
use super::pages::execute;

/// Adds copies of a receipt, from before it was made, until there are so many.
macro_rules! fill {
    ($total:literal) => {
        concat!(
            "WITH RECURSIVE numbers(n) AS
                 (SELECT COUNT(*) FROM receipts UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < ",
            $total,
            ") INSERT INTO receipts
                 (id, runner, ended, caller, action, outcome, hash, key_id, signature, answer, turtle)
             SELECT printf('01900000-0000-7000-8000-%012x', 1000000 - n), 0, ended, caller, action,
                 outcome, hash, '', '', x'', x''
             FROM numbers, (SELECT * FROM receipts ORDER BY id DESC LIMIT 1)"
        )
    };
}

/// The bytes that a fresh process, which has nothing of the ledger cached, reads for some pages.
fn bytes_read(shop: &Shop) -> u64 {
    let served = shop.serve();
    let so_far = || {
        let counts =
            std::fs::read_to_string(format!("/proc/{}/io", served.agent.process.id())).unwrap();
        counts.lines().find_map(|line| line.strip_prefix("rchar: ")?.parse::<u64>().ok()).unwrap()
    };
    let mut operator = served.operator();
    let before = so_far();
    assert_eq!(operator.get("/activity").shows("1,000 calls").receipts().len(), 50);
    for query in ["caller=nobody", "outcome=denied", "skill=getOrder", "until=2020-01"] {
        operator.get(&format!("/activity?{query}")).shows("No receipt matches");
    }
    so_far() - before
}

#[test]
fn activity_reads_no_more_of_100_000_receipts_than_of_1_000() {
    let shop = Shop::new();
    shop.sandbox.run(&["ask", "--local", "shop", "--skill", "listOrders"]).exits(0);
    execute(&shop, fill!(1000));
    let few = bytes_read(&shop);
    execute(&shop, fill!(100000));
    let many = bytes_read(&shop);
    // Each of the ledger's connections has its own cache, so the count varies. A scan reads 15 MB.
    assert!(few > 100_000 && many < 5 * few, "{few} bytes for 1,000, and {many} for 100,000");
}
