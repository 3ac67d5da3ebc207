//! The processor time that a posted event takes, beside that of the first release.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use crate::allow_huge_pages;
use crate::report::{Aim, Report};
use crate::support::harness::{Receiver, Server};
use crate::support::keyed::{cost, finish, post, rules, workload};
use crate::support::medians;

/// A server takes a checkpoint once it is quiet, and that counts too.
const QUIET_TIME: Duration = Duration::from_secs(1);

pub fn measure(report: &mut Report) {
    let baseline = std::env::var_os("BASELINE_PROGRAM").map(PathBuf::from);
    let [own, released, with_small_pages] = medians(3, |_| {
        let own = microseconds(|rules| Server::start(rules, &[]));
        // Its allocator takes huge pages, whose cost differs much between machines.
        let [with_small_pages, released] = [false, true].map(|has_huge_pages| {
            allow_huge_pages(has_huge_pages);
            baseline.clone().map_or(f64::NAN, |program| {
                microseconds(|rules| Server::start_program(program, rules, &[]))
            })
        });
        [own, released, with_small_pages]
    });
    report.row(
        "Posted events, durable, with 100,000 keys: µs of processor time for each",
        [
            format!("{own:.2}"),
            format!("the first release {released:.2} ({with_small_pages:.2} without huge pages)"),
        ],
        baseline.map(|_| own / released),
        Aim::AtMost(0.2),
    );
}

fn microseconds(start: impl FnOnce(&str) -> Server) -> f64 {
    let receiver = Receiver::accepting();
    let server = start(&rules(&receiver));
    let [time] = cost([&[server.pid()]], || {
        post(&server, workload());
        finish(&server, &receiver);
        sleep(QUIET_TIME);
    });
    time
}
