//! Finding each agent's neighbours: those that push it, and those that it has to go round.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::agent::{Agent, ArrivalGroup, Role};
use super::blockers::Blockers;
use super::buckets::Buckets;
use super::contact::CrowdContact;

/// Agents to a parallel job. A crowd of no more is stepped on the calling thread.
pub const BATCH_SIZE: usize = 1024;
/// Seconds without getting nearer, after which a bot that is held up at its goal takes itself to be there.
const SETTLE_SECONDS: f64 = 0.75;
/// The pushes of more neighbours than this are scaled down to those of this many.
const MAX_PUSHERS: i32 = 6;
/// In strides: the longest push, and how far ahead an agent looks for standing bots.
const MAX_PUSH: f64 = 1.5;
const LOOK_AHEAD: f64 = 2.5;

/// Where every agent was at the start of the tick.
#[derive(Default)]
pub struct Crowd {
    pub pushing: bool,
    pub tick: u32,
    moving: Buckets,
    pub standing: Buckets,
    /// For each group, the sum of the squared radii of its standing agents.
    group_sizes: FxHashMap<ArrivalGroup, f64>,
    /// By slot, for the moving agents.
    contacts: Vec<CrowdContact>,
    /// The slots in `contacts` that are not the default.
    touched: Vec<u32>,
}

impl Crowd {
    pub fn with_pushing() -> Self {
        Self { pushing: true, ..Self::default() }
    }

    /// Sorts the agents by place. The standing ones are sorted again only if any of them has changed.
    pub fn update(&mut self, agents: &[Agent], has_standing_changed: bool) {
        self.moving.fill(agents, |agent| self.pushing && agent.role.is_moving());
        if has_standing_changed {
            self.standing.fill(agents, |agent| agent.role.is_standing());
            self.group_sizes.clear();
            for agent in self.standing.tiers().flatten() {
                if let Some(group) = agent.group {
                    *self.group_sizes.entry(group).or_default() += agent.radius.powi(2);
                }
            }
        }
    }

    /// Finds the contacts of all moving agents, and returns the slots of the standing ones that they touch.
    /// Agents are taken in order of place, which keeps a large crowd's neighbours in the processor's cache.
    pub fn update_contacts(
        &mut self,
        slot_count: usize,
        are_level: impl Fn(&Agent, &Agent) -> bool + Sync,
    ) -> Vec<u32> {
        let find_contacts = |batch: &[Agent]| {
            let mut contacts = Vec::new();
            let mut to_wake = Vec::new();
            for agent in batch {
                let contact = self.find_contact(agent, |other| are_level(agent, other), &mut to_wake);
                if contact.is_pushed {
                    contacts.push((agent.slot, contact));
                }
            }
            (contacts, to_wake)
        };
        let batches: Vec<_> = self.moving.tiers().flat_map(|tier| tier.chunks(BATCH_SIZE)).collect();
        let (contacts, to_wake): (Vec<_>, Vec<_>) = batches.into_par_iter().map(find_contacts).unzip();
        for slot in self.touched.drain(..) {
            self.contacts[slot as usize] = CrowdContact::default();
        }
        self.contacts.resize(slot_count, CrowdContact::default());
        for (slot, contact) in contacts.into_iter().flatten() {
            self.contacts[slot as usize] = contact;
            self.touched.push(slot);
        }
        to_wake.concat()
    }

    /// A moving agent's contact, as [`Self::update_contacts`] found it.
    #[inline]
    pub fn moving_contact(&self, mover: &Agent) -> CrowdContact {
        self.contacts[mover.slot as usize]
    }

    /// Also adds the standing neighbours to `to_wake`. `is_level` says whether another agent is on the same
    /// floor.
    #[inline]
    pub fn find_contact(
        &self,
        agent: &Agent,
        is_level: impl Fn(&Agent) -> bool,
        to_wake: &mut Vec<u32>,
    ) -> CrowdContact {
        let mut contact = CrowdContact::default();
        if !self.pushing || agent.radius == 0.0 || matches!(agent.role, Role::Absent | Role::Unpushable) {
            return contact;
        }
        // Two primes, so that the sample differs from agent to agent and from tick to tick.
        let sample_seed = agent.slot as usize * 7919 + self.tick as usize * 31;
        let mut count = 0;
        let mut stride = agent.stride;
        let mut add_neighbor = |other: &Agent| {
            let pushes = match (agent.role.is_moving(), other.role.is_moving()) {
                (true, false) => !other.blocks(agent.group),
                (false, true) => !agent.blocks(other.group),
                _ => true,
            };
            if pushes && is_level(other) {
                count += 1;
                stride = stride.max(other.stride);
                if other.role.is_standing() {
                    to_wake.push(other.slot);
                }
                contact.add(agent, other);
            }
        };
        if agent.role != Role::Standing || agent.group.is_some() {
            self.moving.visit_touching(agent, sample_seed, &mut add_neighbor);
        }
        self.standing.visit_touching(agent, sample_seed, &mut add_neighbor);
        contact.is_pushed = count > 0;
        if count > MAX_PUSHERS {
            contact.push *= f64::from(MAX_PUSHERS) / f64::from(count);
        }
        contact.push = contact.push.clamp_length_max(MAX_PUSH * f64::from(stride));
        contact
    }

    #[inline]
    pub fn find_blockers(&self, agent: &Agent, is_level: impl Fn(&Agent) -> bool) -> Blockers {
        let range = agent.radius.max(LOOK_AHEAD * f64::from(agent.stride));
        let mut circles = Vec::new();
        self.standing.visit_near(agent.pos.truncate(), agent.radius + range, |other| {
            if other.blocks(agent.group) && is_level(other) {
                // An agent that already overlaps the other may stay as near as it is.
                let offset = (other.pos - agent.pos).truncate();
                circles.push((offset, offset.length().min(agent.radius + other.radius)));
            }
        });
        Blockers { circles, range }
    }

    /// Whether a bot that has `left` to go, and has `waited` so many seconds, is as near to its goal as the others allow.
    #[inline]
    pub fn is_as_near_as_possible(
        &self,
        group: Option<ArrivalGroup>,
        radius: f64,
        contact: &CrowdContact,
        left: f64,
        waited: f64,
    ) -> bool {
        // The agents that have arrived would just fill a circle of this radius.
        let group_radius = || match group.and_then(|group| self.group_sizes.get(&group)) {
            Some(squared_radii) => squared_radii.sqrt() + radius,
            None => radius / 2.0,
        };
        contact.touches_group && left <= group_radius()
            || waited > SETTLE_SECONDS && (contact.touches_arrived || contact.is_pushed && left <= radius)
    }
}
