//! Paths over one class's grid: long ones by jump point search, and exact short ones from corner to corner.
//!
//! Start at [`Grid::path`] and [`Grid::pov`]. The files form layers, each using only those before it:
//! `zones`; `path`; `square`, `leaps` and `landmarks`; `jump_point_search`; `class_grid`; `ends`, `windows` and
//! `window_checks`; `goal` and `smoothing`; `long_path`; `pov` and `free_spot`.

mod class_grid;
mod ends;
mod free_spot;
mod goal;
mod jump_point_search;
mod landmarks;
mod leaps;
mod long_path;
mod path;
mod pov;
mod smoothing;
mod square;
#[cfg(test)]
mod tests;
mod window_checks;
mod windows;
pub mod zones;

pub use class_grid::{CostedGrid, Grid, GridPin};
pub use ends::PathEnd;
pub use goal::{Approach, PathGoal};
pub use long_path::PathOptions;
pub use path::{Path, PathError, ZonedPos};
pub use pov::PovOptions;
pub use smoothing::smooth_path;
pub use square::Square;
pub use windows::{WindowCache, is_one_window, windows_round};
