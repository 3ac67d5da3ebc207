//! The migration of a data directory of format 1, cut off at each of its writes and syncs.

use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use triplewire_sparql::EVALUATOR;

use super::disk::{self, Disk};
use crate::config::Limits;
use crate::disk::Result;
use crate::pipeline::{Driver, Storage, Writer};

/// The files of the released fixture that `tests/formats/README.md` describes.
fn released_files() -> [(usize, Vec<u8>); 3] {
    let archive = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1.tar.gz");
    [(disk::JOURNAL, "journal"), (disk::STORE, "store.redb"), (disk::OUTBOX, "state.redb")].map(
        |(index, name)| {
            let output = Command::new("tar")
                .args(["-xzOf", archive, &format!("triplewire-data/{name}")])
                .output()
                .unwrap();
            assert!(output.status.success());
            (index, output.stdout)
        },
    )
}

/// Starts a server as far as its first checkpoint, and describes what it holds.
fn start(disk: &Disk) -> Result<String> {
    // The cache is so small that the import writes rows before the checkpoint.
    let limits = Limits { max_memory: 4_000, ..Limits::default() };
    let storage = Storage::recover(disk.files(), &limits)?;
    let commit = storage.store.snapshot()?.commit()?;
    let writer = Writer::new(Arc::default(), EVALUATOR.clone(), limits);
    let (mut driver, ..) = Driver::new(storage, writer, Arc::new(Instant::now()), false)?;
    let deliveries = driver.state.outbox.history().count_deliveries()?;
    let engine = &mut driver.state.machine.engine;
    let usage = Vec::from_iter(
        engine.usage().map(|(rule, usage)| (rule.clone(), usage.instances, usage.events)),
    );
    let open =
        Vec::from_iter(engine.open_instances().into_iter().map(|open| (open.id, open.fields)));
    assert!(!open.is_empty() && usage.iter().any(|(_, _, events)| *events > 0));
    Ok(format!("{commit} {deliveries:?} {usage:?} {open:?} {}", engine.next_number()))
}

#[test]
fn a_migration_that_is_cut_off_anywhere_is_whole_after_the_next_start() {
    let files = released_files();
    let released = |seed| {
        let disk = Disk::new(Rng::with_seed(seed));
        for (index, bytes) in &files {
            disk.state().install(*index, bytes);
        }
        disk
    };
    let expected = start(&released(0)).unwrap();
    for steps in 0.. {
        let disk = released(steps.into());
        disk.state().writes_until_death = Some(steps);
        let was_cut_off = start(&disk).is_err() || disk.state().is_dead;
        disk.state().writes_until_death = None;
        disk.state().revive(steps % 2 == 0);
        assert_eq!(start(&disk).unwrap(), expected, "cut off after {steps} steps");
        if !was_cut_off {
            return assert!(steps > 20, "only {steps} steps");
        }
    }
}
