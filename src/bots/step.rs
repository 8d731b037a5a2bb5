//! The check of each step against what the physics does not know of: bystanders, and a room's zones.

use super::Bot;
use super::crowd::Role;
use super::status::BotEvent;
use super::surroundings::Surroundings;
use crate::body::Body;
use crate::geometry::Vec3;
use crate::nav::grid::ZonedPos;
use crate::waypoints::Router;

impl Bot {
    /// Takes back as much of the move from `before` as is not allowed, so that it slides.
    pub(super) fn check_step(&mut self, before: Body, around: &Surroundings) {
        let (physics, motion) = (&self.physics, self.body.pos - before.pos);
        let room = around.router.nav.built_grid().filter(|_| physics.level.room.is_some());
        let wary = before.is_grounded && self.role() == Role::Moving;
        let squares = if wary { around.squares(&self.walker(), motion.length()) } else { Vec::new() };
        if room.is_none() && squares.is_empty() {
            return;
        }
        let from = ZonedPos { pos: before.pos, zone: self.zone };
        let admit = |body: Body| {
            let zone = room.map_or(Some(self.zone), |grid| grid.zone_after(from, body.pos).map(Some))?;
            let to = ZonedPos { pos: body.pos, zone };
            let is_clear =
                !squares.iter().any(|square| square.shrunk_to_exclude(before.pos).crosses(from, to, physics));
            is_clear.then_some((body, zone))
        };
        let slide = |axis: Vec3| {
            let pos = physics.walk_step(before.pos, (before.pos + motion * axis).truncate()).ok()?;
            admit(Body { pos, velocity: self.body.velocity * axis, ..before })
        };
        let axes = if motion.x.abs() >= motion.y.abs() { [Vec3::X, Vec3::Y] } else { [Vec3::Y, Vec3::X] };
        let moved = admit(self.body).or_else(|| axes.into_iter().find_map(slide));
        let (body, zone) = moved.unwrap_or((Body::standing(before.pos), self.zone));
        self.body = body;
        self.enter(zone);
    }

    /// Works out its zone from where it stands, if its class's grid has been built. `meant` settles
    /// it where several zones would do; otherwise it keeps its own.
    pub fn find_zone(&mut self, router: Router, meant: Option<u32>) {
        if let Some(grid) = router.nav.built_grid().filter(|_| self.body.is_grounded) {
            let cell = grid.cell_under(ZonedPos { pos: self.body.pos, zone: meant.or(self.zone) });
            self.enter(cell.map(|cell| cell.zone).or(self.zone));
        }
    }

    pub(super) fn enter(&mut self, zone: Option<u32>) {
        if let (Some(from), Some(to)) = (self.zone, zone)
            && from != to
        {
            self.news.push(BotEvent::Zone { from, to });
        }
        (self.zone, self.physics.hull.zone) = (zone, zone);
    }
}
