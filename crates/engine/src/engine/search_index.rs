//! Finds, among the instances of one rule, those that an operator searches for. It never changes what fires.
//!
//! The instances are indexed in the order of their ids, in groups. Each group has its own range of the tree of entries, so
//! new entries fall on few pages however large that tree is, and a search looks into each group once. A group is cut into
//! zones, each of which knows when its instances started.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Key, Time};

use crate::search::{Search, TimeSpan, Token, visit_tokens};
use crate::state::{Pages, Stored, Tree, Upkeep, plain};

const ZONE_INSTANCES: u32 = if cfg!(test) { 2 } else { 64 };
const GROUP_INSTANCES: u32 = if cfg!(test) { 4 } else { 32_768 };

#[derive(Default, Serialize, Deserialize)]
pub struct SearchIndex {
    /// It has the open instances up to this id.
    last_id: u64,
    /// How many those are.
    len: usize,
    /// In the order of their first ids. Each has the ids up to the next one's.
    groups: Vec<Group>,
    /// How many groups have ever begun.
    group_count: u32,
    /// The number of a group, a token, and the id of an instance of that group which has the token.
    entries: Tree<(u32, Token, u64), ()>,
    /// By their first ids.
    zones: Tree<u64, TimeSpan>,
    /// The instances that wait for a condition. They have no entries meanwhile, and every search reads them.
    checking: Tree<u64, ()>,
}

/// The names of its fields are stored.
#[derive(Serialize, Deserialize)]
struct Group {
    number: u32,
    first_id: u64,
    /// How many instances have entered the index here, and how many have entries here now.
    taken: u32,
    members: u32,
    starts: TimeSpan,
}

plain!(TimeSpan);

impl SearchIndex {
    #[inline]
    pub fn last_id(&self) -> u64 {
        self.last_id
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn covers(&self, id: u64) -> bool {
        id <= self.last_id
    }

    /// Takes in the next open instance, with its start and its fields unless it waits for a condition.
    pub fn extend(&mut self, id: u64, waiting: Option<(Time, &Fields)>, pages: Pages<'_>) {
        self.last_id = id;
        self.len += 1;
        let Some((start, fields)) = waiting else { return self.set_checking(id, pages) };
        match self.groups.last_mut().filter(|group| group.taken < GROUP_INSTANCES) {
            Some(group) => {
                if group.taken % ZONE_INSTANCES == 0 {
                    self.zones.insert(id, TimeSpan::at(start), pages);
                }
                group.taken += 1;
            }
            None => self.begin_group(self.groups.len(), id, start, pages),
        }
        self.add(id, start, fields, pages);
    }

    /// Counts an instance that opens with an id which the index has passed. Only format 1 has such.
    pub fn open(&mut self) {
        self.len += 1;
    }

    /// The instance must have no entries.
    pub fn close(&mut self, id: u64, pages: Pages<'_>) {
        self.len -= 1;
        self.checking.remove(&id, pages);
    }

    pub fn set_checking(&mut self, id: u64, pages: Pages<'_>) {
        self.checking.insert(id, (), pages);
    }

    /// Gives an instance its entries, when it waits for events.
    #[inline(never)]
    pub fn add(&mut self, id: u64, start: Time, fields: &Fields, pages: Pages<'_>) {
        self.checking.remove(&id, pages);
        let position = self.group_of(id).unwrap_or_else(|| {
            self.begin_group(0, id, start, pages);
            0
        });
        let group = &mut self.groups[position];
        group.members += 1;
        group.starts = group.starts.with(start);
        if let Some(&(zone, starts)) = self.zones.last_until(&id, pages)
            && starts.with(start) != starts
        {
            self.zones.insert(zone, starts.with(start), pages);
        }
        visit_tokens(fields, |token| _ = self.entries.insert((group.number, token, id), (), pages));
    }

    /// Takes back what [`Self::add`] has done for these fields.
    #[inline(never)]
    pub fn remove(&mut self, id: u64, fields: &Fields, pages: Pages<'_>) {
        let Some(position) = self.group_of(id) else { return };
        let group = &mut self.groups[position];
        visit_tokens(fields, |token| _ = self.entries.remove(&(group.number, token, id), pages));
        group.members -= 1;
        if group.members == 0 {
            let end = self.end_of(position);
            let first_id = self.groups.remove(position).first_id;
            while let Some(&(zone, _)) = self.zones.first_from(&first_id, pages)
                && zone < end
            {
                self.zones.remove(&zone, pages);
            }
        }
    }

    fn begin_group(&mut self, position: usize, first_id: u64, start: Time, pages: Pages<'_>) {
        self.group_count = self.group_count.wrapping_add(1);
        let starts = TimeSpan::at(start);
        let group = Group { number: self.group_count, first_id, taken: 1, members: 0, starts };
        self.groups.insert(position, group);
        self.zones.insert(first_id, starts, pages);
    }

    fn group_of(&self, id: u64) -> Option<usize> {
        self.groups.partition_point(|group| group.first_id <= id).checked_sub(1)
    }

    /// The first id that is past a group.
    fn end_of(&self, position: usize) -> u64 {
        self.groups.get(position + 1).map_or(self.last_id + 1, |next| next.first_id)
    }

    /// The lowest id, from `first` on, of an open instance that the search may find. `open` has all open instances.
    pub fn next_candidate(
        &mut self,
        search: &Search,
        first: u64,
        open: &mut Tree<u64, Key>,
        pages: Pages<'_>,
    ) -> Option<u64> {
        let checking = self.checking.first_from(&first, pages).map(|(id, ())| *id);
        let waiting = (self.group_of(first).unwrap_or(0)..self.groups.len())
            .find_map(|position| self.next_in_group(position, search, first, open, pages));
        let unindexed = || open.first_from(&first.max(self.last_id + 1), pages).map(|(id, _)| *id);
        checking.into_iter().chain(waiting).min().or_else(unindexed)
    }

    fn next_in_group(
        &mut self,
        position: usize,
        search: &Search,
        first: u64,
        open: &mut Tree<u64, Key>,
        pages: Pages<'_>,
    ) -> Option<u64> {
        let Group { number, first_id, starts, .. } = self.groups[position];
        let end = self.end_of(position);
        let token = search.token();
        let mut first = first.max(first_id);
        while search.overlaps(starts) && first < end {
            let id = match token {
                Some(token) => {
                    let ((group, own, id), ()) =
                        *self.entries.first_from(&(number, token, first), pages)?;
                    ((group, own) == (number, token)).then_some(id)?
                }
                None => Some(open.first_from(&first, pages)?.0).filter(|id| *id < end)?,
            };
            if !search.has_times() || search.overlaps(self.zones.last_until(&id, pages)?.1) {
                return Some(id);
            }
            first = id;
            loop {
                let (zone, starts) = *self.zones.first_from(&(first + 1), pages)?;
                first = zone;
                if zone >= end || search.overlaps(starts) {
                    break;
                }
            }
        }
        None
    }
}

impl Stored for SearchIndex {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.entries.upkeep(upkeep, pages)
            & self.zones.upkeep(upkeep, pages)
            & self.checking.upkeep(upkeep, pages)
    }
}
