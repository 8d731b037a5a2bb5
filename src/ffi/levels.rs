//! Opening and closing a world, and giving it levels.

use std::ffi::c_char;
use std::path::PathBuf;
use std::ptr::null_mut;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::{self, invalid};
use super::handles::{self, typed_call, waypost_world};
use super::replies::{catch_panic, guard};
use crate::api::{NextLevel, Options, World};
use crate::app::Sources;
use crate::app::commands::checks::Point;
use crate::formats::text::whole_number;
use crate::protocol::{FAILED, RpcError};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OpenOptions {
    class: Option<String>,
    config: Option<PathBuf>,
    waypoints: Option<PathBuf>,
    script: Option<PathBuf>,
    seed: Option<Seed>,
    frozen: Option<bool>,
    project: Option<PathBuf>,
    trace: Option<PathBuf>,
    lazy: Option<bool>,
    args: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
struct Seed(#[serde(deserialize_with = "whole_number")] u64);

impl From<OpenOptions> for Options {
    fn from(given: OpenOptions) -> Self {
        let OpenOptions { class, config, waypoints, script, seed, frozen, project, trace, lazy, args } =
            given;
        let (seed, is_frozen) = (seed.map_or(0, |seed| seed.0), frozen.unwrap_or(false));
        let mut options = Self::default().watch();
        options.sources =
            Sources { class, config, waypoints, project, seed, is_frozen, ..Sources::default() };
        options.script = script;
        options.trace = trace;
        options.is_lazy = lazy.unwrap_or(false);
        options.args = args.into_iter().flatten().collect();
        options
    }
}

/// The library's version, such as "0.2.0". Do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn waypost_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Sets how many threads the worlds share for their work. It has to come before the first world is opened.
/// By default there is one for each core.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_set_thread_count(count: i32, error: *mut *mut c_char) -> bool {
    let body = || {
        let count = usize::try_from(count).ok().filter(|count| (1..=256).contains(count));
        let count = count.ok_or_else(|| invalid("`count` must be from 1 to 256".into()))?;
        let built = rayon::ThreadPoolBuilder::new().num_threads(count).build_global();
        built.map(|()| true).map_err(|_| RpcError::new(FAILED, "the threads have been started already"))
    };
    // SAFETY: by the header's rules.
    unsafe { guard(error, false, body) }
}

/// Opens a level's file, and builds all that its bots will need. Returns null on an error.
///
/// The options, each of which may be left out:
///   class      The body, such as "human"
///   config     A file of settings
///   waypoints  The graph's file. With none, bots go by the navmesh
///   script     A Lua file. It starts with the first call other than waypost_add_function
///   args       An object, which is the script's sim.args
///   seed       Of everything random
///   frozen     True in a game that is shipped: no file is watched or written, and there is no prompt or viewer
///   project    A folder that supplies config/waypost.toml, waypoints/LEVEL.toml and Lua modules
///   trace      A file in which to record the run
///   lazy       True to build each part only when it is first needed
///
/// No other files are read but those that these lead to. Unless the world is frozen, they are reloaded as they are saved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_open(
    level: *const c_char,
    options_json: *const c_char,
    error: *mut *mut c_char,
) -> *mut waypost_world {
    // SAFETY: by the header's rules.
    unsafe {
        guard(error, null_mut(), || {
            let level = arguments::text("level", level)?;
            let options: OpenOptions = arguments::options(options_json)?;
            handles::open(options.into(), |options| World::open(level, options))
        })
    }
}

/// As waypost_open, on a level of solid triangles, which are copied. `name` stands for the level's file name.
///
/// `vertices` has x, y and z for each of `vertex_count` vertices. Y is up, unless the config says otherwise.
/// `indices` has three for each of `triangle_count` triangles, which go anticlockwise as seen from outside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_open_triangles(
    name: *const c_char,
    vertices: *const f32,
    vertex_count: i32,
    indices: *const u32,
    triangle_count: i32,
    options_json: *const c_char,
    error: *mut *mut c_char,
) -> *mut waypost_world {
    // SAFETY: by the header's rules.
    unsafe {
        guard(error, null_mut(), || {
            let name = arguments::text("name", name)?;
            let triangles = triangles(vertices, vertex_count, indices, triangle_count)?;
            let options: OpenOptions = arguments::options(options_json)?;
            handles::open(options.into(), |options| World::from_triangles(name, &triangles, options))
        })
    }
}

/// As the method "load_level", with triangles as for waypost_open_triangles. The options are `waypoints` and `class`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_load_triangles(
    world: *mut waypost_world,
    name: *const c_char,
    vertices: *const f32,
    vertex_count: i32,
    indices: *const u32,
    triangle_count: i32,
    options_json: *const c_char,
    error: *mut *mut c_char,
) -> bool {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct LevelOptions {
        waypoints: Option<PathBuf>,
        class: Option<String>,
    }
    // SAFETY: by the header's rules.
    unsafe {
        typed_call(world, error, false, |opened| {
            let name = arguments::text("name", name)?;
            let triangles = triangles(vertices, vertex_count, indices, triangle_count)?;
            let LevelOptions { waypoints, class } = arguments::options(options_json)?;
            opened.world.load_level(NextLevel {
                waypoints,
                class,
                ..NextLevel::triangles(name, &triangles)
            })?;
            opened.world.start()?;
            Ok(true)
        })
    }
}

/// Closes a world, once any other thread's call of it has returned. A recording that is under way is saved.
/// A pointer that is not an open world is passed over.
#[unsafe(no_mangle)]
pub extern "C" fn waypost_close(world: *mut waypost_world) {
    _ = catch_panic(|| {
        handles::close(world);
        Ok(())
    });
}

unsafe fn triangles(
    vertices: *const f32,
    vertex_count: i32,
    indices: *const u32,
    triangle_count: i32,
) -> Result<Vec<[Point; 3]>, RpcError> {
    // SAFETY: the caller gives three numbers for each vertex, and three for each triangle.
    let (vertices, indices) = unsafe {
        (
            arguments::array("vertices", vertices.cast::<[f32; 3]>(), vertex_count)?,
            arguments::array("indices", indices.cast::<[u32; 3]>(), triangle_count)?,
        )
    };
    let triangle =
        |(number, corners): (usize, &[u32; 3])| match corners.map(|index| vertices.get(index as usize)) {
            [Some(a), Some(b), Some(c)] => Ok([a, b, c].map(|vertex| vertex.map(f64::from))),
            _ => Err(invalid(format!(
                "triangle {number} has the indices {corners:?}, but there are {vertex_count} vertices"
            ))),
        };
    indices.iter().enumerate().map(triangle).collect()
}
