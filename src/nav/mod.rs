//! Where a class can be, and the paths over that ground that need no waypoints. Start at [`Nav`].

pub mod access;
pub mod costs;
pub mod flow;
mod footing;
pub mod grid;
pub mod mesh;
pub mod navcells;
pub mod once;
pub mod open_list;
pub mod pool;
pub mod progress;
pub mod spot_search;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod tile_table;

use std::mem::swap;
use std::ops::Range;
use std::sync::OnceLock;

use crate::body::{Class, Move, Physics};
use crate::geometry::{Footprint, Vec2, Vec3, horizontal_distance};
use crate::level::Obstruction;
use costs::{CostFilter, Costs};
use flow::{Flow, Goals};
use grid::zones::{Window, too_large};
use grid::{
    CostedGrid, Grid, Path, PathError, PathGoal, PathOptions, PovOptions, Square, WindowCache, ZonedPos,
};
use grid::{is_one_window, windows_round};
use mesh::{MeshOptions, NavMesh, bounds_of_legs};
use navcells::{Navcells, TooLargeError};
use once::get_or_build;
use progress::ProgressCallback;

/// In body widths, how far from a goal [`Nav::last_stretch`] starts.
const STRETCH_WIDTHS: f64 = 16.0;
const MAX_LOCAL_CELLS: usize = 512 * 512;

/// That there is no path is an answer. That finding out would take too many cells is a refusal.
pub type GridAnswer<T> = Result<Result<T, PathError>, TooLargeError>;

/// One class's navcells, navmesh, grid and flow fields.
pub struct Nav {
    pub navcells: Navcells,
    pub mesh: NavMesh,
    pub flow: Flow,
    /// The most columns that one grid may have.
    pub max_cells: usize,
    /// Built when first needed, since that reads the whole level.
    grid: OnceLock<Grid>,
    windows: WindowCache,
}

impl Nav {
    pub fn new(navcells: Navcells, max_cells: usize, flow_cache_bytes: usize) -> Self {
        Self {
            mesh: NavMesh::new(navcells.clone()),
            navcells,
            flow: Flow::new(flow_cache_bytes),
            max_cells,
            grid: OnceLock::new(),
            windows: WindowCache::default(),
        }
    }

    pub fn physics(&self) -> &Physics {
        &self.navcells.physics
    }

    pub fn class(&self) -> &Class {
        &self.navcells.physics.class
    }

    /// The whole grid, which is built now if it has not been. [`Self::ask_grid`] builds only what it needs.
    pub fn grid(&self) -> Result<&Grid, TooLargeError> {
        if self.built_grid().is_none() && self.navcells.floors.cells.count() > self.max_cells {
            return Err(too_large(&self.navcells, self.max_cells));
        }
        Ok(get_or_build(&self.grid, || Grid::new(self.navcells.clone(), Window::WHOLE)))
    }

    pub fn built_grid(&self) -> Option<&Grid> {
        self.grid.get()
    }

    /// Builds now all that queries would build when they first need it, so that none is slow in a game's frame. No
    /// answer depends on this.
    pub fn prepare(&self, progress: ProgressCallback) {
        if self.mesh.prepare(progress).is_continue()
            && self.is_one_window()
            && let Ok(grid) = self.grid()
        {
            grid.prepare();
            self.flow.prepare(&grid.costed(Costs::new(self.physics(), &CostFilter::PAINT)).zones);
        }
    }

    /// Takes over what was built for the same class on a bare copy of the level, and gives back what that replaces.
    /// No answer changes, and no polygon's id.
    pub fn adopt(&mut self, mut built: Self) -> Self {
        let level = self.physics().level.clone();
        built.mesh.network.move_to(&level);
        if let Some(grid) = built.grid.get_mut() {
            grid.move_to(&level);
        }
        built.navcells.physics.level = level.clone();
        for obstruction in level.obstructions_and_paints() {
            built.obstruction_changed(&obstruction);
        }
        swap(&mut self.navcells, &mut built.navcells);
        self.mesh.swap_prepared(&mut built.mesh);
        if self.built_grid().is_none() && self.is_one_window() {
            swap(&mut self.grid, &mut built.grid);
            self.flow.cache_mut().swap_sectors(built.flow.cache_mut());
        }
        built
    }

    /// The lowest and highest ground under a footprint that is put down from `height`.
    pub fn ground_heights(&self, footprint: &Footprint, height: f64) -> Range<f64> {
        footing::ground_heights(self.mesh.tiles(), &self.navcells.floors.cells, footprint, height)
    }

    /// Updates the polygons and the cells under an obstruction or a paint that has been added or removed.
    pub fn obstruction_changed(&mut self, changed: &Obstruction) {
        let is_solid = changed.paint.is_none();
        if is_solid {
            self.mesh.obstruction_changed(changed);
        }
        for grid in self.grid.get_mut().into_iter().chain(self.windows.iter_mut()) {
            if is_solid {
                grid.obstruction_changed(changed);
            }
            self.flow.cache_mut().invalidate(&grid.zones, grid.zones.affected_columns(changed));
        }
    }
}

/// Questions for the grid and the flow fields, each asked of no more of the level than its answer needs.
impl Nav {
    pub fn grid_path(&self, from: ZonedPos, goal: &PathGoal, options: &PathOptions) -> GridAnswer<Path> {
        self.ask_grid(from.pos, &goal.bounds(), |grid| {
            self.unless_avoided(grid.path(from, goal, options)?, options)
        })
    }

    /// Refuses a path that passes an avoided spot; or with `nearest`, ends it before that.
    fn unless_avoided(&self, mut path: Path, options: &PathOptions) -> Result<Path, PathError> {
        let costs = options.costs.filter(|costs| costs.avoided.is_some());
        match costs.and_then(|costs| self.mesh.tiles().first_avoided(costs, &path.legs().collect::<Vec<_>>()))
        {
            Some(index) if options.nearest => {
                path.points.truncate(index + 1);
                path.moves.truncate(index);
                Ok(Path { shortfall: Some(PathError::Avoided), ..path })
            }
            Some(_) => Err(PathError::Avoided),
            None => Ok(path),
        }
    }

    /// As [`Self::grid_path`], but on a large 3D level it gives up before it would build much.
    pub fn local_path(&self, from: ZonedPos, goal: &PathGoal, options: &PathOptions) -> Option<Path> {
        let max_cells =
            if self.suits_fields() { self.max_cells } else { self.max_cells.min(MAX_LOCAL_CELLS) };
        self.ask_windows(from.pos, &goal.bounds(), max_cells, |grid| {
            self.unless_avoided(grid.path(from, goal, options)?, options)
        })
        .ok()?
        .ok()
    }

    /// The end of a grid path to a goal. On a large level the navmesh leads to near the goal, so the grid is built only there.
    pub fn last_stretch(
        &self,
        mut from: ZonedPos,
        goal: &PathGoal,
        options: &PathOptions,
    ) -> GridAnswer<Path> {
        let nearest = MeshOptions { nearest: true, costs: options.costs, ..MeshOptions::ANY_MOVE };
        if !self.is_one_window()
            && !self.physics().level.has_one_floor()
            && let Ok(way) = self.mesh.path(from.pos, goal.pos(), &nearest)
        {
            let [min, max] = goal.bounds();
            let stride = STRETCH_WIDTHS * self.class().size();
            let is_far = |pos: Vec3| pos.truncate().distance(pos.truncate().clamp(min, max)) > stride;
            for leg in &way.legs {
                while is_far(from.pos) && from.pos != leg.to {
                    let ahead = self.mesh.walk_towards(from.pos, from.pos.move_towards(leg.to, stride / 2.0));
                    let is_last =
                        from.pos.distance(leg.to) <= stride || ahead.distance(from.pos) < stride / 4.0;
                    from = if is_last || leg.movement != Move::Walk { leg.to } else { ahead }.into();
                }
            }
        }
        self.grid_path(from, goal, options)
    }

    /// Where the shortest path is not the cheapest, this is the grid's path round the same bots.
    pub fn pov_path(
        &self,
        from: ZonedPos,
        goal: &PathGoal,
        options: &PovOptions,
        costs: &Costs,
    ) -> GridAnswer<Path> {
        let shortest = self.ask_grid(from.pos, &goal.bounds(), |grid| grid.pov(from, goal, options))?;
        let legs: Vec<_> = shortest.iter().filter(|_| !costs.is_plain()).flat_map(Path::legs).collect();
        let local = costs.near(bounds_of_legs(&legs));
        if legs.is_empty()
            || costs.min_rate() >= 1.0 && legs.iter().all(|leg| self.mesh.tiles().excess(&local, leg) == 0.0)
        {
            return Ok(shortest);
        }
        let on_grid = PathOptions { squares: options.squares, costs: Some(costs), ..PathOptions::default() };
        let is_in_range = |path: &Path| {
            path.points.iter().all(|point| horizontal_distance(point.pos, from.pos) <= options.range)
        };
        Ok(match self.grid_path(from, goal, &on_grid)? {
            Ok(path) if is_in_range(&path) => Ok(path),
            Err(PathError::Avoided) => Err(PathError::Avoided),
            _ => shortest.and_then(|path| self.unless_avoided(path, &on_grid)),
        })
    }

    pub fn flow_path(&self, from: ZonedPos, goals: &Goals, costs: &Costs) -> GridAnswer<Path> {
        let options = PathOptions { costs: Some(costs), ..PathOptions::default() };
        self.ask_field(from.pos, goals, costs, |grid| {
            self.unless_avoided(self.flow.path(grid, goals, from)?, &options)
        })
    }

    /// As [`Self::ask_grid`], for a question to a flow field.
    pub fn ask_field<T>(
        &self,
        pos: Vec3,
        goals: &Goals,
        costs: &Costs,
        question: impl Fn(&CostedGrid) -> Result<T, PathError>,
    ) -> GridAnswer<T> {
        self.ask_grid(pos, &goals.bounds, |grid| question(&grid.costed(costs.stepped())))
    }

    pub fn free_spot(&self, near: ZonedPos, range: f64, squares: &[Square]) -> GridAnswer<ZonedPos> {
        self.ask_grid(near.pos, &[], |grid| grid.free_spot(near, range, squares))
    }

    /// Asks ever larger grids round a position and some other points, until one gives an answer other than
    /// [`PathError::PastWindow`].
    pub fn ask_grid<T>(
        &self,
        pos: Vec3,
        others: &[Vec2],
        question: impl Fn(&Grid) -> Result<T, PathError>,
    ) -> GridAnswer<T> {
        self.ask_windows(pos, others, self.max_cells, question)
    }

    fn ask_windows<T>(
        &self,
        pos: Vec3,
        others: &[Vec2],
        max_cells: usize,
        question: impl Fn(&Grid) -> Result<T, PathError>,
    ) -> GridAnswer<T> {
        if self.is_one_window() {
            return self.grid().map(question);
        }
        let bounds = others.iter().fold([pos.truncate(); 2], |[low, high], &at| [low.min(at), high.max(at)]);
        for window in windows_round(&self.navcells, bounds, max_cells) {
            let answer =
                if window.is_whole() { question(self.grid()?) } else { self.in_window(window, &question) };
            if !matches!(answer, Err(PathError::PastWindow)) {
                return Ok(answer);
            }
        }
        let TooLargeError(advice) = too_large(&self.navcells, self.max_cells);
        Err(TooLargeError(format!("the search needs more navcells than `grid.most_cells`; {advice}")))
    }

    /// False on a large 3D level, where a field's window takes seconds to build and the navmesh can stand in.
    pub fn suits_fields(&self) -> bool {
        self.is_one_window() || self.physics().level.has_one_floor() || self.mesh.check_size().is_err()
    }

    /// Whether every question goes to the whole grid.
    pub fn is_one_window(&self) -> bool {
        is_one_window(&self.navcells, self.max_cells)
    }

    /// Uses a window's grid, if it has been built and kept.
    #[inline]
    pub fn with_built_grid<T>(&self, window: Window, action: impl FnOnce(&Grid) -> T) -> Option<T> {
        let kept;
        let grid = if window.is_whole() {
            self.built_grid()?
        } else {
            kept = self.windows.peek(window)?;
            &kept
        };
        Some(action(grid))
    }

    fn in_window<T>(&self, window: Window, action: impl FnOnce(&Grid) -> T) -> T {
        if let Some(grid) = self.windows.get(window) {
            return action(&grid);
        }
        let grid = self.windows.insert(Grid::new(self.navcells.clone(), window));
        for dropped in self.windows.trim(self.max_cells) {
            self.flow.forget(dropped);
        }
        action(&grid)
    }
}
