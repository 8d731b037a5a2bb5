//! The part of a tick that runs on all threads. Each bot changes only itself, and leaves what it wants of the world in [`Requests`].

use std::sync::RwLockReadGuard;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::bot_table::{BotTable, SlotState};
use super::class_nav::ClassNav;
use crate::body::Move;
use crate::bots::crowd::{Agent, Crowd, Neighbors, Turn, TurnRequest};
use crate::bots::{Bot, BotContext, FieldQuery, FollowTarget};
use crate::geometry::Vec2;
use crate::nav::flow::FieldCache;

/// Bots to a parallel job. A world of no more is stepped on the calling thread.
const BATCH_SIZE: usize = 512;
/// How many bots apart the stages of prefetching are.
const PREFETCH_DISTANCE: usize = 3;
/// A standing bot ignores a push of less than this share of its radius, and falls asleep.
const SLEEP_THRESHOLD: f64 = 0.004;
/// Seconds of disturbance after which that threshold has doubled, so that even a crush comes to rest.
const THRESHOLD_DOUBLING_SECONDS: f64 = 5.0;

/// Each list is in order of slot.
#[derive(Default)]
pub struct Requests {
    pub field_queries: Vec<(u32, FieldQuery)>,
    pub turns: Vec<TurnRequest>,
    /// The tick since which each plan has been wanted, and the slot.
    pub plans: Vec<(u32, u32)>,
    pub with_events: Vec<u32>,
    /// The slots of the standing bots to wake, each with the `disturbed_ticks` of the bot that touched it.
    pub to_wake: Vec<(u32, u32)>,
    pub is_anyone_awake: bool,
    pub has_standing_changed: bool,
}

impl Requests {
    fn then(mut self, other: Self) -> Self {
        self.field_queries.extend(other.field_queries);
        self.turns.extend(other.turns);
        self.plans.extend(other.plans);
        self.with_events.extend(other.with_events);
        self.to_wake.extend(other.to_wake);
        self.is_anyone_awake |= other.is_anyone_awake;
        self.has_standing_changed |= other.has_standing_changed;
        self
    }
}

/// What all the threads read.
pub struct Stepper<'a> {
    crowd: &'a Crowd,
    classes: &'a [ClassNav],
    /// Each class's flow fields, locked once for all the bots.
    fields: Vec<RwLockReadGuard<'a, FieldCache>>,
    /// By the follower's slot.
    targets: FxHashMap<u32, FollowTarget>,
    tracks_zones: bool,
}

impl<'a> Stepper<'a> {
    pub fn new(
        crowd: &'a Crowd,
        classes: &'a [ClassNav],
        targets: FxHashMap<u32, FollowTarget>,
        tracks_zones: bool,
    ) -> Self {
        let fields = classes.iter().map(|class_nav| class_nav.nav.flow.cache()).collect();
        Self { crowd, classes, fields, targets, tracks_zones }
    }

    pub fn step_all(&self, BotTable { bots, agents, states, .. }: &mut BotTable) -> Requests {
        let batches = (
            states.par_chunks_mut(BATCH_SIZE),
            agents.par_chunks_mut(BATCH_SIZE),
            bots.par_chunks_mut(BATCH_SIZE),
        );
        let step_batch = |(states, agents, bots): (&mut [SlotState], &mut [Agent], &mut [Option<Bot>])| {
            let mut requests = Requests::default();
            for index in 0..bots.len() {
                if !states[index].is_awake {
                    continue;
                }
                let ahead = |stages: usize| {
                    let index = index + stages * PREFETCH_DISTANCE;
                    states.get(index).filter(|state| state.is_awake).and(bots.get(index)?.as_ref())
                };
                ahead(4).inspect(|bot| bot.prefetch_body());
                ahead(3).inspect(|bot| bot.prefetch_fields());
                ahead(2).inspect(|bot| bot.prefetch_plan());
                ahead(1).inspect(|bot| bot.prefetch_stages());
                let (state, agent) = (&mut states[index], &mut agents[index]);
                if let Some(bot) = &mut bots[index] {
                    if bot.coast(agent, self.crowd) {
                        requests.is_anyone_awake = true;
                    } else {
                        self.step(state, agent, bot, &mut requests);
                    }
                }
            }
            requests
        };
        batches.into_par_iter().map(step_batch).reduce(Requests::default, Requests::then)
    }

    pub fn step_one(
        &self,
        BotTable { bots, agents, states, .. }: &mut BotTable,
        slot: u32,
        requests: &mut Requests,
    ) {
        let slot = slot as usize;
        if let Some(bot) = &mut bots[slot] {
            self.step(&mut states[slot], &mut agents[slot], bot, requests);
        }
    }

    fn step(&self, state: &mut SlotState, agent: &mut Agent, bot: &mut Bot, requests: &mut Requests) {
        let (class, slot) = (state.class as usize, agent.slot);
        let context = BotContext {
            router: self.classes[class].router(),
            crowd: self.crowd,
            fields: Some(&self.fields[class]),
            target: if state.follows_bot { self.targets.get(&slot) } else { None },
            tracks_zones: self.tracks_zones,
        };
        let (was_standing, old_pos, woken_before) =
            (agent.role.is_standing(), agent.pos, requests.to_wake.len());
        let neighbors =
            Neighbors::of(agent, self.crowd, context.router.nav, context.target.map(|it| it.slot));
        let disturbed_ticks = if was_standing { state.disturbed_ticks + 1 } else { 0 };
        let mut contact = neighbors.find_contact(|slot| requests.to_wake.push((slot, disturbed_ticks)));
        if was_standing && !self.is_heeded(contact.push, agent, state) {
            contact.push = Vec2::ZERO;
        }
        if let Err(query) = bot.tick(&neighbors, &contact, &context) {
            requests.is_anyone_awake = true;
            return requests.field_queries.push((slot, query));
        }
        bot.update_agent(agent);

        if bot.has_events() {
            requests.with_events.push(slot);
        }
        requests.plans.extend(bot.wants_plan_since().map(|tick| (tick, slot)));
        let takes_turns = |turn: &Turn| {
            self.crowd.pushing && agent.radius > 0.0 || matches!(turn.leg.movement, Move::Custom(_))
        };
        if let Some(turn) = bot.turn().filter(takes_turns) {
            requests.turns.push(TurnRequest::new(agent, turn, &bot.physics));
        }
        let is_standing = agent.role.is_standing();
        if was_standing || is_standing {
            let has_changed = agent.pos != old_pos || was_standing != is_standing;
            requests.has_standing_changed |= has_changed;
            // A bot that has only just stopped or been put here also wakes the bots that it lands on.
            if !has_changed && state.disturbed_ticks > 0 {
                requests.to_wake.truncate(woken_before);
            }
            state.disturbed_ticks =
                if was_standing && !bot.is_active() { state.disturbed_ticks + 1 } else { 0 };
            // A mover wakes its own riders, and may never stop.
            state.is_awake = has_changed && !bot.is_on_mover() || bot.is_active();
        } else {
            state.is_awake = bot.is_alive();
        }
        requests.is_anyone_awake |= state.is_awake;
    }

    /// Whether a push is strong enough to move a standing bot.
    fn is_heeded(&self, push: Vec2, agent: &Agent, state: &SlotState) -> bool {
        let growth =
            1.0 + (f64::from(state.disturbed_ticks) * self.crowd.tick / THRESHOLD_DOUBLING_SECONDS).powi(2);
        push.length() > SLEEP_THRESHOLD * agent.radius * growth
    }
}
