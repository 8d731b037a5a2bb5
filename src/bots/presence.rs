//! A bot as one of the crowd: what it shows to the others, and how it takes a push.

use super::Bot;
use super::crowd::{Blockers, Gathering, Member, Role, slides};
use super::marching::Marching;
use super::status::Status;
use crate::geometry::{Vec2, horizontal_distance};
use crate::waypoints::Router;

impl Bot {
    pub fn member(&self, slot: u32) -> Member {
        let (class, journey) =
            (&self.physics.class, self.journey.as_ref().filter(|_| self.status == Status::Moving));
        Member {
            pos: self.body.pos,
            radius: self.radius,
            heading: journey.map_or(Vec2::ZERO, |journey| journey.heading(self.body.pos)),
            stride: (class.speed * self.physics.tick) as f32,
            weight: self.weight,
            height: class.height as f32,
            slot,
            zone: self.zone.unwrap_or(0),
            gathering: self.gathering(),
            hope: journey.map_or(0, |journey| journey.hope()),
            role: self.role(),
        }
    }

    pub fn marching(&self) -> Option<&Marching> {
        self.journey.as_ref().filter(|_| self.status == Status::Moving)?.marching.as_ref()
    }

    /// The tick in which its mind next has a say in its march.
    pub fn next_review(&self, now: u32) -> u32 {
        self.journey.as_ref().map_or(now, |journey| journey.next_review(now, self.physics.tick))
    }

    /// Takes up where its march has brought it. Says whether it has news.
    #[inline]
    pub fn keep_up_with(&mut self, member: &Member, ticks_a_second: f64) -> bool {
        (self.body.velocity, self.body.pos) =
            (((member.pos - self.body.pos) * ticks_a_second).with_z(0.0), member.pos);
        self.facing = if member.heading == Vec2::ZERO { self.facing } else { member.heading };
        if self.zone != Some(member.zone) {
            self.enter(Some(member.zone));
        }
        self.has_news()
    }

    /// Moves it as far as a push can without a wall, a ledge or a standing bot being met. Says whether it moved.
    pub fn shove(&mut self, push: Vec2, blockers: &Blockers, router: Router) -> bool {
        let (physics, from) = (&self.physics, self.zoned_pos());
        let room = router.nav.built_grid().filter(|_| physics.level.room.is_some());
        // One that is on a rim already may only go back from it.
        let is_safe = |pos| {
            physics.level.tile_map().is_some() || physics.check_margin(pos).is_ok() || {
                let secure = physics.away_from_edges(from.pos);
                horizontal_distance(pos, secure) < horizontal_distance(from.pos, secure)
            }
        };
        let attempt = |motion: Vec2| {
            let pos =
                physics.walk_step(from.pos, from.pos.truncate() + motion).ok().filter(|&pos| is_safe(pos))?;
            Some((pos, room.map_or(Some(self.zone), |grid| grid.zone_after(from, pos).map(Some))?))
        };
        let moved =
            [push].into_iter().chain(slides(push)).filter(|&motion| blockers.allow(motion)).find_map(attempt);
        let Some((pos, zone)) = moved else { return false };
        self.body.pos = pos;
        self.enter(zone);
        self.find_zone(router, None);
        true
    }

    pub(super) fn gathering(&self) -> Option<Gathering> {
        self.journey.as_ref().filter(|_| matches!(self.status, Status::Moving | Status::Arrived))?.gathering
    }

    pub(super) fn role(&self) -> Role {
        let is_committed =
            || self.journey.as_ref().is_some_and(|journey| journey.is_committed(&self.walker()));
        match self.status {
            _ if !self.is_alive() || !self.body.is_grounded => Role::Absent,
            _ if self.aside.is_some() || self.controls.is_some() => Role::Firm,
            Status::Moving if is_committed() => Role::Firm,
            Status::Moving => Role::Moving,
            _ if self.gives_way => Role::Obliging,
            _ => Role::Standing,
        }
    }
}
