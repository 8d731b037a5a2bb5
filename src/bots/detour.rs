//! Getting round the bots that stand in the way, over the navcells.

use super::plan::{Ending, Plan, course_along};
use super::surroundings::{Surroundings, Walker};
use crate::body::{Blocked, Move, Obstacle};
use crate::geometry::horizontal_distance;
use crate::nav::grid::{Grid, Path, PathGoal, PathOptions, PovOptions, Square, ZonedPos};
use crate::nav::navcells::Navcells;

/// A bot looks this many body widths ahead, and as far again as it goes in this many seconds.
const HORIZON: (f64, f64) = (3.0, 0.5);
/// The ranges, in horizons, of the short searches that are tried before a long one.
const RANGES: [f64; 2] = [3.0, 8.0];
/// Among more bots than this an exact search takes too long, and one from cell to cell is made.
const MAX_SQUARES: usize = 48;

impl Plan {
    /// Changes its course if a bystander is on the stretch ahead.
    pub fn keep_clear(&mut self, walker: &Walker, around: &Surroundings) -> Result<(), Blocked> {
        let (physics, here) = (walker.physics, walker.located());
        let horizon =
            HORIZON.0 * physics.class.size().max(2.0 * walker.radius) + HORIZON.1 * physics.class.speed;
        let mut new = around
            .squares(walker, horizon)
            .into_iter()
            .filter(|square| !self.passed.contains(square))
            .peekable();
        if new.peek().is_none() || !walker.body.is_grounded || self.course.ahead().is_empty() {
            return Ok(());
        }
        let (rest, aim) = match &self.grid {
            Some((path, aim)) => (path.rest_from(self.course.stage, here), aim.clone()),
            None => (self.course.rest_from(here), PathGoal::At(self.course.route.end().into())),
        };
        let walk = &rest.points[..=rest.moves.iter().take_while(|&&by| by == Move::Walk).count()];
        let bars = |square: Square| {
            walk.windows(2).any(|leg| square.shrunk_to_exclude(here.pos).crosses(leg[0], leg[1], physics))
        };
        if !new.any(bars) {
            return Ok(());
        }

        let squares = around.squares(walker, RANGES[1] * horizon);
        let (ground, blocked) =
            (around.router.nav.navcells.clone(), Blocked { obstacle: Obstacle::Bot, pos: here.pos });
        let grid = around.router.nav.grid().map_err(|_| blocked)?;
        let mut detour = Detour { grid, ground, squares: &squares, rest, horizon };
        let (path, crowded) = detour.find(&aim).ok_or(blocked)?;
        self.ending =
            if crowded && matches!(self.ending, Ending::Goal) { Ending::Crowded } else { self.ending };
        let ids = std::mem::take(&mut self.course.route.ids);
        self.course = course_along(&path, around.router.class());
        self.course.route.ids = ids;
        // Only what the new stretch goes near has been allowed for.
        self.passed = squares.into_iter().filter(|square| square.depth(here.pos) >= -horizon).collect();
        self.grid = self.grid.take().map(|_| (path, aim));
        Ok(())
    }
}

struct Detour<'a> {
    grid: &'a Grid,
    ground: Navcells,
    squares: &'a [Square],
    /// From where the bot stands.
    rest: Path,
    horizon: f64,
}

impl Detour<'_> {
    /// A new path, and whether it ends beside the goal because that is taken.
    fn find(&mut self, aim: &PathGoal) -> Option<(Path, bool)> {
        let (here, end) = (self.rest.points[0], self.rest.end());
        let is_taken =
            !self.is_clear(end) && horizontal_distance(here.pos, end.pos) <= RANGES[0] * self.horizon;
        if !is_taken {
            let short = RANGES.into_iter().find_map(|range| self.round_to_rest(range * self.horizon));
            return Some((short.or_else(|| self.long(aim))?, false));
        } else if let PathGoal::Near(_) = aim {
            return Some((self.long(aim)?, false));
        }
        // Of the spots that are equally near the goal, this finds the one on the bot's own side.
        let near = self
            .ground
            .walk_towards(end.pos, end.pos.move_towards(here.pos, self.ground.physics.class.size() / 2.0));
        let beside = self.grid.free_spot(ZonedPos { pos: near, ..end }, f64::INFINITY, self.squares).ok();
        let way = beside.and_then(|beside| self.short(beside, RANGES[1] * self.horizon));
        Some((way.unwrap_or_else(|| Path::walk(vec![here; 2])), true))
    }

    fn is_clear(&self, point: ZonedPos) -> bool {
        let here = self.rest.points[0].pos;
        !self
            .squares
            .iter()
            .any(|square| square.shrunk_to_exclude(here).contains(point, &self.ground.physics))
    }

    /// A short path to the first clear point of the rest that is half the range on, and then the rest.
    fn round_to_rest(&mut self, range: f64) -> Option<Path> {
        let (leg, point) = self.point_along(range / 2.0);
        Some(self.short(point, range)?.then(self.rest.rest_from(leg, point)))
    }

    /// The leg that the point is on, and the point. It is not past the next leap.
    fn point_along(&self, mut distance: f64) -> (usize, ZonedPos) {
        let walks = self.rest.moves.iter().take_while(|&&by| by == Move::Walk).count();
        for (index, leg) in self.rest.points[..=walks].windows(2).enumerate() {
            let length = horizontal_distance(leg[0].pos, leg[1].pos);
            while distance < length {
                let pos =
                    self.ground.walk_towards(leg[0].pos, leg[0].pos.lerp(leg[1].pos, distance / length));
                let point = ZonedPos { pos, zone: self.grid.zone_after(leg[0], pos) };
                if self.is_clear(point) {
                    return (index, point);
                }
                distance += self.ground.physics.class.size();
            }
            distance -= length;
        }
        (walks, self.rest.points[walks])
    }

    fn short(&mut self, to: ZonedPos, range: f64) -> Option<Path> {
        let here = self.rest.points[0];
        if self.squares.iter().filter(|square| square.depth(here.pos) >= -range).count() > MAX_SQUARES {
            return self.long(&PathGoal::At(to));
        }
        let options = PovOptions { range, squares: self.squares, is_steered: true };
        self.grid.pov(here, &PathGoal::At(to), &options).ok()
    }

    fn long(&mut self, aim: &PathGoal) -> Option<Path> {
        let here = self.rest.points[0];
        let squares: Vec<_> = self.squares.iter().map(|square| square.shrunk_to_exclude(here.pos)).collect();
        self.grid.path(here, aim, &PathOptions { squares: &squares, ..PathOptions::default() }).ok()
    }
}
