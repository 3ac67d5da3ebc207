//! Checks the hosts, databases and secrets that rules use, as they are loaded.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::ptr;
use std::sync::Arc;

use triplewire_engine::rules::{Need, Problems, RuleDocument, RuleSet, SecretPurpose, Switches};
use triplewire_sparql::term::Name;

use crate::action::{KINDS, Secrets, parse_url, signer};
use crate::outside::{AllowList, NotAllowed};

/// What the settings let rules use.
#[derive(Clone)]
pub struct RulePolicy {
    pub secrets: Arc<Secrets>,
    pub allowed: AllowList,
    pub databases: Vec<Name>,
    pub runtime: tokio::runtime::Handle,
}

impl RulePolicy {
    /// Loads `files` together with the stored graphs and the switches of `old`.
    pub fn with_files(&self, files: Vec<RuleDocument>, old: &RuleSet) -> Result<RuleSet, Problems> {
        let graphs = old.files_and_graphs().1.iter().cloned();
        self.load(
            files.into_iter().map(Arc::new).chain(graphs).collect(),
            old.switched.clone(),
            old,
        )
    }

    /// Loads rules, and checks the hosts, databases and secrets that they use.
    ///
    /// A stored graph that has not changed passes even if the settings have changed, because it can be
    /// corrected only while the server runs. Its requests are checked again when they are sent. In a
    /// cluster an unchanged file passes too, since it may come from another front end.
    pub fn load(
        &self,
        sources: Vec<Arc<RuleDocument>>,
        switched: Switches,
        old: &RuleSet,
    ) -> Result<RuleSet, Problems> {
        let known: HashSet<_> = old.sources.iter().collect();
        let unchanged = sources.iter().filter(|source| known.contains(source));
        let unchanged: HashSet<_> = unchanged.map(Arc::as_ptr).collect();
        let policy = |source: &RuleDocument, need: Need<'_>| {
            self.permit(source, need, unchanged.contains(&ptr::from_ref(source)), old)
        };
        let mut rules = RuleSet::load_under(sources, KINDS, switched, &old.sources, &policy)?;
        rules.hosts = old.hosts.clone();
        Ok(rules)
    }

    /// The same for the rules of `old` and one more graph.
    pub(super) fn add(
        &self,
        graph: Arc<RuleDocument>,
        old: &Arc<RuleSet>,
    ) -> Result<RuleSet, Problems> {
        old.with_graph(graph.clone(), &|source, need| {
            self.permit(source, need, !ptr::eq(source, &*graph), old)
        })
    }

    /// The hosts that a graph among these sources needs, and that are not allowed.
    pub fn missing_hosts(
        &self,
        sources: Vec<Arc<RuleDocument>>,
        graph: &RuleDocument,
    ) -> BTreeSet<String> {
        let missing = RefCell::new(BTreeSet::new());
        let note = |source: &RuleDocument, need: Need<'_>| {
            if let Need::Host(url) = need
                && ptr::eq(source, graph)
                && let Err(NotAllowed::Host(host)) = self.runtime.block_on(self.allowed.permit(url))
            {
                missing.borrow_mut().insert(host.trim_matches(['[', ']']).to_owned());
            }
            Ok(())
        };
        drop(RuleSet::load_under(sources, KINDS, Switches::new(), &[], &note));
        missing.into_inner()
    }

    fn permit(
        &self,
        source: &RuleDocument,
        need: Need<'_>,
        is_unchanged: bool,
        old: &RuleSet,
    ) -> Result<(), String> {
        match need {
            _ if is_unchanged && (!source.is_file || old.version.number > 0) => Ok(()),
            Need::Host(_) if source.is_file => Ok(()),
            Need::Host(url) => {
                self.runtime.block_on(self.allowed.permit(url)).map_err(|error| error.to_string())
            }
            Need::Database(name) if self.databases.iter().any(|known| known == name) => Ok(()),
            Need::Database(name) => {
                Err(format!("give --postgres {name}=postgres://user@host/database"))
            }
            Need::Secret { name, purpose, url } => {
                let get = |url| {
                    self.secrets.get(name, url, source.is_file).map_err(|error| error.to_string())
                };
                match purpose {
                    SecretPurpose::Header => get(url).map(drop),
                    SecretPurpose::Signature => {
                        signer(get(url)?).map(drop).map_err(|error| error.to_string())
                    }
                    SecretPurpose::Url => {
                        let url = parse_url(get(None)?).map_err(|error| error.to_string())?;
                        get(Some(&url))?;
                        self.permit(source, Need::Host(&url), is_unchanged, old)
                    }
                }
            }
        }
    }
}
