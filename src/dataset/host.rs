//! The thread that owns a dataset's service, and the way that callers reach it.
//!
//! Callers hold only weak references, and use them only on the service's threads. So once the
//! runtime has shut down, nothing has a file of the directory open, and its lock can be released.

use std::sync::{Arc, Mutex, PoisonError, Weak, mpsc};
use std::thread::{self, JoinHandle};

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use triplewire_engine::rules::RuleDocument;
use triplewire_sparql::limits::memory;

use super::operations::Context;
use super::{Error, Result};
use crate::action::Secrets;
use crate::inspect::Node;
use crate::service::{self, Service, ServiceError, Startup};
use crate::settings::Settings;
use crate::storage::{Directory, DirectoryError};

/// The limit on memory of the dataset that was opened last. It is locked while one is being opened.
static MEMORY_LIMIT: Mutex<usize> = Mutex::new(usize::MAX);

pub struct Host {
    pub client: Client,
    /// The thread, and the channel whose closing stops it. It is `None` once the thread has ended.
    running: Option<(JoinHandle<Result<()>>, oneshot::Sender<()>)>,
}

impl Host {
    pub fn start(
        settings: Settings,
        secrets: Secrets,
        files: Option<Vec<RuleDocument>>,
    ) -> Result<Self> {
        let (started, client) = mpsc::channel();
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new()
            .name("triplewire".into())
            .stack_size(settings.common.limits.syntax.stack_bytes())
            .spawn(move || run(settings, secrets, files, &started, stopped))?;
        match client.recv() {
            Ok(client) => Ok(Self { client, running: Some((thread, stop)) }),
            Err(mpsc::RecvError) => Err(join(thread).err().unwrap_or(Error::Closed)),
        }
    }

    pub fn stop(&mut self) -> Result<()> {
        let Some((thread, stop)) = self.running.take() else { return Ok(()) };
        drop(stop);
        join(thread)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if let Err(error) = self.stop() {
            tracing::error!("the dataset did not close cleanly: {error}");
        }
    }
}

fn join(thread: JoinHandle<Result<()>>) -> Result<()> {
    thread.join().unwrap_or_else(|_| Err(Error::Internal("the dataset's thread panicked".into())))
}

fn run(
    settings: Settings,
    secrets: Secrets,
    files: Option<Vec<RuleDocument>>,
    started: &mpsc::Sender<Client>,
    stopped: oneshot::Receiver<()>,
) -> Result<()> {
    service::install_tls_provider();
    // Declared before the runtime, the lock is released only after all its threads have ended.
    let mut directory = None;
    let limits = settings.common.limits.clone();
    let runtime = service::runtime(&limits)?;
    let mut service = without_memory_limit(limits.max_memory, || {
        runtime.block_on(start_service(settings, secrets, files, &mut directory))
    })?;
    let context = Arc::new(Context::new(&service, limits));
    let client = Client { runtime: runtime.handle().clone(), context: Arc::downgrade(&context) };
    drop(started.send(client));
    Ok(runtime.block_on(async move {
        tokio::select! {
            ended = service.supervise() => ended,
            _ = stopped => service.stop().await,
        }
    })?)
}

/// Recovery must never be refused, so the limit that an earlier dataset has set is lifted while
/// `start` runs. Afterwards the limit is `limit`, or the earlier one if the start has failed.
fn without_memory_limit(limit: usize, start: impl FnOnce() -> Result<Service>) -> Result<Service> {
    let mut in_force = MEMORY_LIMIT.lock().unwrap_or_else(PoisonError::into_inner);
    memory::set_limit(usize::MAX);
    let started = start();
    if started.is_ok() {
        *in_force = limit;
    }
    memory::set_limit(*in_force);
    started
}

async fn start_service(
    settings: Settings,
    secrets: Secrets,
    files: Option<Vec<RuleDocument>>,
    directory: &mut Option<Directory>,
) -> Result<Service> {
    let path = settings.dataset.data.clone();
    let startup = Startup::new(settings.dataset, &settings.common, secrets, files)?;
    startup.check_rules_of_new_directory()?;
    let directory = match Directory::open(&path) {
        Ok(opened) => directory.insert(opened),
        Err(DirectoryError::Held) => return Err(Error::Locked(path)),
        Err(error) => return Err(ServiceError::in_directory(&path)(error).into()),
    };
    let recovered = startup.recover(directory)?;
    if recovered.storage.machine.engine.partition().is_some() {
        let cause =
            "it is a cluster's front end; run `triplewire serve --leave-cluster` on it first";
        return Err(ServiceError::in_directory(&path)(cause).into());
    }
    Ok(startup.start(directory, recovered, None, async |_: &Node| Ok(())).await?)
}

/// Runs operations on the service's threads, for as long as the dataset is open.
#[derive(Clone)]
pub struct Client {
    runtime: Handle,
    context: Weak<Context>,
}

impl Client {
    /// Blocks until the operation has ended. It waits on a plain channel, which unlike `block_on`
    /// also works on a thread of the caller's own async runtime.
    pub fn call<T, F>(
        &self,
        operation: impl FnOnce(Arc<Context>) -> F + Send + 'static,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send,
    {
        let (reply, answer) = mpsc::sync_channel(1);
        let context = self.context.clone();
        self.runtime.spawn(async move {
            if let Some(context) = context.upgrade() {
                drop(reply.send(operation(context).await));
            }
        });
        answer.recv().unwrap_or(Err(Error::Closed))
    }
}
