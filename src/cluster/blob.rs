//! Bytes of any length in a stream: their pieces, and then a message that lists those and so makes
//! them count.

use super::pieces::cut;
use super::streams::StreamId;
use super::{Cluster, Result, decode};
use crate::disk::encode;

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
        bytes: &[u8],
    ) -> Result<(u64, Vec<u8>)> {
        let mut numbers = Vec::new();
        // The list gives the order, so only the pieces' bytes are stored.
        for piece in cut(0, bytes) {
            numbers.push(cluster.publish(stream, "piece", piece.bytes).await?);
        }
        Ok((numbers.first().copied().unwrap_or(0), encode(&numbers)?))
    }

    /// The last blob whose list has this subject.
    pub async fn find(cluster: &Cluster, stream: StreamId, subject: &str) -> Result<Option<Self>> {
        let Some(list) = cluster.last_message(stream, subject).await? else { return Ok(None) };
        Ok(Some(Self { stream, number: list.number, pieces: decode(&list.payload)? }))
    }

    pub async fn read(&self, cluster: &Cluster) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for number in &self.pieces {
            bytes.extend(cluster.message(self.stream, *number).await?.payload);
        }
        Ok(bytes)
    }
}
