//! Working the level's fixtures: by bots in each tick, by scripts, or by a game; and telling the bots.

use super::change::Change;
use super::world::World;
use crate::body::{FixtureEvent, FixtureStates, Phase, Physics, User};
use crate::bots::{BotId, FixtureChange};
use crate::level::{FixtureId, Pose};
use crate::nav::access::Access;

/// What can be done to a fixture.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FixtureAction {
    /// Opens it whatever its lock, and keeps it open. A platform keeps going, and a breakable breaks.
    Open,
    /// Lets it close. A platform stops where it rests, and a breakable is mended.
    Close,
    /// Sets it going once, as a bot would.
    Press,
    /// Only these teams may use it; with none, nobody.
    Lock(Vec<String>),
    /// Anyone may use it.
    Unlock,
}

impl World {
    pub fn fixture_states(&self) -> &FixtureStates {
        &self.fixture_states
    }

    pub fn access<'a>(&'a self, team: Option<&'a str>) -> Access<'a> {
        Access { states: &self.fixture_states, team, pace: 1.0 }
    }

    /// A class's physics, with the movers where they are now.
    pub fn live_physics(&self, class: usize) -> Physics {
        self.classes[class].physics().with_fixture_states(self.fixture_states.clone())
    }

    pub fn work_fixture(&mut self, id: FixtureId, action: FixtureAction) {
        let fixtures = &self.level.fixtures;
        let mut states = self.fixture_states.clone();
        let rests_open = fixtures.movers.get(id.0).is_some_and(|mover| mover.rests_open);
        match action {
            // What does not move is opened and closed by its lock.
            FixtureAction::Open if states.mover(id).is_none() => states.set_lock(id, None),
            FixtureAction::Close if states.mover(id).is_none() => states.set_lock(id, Some(Vec::new())),
            FixtureAction::Open => states.hold(fixtures, id, !rests_open),
            FixtureAction::Close => states.hold(fixtures, id, rests_open),
            FixtureAction::Press => states.press(fixtures, id, User::Anyone),
            FixtureAction::Lock(teams) => states.set_lock(id, Some(teams)),
            FixtureAction::Unlock => states.set_lock(id, None),
        }
        self.set_fixture_states(states);
    }

    /// Puts a fixture's lock and its hold back as the level has them.
    pub fn reset_fixture(&mut self, name: &str) {
        let Some((id, _)) = self.level.fixtures.named(name) else { return };
        let mut states = self.fixture_states.clone();
        states.reset(&self.level.fixtures, id);
        self.set_fixture_states(states);
    }

    /// Puts parts of movers where a game has them, for a step of `seconds`. One with no pose is broken.
    pub fn report_fixtures(&mut self, reports: &[((FixtureId, usize), Option<Pose>)], seconds: f64) {
        let mut states = self.fixture_states.clone();
        for &(part, pose) in reports {
            states.report(&self.level.fixtures, part, pose, seconds);
        }
        self.set_fixture_states(states);
    }

    /// The changes of state since this was last called.
    pub fn take_fixture_events(&mut self) -> Vec<FixtureEvent> {
        std::mem::take(&mut self.fixture_events)
    }

    /// Whether a mover may yet change with nobody touching it.
    pub fn are_fixtures_at_work(&self) -> bool {
        self.have_fixtures_changed && !self.level.fixtures.movers.is_empty()
    }

    pub(super) fn advance_fixtures(&mut self) {
        self.have_fixtures_changed = false;
        if self.level.fixtures.movers.is_empty() {
            return;
        }
        let mut influences = Vec::new();
        for (bot_id, bot) in self.table.all().filter(|(_, bot)| bot.is_alive()) {
            let user = User::Bot { id: bot_id.0, team: bot.acting_team() };
            influences.extend(
                bot.physics.influences(bot.body.pos, bot.used_fixture()).map(|(id, it)| (id, it, user)),
            );
        }
        let mut states = self.fixture_states.clone();
        states.advance(&self.level.fixtures, 1.0 / self.tick_rate, &influences);
        self.set_fixture_states(states);
    }

    /// The one way in which the states change. Bots get the new ones, and plan again if those bear on their routes.
    pub(super) fn set_fixture_states(&mut self, mut states: FixtureStates) {
        if states.is_same(&self.fixture_states) {
            return;
        }
        for event in states.take_events(&self.level.fixtures) {
            self.changes.push(Change::Fixture(event.id, event.state, event.bot.map(BotId)));
            self.fixture_events.push(event);
        }
        let changes = self.changes_to(&states);
        for &(id, _) in changes.iter().filter(|(id, _)| self.fixture_states.lock(*id) != states.lock(*id)) {
            self.changes.push(Change::Lock(id, states.lock(id).map(<[_]>::to_vec)));
        }
        self.have_fixtures_changed = true;
        let have_doors_changed = self.shut_doors_in(&states) != self.shut_doors_in(&self.fixture_states);
        self.fixture_states = states;
        if have_doors_changed {
            self.obstruct_shut_doors();
        }
        self.table.update();
        for slot in 0..self.table.bots.len() as u32 {
            let router = self.classes[self.table.states[slot as usize].class as usize].router();
            let bot = self.table.bot_at(slot);
            bot.physics.fixture_states = self.fixture_states.clone();
            for &(id, change) in &changes {
                bot.fixture_changed(id, change, router);
            }
            if bot.is_alive() && bot.is_disturbed_by_mover() {
                self.table.wake(slot, 0);
            }
        }
    }

    fn changes_to(&self, states: &FixtureStates) -> Vec<(FixtureId, FixtureChange)> {
        let (old, fixtures) = (&self.fixture_states, &self.level.fixtures);
        let change = |id: FixtureId| {
            let is_stopped =
                |states: &FixtureStates| Access { states, team: None, pace: 1.0 }.is_stopped(fixtures, id);
            if old.lock(id) != states.lock(id) || is_stopped(old) != is_stopped(states) {
                return Some(FixtureChange::Access);
            }
            let (mover, before, after) = (fixtures.movers.get(id.0)?, old.mover(id)?, states.mover(id)?);
            match (before.is_active(), after.is_active()) {
                _ if !mover.is_remote() => None,
                (false, true) if after.seconds_active(mover).is_infinite() => Some(FixtureChange::Access),
                (true, true) if after.is_held() && !before.is_held() => Some(FixtureChange::Access),
                (false, true) => Some(FixtureChange::Started),
                (true, false) if after.phase != Phase::Broken => Some(FixtureChange::Ended),
                _ => None,
            }
        };
        fixtures.all().filter_map(|(id, _)| Some((id, change(id)?))).collect()
    }
}
