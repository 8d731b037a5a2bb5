//! The floor of a picture, as tiles that are painted by what the chosen layer shows.

use glam::IVec2;

use super::fields::Fields;
use super::scene::Color;
use super::{Layer, Subject, palette};
use crate::geometry::{Vec3, cells_in_rect};
use crate::level::{TileBlocker, TileMap};
use crate::nav::grid::zones::{self, Cell, Zones};

/// A flat level with more navcells than this to a side is sampled.
const MAX_ACROSS: i32 = 1400;
/// Where drawn zones lie over each other, the level is this many stripes wide.
const STRIPES: i32 = 80;

#[derive(Clone, Copy)]
pub struct Tile {
    pub pos: Vec3,
    /// With none, it is shaded by its height.
    pub paint: Option<Color>,
}

pub struct Floor {
    pub tiles: Vec<Tile>,
    pub side: f64,
}

impl Floor {
    /// In 3D, only floor that is joined to `seeds` is drawn, which leaves out roofs.
    pub fn new(subject: &Subject, seeds: &[Vec3]) -> Self {
        let (ground, painter) = (&subject.class_nav.nav.navcells, Painter::new(subject));
        let cells = ground.floors.cells;
        let Some(surface) = subject.world.level.tile_map() else {
            let positions = ground.region(seeds).into_iter().map(|spot| ground.floors.pos(spot));
            return Self {
                tiles: positions.map(|pos| Tile { pos, paint: painter.paint(pos) }).collect(),
                side: cells.cell_size,
            };
        };
        let stride = (cells.size.max_element() - 1) / MAX_ACROSS + 1;
        let samples = cells_in_rect(IVec2::ZERO, (cells.size - 1) / stride);
        Self {
            tiles: samples.filter_map(|at| painter.tile_of(surface, at * stride)).collect(),
            side: cells.cell_size * f64::from(stride),
        }
    }
}

struct Painter<'a> {
    subject: &'a Subject<'a>,
    /// None for the layer that needs no grid.
    zones: Option<&'a Zones>,
    fields: Option<Fields<'a>>,
}

impl<'a> Painter<'a> {
    fn new(subject: &'a Subject<'a>) -> Self {
        let grid = subject.class_nav.nav.built_grid().filter(|_| subject.layer != Layer::Waypoints);
        Self { subject, zones: grid.map(|grid| &grid.zones), fields: Fields::new(subject) }
    }

    fn tile_of(&self, surface: &dyn TileMap, at: IVec2) -> Option<Tile> {
        let ground = &self.subject.class_nav.nav.navcells;
        let (hull, point) = (&ground.physics.hull, ground.floors.cells.center(at));
        let pos = point.extend(surface.floor_height(hull, point));
        let paint = match surface.blocker_under(&hull.with_width(2.0 * hull.skin), point) {
            Some(TileBlocker::Wall) => return None,
            Some(TileBlocker::Steep(_)) => Some(palette::STEEP),
            Some(TileBlocker::DeepWater) => Some(palette::DEEP_WATER),
            Some(TileBlocker::Shallows) => Some(palette::OTHER_FLOOR),
            None => self.paint(pos).or(surface.is_wet(point).then_some(palette::WATER)),
        };
        Some(Tile { pos, paint })
    }

    fn paint(&self, pos: Vec3) -> Option<Color> {
        let zones = self.zones?;
        let (at, give) =
            (zones.cells.cell_at(pos.truncate()), self.subject.class_nav.nav.navcells.floors.max_step);
        let level: Vec<Cell> =
            zones.column(at).filter(|&cell| (zones.center(cell).z - pos.z).abs() <= give).collect();
        let stripe = (at.x + at.y) / (zones.cells.size.max_element() / STRIPES + 1);
        let Some(&cell) = level.get(stripe as usize % level.len().max(1)) else {
            return Some(palette::TOO_TIGHT);
        };
        match self.subject.layer {
            Layer::Zones => Some(palette::patch(cell.zone)),
            _ if !zones.has(zones::Layer::Free, cell) => Some(palette::OBSTRUCTED),
            Layer::Regions => Some(palette::patch(zones.region(cell))),
            Layer::Waypoints | Layer::Navcells | Layer::Pov => None,
            Layer::Costs | Layer::Sight | Layer::Arrows | Layer::Portals => self.fields.as_ref()?.paint(cell),
        }
    }
}
