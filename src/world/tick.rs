//! One tick. Every bot that is awake takes its step, on all threads. Then, one bot at a time, flow fields are extended,
//! turns at links are granted, and plans are made for as long as the tick's budget lasts.

use std::mem::take;
use std::time::Instant;

use super::stepper::{Requests, Stepper};
use super::world::World;
use crate::bots::crowd::grant_turns;
use crate::bots::{Bot, BotContext, BotEvent, BotId, FieldQuery, FollowTarget, Goal, PlanBudget, Urgency};

/// A flow follower asks for its cell's target, and then perhaps for the field's end.
const MAX_FIELD_QUERIES: usize = 2;

impl World {
    /// Moves every bot by one tick, and returns their events since the last tick.
    pub fn tick(&mut self) -> Vec<(BotId, BotEvent)> {
        self.ticks += 1;
        self.changes.clear();
        self.table.touched.clear();
        self.level.cost_layers.write().advance_to(self.time());
        self.table.update();
        self.crowd.begin_tick(1.0 / self.tick_rate);
        let mut events = take(&mut self.table.removed_bots_events);
        self.advance_fixtures();
        self.offer_freed_ground();
        self.has_queued_plans = false;
        if take(&mut self.table.is_anyone_awake) {
            self.position_cache.take();
            self.pace_marches();
            self.update_crowd();
            let mut requests = self.step_bots();
            for (slot, query) in take(&mut requests.field_queries) {
                self.answer_field_query(slot, query, &mut requests);
            }
            for request in &mut requests.turns {
                request.capacity =
                    self.capacities.get(request.turn.leg.movement.kind()).copied().unwrap_or(usize::MAX);
            }
            grant_turns(&mut requests.turns, &self.crowd);
            for request in &requests.turns {
                self.table.bot_at(request.slot).answer_turn(request.turn);
            }
            self.make_plans(&mut requests);
            events.extend(self.end_tick(requests));
        }
        self.update_gazes();
        self.plan_budget = PlanBudget::default();
        events
    }

    /// Makes the plan that a bot waits for at once, if the tick's budget has room for that.
    pub fn plan_if_there_is_room(&mut self, id: BotId, urgency: Urgency) {
        let has_to_queue = self.has_queued_plans && matches!(urgency, Urgency::Queued);
        let may_plan = self.bot_class_index(id).is_some_and(|class| self.may_plan(class));
        if may_plan && !has_to_queue && self.plan_budget.has_room(self.table.ids.len(), urgency) {
            self.finish_planning(id);
        }
    }

    /// Makes the plan that a bot waits for at once, whatever the budget, since somebody wants to see it.
    pub fn finish_planning(&mut self, id: BotId) {
        if self.bot(id).is_some_and(|bot| bot.wants_plan_since().is_some())
            && self.table.get_mut(id).is_some()
            && let Some(slot) = self.table.slot(id)
        {
            self.make_plan(slot as u32);
        }
    }

    /// Holds back the plans of a class for about as long as it takes to prepare it on another thread. The wait is
    /// counted from the main class's navmesh, and does not end with the preparing, so that runs repeat.
    pub fn delay_plans(&mut self, class: usize) {
        let seconds = self.classes[0].nav.mesh.network.seconds_to_prepare();
        self.classes[class].first_planning_tick = self.ticks + self.ticks_in(seconds);
    }

    fn may_plan(&self, class: usize) -> bool {
        self.ticks >= self.classes[class].first_planning_tick
    }

    fn update_crowd(&mut self) {
        let table = &mut self.table;
        let claim_of = |slot: u32| table.bots[slot as usize].as_ref()?.claim();
        for slot in self.crowd.update(&table.agents, claim_of, take(&mut table.has_standing_changed)) {
            table.wake(slot, 0);
        }
        table.is_anyone_awake = false;
    }

    fn step_bots(&mut self) -> Requests {
        let followers = (0..).zip(&self.table.states).filter(|(_, state)| state.follows_bot);
        let targets = followers.filter_map(|(slot, _)| Some((slot, self.follow_target(slot)?))).collect();
        Stepper::new(&self.crowd, &self.classes, targets, self.tracks_zones()).step_all(&mut self.table)
    }

    /// Steps a bot again once it has its answer, so that a miss of the cache costs it no tick.
    fn answer_field_query(&mut self, slot: u32, mut query: FieldQuery, requests: &mut Requests) {
        for _ in 0..MAX_FIELD_QUERIES {
            let router = self.classes[self.table.states[slot as usize].class as usize].router();
            let started = Instant::now();
            self.table.bot_at(slot).ask_field(query, router, self.crowd.now);
            self.planning_time += started.elapsed();
            let targets = self.follow_target(slot).map(|target| (slot, target)).into_iter().collect();
            Stepper::new(&self.crowd, &self.classes, targets, self.tracks_zones()).step_one(
                &mut self.table,
                slot,
                requests,
            );
            let Some((_, next)) = requests.field_queries.pop() else { return };
            query = next;
        }
    }

    /// Those that have waited longest go first.
    fn make_plans(&mut self, requests: &mut Requests) {
        requests.plans.retain(|&(_, slot)| self.may_plan(self.table.states[slot as usize].class as usize));
        requests.plans.sort_unstable();
        for &(_, slot) in &requests.plans {
            if !self.plan_budget.has_room(self.table.ids.len(), Urgency::Queued) {
                self.has_queued_plans = true;
                break;
            }
            self.make_plan(slot);
            self.table.update_slot(slot as usize);
            requests.with_events.push(slot);
        }
    }

    fn make_plan(&mut self, slot: u32) {
        let target = self.follow_target(slot);
        let router = self.classes[self.table.states[slot as usize].class as usize].router();
        let context = BotContext { target: target.as_ref(), ..BotContext::new(router, &self.crowd) };
        let started = Instant::now();
        self.table.bot_at(slot).make_plan(slot, &context, &mut self.plan_budget);
        self.planning_time += started.elapsed();
    }

    /// Gives the events, in the order of the bots.
    fn end_tick(&mut self, mut requests: Requests) -> Vec<(BotId, BotEvent)> {
        self.table.is_anyone_awake |= requests.is_anyone_awake;
        self.table.has_standing_changed |= requests.has_standing_changed;
        for (slot, disturbed_ticks) in requests.to_wake {
            self.table.wake(slot, disturbed_ticks);
        }
        requests.with_events.sort_unstable();
        let mut events = Vec::new();
        for slot in requests.with_events {
            let id = self.table.ids[slot as usize];
            self.note_events(id);
            for event in self.table.bot_at(slot).take_events() {
                match event {
                    BotEvent::LinkFailed { stage, seconds } => {
                        self.classes[self.table.states[slot as usize].class as usize]
                            .add_surcharge(&stage, seconds);
                    }
                    event if event.is_only_news() => {}
                    event => events.push((id, event)),
                }
            }
        }
        events
    }

    fn follow_target(&self, slot: u32) -> Option<FollowTarget> {
        let follower: &Bot = self.table.bots[slot as usize].as_ref()?;
        let Goal::Bot(id) = follower.active_journey()?.order.goal else { return None };
        let followed = self.bot(id).filter(|bot| bot.is_alive())?;
        let (slot, contact_distance) = (self.table.slot(id)? as u32, followed.radius + follower.radius);
        Some(FollowTarget { at: followed.zoned_pos(), slot, contact_distance })
    }
}
