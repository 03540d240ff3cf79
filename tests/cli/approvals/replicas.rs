//! An approved request runs once, whoever races for it and whoever dies.

use std::thread;

use super::*;

fn on_postgres() -> Shop {
    let shop = Shop::new();
    shop.ask(None, 1).exits(0);
    shop.refunds.lock().unwrap().clear();
    shop.configure(&crate::postgres::ledger_section());
    let token = shop.sandbox.run(&["token", "new", "a", "bot"]).exits(0).stdout;
    shop.sandbox.write("token", token);
    shop
}

/// Two approvers, both replicas' sweeps and a retry at each all come for the same request.
fn race(shop: &Shop, amounts: &[u64]) {
    let replicas = [shop.serve(), shop.serve()];
    for &amount in amounts {
        let id = shop.waiting(Some(&replicas[0]), amount);
        let mut codes = thread::scope(|scope| {
            let approvers =
                [(); 2].map(|()| scope.spawn(|| shop.approvals("approve", &[&id]).code));
            for replica in &replicas {
                scope.spawn(move || until(|| shop.ask(Some(replica), amount).code == 0));
            }
            approvers.map(|approver| approver.join().unwrap())
        });
        codes.sort_unstable();
        assert_eq!(codes, [0, 1]);
    }
    assert_eq!(shop.refunds(), amounts);
}

/// One server dies while the request waits, and the next while the service has it.
fn kill(shop: &Shop) {
    let id = shop.waiting(Some(&shop.serve()), 500);
    let server = shop.serve();
    shop.is_stalled.store(true, Ordering::Relaxed);
    // The command cannot start this folder, so the call is the server's.
    shop.sandbox.edit("a/agent.toml", "small.json", "absent.json");
    shop.approvals("approve", &[&id]).exits(0).on_stderr("The decision stands");
    shop.sandbox.edit("a/agent.toml", "absent.json", "small.json");
    until(|| shop.refunds() == [500]);
    drop(server);
    shop.is_stalled.store(false, Ordering::Relaxed);

    let server = shop.serve();
    until(|| shop.list(&["--decided"])[0]["outcome"] == "outcome-unknown");
    let retry = shop.ask(Some(&server), 500).exits(3).json();
    assert_eq!(retry["error"]["code"], "outcome-unknown");
    assert_eq!(shop.receipt(&retry["receipt"])["approvedBy"], "local");
    assert_eq!(shop.refunds(), [500]);
}

#[test]
fn racing_approvers_run_it_once() {
    race(&Shop::new(), &[500, 501]);
}

#[test]
fn a_killed_server_never_repeats_it() {
    kill(&Shop::new());
}

#[test]
#[ignore = "needs .ci/peers/postgres.sh"]
fn racing_approvers_run_it_once_on_postgres() {
    race(&on_postgres(), &[500, 501, 502, 503, 504]);
}

#[test]
#[ignore = "needs .ci/peers/postgres.sh"]
fn a_killed_server_never_repeats_it_on_postgres() {
    kill(&on_postgres());
}
