//! The bots, as parallel arrays in order of id. A bot's index in them is its slot.
//!
//! What other bots need of a bot is in the small arrays, so a tick reads the large [`Bot`] only if that is awake.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use crate::bots::crowd::Agent;
use crate::bots::{Bot, BotEvent, BotId, Gaze, March};
use crate::geometry::Vec3;

#[derive(Clone, Copy, Default)]
pub struct SlotState {
    /// An index into the world's classes.
    pub class: u32,
    /// For a standing bot, the ticks since the disturbance that woke it began.
    pub disturbed_ticks: u32,
    pub is_awake: bool,
    pub follows_bot: bool,
    /// Whether the [`Bot`] may have changed since the arrays were made from it.
    pub is_stale: bool,
}

#[derive(Clone, Default)]
pub struct BotTable {
    pub ids: Vec<BotId>,
    /// A removed bot leaves a gap until the next tick.
    pub bots: Vec<Option<Bot>>,
    pub agents: Vec<Agent>,
    pub states: Vec<SlotState>,
    stale: Vec<usize>,
    /// The bots that may have events from between ticks, which the world has yet to note.
    pub touched: VecDeque<BotId>,
    has_gaps: bool,
    pub is_anyone_awake: bool,
    pub has_standing_changed: bool,
    /// What the bots watch that do not look where they go.
    pub gazes: BTreeMap<BotId, Gaze>,
    /// The groups that are on their way in formation.
    pub marches: Vec<March>,
    /// Only the names that were given.
    names: FxHashMap<String, BotId>,
    /// The events that removed bots had yet to report.
    pub removed_bots_events: Vec<(BotId, BotEvent)>,
}

impl BotTable {
    pub fn slot(&self, id: BotId) -> Option<usize> {
        // With none removed, the ids count up from the first.
        let guess = id.0.wrapping_sub(self.ids.first()?.0) as usize;
        let slot = if self.ids.get(guess) == Some(&id) { guess } else { self.ids.binary_search(&id).ok()? };
        self.bots[slot].is_some().then_some(slot)
    }

    pub fn named(&self, name: &str) -> Option<BotId> {
        let numbered = || Some(BotId(name.strip_prefix('#')?.parse().ok()?));
        let id = self.names.get(name).copied().or_else(numbered)?;
        (self.bots[self.slot(id)?].as_ref()?.name == name).then_some(id)
    }

    pub fn all(&self) -> impl Iterator<Item = (BotId, &Bot)> + Clone {
        self.ids.iter().zip(&self.bots).filter_map(|(&id, bot)| Some((id, bot.as_ref()?)))
    }

    /// Where the bots are, and were if they have just been removed. Only the stale ones are read.
    pub fn positions(&self) -> Vec<(Vec3, BotId)> {
        let mut all: Vec<_> = self.agents.iter().zip(&self.ids).map(|(agent, &id)| (agent.pos, id)).collect();
        for &slot in &self.stale {
            if let Some(bot) = &self.bots[slot] {
                all[slot].0 = bot.body.pos;
            }
        }
        all
    }

    /// A bot and its class's index. The bot's slot is marked stale.
    pub fn get_mut(&mut self, id: BotId) -> Option<(&mut Bot, usize)> {
        let slot = self.slot(id)?;
        if self.touched.back() != Some(&id) {
            self.touched.push_back(id);
        }
        let state = &mut self.states[slot];
        if !state.is_stale {
            state.is_stale = true;
            self.stale.push(slot);
        }
        let bot = self.bots[slot].as_mut()?;
        bot.stop_coasting();
        Some((bot, state.class as usize))
    }

    pub fn add(&mut self, id: BotId, bot: Bot, class: usize) {
        if bot.name != format!("#{}", id.0) {
            self.names.insert(bot.name.clone(), id);
        }
        self.ids.push(id);
        self.bots.push(Some(bot));
        self.agents.push(Agent::default());
        self.states.push(SlotState { class: class as u32, is_stale: true, ..SlotState::default() });
        self.stale.push(self.ids.len() - 1);
    }

    pub fn remove(&mut self, id: BotId) {
        let Some(mut bot) = self.slot(id).and_then(|slot| self.bots[slot].take()) else { return };
        self.names.remove(&bot.name);
        bot.end_traversal();
        bot.stop("it was removed");
        self.removed_bots_events.extend(
            bot.take_events().into_iter().filter(|event| !event.is_only_news()).map(|event| (id, event)),
        );
        self.has_gaps = true;
    }

    /// Whether another tick would change anything.
    pub fn is_busy(&self) -> bool {
        let has_changed = |&slot: &usize| {
            let differs = |bot: &Bot| bot.radius > 0.0 && bot.to_agent(slot as u32) != self.agents[slot];
            self.bots[slot].as_ref().is_some_and(|bot| bot.is_active() || bot.has_events() || differs(bot))
        };
        self.is_anyone_awake || !self.removed_bots_events.is_empty() || self.stale.iter().any(has_changed)
    }

    /// The bot in a slot, during a tick, when there are no gaps.
    pub fn bot_at(&mut self, slot: u32) -> &mut Bot {
        self.bots[slot as usize].as_mut().expect("the slot has a bot")
    }

    pub fn wake(&mut self, slot: u32, disturbed_ticks: u32) {
        let state = &mut self.states[slot as usize];
        state.disturbed_ticks =
            if state.is_awake { state.disturbed_ticks.min(disturbed_ticks) } else { disturbed_ticks };
        state.is_awake = true;
        self.is_anyone_awake = true;
    }

    pub fn wake_all(&mut self) {
        for slot in 0..self.states.len() as u32 {
            self.wake(slot, 0);
        }
    }

    /// Brings the arrays up to date with whatever has been done to the bots.
    pub fn update(&mut self) {
        for slot in std::mem::take(&mut self.stale) {
            self.states[slot].is_stale = false;
            self.update_slot(slot);
        }
        if std::mem::take(&mut self.has_gaps) {
            let kept: Vec<_> = self.bots.iter().map(Option::is_some).collect();
            retain(&mut self.ids, &kept);
            retain(&mut self.bots, &kept);
            retain(&mut self.agents, &kept);
            retain(&mut self.states, &kept);
            for (agent, slot) in self.agents.iter_mut().zip(0..) {
                agent.slot = slot;
            }
            self.has_standing_changed = true;
        }
    }

    /// Copies one bot into the arrays, and wakes it if it has anything to do.
    pub fn update_slot(&mut self, slot: usize) {
        let Some(bot) = &self.bots[slot] else { return };
        let before = self.agents[slot];
        let agent = bot.to_agent(slot as u32);
        let has_changed = agent != before;
        self.states[slot].follows_bot =
            bot.active_journey().is_some_and(|journey| journey.order.follows_bot());
        if has_changed || bot.is_active() || bot.has_events() {
            self.wake(slot as u32, 0);
        }
        self.has_standing_changed |= has_changed && (agent.role.is_standing() || before.role.is_standing());
        self.agents[slot] = agent;
    }
}

fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}
