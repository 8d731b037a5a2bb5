//! The states of all of a level's fixtures: where the movers are, and who may pass.

use std::sync::Arc;

use super::mover_state::{FixtureState, MoverState, Phase};
use super::report::{Report, progress_at};
use crate::level::{Activation, FixtureId, Fixtures, Mover, MoverKind, Pose};

/// What a body does to a mover.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Influence {
    Starts,
    /// The body is on the side to which a door that swings both ways would open.
    StartsBackwards,
    /// The body stands on the mover, which starts only if nobody did before.
    Boards,
    /// The body is where the door would close, so the door opens whatever its lock.
    Blocks,
}

/// A game's mover that is within this share of its travel from rest is at rest.
const REST_SHARE: f64 = 0.01;

/// Cheap to clone. The default is the view that routes are planned in: the level as its fixed geometry has it, with nothing locked.
#[derive(Clone, Default)]
pub struct FixtureStates(Option<Arc<States>>);

#[derive(Clone)]
struct States {
    movers: Vec<MoverState>,
    /// For each fixture, the teams that may use it. `None`: anyone.
    locks: Arc<Vec<Option<Vec<String>>>>,
}

/// Who sets a mover going.
#[derive(Clone, Copy)]
pub enum User<'a> {
    Bot {
        id: u64,
        team: Option<&'a str>,
    },
    /// A script, or a body in a proof. It counts as of every team.
    Anyone,
}

pub struct FixtureEvent {
    pub id: FixtureId,
    pub state: FixtureState,
    /// The id of the bot that last set the fixture going.
    pub bot: Option<u64>,
}

impl FixtureStates {
    /// As at the start of a game.
    pub fn new(fixtures: &Fixtures) -> Self {
        let locks = Arc::new(fixtures.all().map(|(_, fixture)| fixture.label().teams.clone()).collect());
        let movers = fixtures.movers.iter().map(MoverState::new).collect();
        Self((!fixtures.is_empty()).then(|| Arc::new(States { movers, locks })))
    }

    /// As [`Self::new`], with nothing locked.
    pub fn unlocked(fixtures: &Fixtures) -> Self {
        let mut states = Self::new(fixtures);
        if let Some(states) = states.0.as_mut().map(Arc::make_mut) {
            Arc::make_mut(&mut states.locks).fill(None);
        }
        states
    }

    /// These states in a level that has been read again. A fixture that is as it was keeps its state, or its riders would fall.
    pub fn carried_over(&self, old: &Fixtures, new: &Fixtures) -> Self {
        let mut states = Self::new(new);
        for (id, fixture) in new.all() {
            let Some((before, _)) = old.named(&fixture.label().name) else { continue };
            if old.get(before).label().teams == fixture.label().teams {
                states.set_lock(id, self.lock(before).map(<[_]>::to_vec));
            }
            let is_alike = |(a, b): (&Mover, &Mover)| {
                (a.kind, a.parts.len(), a.activation) == (b.kind, b.parts.len(), b.activation)
            };
            if old.movers.get(before.0).zip(new.movers.get(id.0)).is_some_and(is_alike)
                && let Some((state, kept)) = states.mover_mut(id).zip(self.mover(before))
            {
                *state = kept.clone();
            }
        }
        states
    }

    /// Whether bodies meet the movers where they are, and not as the fixed geometry has them.
    pub fn is_live(&self) -> bool {
        self.0.is_some()
    }

    /// Whether no change has been made to either since one was cloned from the other.
    pub fn is_same(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    /// Empty unless the states are live.
    pub fn movers(&self) -> &[MoverState] {
        self.0.as_ref().map_or(&[], |states| &states.movers)
    }

    pub fn mover(&self, id: FixtureId) -> Option<&MoverState> {
        self.movers().get(id.0)
    }

    fn mover_mut(&mut self, id: FixtureId) -> Option<&mut MoverState> {
        Arc::make_mut(self.0.as_mut()?).movers.get_mut(id.0)
    }

    /// A fixture that does not move is open unless nobody may use it.
    pub fn state(&self, fixtures: &Fixtures, id: FixtureId) -> FixtureState {
        match self.mover(id) {
            Some(state) => state.state(&fixtures.movers[id.0]),
            None if self.admits(id, User::Anyone) => FixtureState::Open,
            None => FixtureState::Closed,
        }
    }

    pub fn lock(&self, id: FixtureId) -> Option<&[String]> {
        self.0.as_ref()?.locks[id.0].as_deref()
    }

    pub fn set_lock(&mut self, id: FixtureId, teams: Option<Vec<String>>) {
        if let Some(states) = &mut self.0 {
            Arc::make_mut(&mut Arc::make_mut(states).locks)[id.0] = teams;
        }
    }

    pub fn admits(&self, id: FixtureId, user: User) -> bool {
        self.lock(id).is_none_or(|teams| match user {
            User::Bot { team, .. } => teams.iter().any(|name| Some(name.as_str()) == team),
            User::Anyone => !teams.is_empty(),
        })
    }

    /// Sets a mover going, and in turn its targets, as far as their locks admit the user.
    pub fn press(&mut self, fixtures: &Fixtures, id: FixtureId, user: User) {
        if self.admits(id, user) {
            self.start(fixtures, id, user);
        }
    }

    fn start(&mut self, fixtures: &Fixtures, id: FixtureId, user: User) {
        let Some(state) = self.mover_mut(id) else { return };
        let mover = &fixtures.movers[id.0];
        state.user = if let User::Bot { id, .. } = user { Some(id) } else { None };
        let bot = state.user;
        if !state.start(mover) {
            return;
        }
        for target in &mover.targets {
            if target.delay <= 0.0 {
                self.press(fixtures, target.id, user);
            } else if self.admits(target.id, user)
                && let Some(state) = self.mover_mut(target.id)
            {
                state.delay_left.get_or_insert(target.delay);
                state.user = bot;
            }
        }
    }

    /// Sends a mover out whatever its lock, and keeps it there; or sends it back to rest.
    pub fn hold(&mut self, fixtures: &Fixtures, id: FixtureId, is_held: bool) {
        if is_held {
            self.start(fixtures, id, User::Anyone);
        }
        let Some(state) = self.mover_mut(id) else { return };
        state.user = None;
        if !is_held {
            state.release(&fixtures.movers[id.0]);
        } else if state.report.is_none() {
            state.is_held = true;
            if state.phase == Phase::Returning {
                state.phase = Phase::Going;
            }
        }
    }

    /// Undoes what scripts have done to a fixture's lock and its hold. What they have broken stays so.
    pub fn reset(&mut self, fixtures: &Fixtures, id: FixtureId) {
        self.set_lock(id, fixtures.get(id).label().teams.clone());
        let Some((mover, state)) = fixtures.movers.get(id.0).zip(self.mover(id)) else { return };
        let is_held = mover.activation == Activation::Always;
        if state.is_held != is_held && state.phase != Phase::Broken {
            self.hold(fixtures, id, is_held);
        }
    }

    /// Puts each looped mover as far round as it would be after some seconds.
    pub fn skip_ahead(&mut self, fixtures: &Fixtures, seconds: f64) {
        for (id, mover) in fixtures.movers().filter(|(_, mover)| mover.is_looped()) {
            if let Some(state) = self.mover_mut(id).filter(|state| state.is_held) {
                state.progress = (seconds / mover.travel_time).rem_euclid(1.0);
                state.last_progress = state.progress;
            }
        }
    }

    /// Puts a part where a game has it, `seconds` after the game's last word. With no pose, the game has broken it.
    pub fn report(
        &mut self,
        fixtures: &Fixtures,
        (id, part): (FixtureId, usize),
        pose: Option<Pose>,
        seconds: f64,
    ) {
        let Some(state) = self.mover_mut(id) else { return };
        let mover = &fixtures.movers[id.0];
        let report = state.report.get_or_insert_with(|| Box::new(Report::new(mover.parts.len())));
        (state.is_held, state.delay_left) = (false, None);
        let Some(pose) = pose else { return state.phase = Phase::Broken };
        let last = report.set(part, pose, seconds);
        let before = state.progress;
        if mover.kind != MoverKind::Rotor && (pose != last || !mover.is_looped()) {
            state.progress = progress_at(&mover.parts[part], pose, last, seconds / mover.travel_time);
        }
        let phase = match state.progress {
            _ if mover.is_looped() => Phase::Going,
            ..REST_SHARE if state.progress <= before => Phase::Resting,
            progress if progress >= 1.0 - REST_SHARE || report.is_still() => Phase::Out,
            progress if progress > before => Phase::Going,
            progress if progress < before => Phase::Returning,
            _ => state.phase,
        };
        let last_phase = std::mem::replace(&mut state.phase, phase);
        if last_phase != phase {
            // The level's wait says nothing of a mover that is found open, or that no button has opened.
            let is_untimed =
                last_phase == Phase::Resting || mover.is_remote() && fixtures.openers(id).is_empty();
            state.wait_left = if is_untimed { f64::INFINITY } else { mover.wait_time };
        }
    }

    /// Moves on by a tick, in which bodies have had these influences.
    pub fn advance(&mut self, fixtures: &Fixtures, tick: f64, influences: &[(FixtureId, Influence, User)]) {
        for &(id, influence, user) in influences {
            let Some(state) = self.mover(id) else { continue };
            match influence {
                Influence::Boards if state.is_occupied => {}
                Influence::Starts | Influence::StartsBackwards | Influence::Boards => {
                    if state.phase == Phase::Resting
                        && let Some(state) = self.mover_mut(id)
                    {
                        state.is_backwards = influence == Influence::StartsBackwards;
                    }
                    self.press(fixtures, id, user);
                }
                Influence::Blocks => self.start(fixtures, id, user),
            }
        }
        for (id, mover) in fixtures.movers() {
            let is_occupied = influences.iter().any(|it| (it.0, it.1) == (id, Influence::Boards));
            if self.mover(id).is_none_or(|state| state.is_idle() && state.is_occupied == is_occupied) {
                continue;
            }
            let Some(state) = self.mover_mut(id) else { continue };
            state.is_occupied = is_occupied;
            state.advance(mover, tick);
            state.delay_left = state.delay_left.map(|delay| delay - tick);
            if state.delay_left.take_if(|delay| *delay <= 0.0).is_some() {
                let bot = state.user;
                self.start(fixtures, id, User::Anyone);
                if let Some(state) = self.mover_mut(id) {
                    state.user = bot;
                }
            }
        }
    }

    /// The changes of state since this was last called.
    pub fn take_events(&mut self, fixtures: &Fixtures) -> Vec<FixtureEvent> {
        let changes = fixtures.movers().zip(self.movers()).filter_map(|((id, mover), it)| {
            let state = it.state(mover);
            (state != it.announced).then_some(FixtureEvent { id, state, bot: it.user })
        });
        let events: Vec<_> = changes.collect();
        for event in &events {
            if let Some(state) = self.mover_mut(event.id) {
                state.announced = event.state;
            }
        }
        events
    }
}
