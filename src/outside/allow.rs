//! The hosts that clients, and the rules that they write, may make this server call.

use std::net::IpAddr;
use std::str::FromStr;
use std::sync::Arc;

use ipnet::IpNet;
use reqwest::ClientBuilder;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

pub const NOT_ALLOWED: &str = "is not on the allow-list (allow-hosts)";

#[derive(Clone, Debug)]
pub enum Allowed {
    Name(String),
    Network(IpNet),
}

impl FromStr for Allowed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        match (text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)), Host::parse(text))
        {
            (Ok(network), _) => Ok(Self::Network(network)),
            (_, Ok(Host::Domain(name))) if !name.contains('*') => Ok(Self::Name(name)),
            _ => {
                Err("write a host name, an address, or a network such as 10.0.0.0/8, with no port")
            }
        }
    }
}

#[derive(Clone)]
pub struct AllowList(pub Arc<[Allowed]>);

impl AllowList {
    /// Refuses what can be refused before name resolution, which checks the rest.
    pub fn check(&self, url: &Url) -> Result<(), String> {
        let has_networks = self.0.iter().any(|allowed| matches!(allowed, Allowed::Network(_)));
        let may_be_allowed = match url.host().filter(|_| matches!(url.scheme(), "http" | "https")) {
            Some(Host::Domain(name)) => self.has_name(name) || has_networks,
            Some(Host::Ipv4(address)) => self.has_address(address.into()),
            Some(Host::Ipv6(address)) => self.has_address(address.into()),
            None => return Err("only http and https URLs are allowed".into()),
        };
        if may_be_allowed { Ok(()) } else { Err(refusal(url.host_str().unwrap_or_default())) }
    }

    /// Makes a client keep to the list. A proxy would resolve the name itself, past the check.
    pub fn guard(&self, builder: ClientBuilder) -> ClientBuilder {
        builder.no_proxy().dns_resolver(Arc::new(self.clone()))
    }

    /// Checks a URL that is not called now, or that another server calls.
    pub async fn permit(&self, url: &Url) -> Result<(), String> {
        self.check(url)?;
        if let Some(name) =
            url.domain().filter(|name| !self.has_name(name)).and_then(|name| name.parse().ok())
        {
            drop(
                self.resolve(name)
                    .await
                    .map_err(|_| refusal(url.host_str().unwrap_or_default()))?,
            );
        }
        Ok(())
    }

    fn has_name(&self, name: &str) -> bool {
        self.0.iter().any(|allowed| matches!(allowed, Allowed::Name(own) if own == name))
    }

    fn has_address(&self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        self.0.iter().any(|it| matches!(it, Allowed::Network(own) if own.contains(&address)))
    }
}

/// The client connects to the very addresses that were checked.
impl Resolve for AllowList {
    fn resolve(&self, name: Name) -> Resolving {
        let list = self.clone();
        Box::pin(async move {
            let (name, is_listed) = (name.as_str(), list.has_name(name.as_str()));
            let found = tokio::net::lookup_host((name, 0)).await?;
            let allowed: Vec<_> =
                found.filter(|it| is_listed || list.has_address(it.ip())).collect();
            if allowed.is_empty() {
                return Err(refusal(name).into());
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}

fn refusal(host: &str) -> String {
    format!("the host {host} {NOT_ALLOWED}")
}
