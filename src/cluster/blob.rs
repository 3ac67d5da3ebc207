//! Bytes of any length in a stream: their pieces, and then a message that lists those and so makes
//! them count.

use std::io::{Read, Write};

use super::streams::StreamId;
use super::{Cluster, Result, decode};
use crate::config::NATS_PIECE_BYTES;
use crate::disk::{DiskError, encode};

pub struct Blob {
    stream: StreamId,
    /// The number of the message that lists the pieces.
    pub number: u64,
    /// The numbers of the pieces' messages.
    pub pieces: Vec<u64>,
}

impl Blob {
    /// Stores the pieces. Returns the first one's number, and the encoded list.
    pub async fn put_pieces(
        cluster: &Cluster,
        stream: StreamId,
        mut bytes: impl Read,
    ) -> Result<(u64, Vec<u8>)> {
        let mut numbers = Vec::new();
        // The list gives the order, so only the pieces' bytes are stored.
        loop {
            let mut piece = Vec::new();
            if bytes
                .by_ref()
                .take(NATS_PIECE_BYTES as u64)
                .read_to_end(&mut piece)
                .map_err(DiskError::from)?
                == 0
            {
                break;
            }
            numbers.push(cluster.publish(stream, "piece", piece).await?);
        }
        Ok((numbers.first().copied().unwrap_or(0), encode(&numbers)?))
    }

    /// The last blob whose list has this subject.
    pub async fn find(cluster: &Cluster, stream: StreamId, subject: &str) -> Result<Option<Self>> {
        let Some(list) = cluster.last_message(stream, subject).await? else { return Ok(None) };
        Self::listed(stream, list.number, &list.payload).map(Some)
    }

    /// The blob whose encoded list is in the message with this number.
    pub fn listed(stream: StreamId, number: u64, list: &[u8]) -> Result<Self> {
        Ok(Self { stream, number, pieces: decode(list)? })
    }

    pub async fn read_into(&self, cluster: &Cluster, mut out: impl Write) -> Result<()> {
        for number in &self.pieces {
            let piece = cluster.message(self.stream, *number).await?.payload;
            out.write_all(&piece).map_err(DiskError::from)?;
        }
        Ok(())
    }
}
