//! The keys at the top of a waypoint file, which say what its graph is for.

use serde::Deserialize;

use crate::body::Class;
use crate::geometry::Frame;

/// Version 2 only adds keys, so one reader serves both.
pub const VERSION: u32 = 2;

/// What a graph is for.
pub struct Header<'a> {
    pub frame: Frame,
    pub class: &'a Class,
    pub level: Option<LevelLine>,
    /// `None` if there was no level to prove the links by.
    pub fingerprint: Option<u64>,
}

impl<'a> Header<'a> {
    pub fn without_level(frame: Frame, class: &'a Class) -> Self {
        Self { frame, class, level: None, fingerprint: None }
    }
}

/// The level that a graph is for.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LevelLine {
    /// Relative to the waypoint file's folder. A level that a game hands over as triangles has none.
    pub path: Option<String>,
    /// A hash of the level's collision and fixtures, by which the level is known after its file has moved.
    pub hash: Option<String>,
}

pub fn hash_text(hash: u64) -> String {
    format!("{hash:016x}")
}
