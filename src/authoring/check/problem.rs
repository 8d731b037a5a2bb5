//! What a check can find wrong.

use crate::geometry::Vec3;

/// Errors come first, up to `SpawnCutOff`. The rest are warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    OtherLevel,
    Empty,
    OffFloor,
    BrokenLink,
    Island,
    SpawnCutOff,
    FileFault,
    Trap,
    OutOfReach,
    Fixture,
    Uncovered,
    MissingLink,
    Stretch,
    Trip,
}

impl ProblemKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::OtherLevel => "other_level",
            Self::Empty => "empty",
            Self::OffFloor => "off_floor",
            Self::BrokenLink => "broken_link",
            Self::Island => "island",
            Self::SpawnCutOff => "spawn_cut_off",
            Self::FileFault => "file_flaw",
            Self::Trap => "trap",
            Self::OutOfReach => "out_of_reach",
            Self::Fixture => "fixture",
            Self::Uncovered => "uncovered",
            Self::MissingLink => "missing_link",
            Self::Stretch => "stretch",
            Self::Trip => "trip",
        }
    }

    pub fn is_error(self) -> bool {
        self <= Self::SpawnCutOff
    }

    pub fn severity(self) -> &'static str {
        if self.is_error() { "error" } else { "warning" }
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
    pub pos: Vec3,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub total: usize,
    pub succeeded: usize,
}
