//! What the config says about the named parts of a level, and making a level of the parts.

use wildmatch::WildMatch;

use crate::formats::config::LevelSettings;
use crate::formats::flaw::Flaw;
use crate::geometry::{Aabb, Frame, Triangle, Vec3, is_usable};
use crate::level::{Collision, Contents, Fixtures, Level, Place, Solid, Solids, with_unique_names};

impl LevelSettings {
    /// The contents that the config gives to a part with these names, if it names it.
    pub(super) fn contents_of(&self, names: &[&str], usual: Contents) -> Option<Contents> {
        let rules: [(&[String], _); 5] = [
            (&self.ignored, Contents::empty()),
            (&self.harmful, (usual - Contents::HAZARD) | Contents::HARMFUL),
            (&self.ladders, Contents::LADDER),
            (&self.see_through, Contents::SOLID),
            (self.solid(), Contents::WALL),
        ];
        rules.into_iter().find(|(patterns, _)| is_listed(patterns, names)).map(|(_, contents)| contents)
    }
}

pub(super) fn is_listed(patterns: &[impl AsRef<str>], names: &[&str]) -> bool {
    let mut patterns = patterns.iter().map(|pattern| WildMatch::new_case_insensitive(pattern.as_ref()));
    patterns.any(|pattern| names.iter().any(|name| pattern.matches(name)))
}

pub fn level_of_triangles(triangles: &[[[f64; 3]; 3]], settings: &LevelSettings) -> Result<Level, Flaw> {
    let corners = || triangles.iter().map(|triangle| triangle.map(|corner| settings.up.inward(corner)));
    if let Some(index) = corners().position(|corners| !corners.into_iter().all(is_usable)) {
        return Err(Flaw::at(
            format!("triangle {index}"),
            "a corner is not three finite numbers within ±1e9",
        ));
    }
    let solids =
        corners().filter_map(Triangle::new).map(|triangle| Solid::triangle(triangle, Contents::WALL));
    level_of(solids.collect(), Vec::new(), settings.up, "human")
}

pub(super) fn level_of(
    solids: Vec<Solid>,
    places: Vec<Place>,
    frame: Frame,
    usual_class: &'static str,
) -> Result<Level, Flaw> {
    level_with(solids, places, frame, usual_class, |solids| solids)
}

pub(super) fn level_with<C: Collision + 'static>(
    mut solids: Vec<Solid>,
    places: Vec<Place>,
    frame: Frame,
    usual_class: &'static str,
    collision: impl FnOnce(Solids) -> C,
) -> Result<Level, Flaw> {
    if let Some(far) =
        solids.iter().map(Solid::bounds).find(|bounds| !is_usable(bounds.min) || !is_usable(bounds.max))
    {
        return Err(Flaw::whole(format!(
            "a part of the level reaches from {} to {}, which is not within ±1e9",
            frame.show(far.min),
            frame.show(far.max)
        )));
    }
    let [ladders, waters] =
        [Contents::LADDER, Contents::WATER].map(|contents| boxes_round(&solids, contents));
    solids.iter_mut().for_each(|solid| solid.contents -= Contents::LADDER);
    solids.retain(|solid| !solid.contents.is_empty());
    if solids.is_empty() {
        return Err(Flaw::whole(
            "the level has nothing solid in it: no faces, or only ones that are ignored",
        ));
    }
    let (fixtures, places) = (Fixtures { ladders, waters, ..Fixtures::default() }, with_unique_names(places));
    Ok(Level { frame, places, fixtures, ..Level::new(collision(Solids::new(solids)), usual_class) })
}

/// One box round each group of solids that have some contents, and touch.
fn boxes_round(solids: &[Solid], contents: Contents) -> Vec<Aabb> {
    let mut boxes: Vec<Aabb> = Vec::new();
    for solid in solids.iter().filter(|solid| solid.contents.contains(contents)) {
        // A solid ladder is climbed from outside.
        let own = solid.bounds();
        let own = own.grown(Vec3::new(1.0, 1.0, 0.0) * own.size().truncate().max_element() / 16.0);
        let touching: Vec<_> = boxes.extract_if(.., |other| other.touches(own)).collect();
        boxes.push(touching.into_iter().fold(own, Aabb::union));
    }
    boxes
}
