//! Unpacks gzip within the limit on a body, however well it was packed.

use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;
use triplewire_sparql::limits::{Cap, LimitExceeded, memory};

/// How much is unpacked between two checks of the limits.
const STEP_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum GzipError {
    #[error("it is not whole gzip: {0}")]
    Damaged(#[from] io::Error),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
}

pub fn unpack(packed: &[u8], cap: Cap) -> Result<Vec<u8>, GzipError> {
    let mut decoder = MultiGzDecoder::new(packed);
    let mut unpacked = Vec::new();
    while decoder.by_ref().take(STEP_BYTES).read_to_end(&mut unpacked)? > 0 {
        if unpacked.len() > cap.most {
            return Err(cap.exceeded("the unpacked body has", "bytes").into());
        }
        // The list may double for the next step.
        memory::check_available(2 * unpacked.len())?;
    }
    Ok(unpacked)
}
