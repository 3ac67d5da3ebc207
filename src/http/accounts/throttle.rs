//! Slows down the guessing of passwords, for each address and name.
//!
//! Attempts take turns, and each wrong one makes later ones wait. A right password waits too, or a quick answer would
//! tell it from the wrong ones. The same name from another address is not held up.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};
use tokio::time::{Instant, sleep_until, timeout};
use triplewire_sparql::term::digest;

use crate::config::{FREE_WRONG_PASSWORDS, PASSWORD_WAIT, WRONG_PASSWORD_PAUSE};

#[derive(Default)]
pub struct Throttle(Mutex<Clients>);

#[derive(Default)]
struct Clients {
    /// For each, the time by which all its wrong passwords are forgiven.
    forgiven_at: HashMap<(IpAddr, u128), Arc<AsyncMutex<Instant>>>,
    /// How many there were when the idle ones were last dropped.
    kept: usize,
}

/// The right to try one password.
pub struct Turn(OwnedMutexGuard<Instant>);

impl Throttle {
    /// Gives nothing if too many attempts are ahead of this one.
    pub async fn turn(&self, address: IpAddr, name: &str) -> Option<Turn> {
        let client = self.0.lock().unwrap_or_else(PoisonError::into_inner).find(address, name);
        let forgiven_at = timeout(PASSWORD_WAIT, client.lock_owned()).await.ok()?;
        let allowed_at = forgiven_at.checked_sub(WRONG_PASSWORD_PAUSE * FREE_WRONG_PASSWORDS);
        if let Some(time) = allowed_at.filter(|time| *time > Instant::now()) {
            sleep_until(time).await;
        }
        Some(Turn(forgiven_at))
    }
}

impl Clients {
    fn find(&mut self, address: IpAddr, name: &str) -> Arc<AsyncMutex<Instant>> {
        let now = Instant::now();
        if self.forgiven_at.len() > 2 * self.kept {
            self.forgiven_at.retain(|_, client| {
                Arc::strong_count(client) > 1 || client.try_lock().is_ok_and(|time| *time > now)
            });
            self.kept = self.forgiven_at.len() + 1;
        }
        // One IPv6 host has a whole network of 64 bits.
        let network = match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        self.forgiven_at
            .entry((network, digest([name])))
            .or_insert_with(|| Arc::new(now.into()))
            .clone()
    }
}

impl Turn {
    pub fn was_wrong(mut self) {
        *self.0 = Instant::now().max(*self.0) + WRONG_PASSWORD_PAUSE;
    }
}
