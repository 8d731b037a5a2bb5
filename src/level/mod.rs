//! A level: what is solid, behind the [`Collision`] boundary, and its named places.

mod collision;
mod solids;
#[cfg(test)]
mod tests;
mod tiles;

pub use collision::{Collision, Contents, Hull, Lattice, Stratum};
pub use solids::{Solid, Solids};
pub use tiles::Tiles;

use crate::geometry::{Aabb, Frame, Vec3};

pub struct Level {
    pub collision: Box<dyn Collision>,
    pub frame: Frame,
    pub places: Vec<Place>,
    /// The name of the class that suits the level's format.
    pub usual_class: &'static str,
    /// Whether y runs down the page when the level is drawn, as rows of text do.
    pub y_down: bool,
}

impl Level {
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
    pub team: Option<String>,
    pub props: serde_json::Map<String, serde_json::Value>,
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
