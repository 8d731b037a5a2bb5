//! Where one mover is in its cycle.

use super::report::Report;
use crate::geometry::Vec3;
use crate::level::{Activation, Mover, MoverKind, Pose};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Phase {
    #[default]
    Resting,
    /// On its way out; or going round, if it is looped.
    Going,
    Out,
    Returning,
    Broken,
}

/// A fixture's state, as scripts and games are told it. A lift or a platform is closed where it rests, and open at its far end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FixtureState {
    #[default]
    Closed,
    Opening,
    Open,
    Closing,
    Broken,
}

impl FixtureState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Closed => "closed",
            Self::Opening => "opening",
            Self::Open => "open",
            Self::Closing => "closing",
            Self::Broken => "broken",
        }
    }
}

#[derive(Clone, Default)]
pub struct MoverState {
    pub phase: Phase,
    /// How far through its motion the mover is, from 0 to 1; and was a tick ago.
    pub(super) progress: f64,
    pub(super) last_progress: f64,
    /// Whether a door that swings both ways is going the other way.
    pub(super) is_backwards: bool,
    /// Seconds until it comes back.
    pub(super) wait_left: f64,
    /// Seconds until another mover's signal sets it going.
    pub(super) delay_left: Option<f64>,
    /// Whether it stays out, or keeps going round, until a script says otherwise.
    pub(super) is_held: bool,
    /// Whether a body stood on it in the last tick.
    pub(super) is_occupied: bool,
    /// The id of the bot that last set it going.
    pub(super) user: Option<u64>,
    /// The state of which scripts have heard.
    pub(super) announced: FixtureState,
    /// Set once a game has said where the mover is. It then moves only so.
    pub(super) report: Option<Box<Report>>,
}

impl MoverState {
    pub(super) fn new(mover: &Mover) -> Self {
        let is_held = mover.activation == Activation::Always;
        let mut state =
            Self { is_held, phase: if is_held { Phase::Going } else { Phase::Resting }, ..Self::default() };
        state.announced = state.state(mover);
        state
    }

    pub fn pose(&self, mover: &Mover, part: usize) -> Pose {
        let reported = self.report.as_ref().and_then(|report| report.poses[part]);
        reported.unwrap_or_else(|| mover.parts[part].motion.pose(self.sense() * self.progress))
    }

    pub fn last_pose(&self, mover: &Mover, part: usize) -> Pose {
        let reported = self.report.as_ref().and_then(|report| report.last_poses[part]);
        reported.unwrap_or_else(|| mover.parts[part].motion.pose(self.sense() * self.last_progress))
    }

    fn sense(&self) -> f64 {
        if self.is_backwards { -1.0 } else { 1.0 }
    }

    pub fn is_held(&self) -> bool {
        self.is_held
    }

    pub fn is_reported(&self) -> bool {
        self.report.is_some()
    }

    /// Whether the mover has moved in the last tick.
    pub fn has_moved(&self) -> bool {
        self.progress != self.last_progress
            || self.report.as_ref().is_some_and(|it| it.poses != it.last_poses)
    }

    /// Whether the mover has been set going, though it may not have begun to move, and is not yet on its way back.
    pub fn is_active(&self) -> bool {
        self.delay_left.is_some() || !matches!(self.phase, Phase::Resting | Phase::Returning)
    }

    /// How far from rest the first part will be. One that a game holds still is expected to stay.
    pub fn offset_in(&self, mover: &Mover, seconds: f64) -> Vec3 {
        let change = seconds / mover.travel_time;
        let progress = match self.phase {
            _ if self.report.as_ref().is_some_and(|report| report.is_still()) => self.progress,
            Phase::Going if mover.is_looped() => (self.progress + change).fract(),
            Phase::Going => (self.progress + change).min(1.0),
            Phase::Returning => (self.progress - change).max(0.0),
            Phase::Resting | Phase::Out | Phase::Broken => self.progress,
        };
        let motion = &mover.parts[0].motion;
        self.pose(mover, 0).offset + motion.pose(progress).offset - motion.pose(self.progress).offset
    }

    /// Seconds until the mover starts back, or ends its round, if nothing holds it up.
    pub fn seconds_active(&self, mover: &Mover) -> f64 {
        let wait = if mover.is_looped() { 0.0 } else { mover.wait_time };
        match self.phase {
            _ if self.is_held => f64::INFINITY,
            Phase::Broken => f64::INFINITY,
            // A game that keeps it out for longer than the level says has rules of its own.
            Phase::Out if self.wait_left < 0.0 => f64::INFINITY,
            Phase::Out => self.wait_left,
            Phase::Going => (1.0 - self.progress) * mover.travel_time + wait,
            Phase::Resting | Phase::Returning => {
                self.delay_left.map_or(0.0, |delay| delay + mover.active_time())
            }
        }
    }

    pub fn state(&self, mover: &Mover) -> FixtureState {
        use FixtureState::{Broken, Closed, Closing, Open, Opening};
        let state = match self.phase {
            Phase::Resting => Closed,
            Phase::Going if mover.kind == MoverKind::Rotor => Open,
            Phase::Going if mover.is_looped() => {
                let offset = self.pose(mover, 0).offset;
                let change = self.offset_in(mover, mover.travel_time * 1e-6).length() - offset.length();
                // Rounding moves a platform that pauses by a hair.
                let is_still = change.abs() <= 1e-12 * offset.length();
                match change {
                    _ if is_still && offset == Vec3::ZERO => Closed,
                    _ if is_still => Open,
                    ..0.0 => Closing,
                    _ => Opening,
                }
            }
            Phase::Going => Opening,
            Phase::Out => Open,
            Phase::Returning => Closing,
            Phase::Broken => Broken,
        };
        match state {
            _ if !mover.rests_open => state,
            Closed => Open,
            Opening => Closing,
            Open => Closed,
            Closing => Opening,
            Broken => Broken,
        }
    }

    /// Sets the mover going, or keeps it out. True if it was not under way, so that its targets are to be told.
    pub(super) fn start(&mut self, mover: &Mover) -> bool {
        let is_button = matches!(mover.kind, MoverKind::Button | MoverKind::Trigger);
        match self.phase {
            _ if self.report.is_some() => return false,
            Phase::Resting if mover.kind == MoverKind::Breakable => self.phase = Phase::Broken,
            Phase::Resting => self.phase = Phase::Going,
            // A closing door opens again, but a lift goes all the way back.
            Phase::Returning if mover.kind == MoverKind::Door => self.phase = Phase::Going,
            Phase::Out if !is_button => {
                self.wait_left = mover.wait_time;
                return false;
            }
            _ => return false,
        }
        true
    }

    /// Sends the mover back to rest. A looped one finishes its round first.
    pub(super) fn release(&mut self, mover: &Mover) {
        self.is_held = false;
        self.delay_left = None;
        match self.phase {
            _ if self.report.is_some() || mover.is_looped() => {}
            Phase::Going | Phase::Out => self.phase = Phase::Returning,
            Phase::Broken => self.phase = Phase::Resting,
            Phase::Resting | Phase::Returning => {}
        }
    }

    /// Whether [`Self::advance`] would change nothing.
    pub(super) fn is_idle(&self) -> bool {
        let stays = match self.phase {
            Phase::Resting | Phase::Broken => true,
            Phase::Out => self.is_held || self.wait_left.is_infinite(),
            Phase::Going | Phase::Returning => false,
        };
        stays && self.delay_left.is_none() && !self.has_moved()
    }

    pub(super) fn advance(&mut self, mover: &Mover, tick: f64) {
        if let Some(report) = &mut self.report {
            if !report.advance() {
                self.last_progress = self.progress;
            }
            self.wait_left -= tick;
            return;
        }
        self.last_progress = self.progress;
        let change = tick / mover.travel_time;
        match self.phase {
            Phase::Going if self.progress + change < 1.0 => self.progress += change,
            Phase::Going if mover.is_looped() && self.is_held => {
                self.progress = (self.progress + change).fract()
            }
            Phase::Going if mover.is_looped() => (self.phase, self.progress) = (Phase::Resting, 0.0),
            Phase::Going => (self.phase, self.progress, self.wait_left) = (Phase::Out, 1.0, mover.wait_time),
            Phase::Out if self.is_held => {}
            Phase::Out if self.wait_left > tick => self.wait_left -= tick,
            Phase::Out => self.phase = Phase::Returning,
            Phase::Returning if self.progress > change => self.progress -= change,
            Phase::Returning => (self.phase, self.progress) = (Phase::Resting, 0.0),
            Phase::Resting | Phase::Broken => {}
        }
    }
}
