//! The graphs of YaPB and of POD-Bot, which are bots for Counter-Strike.
//!
//! A [`NodeFile`] is what either program's file holds: `graph_file` and `pwf` have the bytes. `import` makes a graph of
//! one, and keeps in tags and props all that is needed to write it again. [`Export`] goes the other way, and
//! `layout/` has its stages.

mod export;
mod format;
mod graph_file;
mod import;
mod layout;
mod losses;
mod node;
mod pwf;
mod record;
mod ulz;

pub use export::{Export, ExportError, MapFile, Mark, seems_for_other_map};
pub use format::NodeFormat;
pub use node::{NodeFile, NodeFlags};
