//! A typed tick through the C API, beside the same from Rust.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use waypost::{Body, NewBot, Options, Point, World};

use super::serving::{DT, TICKS, bot_trip, rehearse};
use super::timing::{Row, compare};

const HAS_VELOCITY: u32 = 1;

#[repr(C)]
#[derive(Clone, Copy)]
struct Vector(Point);

#[repr(C)]
struct CBody {
    id: u64,
    pos: Point,
    velocity: Point,
    facing: Point,
    flags: u32,
}

/// As large as a `waypost_intent`, whose velocity follows its id.
type CIntent = [f64; 14];
type Error = *mut *mut c_char;

unsafe extern "C" {
    fn waypost_open(level: *const c_char, options: *const c_char, error: Error) -> *mut c_void;
    fn waypost_close(world: *mut c_void);
    fn waypost_add_bot(world: *mut c_void, pos: Vector, options: *const c_char, error: Error) -> u64;
    fn waypost_head_for(
        world: *mut c_void,
        bot: u64,
        goal: Vector,
        options: *const c_char,
        error: Error,
    ) -> bool;
    fn waypost_tick(
        world: *mut c_void,
        seconds: f64,
        bodies: *const CBody,
        body_count: i32,
        fixtures: *const c_void,
        fixture_count: i32,
        intents: *mut CIntent,
        capacity: i32,
        error: Error,
    ) -> i32;
}

/// Both worlds have the default options, so only C's watches its files.
pub fn ticks(map: &Path, count: u32) -> Row {
    let level = CString::new(map.to_str().unwrap()).unwrap();
    // SAFETY: here and below, by the rules in `waypost.h`.
    let handle = unsafe { waypost_open(level.as_ptr(), null(), null_mut()) };
    let [mut world, mut rehearsal] = [(); 2].map(|()| World::open(map, Options::default()).unwrap());
    let spawn = |index| {
        let [pos, goal] = bot_trip(index);
        let [id, _] = [&mut world, &mut rehearsal].map(|world| {
            let id = world.add_bot(NewBot::at(pos)).unwrap();
            world.head_for(id, Some(goal)).map(|()| id).unwrap()
        });
        unsafe {
            let bot = waypost_add_bot(handle, Vector(pos), null(), null_mut());
            assert!(waypost_head_for(handle, bot, Vector(goal), null(), null_mut()));
        }
        Body::new(id, pos)
    };
    let bodies = (0..count).map(spawn).collect();
    let frames = rehearse(rehearsal, bodies);
    let for_c = |&Body { id, pos, velocity, .. }: &Body| CBody {
        id: id.0,
        pos,
        velocity: velocity.unwrap_or_default(),
        facing: [0.0; 3],
        flags: if velocity.is_some() { HAS_VELOCITY } else { 0 },
    };
    let c_frames: Vec<Vec<_>> = frames.iter().map(|frame| frame.iter().map(for_c).collect()).collect();
    let (mut frames, mut c_frames) = (frames.chunks(TICKS), c_frames.chunks(TICKS));
    let (mut intents, mut last_velocity, count) = (vec![[0.0; 14]; count as usize], [0.0; 3], count as i32);
    let from_c = || {
        for frame in c_frames.next().unwrap() {
            let room = intents.as_mut_ptr();
            assert_eq!(
                unsafe {
                    waypost_tick(handle, DT, frame.as_ptr(), count, null(), 0, room, count, null_mut())
                },
                count
            );
        }
    };
    let from_rust = || {
        for frame in frames.next().unwrap() {
            last_velocity = world.tick(DT, frame).unwrap()[0].velocity;
        }
    };
    let row =
        compare(&format!("A typed tick of {count} bots, from C"), TICKS, from_c, "From Rust", from_rust);
    assert_eq!(intents[0][1..4], last_velocity);
    unsafe { waypost_close(handle) };
    row
}
