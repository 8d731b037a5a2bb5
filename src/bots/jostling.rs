//! Keeping to a course among bots that push.
//!
//! A pushed bot cannot hold a line or touch a corner. So it heads for the end of its leg from wherever
//! it is, and turns as soon as it can walk to the end of the next.

use super::course::Headway;
use super::crowd::Patience;
use super::plan::Plan;
use super::surroundings::{Surroundings, Walker};
use crate::body::Move;
use crate::geometry::{Vec3, horizontal_distance};
use crate::nav::grid::ZonedPos;

/// In seconds: how often it checks its line; how long a push is felt; and after how long with none it starts afresh.
const LOOKS: f64 = 0.1;
const FELT: f64 = 0.15;
const FORGOTTEN: f64 = 2.0;
/// In radii, how far short of a corner it may turn.
const EARLIEST_TURN: f64 = 16.0;

pub enum Outcome {
    /// Nobody pushes it.
    Free,
    Steered(Headway),
    /// It has been carried to where its course is of no use.
    Astray,
    Gathered,
    Hopeless,
}

#[derive(Clone)]
pub struct Jostling {
    pub patience: Patience,
    /// In ticks.
    pushed_at: u32,
    looked_at: u32,
    is_off_line: bool,
}

impl Jostling {
    /// Keeps `state` up to date. There is none until the first push.
    pub fn steer(
        state: &mut Option<Self>,
        plan: &mut Plan,
        walker: &Walker,
        around: &Surroundings,
    ) -> Outcome {
        let (now, contact, Walker { physics, body, .. }) = (around.crowd.tick, &around.contact, *walker);
        let since = |then: u32| f64::from(now - then) * physics.tick;
        state.take_if(|own| since(own.pushed_at) > FORGOTTEN);
        let fresh =
            || Self { patience: Patience::new(now), pushed_at: now, looked_at: 0, is_off_line: false };
        let Some(own) =
            (if contact.is_jostled { Some(state.get_or_insert_with(fresh)) } else { state.as_mut() })
        else {
            return Outcome::Free;
        };
        if contact.is_jostled {
            (own.pushed_at, own.is_off_line) = (now, true);
        }
        let is_walking = plan.course.ahead().first().is_some_and(|stage| stage.leg.movement == Move::Walk);
        if !own.is_off_line || !is_walking || !body.is_grounded {
            return Outcome::Free;
        }

        let is_over = since(own.pushed_at) > FELT;
        if is_over || since(own.looked_at) >= LOOKS {
            (own.looked_at, own.is_off_line) = (now, !is_over);
            if !plan.rejoin(walker, around) {
                return Outcome::Astray;
            }
        }
        let left = plan.course.length_left(body.pos);
        own.patience.note(now, left, walker.radius / 2.0, contact.hope);
        let waited = own.patience.waited(now, physics.tick);
        if is_over {
            Outcome::Free
        } else if around.crowd.has_gathered(walker.gathering, walker.radius, contact, left, waited) {
            if contact.is_in_company { Outcome::Gathered } else { Outcome::Steered(Headway::Done) }
        } else if own.patience.has_run_out(now, physics.tick) {
            Outcome::Hopeless
        } else {
            let (heading, distance) =
                (plan.course.ahead()[0].leg.to - body.pos).truncate().normalize_and_length();
            let speed = (physics.class.speed * contact.pace).min(distance / physics.tick.max(LOOKS));
            Outcome::Steered(Headway::Going(physics.intent_for(body, heading * speed, false)))
        }
    }
}

impl Plan {
    /// Starts its walk again from where the bot is. False if that cannot be walked.
    fn rejoin(&mut self, walker: &Walker, around: &Surroundings) -> bool {
        let (here, router) = (walker.located(), around.router);
        let room = router.nav.built_grid().filter(|_| walker.physics.level.room.is_some());
        let reaches = |to: Vec3| {
            room.map_or_else(|| router.nav.navcells.can_walk(here.pos, to), |grid| grid.can_walk(here, to))
        };
        let is_clear = |to: Vec3| {
            let squares = around.squares(walker, EARLIEST_TURN * walker.radius);
            let there = ZonedPos { pos: to, ..here };
            !squares
                .iter()
                .any(|square| square.shrunk_to_exclude(here.pos).crosses(here, there, walker.physics))
        };
        let turns = match self.course.ahead() {
            [own, next, ..] => {
                next.leg.movement == Move::Walk
                    && horizontal_distance(here.pos, own.leg.to) <= EARLIEST_TURN * walker.radius
                    && reaches(next.leg.to)
                    && is_clear(next.leg.to)
            }
            _ => false,
        };
        self.course.resume_from(here.pos, turns);
        turns || reaches(self.course.ahead()[0].leg.to)
    }
}
