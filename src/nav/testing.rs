//! Building a [`Nav`] and obstructing it, for the unit tests.

use std::sync::Arc;

use glam::IVec2;

use super::Nav;
use super::costs::{CostFilter, Costs};
use super::grid::CostedGrid;
use super::navcells::Navcells;
use crate::geometry::Footprint;
use crate::level::{Level, Obstruction, ObstructionId};
use crate::testing::{drawn, physics};

pub fn nav(level: Level) -> Nav {
    Nav::new(Navcells::new(physics(level)).unwrap(), usize::MAX, usize::MAX)
}

/// The [`Nav`] of a grid map of this size.
pub fn tile_nav(size: IVec2, is_wall: impl Fn(IVec2) -> bool) -> Nav {
    let row = |y| (0..size.x).map(|x| if is_wall(IVec2::new(x, y)) { '@' } else { '.' }).collect();
    let rows: Vec<String> = (0..size.y).map(row).collect();
    nav(drawn(&rows.iter().map(String::as_str).collect::<Vec<_>>()))
}

/// The whole grid, with its paint.
pub fn painted_grid(nav: &Nav) -> CostedGrid<'_> {
    nav.grid().unwrap().costed(Costs::new(nav.physics(), &CostFilter::PAINT))
}

/// An obstruction on the floor that is nearest to `z`. By default it is as high as the class.
pub fn obstruction(nav: &Nav, id: u64, footprint: Footprint, z: f64, height: Option<f64>) -> Obstruction {
    let height = height.unwrap_or(nav.class().height.max(nav.class().size()));
    Obstruction::new(ObstructionId(id), footprint, nav.ground_heights(&footprint, z), height)
}

pub fn obstruct(nav: &mut Nav, obstruction: Obstruction) {
    let level = &nav.physics().level;
    let list = if obstruction.paint.is_some() { &level.paints } else { level.obstructions() };
    list.insert(Arc::new(obstruction.clone()));
    nav.obstruction_changed(&obstruction);
}

pub fn unobstruct(nav: &mut Nav, id: ObstructionId) {
    let level = &nav.physics().level;
    let removed = level.obstructions().remove(id).or_else(|| level.paints.remove(id)).unwrap();
    nav.obstruction_changed(&removed);
}
