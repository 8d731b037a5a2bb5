//! The named positions of a level.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::{Aabb, Vec3};

/// A spawn, an item or any other spot that the level names.
#[derive(Clone, Debug)]
pub struct Place {
    /// Unique within the level.
    pub name: String,
    pub kind: String,
    /// The position that the level gives, which is often above the floor.
    pub pos: Vec3,
    /// For a place that is a volume, such as a bomb site, its bounds.
    pub extent: Option<Aabb>,
    /// In a room, the zone that the place is in.
    pub zone: Option<u32>,
    pub team: Option<String>,
    pub props: serde_json::Map<String, serde_json::Value>,
}

impl Place {
    /// The kind that a name suggests: its first word, in lower case.
    pub fn kind_from_name(name: &str) -> String {
        let word = name.split(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty());
        word.unwrap_or("place").to_lowercase()
    }
}

pub fn with_unique_names(mut places: Vec<Place>) -> Vec<Place> {
    make_unique(places.iter_mut().map(|place| &mut place.name).collect());
    places
}

/// Gives every name after the first of its spelling a number, as in `spawn_2`.
pub(super) fn make_unique(names: Vec<&mut String>) {
    let mut taken: FxHashSet<String> = names.iter().map(|name| String::clone(name)).collect();
    let mut counts = FxHashMap::default();
    for name in names {
        let count = counts.entry(name.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            while !taken.insert(format!("{name}_{count}")) {
                *count += 1;
            }
            *name = format!("{name}_{count}");
        }
    }
}
