//! The bots, as arrays in order of id.
//!
//! What each tick needs of a bot is in the small arrays. Its [`Bot`] is read only when its mind has
//! something to do, and is right whenever anything else looks.

use rustc_hash::FxHashMap;

use crate::bots::crowd::{March, Member};
use crate::bots::{Bot, BotEvent, BotId};
use crate::geometry::Vec3;

#[derive(Clone, Copy)]
pub struct State {
    /// The index of its class's navigator.
    pub class: u32,
    /// For one that marches, the tick in which its mind is next due.
    pub review: u32,
    /// For one that stands, the ticks since the disturbance that woke it began.
    pub unrest: u32,
    pub is_awake: bool,
    /// Whether its [`Bot`] may have changed since the arrays were made from it.
    pub is_stale: bool,
}

#[derive(Clone, Default)]
pub struct Roster {
    pub ids: Vec<BotId>,
    /// A removed bot leaves a gap until the next tick.
    pub bots: Vec<Option<Bot>>,
    pub members: Vec<Member>,
    pub marches: Vec<Option<March>>,
    pub states: Vec<State>,
    /// What each march is a copy of.
    march_starts: Vec<(u32, Vec3)>,
    stale: Vec<usize>,
    has_gaps: bool,
    pub is_anyone_awake: bool,
    pub standing_changed: bool,
    /// Only the names that were given.
    names: FxHashMap<String, BotId>,
    /// What removed bots had yet to tell.
    pub last_words: Vec<(BotId, BotEvent)>,
}

impl Roster {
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

    /// The bot in a slot, to be changed, with its class.
    pub fn take_hold(&mut self, slot: usize) -> Option<(&mut Bot, usize)> {
        if !std::mem::replace(&mut self.states[slot].is_stale, true) {
            self.stale.push(slot);
        }
        Some((self.bots[slot].as_mut()?, self.states[slot].class as usize))
    }

    pub fn add(&mut self, id: BotId, bot: Bot, class: usize) {
        if bot.name != format!("#{}", id.0) {
            self.names.insert(bot.name.clone(), id);
        }
        self.ids.push(id);
        self.bots.push(Some(bot));
        self.members.push(Member::ABSENT);
        self.marches.push(None);
        self.march_starts.push((0, Vec3::NAN));
        self.states.push(State {
            class: class as u32,
            review: 0,
            unrest: 0,
            is_awake: false,
            is_stale: false,
        });
        self.take_hold(self.ids.len() - 1);
    }

    pub fn remove(&mut self, id: BotId) {
        let Some(mut bot) = self.slot(id).and_then(|slot| self.bots[slot].take()) else { return };
        self.names.remove(&bot.name);
        bot.stop("it was removed");
        self.last_words.extend(bot.take_news().into_iter().map(|news| (id, news)));
        self.has_gaps = true;
    }

    /// Whether another tick would change anything.
    pub fn is_busy(&self) -> bool {
        let has_changed = |&slot: &usize| {
            let differs = |bot: &Bot| bot.radius > 0.0 && bot.member(slot as u32) != self.members[slot];
            self.bots[slot].as_ref().is_some_and(|bot| bot.is_active() || bot.has_news() || differs(bot))
        };
        self.is_anyone_awake || !self.last_words.is_empty() || self.stale.iter().any(has_changed)
    }

    pub fn wake(&mut self, slot: usize, unrest: u32) {
        let state = &mut self.states[slot];
        state.unrest = if state.is_awake { state.unrest.min(unrest) } else { unrest };
        (state.is_awake, self.is_anyone_awake) = (true, true);
    }

    pub fn wake_all(&mut self) {
        (0..self.states.len()).for_each(|slot| self.wake(slot, 0));
    }

    /// Brings the arrays up to date with whatever has been done to the bots.
    pub fn catch_up(&mut self, now: u32) {
        for slot in std::mem::take(&mut self.stale) {
            self.states[slot].is_stale = false;
            self.enlist(slot, now);
        }
        if std::mem::take(&mut self.has_gaps) {
            let kept: Vec<_> = self.bots.iter().map(Option::is_some).collect();
            retain(&mut self.ids, &kept);
            retain(&mut self.bots, &kept);
            retain(&mut self.members, &kept);
            retain(&mut self.marches, &kept);
            retain(&mut self.march_starts, &kept);
            retain(&mut self.states, &kept);
            self.members.iter_mut().zip(0..).for_each(|(member, slot)| member.slot = slot);
            self.standing_changed = true;
        }
    }

    /// Copies one bot into the arrays, and wakes it if it has anything to do.
    pub fn enlist(&mut self, slot: usize, now: u32) {
        let Some(bot) = &self.bots[slot] else { return };
        let (before, mut member, marching) = (self.members[slot], bot.member(slot as u32), bot.marching());
        let goes_on = self.marches[slot].zip(marching).is_some_and(|(march, marching)| {
            marching.start == self.march_starts[slot] && march.is_like(&marching.march)
        });
        if goes_on {
            (member.gathering, member.heading, member.hope) = (before.gathering, before.heading, before.hope);
        } else {
            self.marches[slot] = marching.map(|marching| marching.march);
            marching.inspect(|marching| self.march_starts[slot] = marching.start);
        }
        let has_changed = member != before;
        self.states[slot].review = bot.next_review(now);
        if has_changed || bot.is_active() || bot.has_news() {
            self.wake(slot, 0);
        }
        self.standing_changed |= has_changed && (member.role.is_standing() || before.role.is_standing());
        self.members[slot] = member;
    }
}

fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}
