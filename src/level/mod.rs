//! A level: what is solid, behind the [`Collision`] boundary, and its named places.

mod collision;
mod faces;
mod fixtures;
mod hulled;
mod obstructions;
mod room;
mod solids;
mod space;
mod strata;
mod surface;
mod terrain;
#[cfg(test)]
mod tests;
mod tiles;

pub use collision::{Collision, Contents, Hull};
pub use faces::{Scenery, runs, slab};
pub use fixtures::{Drive, Fixtures, Mover, Pad, Teleporter, Volume};
pub use hulled::Hulled;
pub use obstructions::{Obstruction, ObstructionId, Obstructions, Paint};
pub use room::{BadRoom, Drawing, Room};
pub use solids::{Solid, Solids};
pub use space::Space;
pub use strata::{Strata, Stratum};
pub use surface::{Barrier, Surface};
pub use terrain::Terrain;
pub use tiles::Tiles;

use std::sync::Arc;

use crate::geometry::{Aabb, Frame, Vec3};

pub struct Level {
    pub collision: Space,
    pub fixtures: Fixtures,
    /// Those that have paint. No body ever meets them.
    pub paints: Obstructions,
    pub frame: Frame,
    pub places: Vec<Place>,
    /// The name of the class that suits the level's format.
    pub usual_class: &'static str,
    /// Whether y runs down the page when the level is drawn, as rows of text do.
    pub y_down: bool,
    /// Its zones, if they were drawn by hand.
    pub room: Option<Room>,
    /// Empty if it looks as it collides.
    pub scenery: Vec<Scenery>,
    /// Whether every class has to use the level's own navcells.
    pub fixes_cells: bool,
    /// What its file holds that was not read, and may matter.
    pub warnings: Vec<String>,
    /// What its file left unsaid that decides where a body can go. Such a level is fit only to be viewed.
    pub ambiguity: Option<String>,
}

impl Level {
    /// One with no places, and Z up.
    pub fn new(collision: impl Collision + 'static, usual_class: &'static str) -> Self {
        let (y_down, collision) = (collision.surface().is_some(), Space::new(collision));
        Self {
            collision,
            fixtures: Fixtures::default(),
            paints: Obstructions::default(),
            frame: Frame::ZUp,
            places: Vec::new(),
            usual_class,
            y_down,
            room: None,
            scenery: Vec::new(),
            fixes_cells: false,
            warnings: Vec::new(),
            ambiguity: None,
        }
    }

    pub fn surface(&self) -> Option<&dyn Surface> {
        self.collision.fixed.surface()
    }

    pub fn obstructions(&self) -> &Obstructions {
        &self.collision.obstructions
    }

    /// The obstructions, and then the paints.
    pub fn additions(&self) -> Vec<Arc<Obstruction>> {
        [self.obstructions().all(), self.paints.all()].concat()
    }

    pub fn zone_name(&self, zone: u32) -> String {
        let drawn = self.room.as_ref().and_then(|room| room.drawings.get(zone as usize));
        drawn.map_or_else(|| format!("zone {}", zone + 1), |drawing| drawing.name.clone())
    }

    pub fn place(&self, name: &str) -> Option<&Place> {
        self.places.iter().find(|place| place.name == name)
    }

    pub fn place_names(&self) -> impl Iterator<Item = &str> {
        self.places.iter().map(|place| place.name.as_str())
    }

    /// The level's extent in its own axes.
    pub fn own_bounds(&self) -> Aabb {
        let Aabb { min, max } = self.collision.bounds();
        Aabb::around([min, max].map(|corner| self.frame.outward(corner).into()))
    }

    /// The level's extent as it appears in a message.
    pub fn show_bounds(&self) -> String {
        let own = self.own_bounds();
        format!("{} to {}", Frame::ZUp.show(own.min), Frame::ZUp.show(own.max))
    }
}

/// A spawn, an item or any other spot that the level names.
#[derive(Clone, Debug)]
pub struct Place {
    /// No two places of a level share one.
    pub name: String,
    pub kind: String,
    /// As the level gives it, which is often above the floor.
    pub pos: Vec3,
    /// In a room, the zone that it is in.
    pub zone: Option<u32>,
    pub team: Option<String>,
    pub props: serde_json::Map<String, serde_json::Value>,
}

impl Place {
    /// The kind that a name suggests: its first word, in lower case.
    pub fn kind_by(name: &str) -> String {
        let word = name.split(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty());
        word.unwrap_or("place").to_lowercase()
    }
}

/// Gives every place after the first of its name a number, as in `spawn_2`.
pub fn with_unique_names(mut places: Vec<Place>) -> Vec<Place> {
    let mut taken: rustc_hash::FxHashSet<_> = places.iter().map(|place| place.name.clone()).collect();
    let mut counts = rustc_hash::FxHashMap::default();
    for place in &mut places {
        let count = counts.entry(place.name.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            while !taken.insert(format!("{}_{count}", place.name)) {
                *count += 1;
            }
            place.name = format!("{}_{count}", place.name);
        }
    }
    places
}
