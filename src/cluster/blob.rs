//! Bytes of any length in a stream: pieces, and then a message that lists them and so makes them count.

use async_nats::jetstream::stream::{LastRawMessageErrorKind, Stream};

use super::{Cluster, Result, decode};
use crate::config::NATS_PIECE_BYTES;
use crate::disk::encode;

pub struct Blob {
    /// The number of the message that lists the pieces.
    pub number: u64,
    list: Vec<u8>,
}

impl Blob {
    /// Gives the first piece's number, and the list.
    pub async fn put_pieces(cluster: &Cluster, part: &str, bytes: &[u8]) -> Result<(u64, Vec<u8>)> {
        let (subject, mut numbers) = (format!("{part}.piece"), Vec::new());
        for piece in bytes.chunks(NATS_PIECE_BYTES) {
            numbers.push(cluster.publish(&subject, piece.into()).await?);
        }
        Ok((numbers.first().copied().unwrap_or(0), encode(&numbers)?))
    }

    /// The last one under a subject.
    pub async fn find(stream: &Stream<()>, subject: &str) -> Result<Option<Self>> {
        match stream.get_last_raw_message_by_subject(subject).await {
            Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(None),
            found => {
                Ok(found.map(|it| Some(Self { number: it.sequence, list: it.payload.into() }))?)
            }
        }
    }

    pub async fn read(&self, stream: &Stream<()>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for number in decode::<Vec<u64>>(&self.list)? {
            bytes.extend(&stream.get_raw_message(number).await?.payload);
        }
        Ok(bytes)
    }
}
