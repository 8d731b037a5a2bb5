//! Making a level of the solids and places that a 3D format's reader has found.

use std::convert::identity;

use super::fixtures::{Object, Setting, add_fixtures, widened};
use crate::formats::config::LevelSettings;
use crate::formats::error::ParseError;
use crate::geometry::{Aabb, Frame, Triangle, is_valid_position};
use crate::level::{
    Collision, Contents, Fixtures, Label, Level, Place, Region, Solid, Solids, with_unique_names,
};

/// What a reader has found.
#[derive(Default)]
pub struct LevelParts {
    pub solids: Vec<Solid>,
    pub places: Vec<Place>,
    /// Those that a game's own rules make. Ladders and waters are made from the solids.
    pub fixtures: Fixtures,
    /// What is to become a fixture by its keys.
    pub objects: Vec<Object>,
    /// Whether the game climbs a ladder only where a body touches its brushes. If not, ladders are widened.
    pub has_exact_ladders: bool,
}

pub fn level_from_triangles(
    triangles: &[[[f64; 3]; 3]],
    settings: &LevelSettings,
) -> Result<Level, ParseError> {
    let mut solids = Vec::new();
    for (index, triangle) in triangles.iter().enumerate() {
        let corners = triangle.map(|corner| settings.up.to_internal(corner));
        if !corners.into_iter().all(is_valid_position) {
            let cause = "a corner is not three finite numbers within ±1e9";
            return Err(ParseError::at(format!("triangle {index}"), cause));
        }
        solids.extend(Triangle::new(corners).map(|triangle| Solid::triangle(triangle, Contents::WALL)));
    }
    LevelParts { solids, ..LevelParts::default() }.into_mesh_level(settings)
}

impl LevelParts {
    pub fn into_level(
        self,
        frame: Frame,
        default_class: &'static str,
        settings: &LevelSettings,
    ) -> Result<Level, ParseError> {
        self.into_level_with(frame, default_class, settings, |solids| solids)
    }

    /// As [`Self::into_level`], for a format that has only triangles, and so does not say what is inside a solid.
    pub fn into_mesh_level(self, settings: &LevelSettings) -> Result<Level, ParseError> {
        let places = self.places.iter().map(|place| place.pos).collect();
        self.into_level_with(settings.up, "human", settings, |solids| solids.with_closed_solids(places))
    }

    /// As [`Self::into_level`], for a format whose `collision` needs more than the solids.
    pub fn into_level_with<C: Collision + 'static>(
        self,
        frame: Frame,
        default_class: &'static str,
        settings: &LevelSettings,
        collision: impl FnOnce(Solids) -> C,
    ) -> Result<Level, ParseError> {
        let Self { mut solids, places, mut fixtures, objects, has_exact_ladders } = self;
        fixtures.ladders =
            regions(&solids, Contents::LADDER, "ladder", if has_exact_ladders { identity } else { widened });
        fixtures.waters = regions(&solids, Contents::WATER, "water", widened);
        let places = with_unique_names(places);
        let bottom = Some(solids.iter().map(|solid| solid.bounds().min.z).fold(f64::INFINITY, f64::min));
        let setting = Setting { frame, scale: settings.scale, places: &places, bottom };
        let (fixed, warnings) = add_fixtures(&mut fixtures, objects, settings, &setting);
        solids.extend(fixed);
        fixtures.make_names_unique();
        for Aabb { min, max } in solids.iter().map(Solid::bounds) {
            if !is_valid_position(min) || !is_valid_position(max) {
                let [min, max] = [min, max].map(|corner| frame.format_position(corner));
                let cause =
                    format!("a part of the level reaches from {min} to {max}, which is not within ±1e9");
                return Err(ParseError::new(cause));
            }
        }
        for solid in &mut solids {
            solid.contents -= Contents::LADDER;
        }
        solids.retain(|solid| !solid.contents.is_empty());
        if solids.is_empty() {
            let cause = "the level has nothing solid in it: no faces, or only ones that are ignored";
            return Err(ParseError::new(cause));
        }
        Ok(Level {
            frame,
            places,
            fixtures,
            warnings,
            ..Level::new(collision(Solids::new(solids)), default_class)
        })
    }
}

/// One box round each group of touching solids that have `contents`.
fn regions(solids: &[Solid], contents: Contents, name: &str, grow: fn(Aabb) -> Aabb) -> Vec<Region> {
    let mut boxes: Vec<Aabb> = Vec::new();
    for solid in solids.iter().filter(|solid| solid.contents.contains(contents)) {
        let bounds = grow(solid.bounds());
        let touching: Vec<_> = boxes.extract_if(.., |other| other.intersects(bounds)).collect();
        boxes.push(touching.into_iter().fold(bounds, Aabb::union));
    }
    boxes.into_iter().map(|bounds| Region { label: Label::new(name), bounds }).collect()
}
