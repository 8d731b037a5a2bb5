//! Godot's import hints, which are suffixes of a node's or a mesh's name.

/// What a name's ending tells Godot's importer.
#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    Collides,
    CollidesInvisibly,
    /// The node is something other than level geometry. Its children still count.
    NotGeometry,
    NotImported,
}

const HINTS: [(&str, Hint); 7] = [
    ("col", Hint::Collides),
    ("convcol", Hint::Collides),
    ("colonly", Hint::CollidesInvisibly),
    ("convcolonly", Hint::CollidesInvisibly),
    ("navmesh", Hint::NotGeometry),
    ("occonly", Hint::NotGeometry),
    ("noimp", Hint::NotImported),
];

pub fn hint(name: &str) -> Option<Hint> {
    // Blender numbers copies after the suffix, as in `Wall-col.001`.
    let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || " ._".contains(letter));
    let (_, suffix) = name.rsplit_once(['-', '_', '$'])?;
    HINTS.iter().find(|(known, _)| suffix.eq_ignore_ascii_case(known)).map(|&(_, hint)| hint)
}
