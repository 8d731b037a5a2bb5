//! Keeps each class's graph and its waypoint file in step, so that nobody's work is lost.
//! `docs/saving.md` and `docs/files.md` say what a user can rely on.
//!
//! To open a graph, `locate` finds its file, `owner` says which level the file belongs to, and `parsed`
//! proves its links. From then on `file` merges others' changes and saves, and `store` keeps unsaved edits
//! in one of the `drafts`. `io` keeps the backups. Start at `file`.

mod drafts;
mod edit_tracker;
mod file;
mod io;
mod locate;
mod node_file;
mod owner;
mod parsed;
mod standalone;
mod store;

pub use drafts::DraftDeadline;
pub(super) use drafts::{DraftThrottle, find_orphans, may_have_drafts};
pub use file::OpenMode;
pub(super) use file::{GraphFile, SaveScope};
pub(super) use io::GraphIo;
pub(super) use locate::{Location, WantedClass};
pub(super) use owner::LevelId;
pub(super) use parsed::ParsedFile;
pub use standalone::StandaloneGraph;
pub(super) use store::GraphStore;
