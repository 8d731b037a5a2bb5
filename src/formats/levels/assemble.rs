//! Making a level of the solids and places that a 3D format's reader has found.

use crate::formats::config::LevelSettings;
use crate::formats::error::ParseError;
use crate::geometry::{Aabb, Frame, Triangle, Vec3, is_valid_position};
use crate::level::{Collision, Contents, Fixtures, Level, Place, Solid, Solids, with_unique_names};

/// A solid ladder is climbed from outside, so its box is widened by this share of its width.
const WIDENING: f64 = 1.0 / 16.0;

/// What a reader has found.
#[derive(Default)]
pub struct LevelParts {
    pub solids: Vec<Solid>,
    pub places: Vec<Place>,
    /// All but the ladders and the waters, which are made from the solids.
    pub fixtures: Fixtures,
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
    LevelParts { solids, ..LevelParts::default() }.into_mesh_level(settings.up)
}

impl LevelParts {
    pub fn into_level(self, frame: Frame, default_class: &'static str) -> Result<Level, ParseError> {
        self.into_level_with(frame, default_class, |solids| solids)
    }

    /// As [`Self::into_level`], for a format that has only triangles, and so does not say what is inside a solid.
    pub fn into_mesh_level(self, frame: Frame) -> Result<Level, ParseError> {
        let places = self.places.iter().map(|place| place.pos).collect();
        self.into_level_with(frame, "human", |solids| solids.with_closed_solids(places))
    }

    /// As [`Self::into_level`], for a format whose `collision` needs more than the solids.
    pub fn into_level_with<C: Collision + 'static>(
        self,
        frame: Frame,
        default_class: &'static str,
        collision: impl FnOnce(Solids) -> C,
    ) -> Result<Level, ParseError> {
        let Self { mut solids, places, mut fixtures } = self;
        for Aabb { min, max } in solids.iter().map(Solid::bounds) {
            if !is_valid_position(min) || !is_valid_position(max) {
                let [min, max] = [min, max].map(|corner| frame.format_position(corner));
                let cause =
                    format!("a part of the level reaches from {min} to {max}, which is not within ±1e9");
                return Err(ParseError::new(cause));
            }
        }
        fixtures.ladders = merged_bounds(&solids, Contents::LADDER);
        fixtures.waters = merged_bounds(&solids, Contents::WATER);
        for solid in &mut solids {
            solid.contents -= Contents::LADDER;
        }
        solids.retain(|solid| !solid.contents.is_empty());
        if solids.is_empty() {
            let cause = "the level has nothing solid in it: no faces, or only ones that are ignored";
            return Err(ParseError::new(cause));
        }
        let places = with_unique_names(places);
        Ok(Level { frame, places, fixtures, ..Level::new(collision(Solids::new(solids)), default_class) })
    }
}

/// One box round each group of touching solids that have `contents`.
fn merged_bounds(solids: &[Solid], contents: Contents) -> Vec<Aabb> {
    let mut boxes: Vec<Aabb> = Vec::new();
    for solid in solids.iter().filter(|solid| solid.contents.contains(contents)) {
        let bounds = solid.bounds();
        let margin = bounds.size().truncate().max_element() * WIDENING;
        let bounds = bounds.expanded(Vec3::new(margin, margin, 0.0));
        let touching: Vec<_> = boxes.extract_if(.., |other| other.intersects(bounds)).collect();
        boxes.push(touching.into_iter().fold(bounds, Aabb::union));
    }
    boxes
}
