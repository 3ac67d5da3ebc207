//! A copy of the store that is kept up to date by firings alone.

use std::collections::HashSet;

use oxrdf::Quad;
use serde_json::Value as Json;

use crate::harness::{Server, Store, eventually, isomorphic, quad_of};

/// It starts empty, so every quad must have come through [`crate::harness::EVERY_QUAD`].
#[derive(Default)]
pub struct Mirror {
    pub quads: HashSet<Quad>,
    cursor: Option<String>,
}

impl Mirror {
    /// Applies the new firings, checks that they add up to the store's own dump, and gives them.
    #[track_caller]
    pub fn check(&mut self, server: &Server, store: &Store, context: &str) -> Vec<Json> {
        let mut firings = Vec::new();
        let mut touched = HashSet::new();
        loop {
            let after = self.cursor.as_deref().unwrap_or("0");
            let mut page = server.get(&format!("/-/api/firings?limit=10000&after={after}")).json();
            let Some(last) = page["items"].as_array().unwrap().last() else { break };
            self.cursor = last["id"].as_str().map(str::to_owned);
            firings.append(page["items"].as_array_mut().unwrap());
        }
        for firing in &firings {
            let is_real = match firing["data"]["rule"].as_str().unwrap() {
                "Added" => self.quads.insert(quad_of(firing)),
                "Removed" => self.quads.remove(&quad_of(firing)),
                _ => continue,
            };
            let is_net = touched.insert((firing["data"]["commit"].as_u64(), quad_of(firing)));
            assert!(is_real && is_net, "{context}\ninvented {firing}");
        }
        if let Err(difference) =
            isomorphic(self.quads.iter().collect(), store.dump().iter().collect())
        {
            panic!("{context}\nthe firings do not add up to the store: {difference}");
        }
        firings
    }

    /// How many quads were added and removed.
    #[track_caller]
    pub fn count(&mut self, server: &Server, store: &Store, context: &str) -> [usize; 2] {
        let firings = self.check(server, store, context);
        ["Added", "Removed"]
            .map(|rule| firings.iter().filter(|firing| firing["data"]["rule"] == rule).count())
    }
}

pub fn wait_until_ready(server: &Server) {
    eventually("readiness", || (server.get("/-/ready").status == 200).then_some(()));
}
