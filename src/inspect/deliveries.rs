//! Lists deliveries, and the logs of their attempts.

use serde::{Deserialize, Serialize};

use super::{AdminQuery, Node, Result};
use crate::history::Page;
use crate::outbox::{DeliveryFilter, DeliveryLog, ListedDelivery};

/// Asks for a page of pending deliveries or of dead letters, oldest first.
#[derive(Serialize, Deserialize)]
pub struct ListDeliveries {
    pub filter: DeliveryFilter,
    /// The page starts after the delivery with this id.
    pub after: u64,
    pub limit: usize,
}

impl AdminQuery for ListDeliveries {
    const NAME: &str = "list-deliveries";
    type Output = Page<ListedDelivery>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        node.read(move |history| history.list_deliveries(&self.filter, self.after, self.limit))
            .await
    }
}

/// Asks for a page of the logs of one firing's deliveries.
#[derive(Serialize, Deserialize)]
pub struct ListDeliveryLogs {
    /// The number of the firing.
    pub firing: u64,
    /// The page starts after the delivery with this id.
    pub after: u64,
    pub limit: usize,
}

impl AdminQuery for ListDeliveryLogs {
    const NAME: &str = "list-delivery-logs";
    type Output = Page<DeliveryLog>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        node.read(move |history| history.delivery_logs(self.firing, self.after, self.limit)).await
    }
}
