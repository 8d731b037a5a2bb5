//! All that is simulated: a level, a navigator for each class in use, the bots, and the clock.

mod building;
mod class_nav;
mod lending;
mod roster;
mod tick;

use std::cell::OnceCell;
use std::sync::Arc;

pub use class_nav::ClassNav;

use crate::body::MoverTimes;
use crate::bots::crowd::Crowd;
use crate::bots::{Bot, BotId, Goal, Order, Surroundings, Target};
use crate::geometry::Vec3;
use crate::level::{Level, Obstruction};
use roster::Roster;

/// All that a script can change, and a failed one must not.
pub struct Snapshot {
    roster: Roster,
    obstructions: Vec<Arc<Obstruction>>,
    pushing: bool,
    random: fastrand::Rng,
}

pub struct World {
    pub level: Arc<Level>,
    /// The first is the main class's.
    pub classes: Vec<ClassNav>,
    pub random: fastrand::Rng,
    roster: Roster,
    crowd: Crowd,
    phases: MoverTimes,
    bots_spawned: u64,
    obstructions_made: u64,
    obstruction_revision: u64,
    /// Whether anyone has asked about zones, so that every bot's is kept up to date.
    follows_zones: bool,
    /// Each bot's position and id, in order of x. Made when first needed after any has moved.
    positions: OnceCell<Vec<(Vec3, BotId)>>,
    tick_rate: f64,
    ticks: u64,
}

impl World {
    pub fn new(main: ClassNav, seed: u64) -> Self {
        Self {
            level: main.physics().level.clone(),
            tick_rate: 1.0 / main.physics().tick,
            classes: vec![main],
            random: fastrand::Rng::with_seed(seed),
            roster: Roster::default(),
            crowd: Crowd::default(),
            phases: MoverTimes::default(),
            bots_spawned: 0,
            obstructions_made: 0,
            obstruction_revision: 0,
            follows_zones: false,
            positions: OnceCell::new(),
            ticks: 0,
        }
    }

    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// The number of times that an obstruction or a paint has come or gone.
    pub fn obstruction_revision(&self) -> u64 {
        self.obstruction_revision
    }

    /// How far each door and lift is from rest.
    pub fn mover_offsets(&self) -> impl Iterator<Item = Vec3> {
        self.level
            .fixtures
            .movers
            .iter()
            .enumerate()
            .map(|(index, mover)| mover.offset(self.phases.of(index)))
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
        (seconds * self.tick_rate - 1e-6).ceil() as u64
    }

    /// Whether any bot is moving, or has something to tell.
    pub fn is_busy(&self) -> bool {
        self.roster.is_busy()
    }

    pub fn pushing(&self) -> bool {
        self.crowd.pushing
    }

    pub fn set_pushing(&mut self, pushing: bool) {
        if std::mem::replace(&mut self.crowd.pushing, pushing) != pushing {
            self.roster.wake_all();
        }
    }

    pub fn class_index(&self, name: &str) -> Option<usize> {
        self.classes.iter().position(|class_nav| class_nav.class().name == name)
    }

    pub fn bots(&self) -> impl Iterator<Item = (BotId, &Bot)> {
        self.roster.all()
    }

    pub fn bot(&self, id: BotId) -> Option<&Bot> {
        self.roster.bots[self.roster.slot(id)?].as_ref()
    }

    pub fn bot_named(&self, name: &str) -> Option<BotId> {
        self.roster.named(name)
    }

    pub fn bot_mut(&mut self, id: BotId) -> Option<&mut Bot> {
        Some(self.bot_mut_with_class(id)?.0)
    }

    pub fn class_of(&self, id: BotId) -> Option<usize> {
        Some(self.roster.states[self.roster.slot(id)?].class as usize)
    }

    pub fn bot_mut_with_class(&mut self, id: BotId) -> Option<(&mut Bot, &ClassNav)> {
        let (bot, class) = self.roster.take_hold(self.roster.slot(id)?)?;
        Some((bot, &self.classes[class]))
    }

    pub fn bot_with_class(&self, id: BotId) -> Option<(&Bot, &ClassNav)> {
        let slot = self.roster.slot(id)?;
        Some((self.roster.bots[slot].as_ref()?, &self.classes[self.roster.states[slot].class as usize]))
    }

    /// The living bots within `radius`, nearest first.
    pub fn living_near(&self, pos: Vec3, radius: f64) -> impl Iterator<Item = (BotId, &Bot)> {
        let positions = self.positions.get_or_init(|| {
            let mut all: Vec<_> = self.bots().map(|(id, bot)| (bot.body.pos, id)).collect();
            all.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
            all
        });
        let first = positions.partition_point(|(there, _)| there.x < pos.x - radius);
        let strip = positions[first..].iter().take_while(|(there, _)| there.x <= pos.x + radius);
        let distances = strip.map(|&(there, id)| (there.distance_squared(pos), id));
        let mut near: Vec<_> = distances.filter(|&(square, _)| square <= radius * radius).collect();
        near.sort_unstable_by_key(|&(square, id)| (square.to_bits(), id));
        let bots = near.into_iter().filter_map(|(_, id)| Some((id, self.bot(id)?)));
        bots.filter(|(_, bot)| bot.is_alive())
    }

    fn note_movement(&mut self) {
        self.positions.take();
    }

    /// From now on, keeps every bot's zone up to date. That builds the grids of their classes.
    pub fn track_zones(&mut self) {
        if !std::mem::replace(&mut self.follows_zones, true) {
            self.roster.ids.clone().into_iter().for_each(|id| self.update_zone(id, None));
        }
    }

    /// To be called when a bot has been put somewhere, with the zone that it is meant to be in.
    pub fn update_zone(&mut self, id: BotId, zone: Option<u32>) {
        self.note_movement();
        let needs_zone = self.follows_zones || self.level.room.is_some();
        let Some((bot, class_nav)) = self.bot_mut_with_class(id) else { return };
        if needs_zone {
            // A grid that is too large is reported by whatever asks it a question.
            class_nav.nav.grid().ok();
        }
        bot.find_zone(class_nav.router(), zone);
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            roster: self.roster.clone(),
            obstructions: self.level.obstructions_and_paints(),
            pushing: self.pushing(),
            random: self.random.clone(),
        }
    }

    /// The ids that were given out since the snapshot stay used.
    pub fn restore(&mut self, Snapshot { roster, obstructions, pushing, random }: Snapshot) {
        self.random = random;
        self.roster = Roster::default();
        self.level.obstructions_and_paints().iter().for_each(|standing| _ = self.unobstruct(standing.id));
        obstructions.into_iter().for_each(|obstruction| self.obstruct(obstruction));
        (self.roster, self.crowd.pushing) = (roster, pushing);
        self.roster.standing_changed = true;
        self.note_movement();
    }

    /// Goes on with new classes for the classes that have changed, by index. If the level or the
    /// tick has changed, that is all of them. The bots of other classes are left alone.
    pub fn replace_classes(&mut self, changed: Vec<(usize, ClassNav)>) {
        let classes: Vec<_> = changed.iter().map(|&(class, _)| class).collect();
        for (class, class_nav) in changed {
            self.classes[class] = class_nav;
        }
        let main = self.classes[0].physics().clone();
        let time = self.time();
        self.tick_rate = 1.0 / main.tick;
        self.ticks = self.ticks_in(time);
        let old_level = std::mem::replace(&mut self.level, main.level);
        // Doors and lifts stay where they are, or their riders would fall.
        if old_level.fixtures.movers.len() != self.level.fixtures.movers.len() {
            self.phases = MoverTimes::default();
        }
        for id in self.roster.ids.clone() {
            let Some(class) = self.class_of(id).filter(|class| classes.contains(class)) else { continue };
            let mut physics = self.classes[class].physics().clone();
            physics.mover_times = self.phases.clone();
            if let Some(bot) = self.bot_mut(id) {
                bot.refit(physics);
            }
            self.update_zone(id, None);
        }
        if !Arc::ptr_eq(&old_level, &self.level) {
            for obstruction in old_level.obstructions_and_paints() {
                self.obstruct(obstruction);
            }
        }
    }

    pub fn next_bot_id(&self) -> BotId {
        BotId(self.bots_spawned + 1)
    }

    pub fn spawn(&mut self, mut bot: Bot, class: usize, zone: Option<u32>) -> BotId {
        bot.home.zone = zone;
        let id = self.next_bot_id();
        self.bots_spawned += 1;
        bot.physics.mover_times = self.phases.clone();
        self.roster.add(id, bot, class);
        self.update_zone(id, zone);
        id
    }

    pub fn remove(&mut self, id: BotId) {
        self.roster.remove(id);
    }

    /// Gives the order's number, as [`Bot::command`] does.
    pub fn give_order(&mut self, id: BotId, order: Order) -> Option<u64> {
        let target = self.target(self.bot(id)?, &order.goal);
        let (bot, class) = self.roster.take_hold(self.roster.slot(id)?)?;
        Some(bot.give_order(
            order,
            &Surroundings { target, ..Surroundings::new(self.classes[class].router(), &self.crowd) },
        ))
    }

    fn target(&self, follower: &Bot, goal: &Goal) -> Option<Target> {
        let &Goal::Bot(id) = goal else { return None };
        let followed = self.bot(id).filter(|bot| bot.is_alive())?;
        Some(Target { at: followed.zoned_pos(), contact: followed.radius + follower.radius })
    }
}
