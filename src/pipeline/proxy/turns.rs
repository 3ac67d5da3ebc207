//! Takes turns with the [`Peers`], and keeps the known quads in step with the changes that they have fired.

use std::sync::Arc;

use tokio::sync::{Mutex, watch};
use tokio::task::spawn_blocking;
use tracing::{info, warn};

use super::peers::{Cause, Entries, Entry, LogStatus, Peers, PeersError, SharedChange};
use super::{Proxy, UpstreamWriteError};
use crate::config::{HEARTBEAT, LONG_TURN};
use crate::log::{PeerChange, SharedPosition};
use crate::pipeline::Proposal;
use crate::pipeline::known::visible_part;
use crate::pipeline::reconcile::with_known_labels;
use crate::store::upstream::{Credentials, NotReady, Upstream};

/// A front end's part in the log of its store.
pub struct Turns {
    peers: Arc<dyn Peers>,
    /// The number of the last change in the log that the known quads have.
    position: u64,
    state: TurnState,
    /// Whether the log has been asked for its status since the start.
    has_asked: bool,
    /// What the log held when the turn began, until its changes have been read.
    unread: Option<LogStatus>,
    /// Whether it has written without turns, and has yet to tell the peers so.
    has_left_gap: bool,
    published_state: watch::Sender<TurnState>,
    /// Why the log did not answer when it was last asked.
    failure: watch::Sender<Option<PeersError>>,
}

/// The [`Turns`] as other tasks see them, also while a write is under way.
#[derive(Clone)]
pub struct TurnsView {
    peers: Arc<dyn Peers>,
    state: watch::Receiver<TurnState>,
    failure: watch::Sender<Option<PeersError>>,
    proxy: Arc<Mutex<Proxy>>,
}

#[derive(Clone, Copy, PartialEq)]
enum TurnState {
    /// It has never reached the log. So it writes without a turn, and fires no outside change.
    Unregistered,
    /// It has no peers, and writes without asking.
    Alone,
    BetweenTurns,
    InTurn,
}

impl Turns {
    pub fn new(peers: Arc<dyn Peers>, saved: SharedPosition) -> Self {
        let (position, state) = match saved {
            SharedPosition { log, .. } if log != peers.log_id() => (0, TurnState::Unregistered),
            SharedPosition { number, is_alone: true, .. } => (number, TurnState::Alone),
            SharedPosition { number, .. } => (number, TurnState::BetweenTurns),
        };
        Self {
            peers,
            position,
            state,
            has_asked: false,
            unread: None,
            has_left_gap: false,
            published_state: watch::Sender::new(state),
            failure: watch::Sender::default(),
        }
    }

    pub fn view(&self, proxy: Arc<Mutex<Proxy>>) -> TurnsView {
        TurnsView {
            peers: self.peers.clone(),
            state: self.published_state.subscribe(),
            failure: self.failure.clone(),
            proxy,
        }
    }

    fn saved(&self, number: u64) -> SharedPosition {
        SharedPosition {
            log: self.peers.log_id(),
            number,
            is_alone: self.state == TurnState::Alone || self.has_left_gap,
        }
    }

    fn enter(&mut self, state: TurnState) {
        self.state = state;
        self.published_state.send_replace(state);
    }
}

impl TurnsView {
    /// Fails if writes are refused for now.
    pub fn check_ready(&self) -> Result<(), PeersError> {
        match *self.state.borrow() {
            TurnState::Unregistered | TurnState::Alone => Ok(()),
            _ => check(&*self.peers, &self.failure),
        }
    }

    /// Reads the peers' changes while no write comes, and gives up a turn that they wait for.
    pub async fn follow(self) {
        let mut last_failure = None;
        loop {
            let view = self.clone();
            let Ok(followed) = spawn_blocking(move || view.follow_once()).await else {
                return;
            };
            let failure = followed.err().map(|error| error.to_string());
            if let Some(cause) = failure.as_ref().filter(|_| failure != last_failure) {
                warn!("{cause}");
            }
            last_failure = failure;
            tokio::time::sleep(HEARTBEAT).await;
        }
    }

    /// The log is asked before the writer is locked, because a lone front end's writes must not wait for NATS.
    fn follow_once(&self) -> Result<(), UpstreamWriteError> {
        let status = self
            .peers
            .status()
            .inspect_err(|it| _ = self.failure.send_replace(Some(it.clone())))?;
        if status.has_kept_turn && *self.state.borrow() == TurnState::Alone {
            self.failure.send_replace(None);
            return Ok(());
        }
        self.proxy.blocking_lock().follow_peers()
    }

    /// Gives up the lease while the store does not answer here, so that the peers do not wait for our timeouts.
    pub async fn watch_store(self, upstream: Arc<Upstream>) {
        let mut state = self.state.clone();
        let mut is_reachable = true;
        loop {
            tokio::time::sleep(LONG_TURN).await;
            let is_long_turn =
                !state.has_changed().unwrap_or(true) && *state.borrow() == TurnState::InTurn;
            state.mark_unchanged();
            if is_long_turn || !is_reachable {
                is_reachable =
                    matches!(upstream.readiness().await, Ok(()) | Err(NotReady::InDoubt));
                self.peers.hold_lease(is_reachable);
            }
        }
    }
}

/// Fails unless the log answered when it was last asked.
fn check(peers: &dyn Peers, failure: &watch::Sender<Option<PeersError>>) -> Result<(), PeersError> {
    if !peers.is_connected() {
        return Err(PeersError("NATS cannot be reached".into()));
    }
    failure.borrow().clone().map_or(Ok(()), Err)
}

impl Proxy {
    /// Fails if peers may have fired changes of which nothing is known here.
    pub fn check_peers_known(&self) -> Result<(), PeersError> {
        match &self.turns {
            Some(Turns { state: TurnState::Unregistered, .. }) => {
                Err(PeersError("it has never been reached; the log says why".into()))
            }
            Some(turns @ Turns { state: TurnState::Alone, .. }) => {
                check(&*turns.peers, &turns.failure)
            }
            _ => Ok(()),
        }
    }

    /// Afterwards no peer changes the store until [`Self::end_turn`].
    pub(super) fn take_turn(&mut self) -> Result<(), UpstreamWriteError> {
        if self.turns.as_ref().is_some_and(|turns| !turns.has_asked) {
            // A peer may have come while this process was down. If NATS cannot tell, the journal's word holds.
            drop(self.ask_for_peers());
        }
        if let Some(turns @ Turns { state: TurnState::BetweenTurns, .. }) = &mut self.turns {
            turns.unread = Some(turns.peers.take_turn(&self.commits.cancel)?);
            turns.enter(TurnState::InTurn);
        }
        Ok(())
    }

    /// The changes that came before this turn, and that the known quads lack.
    pub(super) fn unread_changes(&self) -> Result<Entries<'_>, PeersError> {
        match &self.turns {
            Some(Turns { peers, position, unread: Some(status), .. }) => {
                peers.changes(*position, status.last_change)
            }
            _ => Ok(Box::new(std::iter::empty())),
        }
    }

    /// Afterwards all that the peers have fired is known.
    pub(super) fn catch_up_with_peers(&mut self) -> Result<(), UpstreamWriteError> {
        let Some(turns) = &mut self.turns else { return Ok(()) };
        let Some(LogStatus { last_change, may_keep_turn, .. }) = turns.unread.take() else {
            return Ok(());
        };
        let peers = turns.peers.clone();
        let leaves_gap = may_keep_turn || turns.has_left_gap;
        let mut result = self.read_changes(&*peers, last_change);
        if result.is_ok() && leaves_gap {
            result = self.append_gap(&*peers, may_keep_turn);
        }
        result.inspect_err(|_| self.end_turn())
    }

    /// If this fails, [`TurnsView::follow`] finds the turn and ends it.
    pub fn end_turn(&mut self) {
        if let Some(turns @ Turns { state: TurnState::InTurn, .. }) = &mut self.turns {
            turns.enter(TurnState::BetweenTurns);
            turns.unread = None;
            drop(turns.peers.end_turn());
        }
    }

    /// Tells the peers of a change. Returns the position that the journal must keep with it, if it has one.
    pub(super) fn share(
        &mut self,
        commit: u64,
        change: impl FnOnce() -> SharedChange,
    ) -> Result<Option<SharedPosition>, PeersError> {
        let Some(turns) = &mut self.turns else { return Ok(None) };
        match turns.state {
            TurnState::Unregistered => {
                turns.has_left_gap = true;
                Ok(None)
            }
            TurnState::Alone => Ok(None),
            TurnState::BetweenTurns => Err(PeersError("its turn has ended".into())),
            TurnState::InTurn => {
                let appended = turns.peers.append(commit, &change());
                let position = |number| turns.unread.is_none().then(|| turns.saved(number));
                appended.map(position).inspect_err(|_| self.end_turn())
            }
        }
    }

    /// Notes a position that the journal has.
    pub(super) fn move_position(&mut self, position: SharedPosition) {
        if let Some(turns) = &mut self.turns {
            turns.position = position.number;
        }
    }

    /// Reads the log's status, and leaves a state that it has outdated.
    fn ask_for_peers(&mut self) -> Result<Option<LogStatus>, PeersError> {
        let Some(turns) = &mut self.turns else { return Ok(None) };
        turns.has_asked = true;
        let status = turns.peers.status();
        turns.failure.send_replace(status.as_ref().err().cloned());
        let status = status?;
        match turns.state {
            TurnState::Alone if status.has_kept_turn => return Ok(None),
            TurnState::Alone => {
                info!("another front end has come to the store, so writes now take turns with it");
                turns.has_left_gap = true;
            }
            _ => {}
        }
        turns.enter(TurnState::BetweenTurns);
        Ok(Some(status))
    }

    fn follow_peers(&mut self) -> Result<(), UpstreamWriteError> {
        let Some(status) = self.ask_for_peers()? else { return Ok(()) };
        let Some(turns) = &self.turns else { return Ok(()) };
        let needs_turn = status.is_queued
            || status.may_keep_turn
            || turns.has_left_gap
            || turns.position == 0
            || self.in_doubt.is_some();
        if !needs_turn {
            return self.read_changes(&*turns.peers.clone(), status.last_change);
        }
        let resolved = self.resolve(&Credentials::NONE);
        self.end_turn();
        resolved
    }

    /// Tells the peers that the log lacks some of our changes: those so far, or with `keeps_turn` those from now on.
    fn append_gap(
        &mut self,
        peers: &dyn Peers,
        keeps_turn: bool,
    ) -> Result<(), UpstreamWriteError> {
        let number = peers.append_gap(keeps_turn)?;
        if let Some(turns) = &mut self.turns {
            turns.has_left_gap = false;
            if keeps_turn {
                turns.enter(TurnState::Alone);
            }
        }
        // A full disk must not keep the turn from the peers.
        drop(self.save_position(number, PeerChange::default()));
        Ok(())
    }

    fn read_changes(&mut self, peers: &dyn Peers, last: u64) -> Result<(), UpstreamWriteError> {
        let position = self.turns.as_ref().map_or(last, |turns| turns.position);
        for entry in peers.changes(position, last)? {
            let entry = entry?;
            let learnt = match entry {
                Entry { own_commit: Some(_), .. } => PeerChange::default(),
                Entry { change: Some(shared), .. } => self.learn(shared)?,
                Entry { change: None, .. } => self.forget().map(|()| PeerChange::default())?,
            };
            // The last position is always saved, since only the changes after an intent can tell what became of it.
            if entry.number == last || !learnt.change.is_empty() || !learnt.emptied.is_empty() {
                self.save_position(entry.number, learnt)?;
            }
        }
        Ok(())
    }

    /// What a peer's change does to the known quads.
    fn learn(&mut self, shared: SharedChange) -> Result<PeerChange, UpstreamWriteError> {
        let SharedChange { mut change, cause, emptied, hidden } = shared;
        if cause == Cause::OutsideByContent {
            change = (self.store.known().and_then(|known| with_known_labels(&known, change)))
                .map_err(|error| UpstreamWriteError::Journal(error.to_string()))?;
        }
        self.note_change(&change);
        Ok(PeerChange { change: visible_part(&change, &self.recorded, &hidden), emptied })
    }

    /// Journals a position and the state, with what the change at that position does to the known quads.
    fn save_position(&mut self, number: u64, learnt: PeerChange) -> Result<(), UpstreamWriteError> {
        if let Some(position) = self.turns.as_ref().map(|turns| turns.saved(number)) {
            self.log(Proposal::Shared(position, learnt))?;
            self.move_position(position);
        }
        Ok(())
    }
}
