//! What the config says about the named parts of a level, and making a level of the parts.

use wildmatch::WildMatch;

use super::Flaw;
use super::config::LevelSettings;
use crate::geometry::Frame;
use crate::level::{Contents, Level, Place, Solid, Solids, with_unique_names};

impl LevelSettings {
    /// The contents that the config gives to a part with these names, if it names it.
    pub(super) fn contents_of(&self, names: &[&str], usual: Contents) -> Option<Contents> {
        let listed = |patterns: &[String]| {
            patterns
                .iter()
                .map(|pattern| WildMatch::new_case_insensitive(pattern))
                .any(|pattern| names.iter().any(|name| pattern.matches(name)))
        };
        let rules = [
            (&self.ignored, Contents::empty()),
            (&self.harmful, (usual - Contents::HAZARD) | Contents::HARMFUL),
            (&self.see_through, Contents::SOLID),
            (&self.solid, Contents::WALL),
        ];
        rules.into_iter().find(|(patterns, _)| listed(patterns)).map(|(_, contents)| contents)
    }
}

pub(super) fn level_of(
    solids: Vec<Solid>,
    places: Vec<Place>,
    frame: Frame,
    usual_class: &'static str,
) -> Result<Level, Flaw> {
    if solids.is_empty() {
        return Err(Flaw::whole(
            "the level has nothing solid in it: no faces, or only ones that are ignored",
        ));
    }
    Ok(Level {
        collision: Box::new(Solids::new(solids)),
        frame,
        places: with_unique_names(places),
        usual_class,
        y_down: false,
    })
}
