//! All that is simulated: a level, a navigator for each class in use, the bots, and the clock.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::bots::{Bot, BotId, Goal, News, Order, Target};
use crate::geometry::Vec3;
use crate::level::Level;
use crate::waypoints::Navigator;

/// The bots, in order of id.
#[derive(Clone, Default)]
pub struct Roster {
    ids: Vec<BotId>,
    /// Each with the index of its class's navigator.
    bots: Vec<(Bot, usize)>,
    /// What removed bots had yet to tell.
    last_words: Vec<(BotId, News)>,
}

impl Roster {
    fn slot(&self, id: BotId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }
}

pub struct World {
    pub level: Arc<Level>,
    /// The first is the main class's.
    pub navigators: Vec<Navigator>,
    pub random: fastrand::Rng,
    roster: Roster,
    bots_spawned: u64,
    /// Each bot's position and slot, in order of x. Made when first needed after any has moved.
    positions: OnceCell<Vec<(Vec3, usize)>>,
    tick_rate: f64,
    ticks: u64,
}

impl World {
    pub fn new(main: Navigator, seed: u64) -> Self {
        Self {
            level: main.physics().level.clone(),
            tick_rate: 1.0 / main.physics().tick,
            navigators: vec![main],
            random: fastrand::Rng::with_seed(seed),
            roster: Roster::default(),
            bots_spawned: 0,
            positions: OnceCell::new(),
            ticks: 0,
        }
    }

    pub fn ticks(&self) -> u64 {
        self.ticks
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
        !self.roster.last_words.is_empty() || self.bots().any(|(_, bot)| bot.is_active() || bot.has_news())
    }

    pub fn class_index(&self, name: &str) -> Option<usize> {
        self.navigators.iter().position(|navigator| navigator.class().name == name)
    }

    pub fn bots(&self) -> impl Iterator<Item = (BotId, &Bot)> {
        self.roster.ids.iter().zip(&self.roster.bots).map(|(&id, (bot, _))| (id, bot))
    }

    pub fn bot(&self, id: BotId) -> Option<&Bot> {
        Some(&self.roster.bots[self.roster.slot(id)?].0)
    }

    pub fn bot_mut(&mut self, id: BotId) -> Option<&mut Bot> {
        Some(self.with_navigator(id)?.0)
    }

    pub fn class_of(&self, id: BotId) -> Option<usize> {
        Some(self.roster.bots[self.roster.slot(id)?].1)
    }

    pub fn with_navigator(&mut self, id: BotId) -> Option<(&mut Bot, &mut Navigator)> {
        let slot = self.roster.slot(id)?;
        let (bot, class) = &mut self.roster.bots[slot];
        Some((bot, &mut self.navigators[*class]))
    }

    /// The living bots within `radius`, nearest first.
    pub fn living_near(&self, pos: Vec3, radius: f64) -> impl Iterator<Item = (BotId, &Bot)> {
        let positions = self.positions.get_or_init(|| {
            let mut all: Vec<_> = self.bots().map(|(_, bot)| bot.body.pos).zip(0..).collect();
            all.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
            all
        });
        let first = positions.partition_point(|(there, _)| there.x < pos.x - radius);
        let strip = positions[first..].iter().take_while(|(there, _)| there.x <= pos.x + radius);
        let distances = strip.map(|&(there, slot)| (there.distance_squared(pos), slot));
        let mut near: Vec<_> = distances.filter(|&(square, _)| square <= radius * radius).collect();
        near.sort_unstable_by_key(|&(square, slot)| (square.to_bits(), slot));
        let bots = near.into_iter().map(|(_, slot)| (self.roster.ids[slot], &self.roster.bots[slot].0));
        bots.filter(|(_, bot)| bot.is_alive())
    }

    /// To be called when a bot has been put somewhere else between ticks.
    pub fn note_movement(&mut self) {
        self.positions.take();
    }

    pub fn snapshot(&self) -> Roster {
        self.roster.clone()
    }

    /// The ids of bots that were spawned since the snapshot stay used.
    pub fn restore(&mut self, roster: Roster) {
        self.roster = roster;
        self.note_movement();
    }

    /// Goes on in a changed level or with changed classes. There is a navigator for each that there was.
    pub fn refit(&mut self, navigators: Vec<Navigator>) {
        let (time, main) = (self.time(), navigators[0].physics());
        (self.level, self.tick_rate) = (main.level.clone(), 1.0 / main.tick);
        self.ticks = self.ticks_in(time);
        self.roster.bots.iter_mut().for_each(|(bot, class)| bot.refit(navigators[*class].physics().clone()));
        self.navigators = navigators;
        self.note_movement();
    }

    pub fn next_bot_id(&self) -> BotId {
        BotId(self.bots_spawned + 1)
    }

    pub fn spawn(&mut self, bot: Bot, class: usize) -> BotId {
        let id = self.next_bot_id();
        self.bots_spawned += 1;
        self.roster.ids.push(id);
        self.roster.bots.push((bot, class));
        self.note_movement();
        id
    }

    pub fn remove(&mut self, id: BotId) {
        let Some(slot) = self.roster.slot(id) else { return };
        self.roster.ids.remove(slot);
        let (mut bot, _) = self.roster.bots.remove(slot);
        bot.stop("it was removed");
        self.roster.last_words.extend(bot.take_news().into_iter().map(|news| (id, news)));
        self.note_movement();
    }

    /// Gives the order's number, as [`Bot::command`] does.
    pub fn command(&mut self, id: BotId, order: Order) -> Option<u64> {
        let target = self.target(self.bot(id)?, order.goal);
        let (bot, navigator) = self.with_navigator(id)?;
        Some(bot.command(order, navigator, target))
    }

    /// Moves every bot by one tick, and gives all that they have had to tell since the last.
    pub fn tick(&mut self) -> Vec<(BotId, News)> {
        self.ticks += 1;
        self.note_movement();
        let mut news = std::mem::take(&mut self.roster.last_words);
        for slot in 0..self.roster.ids.len() {
            let follower = &self.roster.bots[slot].0;
            let target = follower.last_order().and_then(|order| self.target(follower, order.goal));
            let (bot, class) = &mut self.roster.bots[slot];
            bot.tick(&mut self.navigators[*class], target);
            news.extend(bot.take_news().into_iter().map(|item| (self.roster.ids[slot], item)));
        }
        news
    }

    fn target(&self, follower: &Bot, goal: Goal) -> Option<Target> {
        let Goal::Bot(id) = goal else { return None };
        let followed = self.bot(id).filter(|bot| bot.is_alive())?;
        Some(Target { pos: followed.body.pos, contact: followed.radius + follower.radius })
    }
}
