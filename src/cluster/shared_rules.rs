//! The rules that a cluster's front ends share. The version of the rules is the number of their message.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::try_join_all;
use triplewire_engine::engine::Role;
use triplewire_engine::event::FrontId;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::Name;

use super::blob::Blob;
use super::runtime::blocking;
use super::streams::StreamId;
use super::{Cluster, ClusterError, Result, decode};
use crate::action::LoadedRules;
use crate::disk::encode;
use crate::inspect::ListTakenAway;

const SUBJECT: &str = "saved";

pub struct SharedRules {
    pub(super) cluster: Arc<Cluster>,
    pub front: FrontId,
}

impl SharedRules {
    /// The rules whose state any partition would drop, if these rules came from files.
    pub async fn ask_taken_away(&self, rules: Arc<RuleSet>) -> Result<Vec<Name>> {
        let query = ListTakenAway(rules);
        let calls = (0..self.cluster.partitions)
            .map(|number| self.cluster.ask(Role::Partition(number), &query));
        let names = BTreeSet::from_iter(try_join_all(calls).await?.into_iter().flatten());
        Ok(names.into_iter().collect())
    }

    /// The latest rules, if they are newer than this version.
    pub async fn fetch(&self, known_version: u64) -> Result<Option<RuleSet>> {
        let find = || Blob::find(&self.cluster, StreamId::Rules, SUBJECT);
        let mut latest = find().await?;
        while let Some(blob) = latest.filter(|blob| blob.number > known_version) {
            let mut bytes = Vec::new();
            let error = match blob.read_into(&self.cluster, &mut bytes).await {
                Ok(()) => {
                    let LoadedRules(mut rules) = blocking(|| decode(&bytes))?;
                    rules.version.number = blob.number;
                    return Ok(Some(rules));
                }
                Err(error) => error,
            };
            // Another front end may have replaced the rules meanwhile, and removed these pieces.
            latest = find().await?;
            if latest.as_ref().is_none_or(|newer| newer.number <= blob.number) {
                return Err(error);
            }
        }
        Ok(None)
    }

    /// The latest rules, of a cluster whose streams may be too new to answer yet.
    pub async fn first(&self) -> Result<Option<RuleSet>> {
        self.cluster.runtime.retry_with_timeout(|| self.fetch(0)).await
    }

    /// Replaces the rules by compare-and-set. Returns the new version, or `None` if `base_version` is
    /// no longer the latest.
    pub async fn put(&self, rules: &RuleSet, base_version: u64) -> Result<Option<u64>> {
        let cluster = &self.cluster;
        let (first_piece, list) =
            Blob::put_pieces(cluster, StreamId::Rules, &*encode(rules)?).await?;
        let subject = cluster.subject_in(StreamId::Rules, SUBJECT);
        let version = match cluster.connected()?.publish(subject, list, Some(base_version)).await {
            Ok(number) => number,
            Err(ClusterError::Conflict) => return Ok(None),
            Err(error) => return Err(ClusterError::InDoubt(error.into())),
        };
        // What this fails to remove goes with the next version.
        drop(cluster.trim(StreamId::Rules, first_piece).await);
        Ok(Some(version))
    }
}
