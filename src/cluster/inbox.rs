//! Turns the messages of a partition's stream into records, each once and whole. No I/O.
//!
//! A sender numbers its records, and sends a message again until JetStream confirms it. So repeats are
//! known by their numbers, however late they come.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use triplewire_engine::engine::Role;

use crate::config::NATS_PIECE_BYTES;

/// What a piece takes besides its bytes, at most.
const PIECE_HEAD: usize = 64;

#[derive(Serialize, Deserialize)]
pub enum Entry {
    /// A worker takes the partition. From here on, what the one before it sends does not count.
    Claim,
    Parcel(Sender, Vec<Piece>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sender {
    /// With the era of its exports.
    Relay(Role, u64),
    /// The worker whose claim is the message with this number.
    Owner(u64),
}

/// The number of its record, its place in that, whether it is the last, and its bytes.
#[derive(Serialize, Deserialize)]
pub struct Piece(u64, u32, bool, ByteBuf);

/// Numbered records as entries that each fit a message.
pub fn pack<'r>(sender: Sender, records: impl IntoIterator<Item = (u64, &'r [u8])>) -> Vec<Entry> {
    let (mut parcels, mut room) = (Vec::<Vec<Piece>>::new(), 0);
    for (number, record) in records {
        let last = record.len().div_ceil(NATS_PIECE_BYTES);
        for (place, bytes) in (1..).zip(record.chunks(NATS_PIECE_BYTES)) {
            if PIECE_HEAD + bytes.len() > room {
                room = PIECE_HEAD + NATS_PIECE_BYTES;
                parcels.push(Vec::new());
            }
            room -= PIECE_HEAD + bytes.len();
            let piece = Piece(number, place, place as usize == last, ByteBuf::from(bytes));
            parcels.last_mut().into_iter().zip([piece]).for_each(|(parcel, it)| parcel.push(it));
        }
    }
    parcels.into_iter().map(|pieces| Entry::Parcel(sender, pieces)).collect()
}

#[derive(Default, Serialize, Deserialize)]
pub struct Inbox {
    /// The number of the last claim.
    pub claim: u64,
    cursors: BTreeMap<Sender, Cursor>,
}

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    last: (u64, u32),
    /// The start of a record whose end has not come yet.
    unfinished: ByteBuf,
}

impl Inbox {
    /// Takes the message with this number. Gives the records that it completes, with their own numbers.
    pub fn take(&mut self, message: u64, entry: Entry) -> Vec<(Sender, u64, Vec<u8>)> {
        let (sender, pieces) = match entry {
            Entry::Claim => {
                self.cursors.remove(&Sender::Owner(std::mem::replace(&mut self.claim, message)));
                return Vec::new();
            }
            Entry::Parcel(Sender::Owner(claim), _) if claim != self.claim => return Vec::new(),
            Entry::Parcel(sender, pieces) => (sender, pieces),
        };
        let (cursor, mut records) = (self.cursors.entry(sender).or_default(), Vec::new());
        for Piece(number, place, is_last, bytes) in pieces {
            if (number, place) <= cursor.last {
                continue;
            } else if number != cursor.last.0 {
                cursor.unfinished.clear();
            }
            cursor.last = (number, place);
            cursor.unfinished.extend_from_slice(&bytes);
            if is_last {
                records.push((sender, number, std::mem::take(&mut cursor.unfinished).into_vec()));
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
        let entries = pack(sender, records.iter().map(|(number, it)| (*number, &it[..])));
        entries.iter().map(|entry| encode(entry).unwrap()).collect()
    }

    #[test]
    fn each_record_comes_once_and_whole_whatever_is_sent_again() {
        for seed in 0..20 {
            let (mut random, sender) =
                (fastrand::Rng::with_seed(seed), Sender::Relay(Role::Partition(1), 0));
            let sizes = [1, 100, NATS_PIECE_BYTES, NATS_PIECE_BYTES + 1, 3 * NATS_PIECE_BYTES];
            let record = |it: u64| (3 * it, vec![it as u8; random.choice(sizes).unwrap()]);
            let records = Vec::from_iter((1..12).map(record));
            // A sender that starts again packs its records in another way.
            let (first, again) = (messages(sender, &records[..8]), messages(sender, &records[1..]));
            let cut = random.usize(messages(sender, &records[..1]).len()..=first.len());
            let (mut inbox, mut sent, mut got) = (Inbox::default(), Vec::new(), Vec::new());
            for message in first[..cut].iter().chain(&again) {
                assert!(message.len() < 2 * NATS_PIECE_BYTES);
                sent.push(message);
                for message in [message, *random.choice(&sent).unwrap()] {
                    got.extend(inbox.take(1, decode(message).unwrap()));
                    inbox = decode(&encode(&inbox).unwrap()).unwrap();
                }
            }
            assert!(got.into_iter().map(|(_, number, it)| (number, it)).eq(records), "seed {seed}");
        }
    }

    #[test]
    fn a_worker_commits_nothing_once_another_has_claimed() {
        let mut inbox = Inbox::default();
        let taken = |inbox: &mut Inbox, claim, number| {
            inbox.take(0, pack(Sender::Owner(claim), [(number, &b"x"[..])]).remove(0)).len()
        };
        inbox.take(5, Entry::Claim);
        assert_eq!(taken(&mut inbox, 5, 1), 1);
        inbox.take(9, Entry::Claim);
        assert_eq!([taken(&mut inbox, 5, 2), taken(&mut inbox, 9, 1)], [0, 1]);
    }
}
