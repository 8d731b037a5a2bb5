//! File formats: bytes in, core types out. Nothing here opens a file.
//!
//! Start at [`levels::read_level`], [`waypoints`], [`config::Config::read`] or [`walk`].

pub mod config;
#[cfg(feature = "bench")]
pub mod exercise;
mod flaw;
mod json;
pub mod levels;
pub mod limits;
pub mod text;
pub mod walk;
pub mod waypoints;

pub use flaw::{Flaw, suggestion};
