//! The input of the engine's workloads, and a loop for each that is written by hand, as the limit.

use std::collections::VecDeque;
use std::hint::black_box;

use foldhash::{HashMap, HashSet};

pub const EVENTS: usize = 1_000_000;
pub const PATIENTS: usize = 1_000;

pub struct Reading {
    pub t: i64,
    pub patient: String,
    pub pulse: i64,
}

pub fn readings() -> Vec<Reading> {
    let mut seed = 42_i64;
    let reading = |n: usize| {
        seed = (seed * 1_103_515_245 + 12_345) % (1 << 31);
        Reading {
            t: n as i64,
            patient: format!("p{}", n % PATIENTS),
            pulse: 40 + (seed >> 16) % 120,
        }
    };
    (0..EVENTS).map(reading).collect()
}

/// Counts results, which the compiler may not leave out.
fn count<T>(results: impl Iterator<Item = T>) -> usize {
    results.map(black_box).count()
}

pub fn high(readings: &[Reading]) -> usize {
    count(readings.iter().filter(|reading| reading.pulse > 150))
}

pub fn batch_max(readings: &[Reading]) -> usize {
    count(readings.chunks_exact(5).map(|batch| batch.iter().map(|reading| reading.pulse).max()))
}

pub fn collapse(readings: &[Reading]) -> usize {
    let mut deadlines = HashMap::<&str, i64>::default();
    count(readings.iter().filter(|reading| {
        if (45..=150).contains(&reading.pulse) {
            return false;
        }
        let deadline = deadlines.entry(&reading.patient).or_default();
        let is_open = reading.t < *deadline;
        match (is_open, reading.pulse > 150) {
            (false, true) => *deadline = reading.t + 10_000,
            (true, false) => *deadline = 0,
            _ => {}
        }
        is_open && reading.pulse < 45
    }))
}

pub fn stays_high(readings: &[Reading]) -> usize {
    let (mut open, mut last_low) = (VecDeque::<&Reading>::new(), HashMap::<&str, i64>::default());
    let mut firings = 0;
    for reading in readings {
        while let Some(start) = open.pop_front_if(|start| start.t + 5_000 <= reading.t) {
            firings += usize::from(last_low.get(&*start.patient).is_none_or(|low| *low < start.t));
        }
        match reading.pulse {
            156.. => open.push_back(reading),
            ..100 => drop(last_low.insert(&reading.patient, reading.t)),
            _ => {}
        }
    }
    firings
}

pub fn average(readings: &[Reading]) -> usize {
    let mut windows = HashMap::<&str, (VecDeque<(i64, i64)>, i64)>::default();
    count(readings.iter().map(|reading| {
        let (window, sum) = windows.entry(&reading.patient).or_default();
        while let Some((_, pulse)) = window.pop_front_if(|(t, _)| *t + 10_000 <= reading.t) {
            *sum -= pulse;
        }
        window.push_back((reading.t, reading.pulse));
        *sum += reading.pulse;
        *sum as f64 / window.len() as f64
    }))
}

pub fn thousand_rules(readings: &[Reading]) -> usize {
    let watched = HashSet::from_iter((0..PATIENTS).map(|n| format!("p{n}")));
    count(
        readings.iter().filter(|reading| reading.pulse > 150 && watched.contains(&reading.patient)),
    )
}
