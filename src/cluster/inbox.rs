//! Turns the messages of a partition's stream into records, each once and whole. It does no I/O.
//!
//! A sender numbers its records, and sends a message again until JetStream confirms it. So repeats are
//! known by their numbers, however late they come.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::Role;

use super::pieces::{Assembler, PIECE_OVERHEAD, Piece, cut};
use crate::config::NATS_PIECE_BYTES;

/// A message of a partition's stream, unless that belongs to a snapshot.
#[derive(Serialize, Deserialize)]
pub enum Entry {
    /// A worker takes the partition. The number of this message is its fencing token: from here on,
    /// nothing counts that an earlier owner sends.
    #[serde(rename = "Claim")]
    Claim,
    #[serde(rename = "Parcel")]
    Pieces(Sender, Vec<Piece>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sender {
    /// The relay of a front end or a partition, with the producer epoch of its exports.
    #[serde(rename = "Relay")]
    Relay(Role, u64),
    /// The worker with this fencing token.
    #[serde(rename = "Owner")]
    Owner(u64),
}

/// Packs numbered records into entries that each fit a message.
pub fn pack<'r>(sender: Sender, records: impl IntoIterator<Item = (u64, &'r [u8])>) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut room = 0;
    for piece in records.into_iter().flat_map(|(number, record)| cut(number, record)) {
        let size = PIECE_OVERHEAD + piece.bytes.len();
        match entries.last_mut() {
            Some(Entry::Pieces(_, pieces)) if size <= room => pieces.push(piece),
            _ => {
                entries.push(Entry::Pieces(sender, vec![piece]));
                room = PIECE_OVERHEAD + NATS_PIECE_BYTES;
            }
        }
        room -= size;
    }
    entries
}

#[derive(Default, Serialize, Deserialize)]
pub struct Inbox {
    /// The fencing token of the partition's owner.
    #[serde(rename = "claim")]
    pub fencing_token: u64,
    #[serde(rename = "cursors")]
    cursors: BTreeMap<Sender, Assembler>,
}

impl Inbox {
    /// Takes the message with this number. Returns the records that it completes, each with its sender
    /// and the sender's number for it.
    pub fn receive(&mut self, message: u64, entry: Entry) -> Vec<(Sender, u64, Vec<u8>)> {
        let mut records = Vec::new();
        match entry {
            Entry::Claim => {
                self.cursors.remove(&Sender::Owner(self.fencing_token));
                self.fencing_token = message;
            }
            Entry::Pieces(Sender::Owner(token), _) if token != self.fencing_token => {}
            Entry::Pieces(sender, pieces) => {
                let cursor = self.cursors.entry(sender).or_default();
                for piece in pieces {
                    let number = piece.number;
                    records.extend(cursor.push(piece).map(|record| (sender, number, record)));
                }
            }
        }
        records
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::disk::{decode, encode};

    fn messages(sender: Sender, records: &[(u64, Vec<u8>)]) -> Vec<Vec<u8>> {
        let entries = pack(sender, records.iter().map(|(number, bytes)| (*number, &bytes[..])));
        entries.iter().map(|entry| encode(entry).unwrap()).collect()
    }

    #[test]
    fn each_record_comes_once_and_whole_whatever_is_sent_again() {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let sender = Sender::Relay(Role::Partition(1), 0);
            let sizes = [1, 100, NATS_PIECE_BYTES, NATS_PIECE_BYTES + 1, 3 * NATS_PIECE_BYTES];
            let record = |index: u64| (3 * index, vec![index as u8; random.choice(sizes).unwrap()]);
            let records = Vec::from_iter((1..12).map(record));
            // A sender that starts again packs its records in another way.
            let first = messages(sender, &records[..8]);
            let again = messages(sender, &records[1..]);
            let stop = random.usize(messages(sender, &records[..1]).len()..=first.len());
            let mut inbox = Inbox::default();
            let mut sent = Vec::new();
            let mut got = Vec::new();
            for message in first[..stop].iter().chain(&again) {
                assert!(message.len() < 2 * NATS_PIECE_BYTES);
                sent.push(message);
                for message in [message, *random.choice(&sent).unwrap()] {
                    got.extend(inbox.receive(1, decode(message).unwrap()));
                    inbox = decode(&encode(&inbox).unwrap()).unwrap();
                }
            }
            assert!(
                got.into_iter().map(|(_, number, bytes)| (number, bytes)).eq(records),
                "seed {seed}"
            );
        }
    }

    #[test]
    fn a_worker_commits_nothing_once_another_has_claimed() {
        let mut inbox = Inbox::default();
        let taken = |inbox: &mut Inbox, claim, number| {
            inbox.receive(0, pack(Sender::Owner(claim), [(number, &b"x"[..])]).remove(0)).len()
        };
        inbox.receive(5, Entry::Claim);
        assert_eq!(taken(&mut inbox, 5, 1), 1);
        inbox.receive(9, Entry::Claim);
        assert_eq!([taken(&mut inbox, 5, 2), taken(&mut inbox, 9, 1)], [0, 1]);
    }
}
