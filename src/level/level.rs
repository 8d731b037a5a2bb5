//! A loaded level, whatever format it came from.

use std::sync::Arc;

use super::collision::Collision;
use super::collision_world::CollisionWorld;
use super::contents::Contents;
use super::cost_layers::CostLayers;
use super::faces::{FaceVisitor, RenderTriangle};
use super::fixtures::Fixtures;
use super::obstructions::{Obstruction, Obstructions};
use super::place::Place;
use super::room::{Room, ZoneShape};
use super::tile_map::TileMap;
use crate::geometry::{Aabb, Frame};

/// The games whose entity rules a BSP of Quake 3's format may follow.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Game {
    Quake3,
    Nexuiz,
    Xonotic,
}

pub struct Level {
    pub collision: CollisionWorld,
    pub fixtures: Fixtures,
    /// The obstructions that have paint. Bodies never collide with them.
    pub paints: Obstructions,
    pub cost_layers: CostLayers,
    pub frame: Frame,
    pub places: Vec<Place>,
    /// The name of the class that suits the level's format.
    pub default_class: &'static str,
    /// For a BSP that several games could load, the game whose rules it was read by.
    pub game: Option<Game>,
    /// Set if the level has a gravity of its own, which then holds for every class.
    pub gravity: Option<f64>,
    /// Whether y runs down the page when the level is drawn, as rows of text do.
    pub is_y_down: bool,
    /// The zones, if they were drawn by hand.
    pub room: Option<Room>,
    /// The triangles that the game draws. Empty if the collision geometry is drawn instead.
    pub render_mesh: Vec<RenderTriangle>,
    /// Whether every class has to use the level's own navcells.
    pub has_fixed_navcells: bool,
    /// Messages about parts of the file that were not read, and may matter.
    pub warnings: Vec<String>,
    /// Something that the file left unsaid and that decides where a body can go. If set, the level can
    /// only be viewed.
    pub ambiguity: Option<String>,
}

impl Level {
    /// Whether no floor lies over another, and none has a ledge: so it is on tiles and on terrain.
    pub fn has_one_floor(&self) -> bool {
        self.tile_map().is_some()
    }

    /// Whether its designer has drawn the zones. Only the grid can then tell which of them a step leads to.
    pub fn has_drawn_zones(&self) -> bool {
        self.room.is_some()
    }

    pub fn drawn_zones(&self) -> &[ZoneShape] {
        self.room.as_ref().map_or(&[], |room| &room.zone_shapes)
    }

    pub fn is_room_of_several_zones(&self) -> bool {
        self.drawn_zones().len() > 1
    }

    /// Makes a Z-up level with no places or fixtures.
    pub fn new(geometry: impl Collision + 'static, default_class: &'static str) -> Self {
        Self {
            is_y_down: geometry.tile_map().is_some(),
            collision: CollisionWorld { geometry: Arc::new(geometry), obstructions: Obstructions::default() },
            fixtures: Fixtures::default(),
            paints: Obstructions::default(),
            cost_layers: CostLayers::default(),
            frame: Frame::ZUp,
            places: Vec::new(),
            default_class,
            game: None,
            gravity: None,
            room: None,
            render_mesh: Vec::new(),
            has_fixed_navcells: false,
            warnings: Vec::new(),
            ambiguity: None,
        }
    }

    /// The level with no obstructions, costs or render mesh, for work that must not see them change.
    pub fn bare_copy(&self) -> Arc<Self> {
        let geometry = self.collision.geometry.clone();
        Arc::new(Self {
            collision: CollisionWorld { geometry, obstructions: Obstructions::default() },
            fixtures: self.fixtures.clone(),
            paints: Obstructions::default(),
            cost_layers: CostLayers::default(),
            places: self.places.clone(),
            room: self.room.clone(),
            render_mesh: Vec::new(),
            warnings: Vec::new(),
            ambiguity: None,
            ..*self
        })
    }

    pub fn tile_map(&self) -> Option<&dyn TileMap> {
        self.collision.geometry.tile_map()
    }

    pub fn obstructions(&self) -> &Obstructions {
        &self.collision.obstructions
    }

    /// The obstructions, and then the paints.
    pub fn obstructions_and_paints(&self) -> Vec<Arc<Obstruction>> {
        [self.obstructions().all(), self.paints.all()].concat()
    }

    /// Visits every face that never moves, for drawing. A render mesh stands in for the walls.
    pub fn faces(&self, visit: FaceVisitor) {
        for &(corners, contents) in &self.render_mesh {
            visit(&corners.map(|corner| corner.as_dvec3()), contents);
        }
        self.collision.geometry.faces(&mut |polygon, contents| {
            let is_drawn =
                self.render_mesh.is_empty() || contents.intersects(Contents::HAZARD | Contents::LADDER);
            if is_drawn
                && !contents
                    .intersects(Contents::MOVER | Contents::LIFT | Contents::SWEPT | Contents::FALSE_FLOOR)
            {
                visit(polygon, contents);
            }
        });
    }

    pub fn zone_name(&self, zone: u32) -> String {
        let shape = self.drawn_zones().get(zone as usize);
        shape.map_or_else(|| format!("zone {}", zone + 1), |shape| shape.name.clone())
    }

    pub fn place(&self, name: &str) -> Option<&Place> {
        self.places.iter().find(|place| place.name == name)
    }

    pub fn spawns(&self) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(|place| place.kind == "spawn")
    }

    pub fn place_names(&self) -> impl Iterator<Item = &str> {
        self.places.iter().map(|place| place.name.as_str())
    }

    /// The level's extent in its own axes.
    pub fn external_bounds(&self) -> Aabb {
        let Aabb { min, max } = self.collision.bounds();
        Aabb::from_points([min, max].map(|corner| self.frame.to_external(corner).into()))
    }

    /// The level's extent as it appears in a message.
    pub fn format_bounds(&self) -> String {
        let bounds = self.external_bounds();
        format!("{} to {}", Frame::ZUp.format_position(bounds.min), Frame::ZUp.format_position(bounds.max))
    }
}
