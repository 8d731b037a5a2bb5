//! Routes, and the lack of them, in words. No query calls these: words are made only when somebody asks.

pub mod bot;
pub mod costs;
mod floor;
pub mod graph_only;
pub mod path;
pub mod route;
pub mod through;
