//! The driver, which takes all waiting messages as one batch.
//!
//! It executes the batch in one store transaction, appends its records to the log, applies what the log
//! has committed, and only then replies. It has no thread of its own: a server calls [`Driver::run`], and
//! a worker or a simulation calls [`Driver::step`].

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{oneshot, watch};
use tracing::{error, info, warn};
use triplewire_engine::state::catch_state_error;
use triplewire_sparql::term::{Millis, Time};

use super::batch::{Batch, Context, StoreTxn};
use super::checkpoint::POLL_TIME;
use super::handle::{Message, Reply, Stamped};
use super::unanswered::Unanswered;
use super::{Applied, CommitError, Effect, Handle, JournalLog, Proposal, State, Storage, Writer};
use crate::clock::{Clock, Source};
use crate::config::BATCH_TIME;
use crate::disk::Result;
use crate::log::{AdminCommand, AppendError, Durability, Log, Record};
use crate::storage::backup::BackupSnapshot;
use crate::store::Store;
use crate::trigger::Triggers;

/// The longest time between two steps, so that a jump of the wall clock is noticed.
const MAX_WAIT: Duration = Duration::from_secs(1);

/// While the saving of state is behind, an answer waits up to this long for each event of its request. That slows
/// down those who bring the most work, before the driver would have to wait and so hold up everybody.
const DELAY_PER_EVENT: Duration = Duration::from_micros(100);

/// A log that can be shortened, by saving the state that follows from it.
pub trait Checkpoint: Log {
    /// Is called after every batch, with the steady time. Returns how soon it wants to be called again, if it does.
    fn checkpoint_if_due(&mut self, state: &mut State, now: Duration) -> Result<Option<Duration>>;

    /// Whether the state changes faster than it is saved.
    fn is_behind(&self) -> bool {
        false
    }

    /// A consistent view of all tables, or `None` if there can be none now.
    fn backup(&mut self, _state: &mut State) -> Result<Option<BackupSnapshot>> {
        Ok(None)
    }
}

pub struct Driver<L> {
    pub log: L,
    pub state: State,
    /// A partition of a cluster has no store.
    store: Option<Arc<Store>>,
    pub(super) writer: Writer,
    /// The triggers of the last rules that are in the log, for the thread that writes upstream.
    pub(super) triggers: watch::Sender<Arc<Triggers>>,
    pub(super) handle: Handle,
    messages: Receiver<Stamped>,
    /// A message that has left the channel, and starts the next batch.
    next_message: Option<Stamped>,
    /// The events that wait for an earlier write to the upstream store.
    pub(super) held: VecDeque<Stamped>,
    unanswered: Unanswered,
    /// The offset of the wall clock that the log was last given.
    clock_offset: Millis,
    /// When the counts may next be published, in steady time.
    publish_counts_at: Duration,
    effects: UnboundedSender<Effect>,
    actions_enabled: bool,
    /// Whether [`Message::StartDispatch`] has come.
    is_dispatching: bool,
    /// The settings, and the results of effects, that the log has not taken yet.
    unlogged: Vec<Record>,
    /// Who waits for each record that is appended and not yet committed, by the record's number.
    replies: BTreeMap<u64, Reply>,
    /// The answers that wait for the saving of state. Each goes at the latest at its steady time.
    delayed_replies: Vec<(Reply, Applied, Duration)>,
    /// Who waits for the end of the batch to take a backup.
    backups: Vec<oneshot::Sender<Option<BackupSnapshot>>>,
    /// The time of the last tick that was appended.
    pub(super) last_tick: Time,
    /// When the open intent was made or recovered, in steady time.
    pub(super) intent_since: Duration,
    /// When to end even if deliveries are still under way, in steady time. It is set by a stop.
    stop_at: Option<Duration>,
}

impl Driver<JournalLog> {
    /// The driver of a recovered data directory, its handle, and the effects that it hands out.
    /// This completes the migration of an older format.
    pub fn new(
        storage: Storage,
        writer: Writer,
        time: Arc<dyn Source>,
        actions_enabled: bool,
    ) -> Result<(Self, Handle, UnboundedReceiver<Effect>)> {
        let Storage { store, mut machine, outbox, mut log, needs_checkpoint } = storage;
        if needs_checkpoint {
            log.checkpoint(&mut machine)?;
        }
        let engine = &machine.engine;
        super::recovery::follow_rules(&store, engine.rules())?;
        // The members of a cluster compare their clocks, and a front end has no deadlines to keep.
        let offset = if engine.partition().is_some() { 0 } else { engine.clock_offset() };
        let clock = Clock::new(time, engine.now().max(outbox.progress.last_settled), offset);
        let state = State { machine, outbox };
        Ok(Self::over(log, state, Some(store), writer, clock, actions_enabled))
    }

    /// Works until it is stopped. After an error, only recovery can tell what is on disk.
    pub fn run(mut self) -> Result<()> {
        self.log.start_threads()?;
        let mut wait = Duration::ZERO;
        while !self.is_stopped() {
            if self.next_message.is_none() {
                self.next_message = self.messages.recv_timeout(wait).ok();
            }
            wait = self.step()?;
        }
        self.log.checkpoint(&mut self.state.machine)
    }
}

impl<L: Checkpoint> Driver<L> {
    /// `state` must follow from all the records that have been taken from `log`.
    pub fn over(
        log: L,
        state: State,
        store: Option<Arc<Store>>,
        mut writer: Writer,
        clock: Clock,
        actions_enabled: bool,
    ) -> (Self, Handle, UnboundedReceiver<Effect>) {
        let (effects, effects_to_run) = unbounded_channel();
        let (handle, messages) = Handle::new(clock, &writer.limits);
        writer.cancel = handle.cancel.clone();
        let clock_offset = state.machine.engine.clock_offset();
        let settings = [
            AdminCommand::SetActionsEnabled(actions_enabled),
            AdminCommand::UseFormat2,
            AdminCommand::Started(handle.clock.now()),
        ];
        let mut driver = Self {
            log,
            state,
            store,
            triggers: watch::Sender::new(writer.triggers.clone()),
            writer,
            handle: handle.clone(),
            messages,
            next_message: None,
            held: VecDeque::new(),
            unanswered: Unanswered::default(),
            clock_offset,
            publish_counts_at: Duration::ZERO,
            effects,
            actions_enabled,
            is_dispatching: false,
            unlogged: Vec::new(),
            replies: BTreeMap::new(),
            delayed_replies: Vec::new(),
            backups: Vec::new(),
            last_tick: Time::default(),
            intent_since: handle.clock.steady(),
            stop_at: None,
        };
        for command in settings {
            driver.configure(command);
        }
        (driver, handle, effects_to_run)
    }

    /// Logs a setting ahead of everything else, even the deadlines that were missed.
    pub fn configure(&mut self, command: AdminCommand) {
        self.unlogged.push(Record::Admin(self.state.machine.engine.now(), command));
    }

    /// Handles one batch, and whatever is due. It never waits for a message.
    ///
    /// Returns how long it is until the next step, unless a message or a record comes first.
    pub fn step(&mut self) -> Result<Duration> {
        catch_state_error(|| self.run_step())?
    }

    fn run_step(&mut self) -> Result<Duration> {
        let mut batch = Batch::default();
        let is_accepted = self.propose(&mut batch)?;
        self.apply_committed()?;
        batch.answer();
        let checkpoint_wait =
            self.log.checkpoint_if_due(&mut self.state, self.handle.clock.steady())?;
        while let Some(reply) = self.backups.pop() {
            drop(reply.send(self.log.backup(&mut self.state)?));
        }
        let wait = match self.stop_at {
            Some(end) => end.saturating_sub(self.handle.clock.steady()),
            None if is_accepted && self.is_dispatching => self.dispatch()?,
            None => MAX_WAIT,
        };
        self.next_message = self.next_message.take().or_else(|| self.messages.try_recv().ok());
        if self.next_message.is_some() {
            return Ok(Duration::ZERO);
        }
        let wait = if self.held.is_empty() { wait } else { wait.min(BATCH_TIME) };
        let wait = if self.delayed_replies.is_empty() { wait } else { wait.min(POLL_TIME) };
        Ok(wait.min(checkpoint_wait.unwrap_or(MAX_WAIT)))
    }

    /// Whether a stop has come, and the deliveries under way have ended or are given up.
    pub fn is_stopped(&self) -> bool {
        self.stop_at
            .is_some_and(|end| self.state.outbox.is_idle() || self.handle.clock.steady() >= end)
    }

    /// Executes the waiting messages and appends their records. Returns whether the log took them.
    fn propose(&mut self, batch: &mut Batch) -> Result<bool> {
        let offset = self.handle.clock.offset();
        if std::mem::replace(&mut self.clock_offset, offset) != offset {
            self.configure(AdminCommand::SetClockOffset(offset));
        }
        for record in self.unlogged.drain(..) {
            batch.push(record, None);
        }
        let now = self.handle.clock.now();
        let first = self.take_message();
        let tick = self.due_tick(first.as_ref().map_or(now, |first| first.arrived));
        if let Some(time) = tick {
            batch.push(Record::Tick(time), None);
        }
        if first.is_none() && batch.records.is_empty() {
            return Ok(true);
        }
        if self.store.is_some() {
            self.refresh_admission();
            if self.handle.clock.steady() >= self.publish_counts_at {
                self.publish_counts_at = self.handle.publish_counts(&self.state.machine);
            }
        }
        match self.execute_and_append(first, None, batch, self.handle.clock.steady()) {
            Ok(()) => {
                self.last_tick = tick.unwrap_or(self.last_tick);
                let triggers = &self.writer.triggers;
                let old = self.triggers.borrow().clone();
                if let Some(store) = self.store.as_ref().filter(|_| !Arc::ptr_eq(&old, triggers)) {
                    match triggers.rules.addition_to(&old.rules) {
                        Some(addition) => store.add_rules(&addition.rules),
                        None => super::recovery::follow_rules(store, &triggers.rules)?,
                    }
                }
                self.triggers.send_replace(triggers.clone());
                Ok(true)
            }
            Err(AppendError::Fatal(error)) => Err(error),
            // The store's transaction has been dropped.
            Err(refusal) => {
                self.report_full(&refusal);
                self.writer.triggers = self.triggers.borrow().clone();
                self.unlogged = batch.refuse(&refusal);
                self.state.machine.readmitting.clear();
                Ok(false)
            }
        }
    }

    fn refresh_admission(&mut self) {
        let was_open = self.writer.admission.any_refusal().is_none();
        self.writer.refresh(&self.state.outbox.progress, &self.handle);
        if was_open && let Some(refusal) = self.writer.admission.any_refusal() {
            error!("some writes and events are refused from now on, as in: {refusal}");
        }
    }

    /// Opens the store's transaction only when a message needs it, and commits it after the append.
    fn execute_and_append(
        &mut self,
        mut next: Option<Stamped>,
        mut txn: Option<&mut StoreTxn<'_, '_>>,
        batch: &mut Batch,
        start: Duration,
    ) -> Result<(), AppendError> {
        while let Some(stamped) = next {
            if txn.is_none()
                && matches!(&stamped.message, Message::Submit(proposal, ..) if proposal.changes_store())
                && let Some(store) = self.store.clone()
            {
                return store
                    .write(|txn| self.execute_and_append(Some(stamped), Some(txn), batch, start));
            }
            self.handle_message(stamped, txn.as_deref_mut(), batch)?;
            if self.handle.clock.since(start) >= BATCH_TIME {
                break;
            }
            next = self.take_message();
            if let Some(Stamped { message: Message::Submit(proposal, ..), .. }) = &next
                && proposal.starts_a_batch()
            {
                self.next_message = next.take();
            }
        }
        self.append(batch)
    }

    /// The next message to handle. Events that would overtake a write are held until that is done.
    fn take_message(&mut self) -> Option<Stamped> {
        if self.held.front().is_some_and(|held| !self.would_overtake(held)) {
            return self.held.pop_front();
        }
        loop {
            let stamped = self.next_message.take().or_else(|| self.messages.try_recv().ok())?;
            if !self.must_hold(&stamped) {
                return Some(stamped);
            }
            self.held.push_back(stamped);
        }
    }

    fn handle_message(
        &mut self,
        Stamped { arrived, message }: Stamped,
        txn: Option<&mut StoreTxn<'_, '_>>,
        batch: &mut Batch,
    ) -> Result<()> {
        match message {
            Message::Submit(_, reply, _) if !self.log.has_room()? => {
                self.report_full(&AppendError::Full);
                drop(reply.send(Err(CommitError::from(&AppendError::Full))));
            }
            Message::Submit(proposal, reply, _permit) => {
                if let Proposal::Intent(_) = proposal {
                    self.intent_since = self.handle.clock.steady();
                }
                let watermark = self.watermark(arrived);
                let Self { writer, state, .. } = self;
                batch.submit(
                    proposal,
                    reply,
                    Context { writer, state, txn, arrived, watermark },
                )?;
            }
            Message::Settled(outcome) => batch.push(Record::Settled(arrived, outcome), None),
            Message::Answered(answer)
                if self.state.machine.engine.request_again(&answer).is_some() =>
            {
                self.state.machine.statistics.note_answer(&answer, arrived + self.clock_offset);
                self.unanswered.add(answer, self.handle.clock.steady());
            }
            Message::Answered(answer) => {
                self.unanswered.forget(answer.request);
                batch.push(
                    Record::Answer(self.watermark(arrived).unwrap_or_default(), answer),
                    None,
                );
            }
            Message::Statistics(statistics) => {
                self.state.machine.statistics.merge(statistics, arrived + self.clock_offset)
            }
            Message::Barrier(reply) => batch.barriers.push(reply),
            Message::Backup(reply) => self.backups.push(reply),
            Message::Inspect(inspect) => inspect(&mut self.state.machine),
            Message::StartDispatch => self.is_dispatching = true,
            Message::Stop => {
                let timeout = self.writer.limits.shutdown_timeout;
                self.stop_at.get_or_insert(self.handle.clock.steady() + timeout);
            }
        }
        Ok(())
    }

    fn append(&mut self, batch: &mut Batch) -> Result<(), AppendError> {
        if batch.records.is_empty() {
            return Ok(());
        }
        let must_sync = batch.records.iter().any(|record| self.must_sync(record));
        let durability = if must_sync { Durability::Synced } else { Durability::Lazy };
        let first_number = self.log.append(&mut batch.records, durability)?;
        for (number, reply) in (first_number..).zip(batch.replies.drain(..)) {
            if let Some(reply) = reply {
                self.replies.insert(number, reply);
            }
        }
        if std::mem::take(&mut self.state.machine.is_journal_full) {
            info!("{} can be written again", self.log);
        }
        Ok(())
    }

    /// Losing an outcome only repeats a delivery, unless other deliveries got their ids from it.
    fn must_sync(&self, record: &Record) -> bool {
        match record {
            Record::Settled(_, outcome) => {
                !self.state.outbox.action(&outcome.action).is_ok_and(|action| {
                    action.for_each.is_none()
                        && action.then.is_empty()
                        && action.on_failure.is_empty()
                })
            }
            Record::Admin(_, AdminCommand::ExportsRelayed(_)) => false,
            _ => true,
        }
    }

    fn report_full(&mut self, cause: &AppendError) {
        if !std::mem::replace(&mut self.state.machine.is_journal_full, true) {
            error!(
                "writes are refused, and deadlines and deliveries wait, until {} can be written: {cause}",
                self.log
            );
        }
    }

    fn apply_committed(&mut self) -> Result<()> {
        let steady = self.handle.clock.steady();
        for (own_number, applied) in self.state.apply_committed(&mut self.log)? {
            if let Some(reply) = own_number.and_then(|number| self.replies.remove(&number)) {
                let delay = DELAY_PER_EVENT.saturating_mul(applied.count as u32);
                self.delayed_replies.push((reply, applied, steady + delay));
                continue;
            }
            for (rule, count) in &applied.dropped {
                warn!(%rule, count, "a change of rule {rule} dropped open instances or waiting events in {}: {count}", self.log);
            }
        }
        let is_behind = self.log.is_behind() && self.stop_at.is_none();
        let is_due =
            |(.., latest): &mut (_, _, Duration)| !is_behind || *latest < steady + POLL_TIME;
        for (reply, applied, _) in self.delayed_replies.extract_if(.., is_due) {
            // A client that has gone away needs no answer.
            drop(reply.send(Ok(applied)));
        }
        Ok(())
    }

    /// Hands out the effects that are due. Returns how long it is until more is due.
    fn dispatch(&mut self) -> Result<Duration> {
        let now = self.handle.clock.now();
        let steady = self.handle.clock.steady();
        let mut next_delivery = None;
        // Until this driver's settings are committed, the outbox may still say that actions run.
        if self.actions_enabled || self.state.outbox.progress.actions_disabled {
            for effect in self.state.take_effects(now)? {
                drop(self.effects.send(effect));
            }
            next_delivery = self.state.outbox.next_due();
        }
        while let Some(answer) = self.unanswered.pop_due(steady) {
            match self.state.machine.engine.request_again(&answer) {
                Some(request) => drop(self.effects.send(Effect::Ask(request.into()))),
                None => self.handle.answer(answer),
            }
        }
        // A deadline that waits for the log is no reason to step, since the log's news will be.
        let deadline = match self.state.machine.engine.next_deadline() {
            Some(due) if due > now || self.due_tick(now).is_some() => Some(due),
            Some(_) => self.earliest_write().map(|_| now + BATCH_TIME),
            None => None,
        };
        let waits = deadline.into_iter().chain(next_delivery).map(|due| now.until(due));
        let next_retry = self.unanswered.next_due().map(|due| due.saturating_sub(steady));
        Ok(waits.chain(next_retry).fold(MAX_WAIT, Duration::min))
    }
}
