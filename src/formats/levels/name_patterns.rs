//! Matching the names of a level's parts against the config's wildcard patterns.

use wildmatch::WildMatch;

use crate::formats::config::LevelSettings;
use crate::level::Contents;

impl LevelSettings {
    /// The contents that the config gives to a part with these names; `None` if no pattern matches them.
    /// `default` is what the part has without the config.
    pub(super) fn contents_of(&self, names: &[&str], default: Contents) -> Option<Contents> {
        let rules: [(&[String], _); 5] = [
            (&self.ignored, Contents::empty()),
            (&self.harmful, (default - Contents::HAZARD) | Contents::HARMFUL),
            (&self.ladders, Contents::LADDER),
            (&self.see_through, Contents::SOLID),
            (self.solid(), Contents::WALL),
        ];
        rules.into_iter().find(|(patterns, _)| matches_any(patterns, names)).map(|(_, contents)| contents)
    }
}

/// Whether any pattern matches any name, in either case.
pub fn matches_any(patterns: &[impl AsRef<str>], names: &[&str]) -> bool {
    let mut patterns = patterns.iter().map(|pattern| WildMatch::new_case_insensitive(pattern.as_ref()));
    patterns.any(|pattern| names.iter().any(|name| pattern.matches(name)))
}
