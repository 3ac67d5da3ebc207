//! Posted pulses of many patients, and the processor time that they take. It needs Linux.

use super::harness::{Receiver, Server, eventually};

const EVENTS: u64 = 500_000;
pub const KEYS: u64 = 100_000;

/// A low pulse opens an instance, and a high one ends it with a webhook.
pub fn rules(receiver: &Receiver) -> String {
    let rules = r#":Pulse a ev:AtomicEvent ; ev:on ev:External ; ev:field "patient", [ ev:name "pulse" ; ev:datatype xsd:integer ] .
        :Jump a ev:ComplexEvent ; ev:partitionBy "?patient" ; ev:takeAction :Hook ; ev:stages (
          [ ev:await [ ev:event :Pulse ; ev:where "?pulse < 50" ] ]
          [ ev:await [ ev:event :Pulse ; ev:where "?pulse > 150" ] ; ev:within "P1D" ] ) ."#;
    format!("{rules} :Hook {} .", receiver.action())
}

pub fn post(server: &Server, pulses: impl IntoIterator<Item = (String, u64)>) {
    let rows = pulses.into_iter().map(|(patient, pulse)| format!("{patient},{pulse}\n"));
    for rows in Vec::from_iter(rows).chunks(1_000) {
        server
            .post("/-/events/Pulse", "text/csv", format!("patient,pulse\n{}", rows.concat()))
            .expect(202, "");
    }
}

/// Each patient's first pulse is low. One event in a hundred fires.
pub fn workload() -> impl Iterator<Item = (String, u64)> {
    let pulse = |n| {
        if n < KEYS {
            40
        } else if n >= EVENTS - EVENTS / 100 {
            160
        } else {
            80
        }
    };
    (0..EVENTS).map(move |n| (format!("p{}", n % KEYS), pulse(n)))
}

/// The microseconds of processor time that each of these groups of processes spends on an event.
pub fn cost<const N: usize>(groups: [&[u32]; N], work: impl FnOnce()) -> [f64; N] {
    let ticks = |pid: &u32| {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
        stat.split(' ').skip(13).take(2).map(|field| field.parse::<f64>().unwrap()).sum::<f64>()
    };
    let read = || groups.map(|group| group.iter().map(ticks).sum::<f64>());
    let before = read();
    work();
    let after = read();
    std::array::from_fn(|at| (after[at] - before[at]) * 10_000.0 / EVENTS as f64)
}

pub fn finish(server: &Server, receiver: &Receiver) {
    eventually("the webhooks", || (receiver.received().len() as u64 >= EVENTS / 100).then_some(()));
    server.wait_for_deliveries();
    assert_eq!(server.get("/-/api/status").json()["firings"], EVENTS + EVENTS / 100);
}
