//! The rules that a cluster's front ends share. An edition's number is that of its message.

use std::sync::Arc;

use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use tokio::task::block_in_place;
use triplewire_engine::event::FrontId;
use triplewire_engine::rules::RuleSet;

use super::blob::Blob;
use super::{Cluster, ClusterError, Result, decode, retry_with_timeout};
use crate::action::LoadedRules;
use crate::disk::encode;

const SAVED: &str = "rules.saved";

pub struct SharedRules {
    pub(super) cluster: Arc<Cluster>,
    pub front: FrontId,
}

impl SharedRules {
    /// The latest rules, if they are newer than this edition.
    pub async fn fetch(&self, known: u64) -> Result<Option<RuleSet>> {
        let stream = self.cluster.stream("rules").await?;
        let blob = Blob::find(&stream, &self.cluster.subject(SAVED)).await?;
        let Some(blob) = blob.filter(|blob| blob.number > known) else { return Ok(None) };
        let bytes = blob.read(&stream).await?;
        let LoadedRules(mut rules) = block_in_place(|| decode(&bytes))?;
        rules.edition.number = blob.number;
        Ok(Some(rules))
    }

    /// The latest rules, of a cluster whose streams may be too new to answer yet.
    pub async fn first(&self) -> Result<Option<RuleSet>> {
        retry_with_timeout(|| self.fetch(0)).await
    }

    /// Gives the new edition's number, or nothing if `base` is no longer the latest.
    pub async fn put(&self, rules: &RuleSet, base: u64) -> Result<Option<u64>> {
        let (first, list) = Blob::put_pieces(&self.cluster, "rules", &encode(rules)?).await?;
        let list =
            PublishMessage::build().payload(list.into()).expected_last_subject_sequence(base);
        let sent = self.cluster.jetstream.send_publish(self.cluster.subject(SAVED), list).await?;
        let number = match sent.await {
            Ok(stored) => stored.sequence,
            Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => return Ok(None),
            Err(error) => {
                return Err(ClusterError(format!("{error}; the change may yet take effect")));
            }
        };
        // What is left goes with the next edition.
        drop(self.cluster.trim("rules", first).await);
        Ok(Some(number))
    }
}
