//! The table of targets, which is printed row by row.

use std::fs::File;
use std::io::Write;

use sysinfo::System;

use crate::support::{scratch, seconds};

#[derive(Clone, Copy)]
pub enum Aim {
    AtLeast(f64),
    AtMost(f64),
}

pub struct Report(());

impl Report {
    pub fn start() -> Self {
        let mut system = System::new().unwrap();
        system.refresh_cpu_all();
        let cores = system.cpus().len();
        let name = system.cpus()[0].brand().trim();
        println!(
            "Machine: {cores} cores of {name}; {:.0} synced appends a second.\n",
            syncs_per_second()
        );
        println!(
            "| What | Triplewire | Beside it | Result | Target | |\n|---|---|---|---|---|---|"
        );
        Self(())
    }

    pub fn rates(&mut self, what: &str, own: f64, name: &str, other: f64, aim: Aim) {
        self.row(what, [format!("{own:.0}"), format!("{name} {other:.0}")], Some(own / other), aim);
    }

    /// `figures` are our own and those of the other side. Without a peer, there is no result.
    pub fn row(&mut self, what: &str, figures: [String; 2], result: Option<f64>, aim: Aim) {
        let (target, is_met) = match aim {
            Aim::AtLeast(least) => (format!("≥ {least}"), result.map(|ratio| ratio >= least)),
            Aim::AtMost(most) => (format!("≤ {most}"), result.map(|ratio| ratio <= most)),
        };
        let verdict = is_met.map_or("no peer", |is_met| if is_met { "met" } else { "**missed**" });
        let result =
            result.map(|ratio| format!("**{ratio:.0$}**", if ratio < 100.0 { 2 } else { 0 }));
        let result = result.unwrap_or_default();
        let [own, other] = figures;
        println!("| {what} | {own} | {other} | {result} | {target} | {verdict} |");
    }
}

fn syncs_per_second() -> f64 {
    let folder = scratch();
    let mut file = File::create(folder.path().join("file")).unwrap();
    let mut append = || file.write_all(&[0; 400]).and_then(|()| file.sync_data()).unwrap();
    2_000.0
        / seconds(|| {
            for _ in 0..2_000 {
                append();
            }
        })
}
