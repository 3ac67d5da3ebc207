//! Follows the firings of a dataset, by reading its history a page at a time.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use oxrdf::Term;
use tokio::time::{Instant, timeout_at};
use triplewire_sparql::term::{Name, Time};

use super::host::Client;
use super::operations::Context;
use super::{Error, Result};
use crate::history::{FiringFilter, FiringRecord, Followers};

/// How many firings are read from the history at once.
const PAGE_FIRINGS: usize = 500;

/// Where [`Dataset::firings`](super::Dataset::firings) starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// With the next firing.
    Now,
    /// With the oldest firing that the `keep-firings` setting has kept.
    Oldest,
    /// After the firing with this [number](Firing::number). A program that stores the last number it
    /// has handled resumes with this, and misses nothing.
    After(u64),
}

/// The firings of a dataset, in order. The iterator blocks until the next one comes, and it ends
/// when the dataset is closed.
///
/// Firings are read from disk, so a slow follower holds nothing up. One that falls behind by more
/// than `keep-firings`, and then reads nothing for `client-timeout`, gets
/// [`Error::FiringsUnavailable`]. The iterator ends after any error.
pub struct Firings {
    client: Client,
    /// Its id among the followers, for which the history keeps firings.
    id: u64,
    followers: Followers,
    /// The number of the last firing that was read from the history.
    position: u64,
    buffer: VecDeque<Firing>,
    has_ended: bool,
}

impl Firings {
    pub(super) fn new(client: Client, start: Start) -> Result<Self> {
        let id = Followers::new_id();
        let (position, followers) = client.call(move |context| async move {
            let progress = context.history.progress.borrow();
            let position = match start {
                Start::Now => Ok(progress.retention.last_firing),
                Start::Oldest => Ok(progress.retention.forgotten_firing),
                Start::After(after) if after <= progress.retention.last_firing => Ok(after),
                Start::After(after) => Err(Error::FiringsUnavailable { after }),
            }?;
            context.history.firing_followers.set(id, position);
            Ok((position, context.history.firing_followers.clone()))
        })?;
        Ok(Self { client, id, followers, position, buffer: VecDeque::new(), has_ended: false })
    }

    /// Returns the next firing, or `None` if there is none within `timeout`. With a timeout of zero
    /// it returns only a firing that has already happened.
    pub fn next_timeout(&mut self, timeout: Duration) -> Result<Option<Firing>> {
        if self.buffer.is_empty() {
            let after = self.position;
            let deadline = Instant::now().checked_add(timeout);
            self.buffer = self.client.call(move |context| next_page(context, after, deadline))?;
            self.position = self.buffer.back().map_or(after, Firing::number);
            self.followers.set(self.id, self.position);
        }
        Ok(self.buffer.pop_front())
    }
}

impl Drop for Firings {
    fn drop(&mut self) {
        self.followers.remove(self.id);
    }
}

impl Iterator for Firings {
    type Item = Result<Firing>;

    fn next(&mut self) -> Option<Result<Firing>> {
        if self.has_ended {
            return None;
        }
        let next = self.next_timeout(Duration::MAX);
        self.has_ended = next.is_err();
        match next {
            Err(Error::Closed) => None,
            next => next.transpose(),
        }
    }
}

impl fmt::Debug for Firings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Firings").finish_non_exhaustive()
    }
}

/// Waits for firings after a number. The page is empty only if the deadline has passed.
async fn next_page(
    context: Arc<Context>,
    after: u64,
    deadline: Option<Instant>,
) -> Result<VecDeque<Firing>> {
    let mut progress = context.history.progress.clone();
    let has_fired =
        async { progress.wait_for(|latest| latest.retention.last_firing > after).await.map(drop) };
    let waited = match deadline {
        Some(deadline) => timeout_at(deadline, has_fired).await,
        None => Ok(has_fired.await),
    };
    let Ok(waited) = waited else { return Ok(VecDeque::new()) };
    waited.map_err(|_| Error::Closed)?;

    let choice = FiringFilter { after, ..FiringFilter::default() };
    let read = move |context: &Context| Ok(context.history.choose(&choice, PAGE_FIRINGS)?);
    let page = context.blocking(read).await?;
    if page.has_gap || page.items.is_empty() {
        return Err(Error::FiringsUnavailable { after });
    }
    let firing = |record| Firing { record, directory: context.history.directory.clone() };
    Ok(page.items.into_iter().map(firing).collect())
}

/// One firing of a rule.
#[derive(Clone)]
pub struct Firing {
    record: FiringRecord,
    /// The id of the data directory, with which the ids of its firings start.
    directory: Name,
}

impl Firing {
    /// The firing's number in its data directory. Numbers rise, and recovery gives a firing the same
    /// number again.
    pub fn number(&self) -> u64 {
        self.record.event.number
    }

    /// The name of the rule that fired.
    pub fn rule(&self) -> &str {
        &self.record.event.rule
    }

    /// When the rule fired.
    pub fn time(&self) -> SystemTime {
        // A rule with its own clock can fire at a time before 1970.
        let time = self.record.event.time;
        UNIX_EPOCH + Time(0).until(time) - time.until(Time(0))
    }

    /// The commit number of the write that made the rule fire, if a write did.
    pub fn commit(&self) -> Option<u64> {
        self.record.event.trace.write.as_ref().map(|write| write.commit)
    }

    /// The value of a field. The name is written without `?`.
    pub fn field(&self, name: &str) -> Option<Term> {
        self.record.event.fields.get(name).map(|value| value.term().into_owned())
    }

    /// The names and values of all fields.
    pub fn fields(&self) -> impl Iterator<Item = (&str, Term)> {
        self.record.event.fields.iter().map(|(name, value)| (&**name, value.term().into_owned()))
    }

    /// The firing as the JSON text of a CloudEvent, as a webhook sends it.
    pub fn to_cloud_event(&self) -> String {
        self.record.cloud_event(&self.directory).to_string()
    }
}

impl fmt::Debug for Firing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Firing")
            .field("number", &self.number())
            .field("rule", &self.rule())
            .field("fields", &Vec::from_iter(self.fields()))
            .finish_non_exhaustive()
    }
}
