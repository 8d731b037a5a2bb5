//! One tick. First every bot that is awake is pushed, or moved along its flow field, on all threads.
//! Then the bots that have something to decide run [`Bot::tick`], in order, on the main thread.

use std::mem::take;
use std::sync::RwLockReadGuard;

use rayon::prelude::*;

use super::bot_table::{BotTable, SlotState};
use super::class_nav::ClassNav;
use super::world::World;
use crate::body::MoverTimes;
use crate::bots::crowd::{Agent, BATCH_SIZE, Blockers, Crowd, CrowdContact, FlowFollower, FlowStop, Role};
use crate::bots::{Bot, BotContext, BotEvent, BotId};
use crate::nav::flow::FieldCache;
use crate::nav::grid::zones::Cell;

/// A standing bot ignores a push of less than this share of its radius, and falls asleep.
const SLEEP_THRESHOLD: f64 = 0.004;
/// Seconds of disturbance after which that threshold has doubled, so that even a crush comes to rest.
const THRESHOLD_DOUBLING_SECONDS: f64 = 4.0;

/// The work that a bot leaves for the main thread.
enum Deferred {
    Tick(CrowdContact),
    FlowStopped(FlowStop),
    EventsOnly,
}

type Batch<'a> =
    (&'a mut [SlotState], &'a mut [Agent], &'a mut [Option<FlowFollower>], &'a mut [Option<Bot>]);

#[derive(Default)]
struct BatchResult {
    /// By slot.
    deferred: Vec<(usize, Deferred)>,
    /// The slots of the standing bots to wake, each with the `disturbed_ticks` of the bot that touched it.
    to_wake: Vec<(u32, u32)>,
    is_anyone_awake: bool,
    has_standing_changed: bool,
}

/// What all the threads read.
struct TickContext<'a> {
    crowd: &'a Crowd,
    classes: &'a [ClassNav],
    /// Each class's flow fields, locked once for the whole tick.
    fields: Vec<RwLockReadGuard<'a, FieldCache>>,
    tick_rate: f64,
    are_movers_moving: bool,
}

impl World {
    /// Moves every bot by one tick, and returns their events since the last tick.
    pub fn tick(&mut self) -> Vec<(BotId, BotEvent)> {
        self.ticks += 1;
        self.table.update(self.crowd.tick);
        self.crowd.tick += 1;
        let mut events = take(&mut self.table.removed_bots_events);
        self.advance_movers();
        if !self.table.is_anyone_awake {
            return events;
        }
        self.position_cache.take();
        self.crowd.update(&self.table.agents, take(&mut self.table.has_standing_changed));

        let touched = self.update_contacts();
        let results = self.step_in_parallel();
        self.table.is_anyone_awake = false;
        for slot in touched {
            self.table.wake(slot as usize, 0);
        }
        for result in results {
            for (slot, work) in result.deferred {
                self.run_deferred(slot, work);
                let new_events = self.table.bots[slot].iter_mut().flat_map(Bot::take_events);
                events.extend(new_events.map(|event| (self.table.ids[slot], event)));
            }
            for (slot, disturbed_ticks) in result.to_wake {
                self.table.wake(slot as usize, disturbed_ticks);
            }
            self.table.is_anyone_awake |= result.is_anyone_awake;
            self.table.has_standing_changed |= result.has_standing_changed;
        }
        events
    }

    fn advance_movers(&mut self) {
        let movers = &self.level.fixtures.movers;
        if movers.is_empty() {
            return;
        }
        let were_at_rest = self.mover_times.are_at_rest();
        let living =
            self.table.all().filter(|(_, bot)| bot.is_alive()).map(|(_, bot)| (&bot.physics, bot.body.pos));
        self.mover_times = self.mover_times.next(movers, 1.0 / self.tick_rate, living);
        if !(were_at_rest && self.mover_times.are_at_rest()) {
            for bot in self.table.bots.iter_mut().flatten() {
                bot.physics.mover_times = self.mover_times.clone();
            }
            self.table.wake_all();
        }
    }

    fn update_contacts(&mut self) -> Vec<u32> {
        let states = &self.table.states;
        self.crowd.update_contacts(states.len(), |agent, other| {
            agent.shares_floor_with(other) || {
                let class_nav = &self.classes[states[agent.slot as usize].class as usize];
                agent.is_level_with(other, class_nav.physics(), class_nav.nav.built_grid())
            }
        })
    }

    fn step_in_parallel(&mut self) -> Vec<BatchResult> {
        let context = TickContext::new(&self.crowd, &self.classes, self.tick_rate, &self.mover_times);
        let BotTable { bots, agents, followers, states, .. } = &mut self.table;
        let batches = (
            states.par_chunks_mut(BATCH_SIZE),
            agents.par_chunks_mut(BATCH_SIZE),
            followers.par_chunks_mut(BATCH_SIZE),
            bots.par_chunks_mut(BATCH_SIZE),
        );
        batches.into_par_iter().map(|batch| context.step_batch(batch)).collect()
    }

    fn run_deferred(&mut self, slot: usize, work: Deferred) {
        match work {
            Deferred::EventsOnly => {}
            Deferred::Tick(contact) => self.tick_bot(slot, contact, None),
            Deferred::FlowStopped(FlowStop::NeedsTarget(cell)) => {
                if let Some(work) = self.resume_flow(slot, cell) {
                    self.run_deferred(slot, work);
                }
            }
            Deferred::FlowStopped(stop) => self.tick_bot(slot, CrowdContact::default(), Some(stop)),
        }
    }

    fn tick_bot(&mut self, slot: usize, contact: CrowdContact, flow_stop: Option<FlowStop>) {
        let Some(bot) = &self.table.bots[slot] else { return };
        let context = BotContext {
            router: self.classes[self.table.states[slot].class as usize].router(),
            crowd: &self.crowd,
            target: bot.journey().and_then(|journey| self.follow_target(bot, &journey.order.goal)),
            contact,
            flow_stop: flow_stop.map(|stop| (stop, self.table.agents[slot].group)),
        };
        if let Some(bot) = &mut self.table.bots[slot] {
            bot.tick(&context);
        }
        self.table.update_slot(slot, self.crowd.tick);
    }

    /// Computes the sector that a flow follower has come to, and steps it again. So a cache miss costs no bot a tick.
    fn resume_flow(&mut self, slot: usize, cell: Cell) -> Option<Deferred> {
        let bot = self.table.bots[slot].as_mut()?;
        let follower = self.table.followers[slot].as_mut()?;
        let agent = &mut self.table.agents[slot];
        let state = &self.table.states[slot];
        let nav = &self.classes[state.class as usize].nav;
        let goals = &bot.flow_plan()?.goals;
        let found = nav.with_built_grid(follower.window(), |grid| nav.flow.steer_target(grid, goals, cell));
        let Some(Ok((target, _))) = found else {
            return Some(Deferred::FlowStopped(FlowStop::OffGrid));
        };
        follower.set_target(agent, target, nav.flow.cache().revision());
        let work = TickContext::new(&self.crowd, &self.classes, self.tick_rate, &self.mover_times)
            .follow_flow(follower, agent, state);
        bot.move_to_agent(agent, self.tick_rate);
        work
    }
}

impl<'a> TickContext<'a> {
    fn new(crowd: &'a Crowd, classes: &'a [ClassNav], tick_rate: f64, mover_times: &MoverTimes) -> Self {
        let fields = classes.iter().map(|class_nav| class_nav.nav.flow.cache()).collect();
        Self { crowd, classes, fields, tick_rate, are_movers_moving: !mover_times.are_at_rest() }
    }

    fn step_batch(&self, (states, agents, followers, bots): Batch) -> BatchResult {
        let mut result = BatchResult::default();
        let mut touched = Vec::new();
        for (index, state) in states.iter_mut().enumerate().filter(|(_, state)| state.is_awake) {
            let agent = &mut agents[index];
            let work = match &mut followers[index] {
                Some(follower) => self.follow_flow(follower, agent, state),
                None => bots[index]
                    .as_mut()
                    .and_then(|bot| self.push(agent, state, bot, &mut touched, &mut result)),
            };
            if let Some(work) = work {
                result.deferred.push((agent.slot as usize, work));
            }
            result.is_anyone_awake |= state.is_awake;
        }
        // The bots are large and far apart. In a loop of its own, many of them are fetched at once.
        for ((agent, bot), follower) in agents.iter().zip(bots).zip(&*followers) {
            if follower.is_some()
                && let Some(bot) = bot
            {
                bot.move_to_agent(agent, self.tick_rate);
                if bot.has_events() {
                    result.deferred.push((agent.slot as usize, Deferred::EventsOnly));
                }
            }
        }
        result
    }

    #[inline]
    fn follow_flow(
        &self,
        follower: &mut FlowFollower,
        agent: &mut Agent,
        state: &SlotState,
    ) -> Option<Deferred> {
        let class = state.class as usize;
        let nav = &self.classes[class].nav;
        let window = follower.window();
        let stepped =
            nav.with_built_grid(window, |grid| follower.step(grid, &self.fields[class], self.crowd, agent));
        // A window's zones are its own, so only the whole grid can say which zone the bot is in.
        if !window.is_whole()
            && let Some(cell) = nav.built_grid().and_then(|whole| whole.cell_under(agent.pos.into()))
        {
            agent.zone = cell.zone;
        }
        match stepped.unwrap_or(Err(FlowStop::OffGrid)) {
            Ok(()) if self.crowd.tick >= state.review_tick => Some(Deferred::Tick(CrowdContact::default())),
            Ok(()) => None,
            Err(stop) => Some(Deferred::FlowStopped(stop)),
        }
    }

    /// Pushes a bot that is not on a flow field, and lets it sleep if it is at rest. `touched` is scratch space.
    fn push(
        &self,
        agent: &mut Agent,
        state: &mut SlotState,
        bot: &mut Bot,
        touched: &mut Vec<u32>,
        result: &mut BatchResult,
    ) -> Option<Deferred> {
        let class_nav = &self.classes[state.class as usize];
        let is_level =
            |other: &Agent| agent.is_level_with(other, class_nav.physics(), class_nav.nav.built_grid());
        touched.clear();
        let contact = if agent.role.is_moving() {
            self.crowd.moving_contact(agent)
        } else {
            self.crowd.find_contact(agent, is_level, touched)
        };
        let growth =
            1.0 + (f64::from(state.disturbed_ticks) / self.tick_rate / THRESHOLD_DOUBLING_SECONDS).powi(2);
        let mut has_moved = false;
        if contact.push.length() > SLEEP_THRESHOLD * agent.radius * growth {
            let blockers = if agent.role == Role::Moving {
                self.crowd.find_blockers(agent, is_level)
            } else {
                Blockers::default()
            };
            has_moved = bot.apply_push(contact.push, &blockers, class_nav.router());
        }
        if bot.is_active() || self.are_movers_moving && bot.is_alive() {
            result.to_wake.extend(touched.iter().map(|&slot| (slot, 0)));
            return Some(Deferred::Tick(contact));
        }
        // A bot that has only just stopped or been put here also wakes the bots that it lands on.
        if has_moved || state.disturbed_ticks == 0 {
            result.to_wake.extend(touched.iter().map(|&slot| (slot, state.disturbed_ticks + 1)));
        }
        state.disturbed_ticks += 1;
        state.is_awake = has_moved;
        if has_moved {
            agent.pos = bot.body.pos;
            agent.zone = bot.zone.unwrap_or(0);
            result.has_standing_changed = true;
        }
        bot.has_events().then_some(Deferred::EventsOnly)
    }
}
