//! `triplewire serve`: a service behind the HTTP server, perhaps as a cluster's front end.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::{info, warn};
use triplewire_engine::rules::{RuleDocument, RuleSet};

use super::{Failure, Outcome, front, process, reload};
use crate::action::Secrets;
use crate::cluster::{Front, StoreLog};
use crate::config::Limits;
use crate::config::files::rule_sources;
use crate::http::accounts::{Accounts, Oidc};
use crate::http::{self, App, Fanout, Shards};
use crate::inspect::Node;
use crate::rulebook::RuleError;
use crate::service::{ClusterRole, Service, ServiceError, Startup, first_panic};
use crate::settings::{HttpSettings, Settings, SharedSettings};
use crate::storage::Directory;

pub fn serve(settings: Settings, secrets: Secrets) -> Outcome {
    let Err(failure) = process::run(&settings.common.clone(), async {
        Server::start(settings, secrets).await?.run().await
    }) else {
        return Ok(true);
    };
    match failure.downcast_ref() {
        Some(ServiceError::Rules(RuleError::Invalid(problems))) => super::refuse_rules(problems),
        _ => Err(failure),
    }
}

/// A server whose service runs, and whose port is bound but not yet served.
struct Server {
    service: Service,
    front: Option<Arc<Front>>,
    store_log: Option<Arc<StoreLog>>,
    accounts: Accounts,
    listener: TcpListener,
    tls: Option<tokio_rustls::TlsAcceptor>,
    data_path: PathBuf,
    rule_paths: Vec<PathBuf>,
    /// The rule files as they were read at the start.
    files: Vec<RuleDocument>,
    http: HttpSettings,
    common: SharedSettings,
}

impl Server {
    async fn start(settings: Settings, secrets: Secrets) -> Result<Self, Failure> {
        let Settings { http, dataset, front_end, mut common } = settings;
        process::prepare(&mut common.limits)?;
        let nats = common.nats()?;
        let data_path = dataset.data.clone();
        let store_name = (dataset.upstream.store_identity())
            .map(|identity| front_end.store_name.clone().unwrap_or(identity));
        let rule_paths = dataset.rules.clone();
        let mut files = rule_sources(&rule_paths)?;
        let given_files = (!rule_paths.is_empty()).then(|| files.clone());
        let mut startup = Startup::new(dataset, &common, secrets, given_files)?;
        // The rules of a cluster may complete those of the files.
        if nats.is_none() {
            startup.check_rules_of_new_directory().map_err(ServiceError::Rules)?;
        }
        let tls = (http.tls_cert.as_ref().zip(http.tls_key.as_ref()))
            .map(|(chain, key)| http::tls(chain, key))
            .transpose()?;

        let oidc = Oidc::start(&http.oidc)?;

        let directory = lock_until_exit(&data_path)?;
        let accounts = Accounts::open(directory.accounts(), oidc)
            .map_err(ServiceError::in_directory(&data_path))?;
        let listener = TcpListener::bind(&http.listen)
            .await
            .map_err(|error| format!("cannot listen on {}: {error}", http.listen))?;
        let recovered = startup.recover(directory)?;
        let stored_rules = recovered.storage.machine.engine.rules();
        if !rule_paths.is_empty() && reload::lack_text_of(&files, stored_rules) {
            tokio::time::sleep(reload::REMOVAL_DEBOUNCE).await;
            files = rule_sources(&rule_paths)?;
            startup.files = Some(files.clone());
        }

        let check_files = (!rule_paths.is_empty()).then_some(|joined: &RuleSet| {
            startup.load_rules(joined).map_err(|error| error.to_string())
        });
        let may_leave = front_end.leave_cluster;
        let front = front::find(&recovered.storage, nats, &common, may_leave, check_files).await?;
        let store_log = (front.as_ref().zip(store_name))
            .map(|(front, name)| StoreLog::start(front.cluster.clone(), front.id, &name));
        let role = front.as_ref().map(|front| ClusterRole {
            repository: Box::new(front.shared_rules()),
            is_main: front_end.main_front_end,
            peers: store_log.clone().map(|log| log as _),
        });
        let assign_role = async |node: &Node| front::sit(node, front.as_deref()).await;
        let service = startup.start(directory, recovered, role, assign_role).await?;
        Ok(Self {
            service,
            front,
            store_log,
            accounts,
            listener,
            tls,
            data_path,
            rule_paths,
            files,
            http,
            common,
        })
    }

    /// Serves until a signal comes or a part fails, and then stops the parts in order.
    async fn run(self) -> Outcome {
        let stop_signal = process::stop_signal()?;
        let address = self.listener.local_addr()?;
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        self.announce(scheme, address);
        let Self { mut service, front, accounts, listener, tls, http, common, .. } = self;

        let running_files = service.runs_given_rules.then_some(self.files);
        let mut reloader =
            tokio::spawn(reload::watch(self.rule_paths, service.rulebook.clone(), running_files));
        let mut cluster_tasks = front.as_ref().map_or_else(JoinSet::new, |front| {
            info!("this is front end {} of the cluster {}", front.id, front.cluster.name);
            let url = format!("{scheme}://{address}");
            front.start(service.node.clone(), service.rule_access.clone(), url)
        });
        let (close, closing) = watch::channel(());
        let app = app(&service, front.clone(), accounts, http, &common, scheme, closing);
        let mut http_server = tokio::spawn(http::listen(listener, tls, app));

        tokio::select! {
            ended = service.supervise() => return Ok(ended.map(|()| true)?),
            Err(panic) = &mut http_server => return Err(panic.into()),
            Err(panic) = &mut reloader => return Err(panic.into()),
            Some(panic) = first_panic(&mut cluster_tasks) => return Err(panic.into()),
            () = stop_signal => info!("stopping"),
        }

        let Limits { shutdown_timeout, .. } = common.limits;
        reloader.abort();
        service.stop_inputs();
        drop(close);
        if timeout(shutdown_timeout, http_server).await.is_err() {
            warn!("some requests did not finish in time (shutdown-timeout)");
        }
        if let Some(front) = front {
            front::stop(&front, cluster_tasks, &service.node, shutdown_timeout).await;
        }
        service.stop().await?;
        if let Some(log) = self.store_log {
            log.resign().await;
        }
        info!("stopped");
        Ok(true)
    }

    /// Logs where the server is, and what an operator should know about it.
    fn announce(&self, scheme: &str, address: SocketAddr) {
        let is_closed = self.accounts.is_closed();
        let is_exposed = !address.ip().is_loopback();
        if is_closed && is_exposed && self.tls.is_none() {
            warn!("passwords and tokens cross the network in the clear (tls-cert)");
        }
        let upstream = self.service.data.proxy.as_ref().map(|proxy| proxy.upstream.clone());
        let store = match &upstream {
            Some(upstream) => format!("at {}", upstream.address()),
            None => "embedded".into(),
        };
        info!("the store is {store}, and the data directory is {}", self.data_path.display());
        info!("the SPARQL endpoint is listening on {scheme}://{address}/{}", self.http.dataset);
        info!("the console is at {scheme}://{address}/-/ui");
        if !is_closed && is_exposed {
            warn!(
                "with no users, only this machine gets the console; see `triplewire user --help`"
            );
        }
        if let Some(upstream) = upstream {
            tokio::spawn(async move {
                if let Err(cause) = upstream.readiness().await {
                    warn!("not ready in front of {}: {cause}", upstream.address());
                }
            });
        }
    }
}

/// Opens the data directory. The lock is never given up, because after a failure the pipeline's
/// thread may go on writing until the process exits.
fn lock_until_exit(path: &Path) -> Result<&'static mut Directory, ServiceError> {
    let directory = Directory::open(path).map_err(ServiceError::in_directory(path))?;
    Ok(Box::leak(Box::new(directory)))
}

fn app(
    service: &Service,
    front: Option<Arc<Front>>,
    accounts: Accounts,
    http: HttpSettings,
    common: &SharedSettings,
    scheme: &'static str,
    closing: watch::Receiver<()>,
) -> App {
    let limits = &common.limits;
    App {
        dataset: http.dataset,
        data: service.data.clone(),
        rulebook: service.rulebook.clone(),
        accounts,
        history: service.node.history.clone(),
        fanout: Fanout::start(service.node.history.progress.clone()),
        shards: Shards { own: service.node.clone(), front },
        allowed_hosts: service.rulebook.policy.allowed.clone(),
        allowed_origins: http.allow_origins,
        evaluator: service.fetcher.evaluator(),
        fetcher: service.fetcher.clone(),
        connections: Semaphore::new(limits.max_connections as usize).into(),
        queries: Semaphore::new(limits.max_queries as usize).into(),
        followers: Semaphore::new(limits.max_followers as usize).into(),
        subscriptions: Semaphore::new(limits.max_subscriptions as usize).into(),
        scheme,
        closing,
        limits: limits.clone(),
    }
}
