//! Routes, and the lack of them, in words. No query calls these: words are made only when somebody asks.

mod barriers;
pub mod bot;
mod comparer;
mod costs;
mod floor;
pub mod graph_only;
pub mod path;
pub mod route;
pub mod through;

pub use comparer::Comparer;
pub use route::counted;
