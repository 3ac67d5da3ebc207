//! The one way to cut bytes of any length into pieces that fit a NATS message, and to join them again.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::config::NATS_PIECE_BYTES;

/// What an encoded piece takes besides its bytes, at most.
pub const PIECE_OVERHEAD: usize = 64;

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "StoredPiece", into = "StoredPiece")]
pub struct Piece {
    /// The number of the whole that it is a piece of.
    pub number: u64,
    /// Its position in that whole, from 1.
    pub index: u32,
    pub is_last: bool,
    pub bytes: Vec<u8>,
}

/// A piece is stored as an array of its fields.
type StoredPiece = (u64, u32, bool, ByteBuf);

impl From<StoredPiece> for Piece {
    fn from((number, index, is_last, bytes): StoredPiece) -> Self {
        Self { number, index, is_last, bytes: bytes.into_vec() }
    }
}

impl From<Piece> for StoredPiece {
    fn from(piece: Piece) -> Self {
        (piece.number, piece.index, piece.is_last, piece.bytes.into())
    }
}

pub fn cut(number: u64, whole: &[u8]) -> impl Iterator<Item = Piece> {
    let count = whole.len().div_ceil(NATS_PIECE_BYTES);
    whole.chunks(NATS_PIECE_BYTES).zip(1..).map(move |(bytes, index)| Piece {
        number,
        index,
        is_last: index as usize == count,
        bytes: bytes.to_vec(),
    })
}

/// Joins the pieces of one sender, whose wholes have rising numbers.
#[derive(Default, Serialize, Deserialize)]
pub struct Assembler {
    /// The number and the index of the last piece that was taken.
    #[serde(rename = "last")]
    last: (u64, u32),
    /// The start of a whole whose last piece has not come yet.
    #[serde(rename = "unfinished")]
    unfinished: ByteBuf,
}

impl Assembler {
    /// Returns the whole that the piece completes. It skips a repeat, and a piece after a missing one.
    pub fn push(&mut self, piece: Piece) -> Option<Vec<u8>> {
        let (last_number, last_index) = self.last;
        let starts = piece.index == 1 && (piece.number, piece.index) > self.last;
        let continues = piece.number == last_number && piece.index == last_index + 1;
        if starts {
            self.unfinished = piece.bytes.into();
        } else if continues {
            self.unfinished.extend(piece.bytes);
        } else {
            return None;
        }
        self.last = (piece.number, piece.index);
        piece.is_last.then(|| std::mem::take(&mut self.unfinished).into_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_that_has_lost_a_piece_never_arrives() {
        let whole = vec![7; 2 * NATS_PIECE_BYTES + 1];
        for lost in 0..=3 {
            let mut assembler = Assembler::default();
            let pieces = cut(1, &whole).filter(|piece| piece.index != lost).chain(cut(2, b"next"));
            let arrived = Vec::from_iter(pieces.filter_map(|piece| assembler.push(piece)));
            let lengths = Vec::from_iter(arrived.iter().map(Vec::len));
            assert_eq!(lengths, if lost == 0 { vec![whole.len(), 4] } else { vec![4] });
        }
    }
}
