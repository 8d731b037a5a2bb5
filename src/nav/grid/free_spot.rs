//! Finding room to stand, clear of obstructions and other bots.

use super::class_grid::Grid;
use super::ends::nearest_free_cell;
use super::path::{PathError, ZonedPos};
use super::square::Square;
use super::zones::Layer;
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
}
