//! One entry of the journal file.
//!
//! A frame is three little-endian 64-bit numbers (length, number, synced), the CRC-32 of the
//! payload, the CRC-32 of those 28 bytes, and the payload.

pub const HEADER: usize = 32;

pub struct Frame<'a> {
    /// Counts up from 1 over the life of the data directory.
    pub number: u64,
    /// How much of the file was known to be on disk when this frame was written.
    pub synced: u64,
    pub payload: &'a [u8],
}

impl<'a> Frame<'a> {
    pub fn header(&self) -> Vec<u8> {
        let words = [self.payload.len() as u64, self.number, self.synced].map(u64::to_le_bytes);
        let mut bytes =
            [words.as_flattened(), &crc32fast::hash(self.payload).to_le_bytes()].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// How long the payload after this header is, if it is a header.
    pub fn length(header: &[u8; HEADER]) -> Option<u64> {
        let is_header = crc32fast::hash(&header[..28]).to_le_bytes() == header[28..];
        is_header.then(|| u64::from_le_bytes(header.as_chunks().0[0]))
    }

    /// The number of the frame that has this header, if it is a header.
    pub fn number(header: &[u8; HEADER]) -> Option<u64> {
        Self::length(header).map(|_| u64::from_le_bytes(header.as_chunks().0[1]))
    }

    /// The frame that `bytes` starts with, if it is whole.
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let (header, rest) = bytes.split_first_chunk::<HEADER>()?;
        let word = |index: usize| u64::from_le_bytes(header.as_chunks().0[index]);
        let payload = rest.get(..usize::try_from(Self::length(header)?).ok()?)?;
        let is_whole = crc32fast::hash(payload).to_le_bytes() == header[24..28];
        is_whole.then(|| Self { number: word(1), synced: word(2), payload })
    }

    pub fn size(&self) -> usize {
        HEADER + self.payload.len()
    }
}
