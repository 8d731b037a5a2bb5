//! Finding room to stand, clear of obstructions and other bots.

use super::class_grid::Grid;
use super::ends::nearest_free_cell;
use super::goal::PathGoal;
use super::long_path::PathOptions;
use super::path::{Path, PathError, ZonedPos};
use super::square::Square;
use super::zones::{Cell, Layer};
use crate::level::Obstruction;
use crate::nav::navcells::RouteEnd;

impl Grid {
    /// The nearest spot to `near` at which a body is clear of obstructions and of `squares`.
    pub fn free_spot(&self, near: ZonedPos, range: f64, squares: &[Square]) -> Result<ZonedPos, PathError> {
        let physics = self.physics();
        let no_footing = |error| PathError::CannotStand(RouteEnd::Goal, near.pos, error);
        let from = ZonedPos { pos: physics.unobstructed().stand(near.pos).map_err(no_footing)?, ..near };
        let is_clear = |spot: ZonedPos| !squares.iter().any(|square| square.contains(spot, physics));
        if let Some(cell) = self.cell_under(from).filter(|&cell| self.zones.has(Layer::Free, cell)) {
            let here = ZonedPos { zone: self.zones.level_zone(cell.zone), ..from };
            if is_clear(here) && physics.level.collision.fits(&physics.hull, here.pos) {
                return Ok(here);
            }
        }
        let cell = nearest_free_cell(self, from, range, |cell| is_clear(self.center(cell)))?;
        cell.map(|cell| self.center(cell)).ok_or(PathError::NoneInRange(near.pos))
    }

    /// The shortest walk out of any obstruction that a body is in, or off the site of a `planned` one.
    pub fn path_out(
        &self,
        body: ZonedPos,
        planned: Option<&Obstruction>,
        squares: &[Square],
    ) -> Result<Path, PathError> {
        let physics = self.physics_in(body.zone);
        let padded = physics.hull.with_width(physics.class.size() + 2.0 * self.zones.cells.cell_size);
        let is_clear = |cell: Cell| {
            let spot = self.center(cell);
            !planned.is_some_and(|site| site.blocks_at(&padded, spot.pos))
                && !squares.iter().any(|square| square.contains(spot, &physics))
        };
        let nearest =
            |cell: Option<Cell>| Ok(self.center(cell.ok_or(PathError::OffGrid(RouteEnd::Start, body.pos))?));
        let exit = nearest(nearest_free_cell(self, body, f64::INFINITY, is_clear)?)?;
        if self.can_walk(body, exit.pos) {
            return Ok(Path::walk(vec![body, exit]));
        }
        // The body has to leave by the nearest side before it can go on.
        let first = nearest(nearest_free_cell(self, body, f64::INFINITY, |_| true)?)?;
        let onward = self.path(first, &PathGoal::At(exit), &PathOptions::default())?;
        Ok(Path::walk([body].into_iter().chain(onward.points).collect()))
    }
}
