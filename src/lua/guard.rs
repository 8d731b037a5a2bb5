//! The budget that a task has between waits.
//!
//! A count hook charges the running task. Once the task is doomed, the hook raises an error at
//! every instruction, so no `pcall` or `__close` can carry on. The hook is written against Lua's C
//! API because raising an error through mlua's would run `__close` handlers with hooks turned off.

use std::cell::RefCell;
use std::ffi::{CStr, c_int};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mlua::{Thread, ffi};

/// Instructions between calls of the hook.
const STRIDE: u64 = 1000;
/// A task and all that it starts may together run this many budgets before time moves on.
const FAMILY: u64 = 10;
/// A loop of slow calls runs few instructions, so real time is limited too. No one stride counts
/// for more than a second, so that a single long call does no harm.
const MAX_TIME: Duration = Duration::from_secs(20);
const MAX_TIME_A_STRIDE: Duration = Duration::from_secs(1);

/// Ctrl-C stops only a task that has held the world up for this long, and no bystander.
const HOLD_UP: Duration = Duration::from_millis(250);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Instructions,
    Time,
    Memory,
    Interrupt,
}

#[derive(Debug)]
pub struct Doom {
    pub cause: Cause,
    pub traceback: String,
}

/// One task's run from a resume to its next wait.
struct Slice {
    left: u64,
    doom: Option<Doom>,
    started: Instant,
    in_children: Duration,
}

/// What all the slices that are running, one inside another, share.
struct Meter {
    slices: Vec<Slice>,
    family_left: u64,
    slow: Duration,
    last_stride: Instant,
}

thread_local! {
    static METER: RefCell<Meter> =
        RefCell::new(Meter { slices: Vec::new(), family_left: 0, slow: Duration::ZERO, last_stride: Instant::now() });
}

/// Runs `action` with a fresh budget. Also gives what doomed it, and the time that was its own.
pub fn metered<T>(budget: u64, action: impl FnOnce() -> T) -> (T, Option<Doom>, Duration) {
    let started = Instant::now();
    METER.with_borrow_mut(|meter| {
        if meter.slices.is_empty() {
            INTERRUPTED.store(false, Ordering::Relaxed);
            (meter.family_left, meter.slow, meter.last_stride) =
                (budget.saturating_mul(FAMILY), Duration::ZERO, started);
        }
        meter.slices.push(Slice { left: budget, doom: None, started, in_children: Duration::ZERO });
    });
    let outcome = action();
    METER.with_borrow_mut(|meter| {
        let Some(slice) = meter.slices.pop() else { return (outcome, None, Duration::ZERO) };
        let elapsed = slice.started.elapsed();
        if let Some(parent) = meter.slices.last_mut() {
            parent.in_children += elapsed;
        }
        (outcome, slice.doom, elapsed.saturating_sub(slice.in_children))
    })
}

/// Charges the running task, and says whether it is doomed.
pub fn charge(instructions: u64) -> bool {
    METER.with_borrow_mut(|meter| {
        let Some(slice) = meter.slices.last_mut() else { return false };
        slice.left = slice.left.saturating_sub(instructions);
        meter.family_left = meter.family_left.saturating_sub(instructions);
        let causes = [
            (slice.left == 0 || meter.family_left == 0, Cause::Instructions),
            (meter.slow > MAX_TIME, Cause::Time),
            (meter.slow > HOLD_UP && INTERRUPTED.load(Ordering::Relaxed), Cause::Interrupt),
        ];
        if let Some((_, cause)) = causes.into_iter().find(|&(holds, _)| holds) {
            slice.doom.get_or_insert(Doom { cause, traceback: String::new() });
        }
        slice.doom.is_some()
    })
}

/// Stops whatever is keeping Lua busy. Any thread may call it.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

/// What the running task may still spend.
pub fn remaining() -> u64 {
    METER.with_borrow(|meter| meter.slices.last().map_or(u64::MAX, |slice| slice.left))
}

pub fn condemn(cause: Cause) {
    METER.with_borrow_mut(|meter| {
        meter
            .slices
            .last_mut()
            .map(|slice| slice.doom.get_or_insert(Doom { cause, traceback: String::new() }));
    });
}

/// Puts a thread under the budget. The coroutines that it makes inherit that.
pub fn watch(thread: &Thread) {
    set_stride(thread, STRIDE);
}

/// Stops a thread of a doomed task at its next instruction.
pub fn halt(thread: &Thread) {
    set_stride(thread, 1);
}

fn set_stride(thread: &Thread, stride: u64) {
    // SAFETY: the handle keeps the thread alive, and a hook may be set at any time.
    unsafe { ffi::lua_sethook(thread.state(), Some(hook), ffi::LUA_MASKCOUNT, stride as c_int) };
}

fn with_doom<T>(action: impl FnOnce(&mut Doom) -> T) -> Option<T> {
    METER.with_borrow_mut(|meter| meter.slices.last_mut()?.doom.as_mut().map(action))
}

unsafe extern "C-unwind" fn hook(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    METER.with_borrow_mut(|meter| {
        let before = std::mem::replace(&mut meter.last_stride, Instant::now());
        meter.slow += (meter.last_stride - before).min(MAX_TIME_A_STRIDE);
    });
    if !charge(STRIDE) {
        return;
    }
    // SAFETY: Lua gives a hook room on the stack, and lets it raise an error. Nothing that needs
    // dropping is alive during the calls that may jump out.
    unsafe {
        ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, 1);
        if with_doom(|doom| doom.traceback.is_empty()) == Some(true) {
            ffi::luaL_traceback(state, state, std::ptr::null(), 0);
            let traceback = CStr::from_ptr(ffi::lua_tostring(state, -1));
            with_doom(|doom| doom.traceback = traceback.to_string_lossy().into());
        }
        ffi::lua_pushstring(state, c"the task was stopped".as_ptr());
        ffi::lua_error(state)
    }
}
