//! The `.waypoints` files of Nexuiz and Xonotic, with their link files.
//!
//! [`GameWaypoints`] reads the files. [`export()`] writes them, laid out to suit the game's own bots.

mod export;
mod game;
mod game_bot;
mod import;
mod layout;
mod linking;
mod made_by_game;
mod thinning;

pub use export::{export, export_points};
pub use game::{Game, LINK_FILES};
pub use import::GameWaypoints;
