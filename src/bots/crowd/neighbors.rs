//! Finding each agent's neighbours: those that push it, those that it has to go round, and those with a claim on its way.

use rustc_hash::FxHashMap;

use super::agent::{Agent, ArrivalGroup, Role};
use super::blockers::{Blockers, Circle};
use super::buckets::{Buckets, Search};
use super::claim::Claim;
use super::contact::{Contact, MEETING_RANGE};
use crate::geometry::Vec2;
use crate::nav::Nav;

/// The pushes of more neighbours than this are scaled down to those of this many.
const MAX_PUSHERS: i32 = 6;
/// In strides, the longest push.
const MAX_PUSH: f64 = 1.5;
/// In seconds of travel, how far ahead an agent looks for standing bots, and for moving ones.
const STANDING_HORIZON: f64 = 0.15;
const MOVING_HORIZON: f64 = 0.35;
/// Seconds between an agent's looks ahead for moving bots.
const LOOK_INTERVAL: f64 = 0.125;

/// Where every agent was at the start of the tick.
#[derive(Default)]
pub struct Crowd {
    pub pushing: bool,
    /// The number of the tick, and its length in seconds.
    pub now: u32,
    pub tick: f64,
    /// One less than the ticks between looks ahead, which are a power of two.
    look_mask: u32,
    /// Both by slot.
    agents: Vec<Agent>,
    claims: FxHashMap<u32, Claim>,
    moving: Buckets,
    standing: Buckets,
    claimants: Buckets,
    /// For each group, the sum of the squared radii of its standing agents.
    group_sizes: FxHashMap<ArrivalGroup, f64>,
}

impl Crowd {
    pub fn with_pushing() -> Self {
        Self { pushing: true, ..Self::default() }
    }

    pub fn begin_tick(&mut self, seconds: f64) {
        self.now += 1;
        self.tick = seconds;
        self.look_mask = (1 << (LOOK_INTERVAL / seconds).log2().round().max(0.0) as u32) - 1;
    }

    /// Sorts the agents by place. The standing ones are sorted again only if any of them has changed. Gives the slots
    /// of those that may have to make way.
    pub fn update(
        &mut self,
        agents: &[Agent],
        claim_of: impl Fn(u32) -> Option<Claim>,
        has_standing_changed: bool,
    ) -> Vec<u32> {
        agents.clone_into(&mut self.agents);
        let mut claimants: Vec<&Agent> = Vec::new();
        let all = agents.iter().inspect(|&agent| claimants.extend(agent.has_claim.then_some(agent)));
        self.moving.fill(all.filter(|agent| self.pushing && agent.role.is_moving()));
        self.claims.clear();
        self.claims.extend(claimants.iter().filter_map(|agent| Some((agent.slot, claim_of(agent.slot)?))));
        self.claimants.fill(claimants.iter().copied());
        if has_standing_changed {
            let standing = agents.iter().filter(|agent| agent.role.is_standing());
            self.standing.fill(standing.clone());
            self.group_sizes.clear();
            for (group, radius) in standing.filter_map(|agent| Some((agent.group?, agent.radius))) {
                *self.group_sizes.entry(group).or_default() += radius.powi(2);
            }
        }
        let mut asked = Vec::new();
        for agent in claimants.into_iter().filter(|agent| self.claims[&agent.slot].is_urgent) {
            self.standing.visit(agents, &Search::round(agent, MEETING_RANGE), |other| asked.push(other.slot));
        }
        asked
    }

    /// The ticks after this one before an agent next looks ahead. Agents take it in turns, so that each tick has as much to do.
    #[inline]
    pub fn ticks_before_look(&self, agent: &Agent) -> u32 {
        !self.now.wrapping_add(agent.slot) & self.look_mask
    }

    #[inline]
    pub fn seconds_since(&self, tick: u32) -> f64 {
        f64::from(self.now.saturating_sub(tick)) * self.tick
    }

    /// The radius of the circle that the agents of a group who have arrived would just fill.
    pub(super) fn group_radius(&self, group: Option<ArrivalGroup>) -> Option<f64> {
        self.group_sizes.get(&group?).map(|squared_radii| squared_radii.sqrt())
    }

    /// Visits the moving agents that reach into a circle, on any floor.
    pub(super) fn visit_moving(&self, center: Vec2, range: f64, visit: impl FnMut(&Agent)) {
        let search = Search { center, range, scale: 1.0, except: u32::MAX, sample_seed: None };
        self.moving.visit(&self.agents, &search, visit);
    }

    /// Whether an agent overlaps any other, seen from above. Most do not, and this finds that out quickly.
    #[inline]
    pub fn touches_any(&self, agent: &Agent) -> bool {
        let search = Search { sample_seed: Some(0), ..Search::round(agent, 1.0) };
        let mut touches = false;
        for buckets in [&self.moving, &self.standing] {
            buckets.visit(&self.agents, &search, |_| touches = true);
        }
        touches
    }
}

/// The crowd, as one agent meets it.
#[derive(Clone, Copy)]
pub struct Neighbors<'a> {
    pub agent: &'a Agent,
    pub crowd: &'a Crowd,
    /// That of the agent's class, with which it tells who is on its floor.
    nav: &'a Nav,
    /// The slot of the bot that the agent follows, which it does not go round.
    followed: Option<u32>,
}

impl<'a> Neighbors<'a> {
    #[inline]
    pub fn of(agent: &'a Agent, crowd: &'a Crowd, nav: &'a Nav, followed: Option<u32>) -> Self {
        Self { agent, crowd, nav, followed }
    }

    /// Visits those of some agents that a search finds on the agent's own floor.
    #[inline(always)]
    fn visit(&self, buckets: &Buckets, search: &Search, mut visit: impl FnMut(&Agent)) {
        buckets.visit(&self.crowd.agents, search, |other| {
            if self.agent.is_level_with(other, self.nav) {
                visit(other);
            }
        });
    }

    /// What others do to the agent in this tick. `wake` is given the slots of the standing ones that it pushes.
    #[inline]
    pub fn find_contact(&self, mut wake: impl FnMut(u32)) -> Contact {
        let Self { agent, crowd, .. } = *self;
        let mut contact = Contact::default();
        if !crowd.pushing || agent.radius == 0.0 || matches!(agent.role, Role::Absent | Role::Committed) {
            return contact;
        }
        // Two primes, so that the sample differs from agent to agent and from tick to tick.
        let sample_seed = Some(agent.slot as usize * 7919 + crowd.now as usize * 31);
        let (mut count, mut stride) = (0, agent.stride);
        for buckets in [&crowd.moving, &crowd.standing] {
            self.visit(buckets, &Search { sample_seed, ..Search::round(agent, 1.0) }, |other| {
                let pushes = match (agent.role.is_moving(), other.role.is_moving()) {
                    (true, false) => !other.blocks(agent.group),
                    (false, true) => !agent.blocks(other.group),
                    _ => true,
                };
                if pushes {
                    count += 1;
                    stride = stride.max(other.stride);
                    if other.role.is_standing() {
                        wake(other.slot);
                    }
                    contact.add_overlap(agent, other);
                }
            });
        }
        if count > 0 {
            contact.is_pushed = true;
            contact.push *= f64::from(MAX_PUSHERS) / f64::from(count.max(MAX_PUSHERS));
            contact.push = contact.push.clamp_length_max(MAX_PUSH * f64::from(stride));
        } else if agent.role == Role::Moving && crowd.ticks_before_look(agent) == crowd.look_mask {
            self.look_ahead(&mut contact);
        }
        contact
    }

    #[inline]
    fn look_ahead(&self, contact: &mut Contact) {
        let Self { agent, crowd, .. } = *self;
        let ticks = MOVING_HORIZON / crowd.tick;
        // Two bots that meet head on each cover this much.
        let reach = agent.course() * ticks;
        let range = reach.length().max(agent.radius) + agent.radius;
        let search = Search {
            center: agent.pos.truncate() + reach,
            range,
            sample_seed: Some(0),
            ..Search::round(agent, 1.0)
        };
        contact.has_looked = true;
        self.visit(&crowd.moving, &search, |other| contact.add_approach(agent, other, ticks));
    }

    /// Visits the standing agents within `range` that the agent has to go round.
    #[inline]
    pub fn visit_blockers(&self, range: f64, mut visit: impl FnMut(&Agent)) {
        let agent = self.agent;
        self.visit(
            &self.crowd.standing,
            &Search { range: agent.radius + range, ..Search::round(agent, 1.0) },
            |other| {
                if Some(other.slot) != self.followed && other.blocks(agent.group) {
                    visit(other);
                }
            },
        );
    }

    #[inline]
    pub fn blockers(&self) -> Blockers {
        let agent = self.agent;
        let mut blockers = Blockers::default();
        if !self.crowd.standing.is_empty() {
            blockers.range =
                agent.radius + f64::from(agent.stride) * (STANDING_HORIZON / self.crowd.tick).max(2.5);
            self.visit_blockers(blockers.range, |other| {
                let offset = (other.pos - agent.pos).truncate();
                let radius = offset.length().min(agent.radius + other.radius);
                blockers.circles.push(Circle { offset, radius, is_firm: other.role == Role::Firm });
            });
        }
        blockers
    }

    #[inline]
    pub(super) fn has_claimants(&self) -> bool {
        !self.crowd.claimants.is_empty() && self.agent.radius > 0.0
    }

    /// Visits the other agents that the agent meets, of those with a claim.
    #[inline]
    pub(super) fn visit_claimants(&self, mut visit: impl FnMut(&Agent, &Claim)) {
        let search =
            Search { sample_seed: Some(self.crowd.now as usize), ..Search::round(self.agent, MEETING_RANGE) };
        self.visit(&self.crowd.claimants, &search, |other| visit(other, &self.crowd.claims[&other.slot]));
    }
}
