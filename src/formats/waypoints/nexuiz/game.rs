//! The two games, and the conventions of their files.

/// A point in the files is this far above the feet.
pub const ORIGIN_HEIGHT: f64 = 24.0;
/// Xonotic's box round a trigger has its center this much lower than the trigger's.
pub const BOX_DROP: f64 = 10.5;
/// What each link file adds to the name of the waypoint file.
pub const LINK_FILES: [&str; 2] = [".cache", ".hardwired"];

#[derive(Clone, Copy, PartialEq)]
pub enum Game {
    Nexuiz,
    Xonotic,
}

impl Game {
    /// Also the name of the game's class.
    pub fn name(self) -> &'static str {
        if self == Self::Nexuiz { "nexuiz" } else { "xonotic" }
    }
}
