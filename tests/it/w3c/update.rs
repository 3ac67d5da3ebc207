//! Update evaluation: the store ends up right, and exactly its difference fires.

use std::collections::HashSet;

use super::manifest::Node;
use super::{Verdict, ensure, isomorphic};
use crate::harness::Server;

pub fn evaluation(server: &Server, test: Node<'_>) -> Verdict {
    let (before, earlier_firings) = (server.quads(), server.list("firings?limit=10000").len());
    let answer = server.post(
        "/ds/update",
        "application/sparql-update",
        test.get("action").get("request").sparql(),
    );
    ensure(answer.status == 204, &answer)?;
    let after = server.quads();
    isomorphic(after.iter().collect(), test.get("result").dataset())?;

    let firings = server.list("firings?limit=10000").split_off(earlier_firings);
    ensure(firings.len() == before.symmetric_difference(&after).count(), &firings)?;
    for (rule, difference) in [("Added", &after - &before), ("Removed", &before - &after)] {
        let fired = firings.iter().filter(|firing| firing["data"]["rule"] == rule);
        let fired: HashSet<_> = fired.map(crate::harness::quad_of).collect();
        ensure(fired == difference, (rule, &fired, &difference))?;
    }
    Ok(())
}
