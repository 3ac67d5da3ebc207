//! Keeps the subscriptions of the broker's session equal to the topics of the rules.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::{fs, future};

use rumqttc::v5::AsyncClient;
use rumqttc::v5::mqttbytes::QoS;
use rumqttc::v5::mqttbytes::v5::{Filter, Packet, RetainForwardRule, SubscribeReasonCode};
use tempfile::NamedTempFile;
use tokio::sync::{mpsc, oneshot};
use tokio::task::block_in_place;
use tokio::time::timeout;
use tracing::{info, warn};
use triplewire_engine::rules::Topic;
use triplewire_sparql::term::Name;

use crate::config::MQTT_RETRY_TIME;
use crate::mqtt::MqttError;
use crate::source::SourceContext;
use crate::source::rule_errors::{ErrorLog, RuleErrors};

/// The file of the data directory that lists the session's filters, which a broker does not tell.
const FILE: &str = "mqtt-subscriptions";

pub struct Subscriptions {
    context: SourceContext,
    /// Each filter that the session may have.
    saved: BTreeSet<String>,
    errors: ErrorLog,
    /// It is dropped after the first attempt to subscribe.
    starting: Option<oneshot::Sender<()>>,
}

impl Subscriptions {
    pub fn open(context: SourceContext, starting: oneshot::Sender<()>) -> Self {
        let saved = fs::read_to_string(context.directory.join(FILE)).unwrap_or_default();
        let saved = saved.lines().map(str::to_owned).collect();
        Self { context, saved, errors: ErrorLog::default(), starting: Some(starting) }
    }

    pub fn were_made(&self) -> bool {
        !self.saved.is_empty()
    }

    pub async fn wait_until_needed(&mut self) {
        while self.saved.is_empty() && self.wanted().is_empty() {
            self.starting = None;
            self.wait_for_other_rules().await;
        }
    }

    pub async fn report_missing_broker(mut self) {
        loop {
            self.report_for_all("it gets no messages, since no MQTT broker is set (mqtt)");
            self.wait_for_other_rules().await;
        }
    }

    /// A new filter is added before an old one is removed, so that no message falls between them.
    pub async fn follow_rules(
        &mut self,
        client: &AsyncClient,
        mut answers: mpsc::UnboundedReceiver<Packet>,
    ) -> MqttError {
        let mut granted = BTreeSet::new();
        loop {
            let wanted = self.wanted();
            let mut errors = BTreeMap::new();
            for (filter, rules) in
                wanted.iter().filter(|(filter, _)| !granted.contains(*filter)).collect::<Vec<_>>()
            {
                _ = client.try_subscribe_many([Filter {
                    retain_forward_rule: RetainForwardRule::Never,
                    ..Filter::new(filter, QoS::AtLeastOnce)
                }]);
                self.save(self.saved.iter().chain([filter]).cloned().collect());
                let Some(Packet::SubAck(answer)) = answers.recv().await else {
                    return MqttError::Closed;
                };
                if let [SubscribeReasonCode::Success(QoS::AtLeastOnce)] = answer.return_codes[..] {
                    info!("subscribed to the MQTT topic {filter}");
                    granted.insert(filter.clone());
                } else {
                    let error = format!(
                        "the MQTT broker does not grant {filter} with QoS 1: {:?}",
                        answer.return_codes
                    );
                    errors.extend(rules.iter().map(|rule| (rule.clone(), error.clone())));
                }
            }
            let is_complete = errors.is_empty();
            if is_complete {
                for filter in self.saved.iter().filter(|filter| !wanted.contains_key(*filter)) {
                    _ = client.try_unsubscribe(filter);
                    if answers.recv().await.is_none() {
                        return MqttError::Closed;
                    }
                    granted.remove(filter);
                }
                self.save(wanted.into_keys().collect());
            }
            self.report(errors);
            match is_complete {
                true => self.wait_for_other_rules().await,
                false => _ = timeout(5 * MQTT_RETRY_TIME, self.wait_for_other_rules()).await,
            }
        }
    }

    /// The filters that the rules need, each with its rules. No two overlap, since a broker may send a message once
    /// for each filter that it matches. The front ends of a cluster share theirs, so that only one gets a message.
    fn wanted(&mut self) -> BTreeMap<String, Vec<Name>> {
        let rules = self.context.rules.borrow_and_update().clone();
        let mut filters = Vec::<(Topic, Vec<Name>)>::new();
        for (rule, _, topic) in rules.subscribers() {
            let mut filter = topic.clone();
            let mut names = vec![rule.clone()];
            while let Some((index, merged)) = (filters.iter().enumerate())
                .find_map(|(index, (other, _))| Some((index, filter.merged_with(other)?)))
            {
                filter = merged;
                names.extend(filters.swap_remove(index).1);
            }
            filters.push((filter, names));
        }
        let cluster = self.context.history.progress.borrow().cluster.assignment.clone();
        let prefix =
            cluster.map(|own| format!("$share/triplewire-{}/", own.cluster)).unwrap_or_default();
        filters.into_iter().map(|(filter, names)| (format!("{prefix}{filter}"), names)).collect()
    }

    async fn wait_for_other_rules(&mut self) {
        if self.context.rules.changed().await.is_err() {
            future::pending().await
        }
    }

    fn save(&mut self, filters: BTreeSet<String>) {
        let directory = &self.context.directory;
        let write = || -> io::Result<()> {
            let mut file = NamedTempFile::new_in(directory)?;
            filters.iter().try_for_each(|filter| writeln!(file, "{filter}"))?;
            file.persist(directory.join(FILE))?.sync_all()
        };
        if filters != self.saved
            && let Err(error) = block_in_place(write)
        {
            warn!("{FILE} cannot be written: {error}");
        }
        self.saved = filters;
    }

    pub fn report_for_all(&mut self, error: &str) {
        let rules = self.wanted().into_values().flatten();
        self.report(rules.map(|rule| (rule, error.to_owned())).collect());
    }

    fn report(&mut self, errors: RuleErrors) {
        self.errors.report(errors, &self.context.commits);
        self.starting = None;
    }
}
