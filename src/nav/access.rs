//! Which fixtures a body may use now, and why it may not use one.

use crate::body::{FixtureStates, User};
use crate::geometry::round_for_display;
use crate::level::{Activation, FixtureId, FixtureSet, Fixtures};

/// Who wants a route, and how the fixtures stand.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub states: &'a FixtureStates,
    pub team: Option<&'a str>,
    /// The body's speed, as a share of its class's.
    pub pace: f64,
}

/// A fixture that every way needs, and that cannot be used.
#[derive(Clone, Copy, Debug)]
pub struct Impassable {
    pub id: FixtureId,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug)]
pub enum Cause {
    Locked,
    /// A script has stopped it.
    Stopped,
    /// Only a script sets it going.
    NoButton,
    ButtonsAvoided,
    ButtonLocked(FixtureId),
    ButtonSpent(FixtureId),
    ButtonOutOfReach(FixtureId),
    /// The body gets to the fixture so many seconds too late.
    ButtonTooFar(FixtureId, f64),
}

impl Access<'_> {
    pub fn admits(&self, id: FixtureId) -> bool {
        self.states.admits(id, User::Bot { id: 0, team: self.team })
    }

    /// Why no button would help a body past a fixture, if none would.
    pub fn refusal(&self, fixtures: &Fixtures, id: FixtureId) -> Option<Cause> {
        if !self.admits(id) {
            return Some(Cause::Locked);
        }
        let (mover, state) = fixtures.movers.get(id.0).zip(self.states.mover(id))?;
        let is_signalled =
            || fixtures.movers.iter().any(|other| other.targets.iter().any(|target| target.id == id));
        if self.is_stopped(fixtures, id) {
            Some(Cause::Stopped)
        } else {
            (mover.is_remote() && !mover.rests_open && !state.is_active() && !is_signalled())
                .then_some(Cause::NoButton)
        }
    }

    /// Whether a script has sent a platform home, or holds a lift at its far end.
    pub fn is_stopped(&self, fixtures: &Fixtures, id: FixtureId) -> bool {
        fixtures.movers.get(id.0).zip(self.states.mover(id)).is_some_and(|(mover, state)| {
            match mover.activation {
                Activation::Always => !state.is_held() && !state.is_reported(),
                Activation::Weight | Activation::Call => state.is_held(),
                _ => false,
            }
        })
    }

    pub fn refused(&self, fixtures: &Fixtures) -> FixtureSet {
        let ids = fixtures.all().map(|(id, _)| id).filter(|_| self.states.is_live());
        ids.filter(|&id| self.refusal(fixtures, id).is_some()).fold(FixtureSet::EMPTY, FixtureSet::with)
    }

    /// Those that are refused, and those that wait for a button.
    pub fn shut(&self, fixtures: &Fixtures) -> FixtureSet {
        let movers = fixtures.movers().zip(self.states.movers());
        let waiting = movers.filter(|((_, mover), state)| mover.is_remote() && !state.is_active());
        waiting.fold(self.refused(fixtures), |set, ((id, _), _)| set.with(id))
    }
}

impl Impassable {
    pub fn describe(self, fixtures: &Fixtures) -> String {
        format!("the way there needs {}, which {}", name(fixtures, self.id), self.describe_cause(fixtures))
    }

    /// The words that follow the fixture's name.
    pub fn describe_cause(self, fixtures: &Fixtures) -> String {
        let name = |id| name(fixtures, id);
        match self.cause {
            Cause::Locked => "is locked".into(),
            Cause::Stopped => "a script has stopped".into(),
            Cause::NoButton => "only a script can set going".into(),
            Cause::ButtonsAvoided => "needs a button, and buttons are to be avoided".into(),
            Cause::ButtonLocked(button) => format!("needs {}, and that is locked", name(button)),
            Cause::ButtonSpent(button) => format!("needs {}, and that works only once", name(button)),
            Cause::ButtonOutOfReach(button) => format!("needs {}, and no way leads to that", name(button)),
            Cause::ButtonTooFar(button, seconds) => {
                format!(
                    "does not wait: a body that works {} gets there {} s too late",
                    name(button),
                    round_for_display(seconds)
                )
            }
        }
    }
}

/// The level may have been read again since the id was given.
fn name(fixtures: &Fixtures, id: FixtureId) -> String {
    if fixtures.all().nth(id.0).is_some() { fixtures.describe(id) } else { "a fixture".into() }
}
