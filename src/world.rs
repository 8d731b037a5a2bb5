//! All that is simulated: a level, a navigator for each class in use, the bots, and the clock.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::bots::{Bot, BotId, Goal, News, Order, Target};
use crate::geometry::Vec3;
use crate::level::Level;
use crate::waypoints::Navigator;

/// The bots as they were at one moment.
pub struct Snapshot(BTreeMap<BotId, Bot>, Vec<(BotId, News)>);

pub struct World {
    pub level: Arc<Level>,
    /// The first is the main class's.
    pub navigators: Vec<Navigator>,
    pub random: fastrand::Rng,
    bots: BTreeMap<BotId, Bot>,
    bots_spawned: u64,
    /// Where the bots are. Made when first needed after any of them has moved.
    positions: OnceCell<RTree<GeomWithData<[f64; 3], BotId>>>,
    /// What removed bots had yet to tell.
    last_words: Vec<(BotId, News)>,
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
            bots: BTreeMap::new(),
            bots_spawned: 0,
            positions: OnceCell::new(),
            last_words: Vec::new(),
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
        !self.last_words.is_empty() || self.bots.values().any(|bot| bot.is_active() || bot.has_news())
    }

    pub fn class_index(&self, name: &str) -> Option<usize> {
        self.navigators.iter().position(|navigator| navigator.class().name == name)
    }

    pub fn bots(&self) -> impl Iterator<Item = (BotId, &Bot)> {
        self.bots.iter().map(|(&id, bot)| (id, bot))
    }

    pub fn bot(&self, id: BotId) -> Option<&Bot> {
        self.bots.get(&id)
    }

    pub fn bot_mut(&mut self, id: BotId) -> Option<&mut Bot> {
        self.bots.get_mut(&id)
    }

    /// The living bots within `radius` that are `wanted`, nearest first.
    pub fn living_near(&self, pos: Vec3, radius: f64, wanted: impl Fn(BotId, &Bot) -> bool) -> Vec<BotId> {
        let index = || {
            RTree::bulk_load(
                self.bots().map(|(id, bot)| GeomWithData::new(bot.body.pos.to_array(), id)).collect(),
            )
        };
        let near = self.positions.get_or_init(index).locate_within_distance(pos.to_array(), radius * radius);
        let living = near.filter(|point| {
            self.bot(point.data).is_some_and(|bot| bot.is_alive() && wanted(point.data, bot))
        });
        let mut found: Vec<_> = living
            .map(|point| (pos.distance_squared((*point.geom()).into()).to_bits(), point.data))
            .collect();
        found.sort_unstable();
        found.into_iter().map(|(_, id)| id).collect()
    }

    /// To be called when a bot has been put somewhere else between ticks.
    pub fn note_movement(&mut self) {
        self.positions.take();
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.bots.clone(), self.last_words.clone())
    }

    /// The ids of bots that were spawned since stay used.
    pub fn restore(&mut self, Snapshot(bots, last_words): Snapshot) {
        (self.bots, self.last_words) = (bots, last_words);
        self.note_movement();
    }

    /// Goes on in a changed level or with changed classes. There is a navigator for each that there was.
    pub fn refit(&mut self, navigators: Vec<Navigator>) {
        let (time, main) = (self.time(), navigators[0].physics());
        (self.level, self.tick_rate) = (main.level.clone(), 1.0 / main.tick);
        self.ticks = self.ticks_in(time);
        for bot in self.bots.values_mut() {
            if let Some(own) =
                navigators.iter().find(|navigator| navigator.class().name == bot.physics.class.name)
            {
                bot.refit(own.physics().clone());
            }
        }
        self.navigators = navigators;
        self.note_movement();
    }

    pub fn next_bot_id(&self) -> BotId {
        BotId(self.bots_spawned + 1)
    }

    /// The bot's class must have a navigator here.
    pub fn spawn(&mut self, bot: Bot) -> BotId {
        let id = self.next_bot_id();
        self.bots_spawned += 1;
        self.bots.insert(id, bot);
        self.note_movement();
        id
    }

    pub fn remove(&mut self, id: BotId) {
        if let Some(mut bot) = self.bots.remove(&id) {
            bot.stop("it was removed");
            self.last_words.extend(bot.take_news().into_iter().map(|news| (id, news)));
        }
    }

    /// Gives the order's number, as [`Bot::command`] does.
    pub fn command(&mut self, id: BotId, order: Order) -> Option<u64> {
        let target = self.target(id, order.goal);
        let (bot, navigator) = self.with_navigator(id)?;
        Some(bot.command(order, navigator, target))
    }

    pub fn with_navigator(&mut self, id: BotId) -> Option<(&mut Bot, &mut Navigator)> {
        let class = self.class_index(&self.bots.get(&id)?.physics.class.name)?;
        Some((self.bots.get_mut(&id)?, &mut self.navigators[class]))
    }

    /// Moves every bot by one tick, and gives all that they have had to tell since the last.
    pub fn tick(&mut self) -> Vec<(BotId, News)> {
        self.ticks += 1;
        self.note_movement();
        let active = self.bots().filter(|(_, bot)| bot.is_active());
        let targets: Vec<_> = active
            .map(|(id, bot)| (id, bot.last_order().and_then(|order| self.target(id, order.goal))))
            .collect();
        for (id, target) in targets {
            if let Some((bot, navigator)) = self.with_navigator(id) {
                bot.tick(navigator, target);
            }
        }
        let mut news = std::mem::take(&mut self.last_words);
        for (&id, bot) in &mut self.bots {
            news.extend(bot.take_news().into_iter().map(|item| (id, item)));
        }
        news
    }

    fn target(&self, follower: BotId, goal: Goal) -> Option<Target> {
        let Goal::Bot(id) = goal else { return None };
        let followed = self.bot(id).filter(|bot| bot.is_alive())?;
        Some(Target { pos: followed.body.pos, contact: followed.radius + self.bot(follower)?.radius })
    }
}
