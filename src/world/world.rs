//! The world's state, and access to its bots.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::bot_table::BotTable;
use super::change::{BotChange, Change};
use super::class_nav::ClassNav;
use crate::body::{FixtureEvent, FixtureStates, StandError, TICK_TOLERANCE};
use crate::bots::crowd::Crowd;
use crate::bots::{BodyState, Bot, BotId, ExternalIntent, Order, PlanBudget, PlanCause, Reason, Urgency};
use crate::geometry::Vec3;
use crate::level::{LayerSet, Level, Obstruction};
use crate::waypoints::Connection;

/// All that a script can change, and a failed one must not.
pub struct Snapshot {
    table: BotTable,
    obstructions: Vec<Arc<Obstruction>>,
    layers: LayerSet,
    connections: Arc<[Connection]>,
    capacities: BTreeMap<&'static str, usize>,
    fixture_states: FixtureStates,
    pushing: bool,
    random: fastrand::Rng,
}

pub struct World {
    pub level: Arc<Level>,
    /// The main class comes first.
    pub classes: Vec<ClassNav>,
    pub random: fastrand::Rng,
    pub(super) table: BotTable,
    pub(super) crowd: Crowd,
    pub(super) fixture_states: FixtureStates,
    pub(super) fixture_events: Vec<FixtureEvent>,
    /// Whether any fixture has changed since the last tick began.
    pub(super) have_fixtures_changed: bool,
    pub(super) changes: Vec<Change>,
    pub(super) plan_budget: PlanBudget,
    /// The real time that all plans have taken. Only the profile reads it.
    pub(super) planning_time: Duration,
    /// Whether bots wait for their plans, so that a new order has to queue behind them.
    pub(super) has_queued_plans: bool,
    bots_spawned: u64,
    pub(super) obstructions_made: u64,
    pub(super) patches_made: u64,
    pub(super) connections_made: u64,
    /// For each kind of link that a script has defined, how many bots may be on one at once.
    pub(super) capacities: BTreeMap<&'static str, usize>,
    pub(super) obstruction_revision: u64,
    /// Whether an obstruction has moved since the bots last looked for better ways, and when they may look again.
    pub(super) has_freed_ground: bool,
    pub(super) next_offer_time: f64,
    /// Whether anyone has asked about zones, so that every bot's is kept up to date.
    tracks_zones: bool,
    /// Each bot's position and id, in order of x. Made when needed, and emptied when any has moved.
    pub(super) position_cache: OnceCell<Vec<(Vec3, BotId)>>,
    pub(super) tick_rate: f64,
    pub(super) ticks: u64,
}

impl World {
    pub fn new(main: ClassNav, seed: u64) -> Self {
        Self {
            level: main.physics().level.clone(),
            tick_rate: 1.0 / main.physics().tick,
            fixture_states: FixtureStates::new(&main.physics().level.fixtures),
            classes: vec![main],
            random: fastrand::Rng::with_seed(seed),
            table: BotTable::default(),
            crowd: Crowd::with_pushing(),
            fixture_events: Vec::new(),
            have_fixtures_changed: true,
            changes: Vec::new(),
            plan_budget: PlanBudget::default(),
            planning_time: Duration::ZERO,
            has_queued_plans: false,
            bots_spawned: 0,
            obstructions_made: 0,
            patches_made: 0,
            connections_made: 0,
            capacities: BTreeMap::new(),
            obstruction_revision: 0,
            has_freed_ground: false,
            next_offer_time: 0.0,
            tracks_zones: false,
            position_cache: OnceCell::new(),
            ticks: 0,
        }
    }

    /// A world of one of the classes and no bots, which later changes to this one do not reach.
    pub fn copy_of_class(&self, class: usize) -> Self {
        let mut copy = Self::new(self.classes[class].copy_into(self.level.bare_copy()), 0);
        copy.set_obstructions(self.level.obstructions_and_paints());
        copy
    }

    /// Gives out no id that another world has, so that an id which a game has kept from there names nothing here.
    pub fn continue_ids_of(&mut self, earlier: &Self) {
        self.bots_spawned = earlier.bots_spawned;
        self.obstructions_made = earlier.obstructions_made;
    }

    pub fn planning_time(&self) -> Duration {
        self.planning_time
    }

    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// The number of times that an obstruction, a paint or a script's own link has come, moved or gone.
    pub fn obstruction_revision(&self) -> u64 {
        self.obstruction_revision
    }

    /// Simulated seconds.
    pub fn time(&self) -> f64 {
        self.seconds_in(self.ticks)
    }

    pub fn seconds_in(&self, ticks: u64) -> f64 {
        ticks as f64 / self.tick_rate
    }

    /// The fewest ticks that last `seconds`.
    pub fn ticks_in(&self, seconds: f64) -> u64 {
        (seconds * self.tick_rate - TICK_TOLERANCE).ceil() as u64
    }

    /// Whether any bot is moving, or has events to report.
    pub fn is_busy(&self) -> bool {
        self.table.is_busy() || !self.fixture_events.is_empty()
    }

    pub fn pushing(&self) -> bool {
        self.crowd.pushing
    }

    pub fn set_pushing(&mut self, pushing: bool) {
        if self.crowd.pushing != pushing {
            self.crowd.pushing = pushing;
            self.table.wake_all();
        }
    }

    pub fn class_index(&self, name: &str) -> Option<usize> {
        self.classes.iter().position(|class_nav| class_nav.class().name == name)
    }

    pub fn bots(&self) -> impl Iterator<Item = (BotId, &Bot)> {
        self.table.all()
    }

    /// Until the next tick, this may count bots that have been removed.
    pub fn bot_count(&self) -> usize {
        self.table.ids.len()
    }

    pub fn bot(&self, id: BotId) -> Option<&Bot> {
        self.table.bots[self.table.slot(id)?].as_ref()
    }

    pub fn bot_named(&self, name: &str) -> Option<BotId> {
        self.table.named(name)
    }

    pub fn bot_mut(&mut self, id: BotId) -> Option<&mut Bot> {
        Some(self.bot_mut_with_class(id)?.0)
    }

    pub fn bot_class_index(&self, id: BotId) -> Option<usize> {
        Some(self.table.states[self.table.slot(id)?].class as usize)
    }

    pub fn bot_mut_with_class(&mut self, id: BotId) -> Option<(&mut Bot, &ClassNav)> {
        let (bot, class) = self.table.get_mut(id)?;
        Some((bot, &self.classes[class]))
    }

    pub fn bot_with_class(&self, id: BotId) -> Option<(&Bot, &ClassNav)> {
        Some((self.bot(id)?, &self.classes[self.bot_class_index(id)?]))
    }

    /// The words for a reason that a bot has given.
    pub fn words_for<'a>(&self, id: BotId, reason: &'a Reason) -> &'a str {
        reason.words(self.classes[self.bot_class_index(id).unwrap_or(0)].router())
    }

    /// The words for why a bot's last order ended as it did.
    pub fn reason_of(&self, id: BotId) -> Option<&str> {
        Some(self.words_for(id, self.bot(id)?.reason()?))
    }

    /// The living bots within `radius`, nearest first.
    pub fn living_near(&self, pos: Vec3, radius: f64) -> impl Iterator<Item = (BotId, &Bot)> {
        let positions = self.position_cache.get_or_init(|| {
            let mut all = self.table.positions();
            all.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
            all
        });
        let first = positions.partition_point(|(there, _)| there.x < pos.x - radius);
        let strip = positions[first..].iter().take_while(|(there, _)| there.x <= pos.x + radius);
        let distances = strip.map(|&(there, id)| (there.distance_squared(pos), id));
        let mut near: Vec<_> = distances.filter(|&(squared, _)| squared <= radius * radius).collect();
        near.sort_unstable_by_key(|&(squared, id)| (squared.to_bits(), id));
        let bots = near.into_iter().filter_map(|(_, id)| Some((id, self.bot(id)?)));
        bots.filter(|(_, bot)| bot.is_alive())
    }

    /// From now on, keeps every bot's zone up to date. That builds the grids of their classes.
    pub fn track_zones(&mut self) {
        if !self.tracks_zones {
            self.tracks_zones = true;
            for id in self.table.ids.clone() {
                self.update_zone(id, None);
            }
        }
    }

    /// Call this when a bot has been put somewhere, with the zone that it is meant to be in.
    pub fn update_zone(&mut self, id: BotId, zone: Option<u32>) {
        self.position_cache.take();
        let needs_zone = self.tracks_zones();
        let Some((bot, class_nav)) = self.bot_mut_with_class(id) else { return };
        // A grid that is too large is reported by whatever asks it a question.
        if needs_zone && class_nav.nav.grid().is_ok() {
            bot.find_zone(class_nav.router(), zone);
        }
    }

    pub(super) fn tracks_zones(&self) -> bool {
        self.tracks_zones || self.level.has_drawn_zones()
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            table: self.table.clone(),
            obstructions: self.level.obstructions_and_paints(),
            layers: self.level.cost_layers.read().clone(),
            connections: self.connections().clone(),
            capacities: self.capacities.clone(),
            fixture_states: self.fixture_states.clone(),
            pushing: self.pushing(),
            random: self.random.clone(),
        }
    }

    /// The ids that were given out since the snapshot stay used.
    pub fn restore(&mut self, snapshot: Snapshot) {
        let Snapshot {
            table,
            obstructions,
            layers,
            connections,
            capacities,
            fixture_states,
            pushing,
            random,
        } = snapshot;
        *self.level.cost_layers.write() = layers;
        self.random = random;
        self.fixture_states = fixture_states;
        self.fixture_events.clear();
        // With no bots in the world, none reacts to the obstructions below.
        self.table = BotTable::default();
        self.set_obstructions(obstructions);
        self.set_connections(connections);
        self.capacities = capacities;
        self.table = table;
        self.table.bots.iter_mut().flatten().for_each(Bot::forget_ground);
        self.crowd.pushing = pushing;
        self.table.has_standing_changed = true;
        self.position_cache.take();
    }

    /// Replaces the classes that have changed, by index. If the level or the tick has changed, that is all of
    /// them. The bots of other classes are left alone. Gives back the old classes.
    pub fn replace_classes(&mut self, changed: Vec<(usize, ClassNav)>) -> Vec<ClassNav> {
        let classes: Vec<_> = changed.iter().map(|&(class, _)| class).collect();
        let replace = |(class, mut class_nav): (usize, ClassNav)| {
            class_nav.connections = self.classes[class].connections.clone();
            std::mem::replace(&mut self.classes[class], class_nav)
        };
        let replaced = changed.into_iter().map(replace).collect();
        let main = self.classes[0].physics().clone();
        let time = self.time();
        self.tick_rate = 1.0 / main.tick;
        self.ticks = self.ticks_in(time);
        let old_level = std::mem::replace(&mut self.level, main.level);
        if !Arc::ptr_eq(&old_level, &self.level) {
            self.fixture_states = self.fixture_states.carried_over(&old_level.fixtures, &self.level.fixtures);
            self.changes.push(Change::Level);
            self.fixture_events.clear();
            *self.level.cost_layers.write() = old_level.cost_layers.read().clone();
        }
        for id in self.table.ids.clone() {
            let Some(class) = self.bot_class_index(id).filter(|class| classes.contains(class)) else {
                continue;
            };
            let physics = self.live_physics(class);
            if let Some(bot) = self.bot_mut(id) {
                bot.refit(physics);
            }
            self.update_zone(id, None);
        }
        if !Arc::ptr_eq(&old_level, &self.level) {
            for obstruction in old_level.obstructions_and_paints() {
                self.obstruct(obstruction);
            }
            self.obstruct_shut_doors();
        }
        replaced
    }

    pub fn next_bot_id(&self) -> BotId {
        BotId(self.bots_spawned + 1)
    }

    pub fn spawn(&mut self, mut bot: Bot, class: usize, zone: Option<u32>) -> BotId {
        bot.home.zone = zone;
        let id = self.next_bot_id();
        self.bots_spawned += 1;
        bot.physics.fixture_states = self.fixture_states.clone();
        let added =
            BotChange::Added { name: bot.name.clone(), team: bot.team.clone(), class, radius: bot.radius };
        self.table.add(id, bot, class);
        self.note_change(id, added);
        self.update_zone(id, zone);
        id
    }

    pub fn remove(&mut self, id: BotId) {
        self.note_change(id, BotChange::Removed);
        self.table.remove(id);
    }

    pub fn set_team(&mut self, id: BotId, team: Option<String>) {
        if let Some(bot) = self.bot_mut(id).filter(|bot| bot.team != team) {
            let old = std::mem::replace(&mut bot.team, team.clone());
            bot.plan_again(PlanCause::Team);
            self.note_change(id, BotChange::Team { old, new: team });
        }
    }

    #[inline]
    pub fn has_changes(&mut self) -> bool {
        while let Some(id) = self.table.touched.pop_front() {
            self.note_events(id);
        }
        !self.changes.is_empty()
    }

    /// Moves the changes since the last call to `taken`. A tick begins by dropping those that nobody has taken.
    pub fn take_changes(&mut self, taken: &mut Vec<Change>) {
        if self.has_changes() {
            taken.append(&mut self.changes);
        }
    }

    pub fn note_change(&mut self, id: BotId, change: BotChange) {
        self.note_events(id);
        if let Some(bot) = self.bot(id) {
            self.changes.push(Change::Bot(id, bot.body.pos, change));
        }
    }

    pub(super) fn note_events(&mut self, id: BotId) {
        let Some(slot) = self.table.slot(id) else { return };
        let bot = self.table.bot_at(slot as u32);
        let pos = bot.body.pos;
        let events = bot.note_events().iter();
        self.changes.extend(events.map(|event| Change::Bot(id, pos, BotChange::Event(event.clone()))));
    }

    /// Returns the order's number, as [`Bot::give_order`] does. Its plan is made at once if this tick's budget allows.
    pub fn give_order(&mut self, id: BotId, order: impl Into<Arc<Order>>) -> Option<u64> {
        let (bot, class) = self.table.get_mut(id)?;
        let number = bot.give_order(order.into(), self.classes[class].router(), self.crowd.now);
        self.plan_if_there_is_room(id, Urgency::Queued);
        Some(number)
    }

    /// As [`Self::give_order`], from the script that is taking the bot over a link.
    pub fn give_inner_order(&mut self, id: BotId, order: Arc<Order>) -> Option<u64> {
        let (bot, class) = self.table.get_mut(id)?;
        let number = bot.give_inner_order(order, self.classes[class].router(), self.crowd.now);
        self.plan_if_there_is_room(id, Urgency::Queued);
        Some(number)
    }

    /// Returns the order's number, as [`Bot::glide`] does. `is_inner` is as for [`Self::give_inner_order`].
    pub fn glide(
        &mut self,
        id: BotId,
        to: Vec3,
        seconds: Option<f64>,
        arc: f64,
        is_inner: bool,
    ) -> Option<Result<u64, StandError>> {
        let (bot, class) = self.table.get_mut(id)?;
        let (router, now) = (self.classes[class].router(), self.crowd.now);
        let give = if is_inner { Bot::give_inner_order } else { Bot::give_order };
        Some(bot.glide(to, seconds, arc, |bot, order| give(bot, order.into(), router, now)))
    }

    /// As [`Bot::set_barred_kinds`].
    pub fn set_barred_kinds(&mut self, id: BotId, kinds: Vec<&'static str>) {
        if let Some((bot, _)) = self.table.get_mut(id) {
            bot.set_barred_kinds(kinds, self.crowd.now);
        }
    }

    /// Puts a body where the game has it. Does nothing for a bot that is not there.
    pub fn set_body_state(&mut self, id: BotId, state: BodyState) {
        self.position_cache.take();
        let tracks_zones = self.tracks_zones();
        let Some((bot, class_nav)) = self.bot_mut_with_class(id) else { return };
        bot.set_body_state(state, class_nav.router());
        if tracks_zones {
            bot.find_zone(class_nav.router(), None);
        }
    }

    /// Begins one of a game's steps, which may last several ticks.
    pub fn begin_step(&mut self, seconds: f64) {
        for bot in self.table.bots.iter_mut().flatten() {
            bot.begin_step(seconds);
        }
    }

    /// Returns [`Bot::end_step`] for each bot.
    pub fn end_step(&mut self, seconds: f64) -> Vec<(BotId, ExternalIntent, Option<Vec3>)> {
        let end_step = |(&id, bot): (&BotId, &mut Option<Bot>)| {
            let (intent, pos) = bot.as_mut()?.end_step(seconds);
            Some((id, intent, pos))
        };
        self.table.ids.iter().zip(&mut self.table.bots).filter_map(end_step).collect()
    }
}
