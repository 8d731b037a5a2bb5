//! One tick. First every bot that is awake is pushed, and marches if it is on a field; that is done on
//! all threads. Then the minds that have something to do take their turns, in order.

use std::sync::RwLockReadGuard;

use rayon::prelude::*;

use super::World;
use super::class_nav::ClassNav;
use super::roster::{Roster, State};
use crate::bots::crowd::{BATCH, Contact, Crowd, Halt, March, Member, Role, Terrain};
use crate::bots::{Bot, BotEvent, BotId, Surroundings};
use crate::nav::flow::FieldCache;
use crate::nav::grid::zones::Cell;

/// A standing bot ignores a push of less than this share of its radius, and falls asleep.
const SLACK: f64 = 0.004;
/// Seconds of unrest after which that slack has doubled, so that even a crush comes to rest.
const TIRING: f64 = 4.0;

/// What a bot leaves for the main thread.
enum Need {
    Mind(Contact),
    Halted(Halt),
    /// It only has news.
    Ear,
}

#[derive(Default)]
struct Report {
    needs: Vec<(usize, Need)>,
    /// The standing bots that the one being stepped leans on.
    leant_on: Vec<u32>,
    /// Those that have to wake, each with the unrest of the bot that leant on it.
    woken: Vec<(u32, u32)>,
    is_anyone_awake: bool,
    standing_changed: bool,
}

impl Report {
    fn pass_on(&mut self, unrest: u32) {
        self.woken.extend(self.leant_on.drain(..).map(|slot| (slot, unrest)));
    }
}

type Batch<'a> = (&'a mut [State], &'a mut [Member], &'a mut [Option<March>], &'a mut [Option<Bot>]);

/// What all the threads read.
struct Scene<'a> {
    crowd: &'a Crowd,
    classes: &'a [ClassNav],
    /// By class. They are locked once for the whole tick.
    fields: Vec<RwLockReadGuard<'a, FieldCache>>,
    tick_rate: f64,
    movers_move: bool,
}

impl World {
    /// Moves every bot by one tick, and gives all that they have had to tell since the last.
    pub fn tick(&mut self) -> Vec<(BotId, BotEvent)> {
        self.ticks += 1;
        self.roster.catch_up(self.crowd.tick);
        self.crowd.tick += 1;
        let mut news = std::mem::take(&mut self.roster.last_words);
        self.move_movers();
        if !self.roster.is_anyone_awake {
            return news;
        }
        self.note_movement();
        self.crowd.sort(&self.roster.members, std::mem::take(&mut self.roster.standing_changed));

        let leant_on = self.press();
        let reports = self.step_bodies();
        self.roster.is_anyone_awake = false;
        leant_on.into_iter().for_each(|slot| self.roster.wake(slot as usize, 0));
        for mut report in reports {
            for (slot, need) in std::mem::take(&mut report.needs) {
                self.meet(slot, need);
                let told = self.roster.bots[slot].iter_mut().flat_map(Bot::take_news);
                news.extend(told.map(|item| (self.roster.ids[slot], item)));
            }
            report.woken.iter().for_each(|&(slot, unrest)| self.roster.wake(slot as usize, unrest));
            self.roster.is_anyone_awake |= report.is_anyone_awake;
            self.roster.standing_changed |= report.standing_changed;
        }
        news
    }

    fn press(&mut self) -> Vec<u32> {
        let (states, classes) = (&self.roster.states, &self.classes);
        self.crowd.press(states.len(), |member, other| {
            member.shares_floor_with(other) || {
                let class_nav = &classes[states[member.slot as usize].class as usize];
                member.is_level_with(other, class_nav.physics(), class_nav.nav.built_grid())
            }
        })
    }

    fn step_bodies(&mut self) -> Vec<Report> {
        let tick_rate = self.tick_rate;
        let scene = Scene::new(&self.crowd, &self.classes, tick_rate, !self.phases.are_at_rest());
        let Roster { bots, members, marches, states, .. } = &mut self.roster;
        let batches = (
            states.par_chunks_mut(BATCH),
            members.par_chunks_mut(BATCH),
            marches.par_chunks_mut(BATCH),
            bots.par_chunks_mut(BATCH),
        );
        let step = |(states, members, marches, bots): Batch| {
            let mut report = Report::default();
            for (index, state) in states.iter_mut().enumerate().filter(|(_, state)| state.is_awake) {
                let member = &mut members[index];
                let need = match &mut marches[index] {
                    Some(march) => scene.march(march, member, state),
                    None => bots[index].as_mut().and_then(|bot| scene.push(member, state, bot, &mut report)),
                };
                report.needs.extend(need.map(|need| (member.slot as usize, need)));
                report.is_anyone_awake |= state.is_awake;
            }
            // The bots are large and far apart. In a loop of its own, many of them are fetched at once.
            for ((member, bot), _) in
                members.iter().zip(bots).zip(&*marches).filter(|(_, march)| march.is_some())
            {
                let has_news = bot.as_mut().is_some_and(|bot| bot.keep_up_with(member, tick_rate));
                report.needs.extend(has_news.then_some((member.slot as usize, Need::Ear)));
            }
            report
        };
        batches.into_par_iter().map(step).collect()
    }

    fn meet(&mut self, slot: usize, need: Need) {
        let (contact, halt) = match need {
            Need::Ear => return,
            Need::Mind(contact) => (contact, None),
            Need::Halted(Halt::Unknown(cell)) => {
                let need = self.resume_march(slot, cell);
                return need.into_iter().for_each(|need| self.meet(slot, need));
            }
            Need::Halted(halt) => (Contact::default(), Some((halt, self.roster.members[slot].gathering))),
        };
        let target =
            self.roster.bots[slot].as_ref().and_then(|bot| self.target(bot, &bot.last_order()?.goal));
        let router = self.classes[self.roster.states[slot].class as usize].router();
        let around = &Surroundings { router, crowd: &self.crowd, target, contact, halt };
        self.roster.bots[slot].iter_mut().for_each(|bot| bot.tick(around));
        self.roster.enlist(slot, self.crowd.tick);
    }

    /// Works out the sector that a march has come to. So no bot loses a tick by what the cache holds.
    fn resume_march(&mut self, slot: usize, cell: Cell) -> Option<Need> {
        let Roster { bots, members, marches, states, .. } = &mut self.roster;
        let (bot, march, member, state) =
            (bots[slot].as_mut()?, marches[slot].as_mut()?, &mut members[slot], &states[slot]);
        let nav = &self.classes[state.class as usize].nav;
        let flow = &nav.flow;
        let grid = nav.grid().ok()?;
        let Ok((beacon, _)) = flow.steer_target(grid, &bot.marching()?.goals, cell) else {
            return Some(Need::Halted(Halt::Lost));
        };
        march.learn(Terrain { grid, flow: &flow.cache() }, member, beacon);
        let scene = Scene::new(&self.crowd, &self.classes, self.tick_rate, false);
        let need = scene.march(march, member, state);
        bot.keep_up_with(member, self.tick_rate);
        need
    }

    fn move_movers(&mut self) {
        let movers = &self.level.fixtures.movers;
        if movers.is_empty() {
            return;
        }
        let were_at_rest = self.phases.are_at_rest();
        let living =
            self.roster.all().filter(|(_, bot)| bot.is_alive()).map(|(_, bot)| (&bot.physics, bot.body.pos));
        self.phases = self.phases.next(movers, 1.0 / self.tick_rate, living);
        if !(were_at_rest && self.phases.are_at_rest()) {
            self.roster
                .bots
                .iter_mut()
                .flatten()
                .for_each(|bot| bot.physics.mover_times = self.phases.clone());
            self.roster.wake_all();
        }
    }
}

impl<'a> Scene<'a> {
    fn new(crowd: &'a Crowd, classes: &'a [ClassNav], tick_rate: f64, movers_move: bool) -> Self {
        let fields = classes.iter().map(|class_nav| class_nav.nav.flow.cache()).collect();
        Self { crowd, classes, fields, tick_rate, movers_move }
    }

    #[inline]
    fn march(&self, march: &mut March, member: &mut Member, state: &State) -> Option<Need> {
        let class_nav = &self.classes[state.class as usize];
        let Some(grid) = class_nav.nav.built_grid() else { return Some(Need::Halted(Halt::Lost)) };
        match march.step(Terrain { grid, flow: &self.fields[state.class as usize] }, self.crowd, member) {
            Ok(()) => (self.crowd.tick >= state.review).then(|| Need::Mind(Contact::default())),
            Err(halt) => Some(Need::Halted(halt)),
        }
    }

    fn push(
        &self,
        member: &mut Member,
        state: &mut State,
        bot: &mut Bot,
        report: &mut Report,
    ) -> Option<Need> {
        let class_nav = &self.classes[state.class as usize];
        let is_level =
            |other: &Member| member.is_level_with(other, class_nav.physics(), class_nav.nav.built_grid());
        let contact = match member.role.is_moving() {
            true => self.crowd.contact_of(member),
            false => self.crowd.contact(member, is_level, &mut report.leant_on),
        };
        let tiredness = 1.0 + (f64::from(state.unrest) / self.tick_rate / TIRING).powi(2);
        let is_pushed = contact.push.length() > SLACK * member.radius * tiredness;
        let blockers = || {
            if member.role == Role::Moving {
                self.crowd.blockers_of(member, is_level)
            } else {
                Default::default()
            }
        };
        let has_moved = is_pushed && bot.shove(contact.push, &blockers(), class_nav.router());
        if bot.is_active() || self.movers_move && bot.is_alive() {
            report.pass_on(0);
            return Some(Need::Mind(contact));
        }
        // One that has only just stopped or been put here wakes those that it lands on.
        if !has_moved && state.unrest > 0 {
            report.leant_on.clear();
        }
        state.unrest += 1;
        report.pass_on(state.unrest);
        if has_moved {
            (member.pos, member.zone, report.standing_changed) = (bot.body.pos, bot.zone.unwrap_or(0), true);
        }
        state.is_awake = has_moved;
        bot.has_news().then_some(Need::Ear)
    }
}
