//! The hosts that clients, and the rules that they write, may make this server call.

use std::error::Error;
use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;
use std::sync::{Arc, PoisonError, RwLock};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use triplewire_engine::rules::{Hosts, RuleSet};
use url::{Host, Url};

#[derive(Clone, Debug, thiserror::Error)]
pub enum NotAllowed {
    #[error("only http and https URLs are allowed")]
    Scheme,
    #[error("the host {0} is not on the allow-list (allow-hosts)")]
    Host(String),
}

#[derive(Clone, Debug)]
pub enum Allowed {
    Name(String),
    Network(IpNet),
}

impl FromStr for Allowed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        match (network, Host::parse(text)) {
            (Ok(network), _) => Ok(Self::Network(network)),
            (_, Ok(Host::Domain(name))) if !name.contains('*') => Ok(Self::Name(name)),
            _ => {
                Err("write a host name, an address, or a network such as 10.0.0.0/8, with no port")
            }
        }
    }
}

impl fmt::Display for Allowed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(out),
            Self::Network(own) if own.prefix_len() == own.max_prefix_len() => own.addr().fmt(out),
            Self::Network(network) => network.fmt(out),
        }
    }
}

/// Its copies share the hosts that were added.
#[derive(Clone)]
pub struct AllowList {
    /// The settings `allow-hosts` and `fixed-hosts`.
    pub configured: Arc<[Allowed]>,
    pub is_fixed: bool,
    added: Arc<RwLock<Added>>,
}

/// The hosts that an administrator has added, as one version of the rules has them.
#[derive(Default)]
struct Added {
    version: u64,
    hosts: Hosts,
    parsed: Vec<Allowed>,
}

impl AllowList {
    pub fn new(configured: Vec<Allowed>, is_fixed: bool) -> Self {
        Self { configured: configured.into(), is_fixed, added: Arc::default() }
    }

    /// Takes over the hosts of these rules, unless it has seen a later version.
    pub fn follow(&self, RuleSet { hosts, version, .. }: &RuleSet) {
        let is_new = |added: &Added| {
            // A server that has left its cluster counts from 0 again.
            (version.number >= added.version || version.number == 0)
                && (version.number != added.version || *hosts != added.hosts)
        };
        if self.is_fixed || !is_new(&self.added.read().unwrap_or_else(PoisonError::into_inner)) {
            return;
        }
        let mut added = self.added.write().unwrap_or_else(PoisonError::into_inner);
        if is_new(&added) {
            let parsed = hosts.iter().flat_map(|host| host.parse()).collect();
            *added = Added { version: version.number, hosts: hosts.clone(), parsed };
        }
    }

    fn any(&self, test: impl Fn(&Allowed) -> bool) -> bool {
        let added = self.added.read().unwrap_or_else(PoisonError::into_inner);
        self.configured.iter().chain(&added.parsed).any(test)
    }

    /// Refuses what can be refused before name resolution, which checks the rest.
    pub fn check(&self, url: &Url) -> Result<(), NotAllowed> {
        let has_networks = self.any(|allowed| matches!(allowed, Allowed::Network(_)));
        let may_be_allowed = match url.host().filter(|_| matches!(url.scheme(), "http" | "https")) {
            Some(Host::Domain(name)) => self.has_name(name) || has_networks,
            Some(Host::Ipv4(address)) => self.has_address(address.into()),
            Some(Host::Ipv6(address)) => self.has_address(address.into()),
            None => return Err(NotAllowed::Scheme),
        };
        if may_be_allowed {
            Ok(())
        } else {
            Err(NotAllowed::Host(url.host_str().unwrap_or_default().into()))
        }
    }

    /// Checks a URL that is not called now, or that another server calls.
    pub async fn permit(&self, url: &Url) -> Result<(), NotAllowed> {
        self.check(url)?;
        if let Some(name) = url.domain().filter(|name| !self.has_name(name)) {
            self.allowed_addresses(name).await.map_err(|_| NotAllowed::Host(name.into()))?;
        }
        Ok(())
    }

    /// Resolves a name, and keeps the addresses that may be called.
    async fn allowed_addresses(
        &self,
        name: &str,
    ) -> Result<Vec<SocketAddr>, Box<dyn Error + Send + Sync>> {
        let is_listed = self.has_name(name);
        let found = tokio::net::lookup_host((name, 0)).await?;
        let allowed =
            Vec::from_iter(found.filter(|address| is_listed || self.has_address(address.ip())));
        if allowed.is_empty() {
            return Err(NotAllowed::Host(name.into()).into());
        }
        Ok(allowed)
    }

    fn has_name(&self, name: &str) -> bool {
        self.any(|allowed| matches!(allowed, Allowed::Name(listed) if listed == name))
    }

    fn has_address(&self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        self.any(
            |allowed| matches!(allowed, Allowed::Network(network) if network.contains(&address)),
        )
    }
}

/// The client connects to the very addresses that were checked.
impl Resolve for AllowList {
    fn resolve(&self, name: Name) -> Resolving {
        let list = self.clone();
        Box::pin(async move {
            let addresses = list.allowed_addresses(name.as_str()).await?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}
