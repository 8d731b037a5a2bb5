//! File formats: bytes in, core types out. Nothing here opens a file.
//!
//! Start at [`levels::read_level`], [`waypoints`], [`config::Config::read`] or [`walk`].

pub mod config;
mod error;
mod fixture_keys;
#[cfg(feature = "bench")]
pub mod fuzz;
mod json;
pub mod levels;
pub mod limits;
pub mod text;
pub mod trace;
pub mod walk;
pub mod waypoints;

pub use error::{ParseError, suggestion};
