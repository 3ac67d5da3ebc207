//! Takes turns with the [`Peers`], and keeps the known quads in step with the changes that they have fired.

use std::sync::Arc;

use tokio::sync::{Mutex, watch};
use tokio::task::spawn_blocking;
use tracing::{info, warn};

use super::peers::{Cause, Entry, LogStatus, Peers, PeersError, SharedChange};
use super::{Proxy, UpstreamWriteError};
use crate::config::HEARTBEAT;
use crate::log::{PeerChange, SharedPosition};
use crate::pipeline::Proposal;
use crate::pipeline::known::visible_part;
use crate::pipeline::reconcile::with_known_labels;

/// A front end's part in the log of its store.
pub struct Turns {
    peers: Arc<dyn Peers>,
    /// The number of the last change in the log that the known quads have.
    position: u64,
    state: TurnState,
    /// Whether the log has been asked for its status since the start.
    has_asked: bool,
    published_state: watch::Sender<TurnState>,
}

/// The [`Turns`] as other tasks see them, also while a write is under way.
#[derive(Clone)]
pub struct TurnsView {
    peers: Arc<dyn Peers>,
    state: watch::Receiver<TurnState>,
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
            published_state: watch::Sender::new(state),
        }
    }

    pub fn view(&self, proxy: Arc<Mutex<Proxy>>) -> TurnsView {
        TurnsView { peers: self.peers.clone(), state: self.published_state.subscribe(), proxy }
    }

    fn saved(&self, number: u64) -> SharedPosition {
        SharedPosition {
            log: self.peers.log_id(),
            number,
            is_alone: self.state == TurnState::Alone,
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
        let takes_turns =
            matches!(*self.state.borrow(), TurnState::BetweenTurns | TurnState::InTurn);
        if takes_turns && !self.peers.is_connected() {
            return Err(PeersError("NATS cannot be reached".into()));
        }
        Ok(())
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

    fn follow_once(&self) -> Result<(), UpstreamWriteError> {
        let state = *self.state.borrow();
        // In these states writes do not depend on NATS, so they must not wait while it is asked.
        if matches!(state, TurnState::Alone | TurnState::Unregistered)
            && self.peers.status()?.has_kept_turn
            && state == TurnState::Alone
        {
            return Ok(());
        }
        self.proxy.blocking_lock().follow_peers()
    }
}

impl Proxy {
    /// Fails if peers may have fired changes of which nothing is known here.
    pub fn check_registered(&self) -> Result<(), PeersError> {
        match &self.turns {
            Some(Turns { state: TurnState::Unregistered, .. }) => {
                Err(PeersError("it has never been reached; the log says why".into()))
            }
            _ => Ok(()),
        }
    }

    /// Afterwards no peer changes the store until [`Self::end_turn`], and all that they have fired is known.
    pub(super) fn take_turn(&mut self) -> Result<(), UpstreamWriteError> {
        if self.turns.as_ref().is_some_and(|turns| !turns.has_asked) {
            // A peer may have come while this process was down. If NATS cannot tell, the journal's word holds.
            drop(self.follow_peers());
        }
        let Some(Turns { peers, state: TurnState::BetweenTurns, .. }) = &self.turns else {
            return Ok(());
        };
        let peers = peers.clone();
        let LogStatus { last_change, may_keep_turn, .. } = peers.take_turn(&self.commits.cancel)?;
        self.enter(TurnState::InTurn);
        let mut result = self.read_changes(&*peers, last_change);
        if result.is_ok() && may_keep_turn {
            result = self.keep_turn(&*peers);
        }
        result.inspect_err(|_| self.end_turn())
    }

    /// If this fails, [`TurnsView::follow`] finds the turn and ends it.
    pub fn end_turn(&mut self) {
        if let Some(turns @ Turns { state: TurnState::InTurn, .. }) = &mut self.turns {
            turns.enter(TurnState::BetweenTurns);
            drop(turns.peers.end_turn());
        }
    }

    /// Tells the peers of a change. Returns the position that the journal must keep with it, if there are any peers.
    pub(super) fn share(
        &mut self,
        commit: u64,
        change: impl FnOnce() -> SharedChange,
    ) -> Result<Option<SharedPosition>, PeersError> {
        let Some(turns) = &self.turns else { return Ok(None) };
        match turns.state {
            TurnState::Unregistered | TurnState::Alone => Ok(None),
            TurnState::BetweenTurns => Err(PeersError("its turn has ended".into())),
            TurnState::InTurn => {
                let appended = turns.peers.append(commit, &change());
                appended.map(|number| Some(turns.saved(number))).inspect_err(|_| self.end_turn())
            }
        }
    }

    /// Notes a position that the journal has.
    pub(super) fn move_position(&mut self, position: SharedPosition) {
        if let Some(turns) = &mut self.turns {
            turns.position = position.number;
        }
    }

    fn enter(&mut self, state: TurnState) {
        if let Some(turns) = &mut self.turns {
            turns.enter(state);
        }
    }

    fn follow_peers(&mut self) -> Result<(), UpstreamWriteError> {
        let Some(turns) = &mut self.turns else { return Ok(()) };
        turns.has_asked = true;
        let peers = turns.peers.clone();
        let status = peers.status()?;
        match turns.state {
            TurnState::Alone if status.has_kept_turn => return Ok(()),
            TurnState::BetweenTurns if !status.is_queued && !status.may_keep_turn => {
                return self.read_changes(&*peers, status.last_change);
            }
            TurnState::Alone => {
                info!("another front end has come to the store, so writes now take turns with it");
                turns.enter(TurnState::BetweenTurns);
                let position = turns.position;
                // A full disk must not keep the turn from the peers.
                drop(self.save_position(position, PeerChange::default()));
            }
            _ => turns.enter(TurnState::BetweenTurns),
        }
        self.take_turn()?;
        self.end_turn();
        Ok(())
    }

    fn keep_turn(&mut self, peers: &dyn Peers) -> Result<(), UpstreamWriteError> {
        let number = peers.keep_turn()?;
        self.enter(TurnState::Alone);
        // Without this record, the next start only needs NATS before it writes.
        drop(self.save_position(number, PeerChange::default()));
        Ok(())
    }

    fn read_changes(&mut self, peers: &dyn Peers, last: u64) -> Result<(), UpstreamWriteError> {
        let position = self.turns.as_ref().map_or(last, |turns| turns.position);
        for entry in peers.changes(position, last)? {
            let entry = entry?;
            self.resolve_by(&entry, self.turns.as_ref().map(|turns| turns.saved(entry.number)))?;
            let learnt = match entry {
                Entry { own_commit: Some(_), .. } => PeerChange::default(),
                Entry { change: Some(shared), .. } => self.learn(shared)?,
                Entry { change: None, .. } => self.forget().map(|()| PeerChange::default())?,
            };
            // The last position is always saved, since only the changes after an intent can resolve it.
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
