//! The `.waypoints` files of Nexuiz and Xonotic, with their link files.
//!
//! [`GameWaypoints`] reads the files. [`export()`] writes them, laid out to suit the game's own bots.

mod export;
mod file_text;
mod flags;
mod game;
mod game_bot;
mod import;
mod layout;
mod linking;
mod lures;
mod thinning;
mod tracer;
mod trigger_exits;

pub use export::{Export, export, export_points};
pub use file_text::GameFiles;
pub use flags::FLAGS_PROP;
pub use game::{Game, LINK_FILES};
pub use import::GameWaypoints;
