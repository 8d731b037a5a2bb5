//! The budget that a task has between waits.
//!
//! A count hook charges the running task. Once the task is over a limit, the hook raises an error at
//! every instruction, so no `pcall` or `__close` can carry on. The hook is written against Lua's C
//! API because raising an error through mlua's would run `__close` handlers with hooks turned off.

use std::cell::RefCell;
use std::ffi::{CStr, c_int};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mlua::{Thread, ffi};

use super::sampling::{self, FunctionSample};
use crate::formats::config::ScriptSettings;

/// Instructions between calls of the hook.
const HOOK_INTERVAL: u64 = 1000;
/// As a share of 2 to the 64.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
/// A task and all that it starts may together run this many budgets before time moves on.
const MAX_NESTED_BUDGETS: u64 = 10;
/// A loop of slow calls runs few instructions, so real time is limited too. No interval between hooks
/// counts for more than a second, so that a single long call does no harm.
const MAX_TIME: Duration = Duration::from_secs(20);
const MAX_TIME_PER_HOOK: Duration = Duration::from_secs(1);

/// Ctrl-C stops only a task that has blocked the world for this long, not any task that is running.
const MIN_TIME_TO_INTERRUPT: Duration = Duration::from_millis(250);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StopReason {
    Instructions,
    Time,
    Memory,
    Interrupt,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub instructions: u64,
    /// Bytes.
    pub memory: usize,
}

impl Limits {
    pub fn new(settings: &ScriptSettings) -> Self {
        Self { instructions: settings.budget.get(), memory: usize::from(settings.memory_mb.get()) << 20 }
    }

    pub fn describe(self, reason: StopReason) -> String {
        match reason {
            StopReason::Instructions => format!(
                "stopped for using its budget of {} instructions without waiting. Does a loop lack a wait()?",
                self.instructions
            ),
            StopReason::Interrupt => "stopped by Ctrl-C".into(),
            StopReason::Time => {
                "stopped for running too long without waiting. Does a loop lack a wait()?".into()
            }
            StopReason::Memory => {
                format!("stopped for taking the scripts past their memory limit of {} MB", self.memory >> 20)
            }
        }
    }
}

/// Why and where a task went over a limit.
#[derive(Debug)]
pub struct Overrun {
    pub reason: StopReason,
    pub traceback: String,
}

/// One task's run from a resume to its next wait.
struct Slice {
    left: u64,
    overrun: Option<Overrun>,
    /// Time spent in the slices nested in this one, less their planning.
    in_children: Duration,
    samples: Vec<FunctionSample>,
}

/// What a slice has used.
#[derive(Default)]
pub struct Metered {
    pub overrun: Option<Overrun>,
    /// Less that of nested slices, and of planning.
    pub time: Duration,
    pub samples: Vec<FunctionSample>,
}

/// What all the slices that are running, one inside another, share.
struct Meter {
    slices: Vec<Slice>,
    total_left: u64,
    time_used: Duration,
    /// The value of `time_used` when the task last said that it was getting on.
    time_at_progress: Duration,
    last_hook: Instant,
}

thread_local! {
    static METER: RefCell<Meter> =
        RefCell::new(Meter { slices: Vec::new(), total_left: 0, time_used: Duration::ZERO, time_at_progress: Duration::ZERO, last_hook: Instant::now() });
}

/// Runs `action` with a fresh budget. `planning_time` gives the real time that bots' plans have taken so far.
pub fn metered<T>(
    budget: u64,
    planning_time: impl Fn() -> Duration,
    action: impl FnOnce() -> T,
) -> (T, Metered) {
    let (started, planned_before) = (Instant::now(), planning_time());
    METER.with_borrow_mut(|meter| {
        if meter.slices.is_empty() {
            INTERRUPTED.store(false, Ordering::Relaxed);
            meter.total_left = budget.saturating_mul(MAX_NESTED_BUDGETS);
            (meter.time_used, meter.time_at_progress) = (Duration::ZERO, Duration::ZERO);
            meter.last_hook = started;
        }
        meter.slices.push(Slice {
            left: budget,
            overrun: None,
            in_children: Duration::ZERO,
            samples: Vec::new(),
        });
    });
    let outcome = action();
    METER.with_borrow_mut(|meter| {
        let Some(slice) = meter.slices.pop() else { return (outcome, Metered::default()) };
        let elapsed = started.elapsed().saturating_sub(planning_time() - planned_before);
        if let Some(parent) = meter.slices.last_mut() {
            parent.in_children += elapsed;
        }
        let Slice { overrun, in_children, samples, .. } = slice;
        (outcome, Metered { overrun, time: elapsed.saturating_sub(in_children), samples })
    })
}

/// Charges the running task, and returns whether it is over a limit.
pub fn charge(instructions: u64) -> bool {
    METER.with_borrow_mut(|meter| {
        let Some(slice) = meter.slices.last_mut() else { return false };
        slice.left = slice.left.saturating_sub(instructions);
        meter.total_left = meter.total_left.saturating_sub(instructions);
        let reason = if slice.left == 0 || meter.total_left == 0 {
            StopReason::Instructions
        } else if meter.time_used > meter.time_at_progress + MAX_TIME {
            StopReason::Time
        } else if meter.time_used > MIN_TIME_TO_INTERRUPT && INTERRUPTED.load(Ordering::Relaxed) {
            StopReason::Interrupt
        } else {
            return slice.overrun.is_some();
        };
        slice.overrun.get_or_insert(Overrun { reason, traceback: String::new() });
        true
    })
}

/// Starts the limit on real time afresh, so that long work does not fail for the machine being slow or busy.
pub fn note_progress() {
    METER.with_borrow_mut(|meter| meter.time_at_progress = meter.time_used);
}

/// Stops whatever is keeping Lua busy. Any thread may call it.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

/// The instructions that the running task may still spend.
pub fn remaining() -> u64 {
    METER.with_borrow(|meter| meter.slices.last().map_or(u64::MAX, |slice| slice.left))
}

pub fn mark_over_limit(reason: StopReason) {
    METER.with_borrow_mut(|meter| {
        if let Some(slice) = meter.slices.last_mut() {
            slice.overrun.get_or_insert(Overrun { reason, traceback: String::new() });
        }
    });
}

/// Puts a thread under the budget. The coroutines that it makes inherit that. The hook's first call comes after a count
/// that is scattered by the task's `number`, so that the profile samples short tasks too.
pub fn watch(thread: &Thread, number: u64) {
    set_hook(thread, HOOK_INTERVAL - (number.wrapping_mul(GOLDEN_RATIO) >> 32) % HOOK_INTERVAL);
}

/// Stops a thread at its next instruction, if its task is over a limit.
pub fn halt(thread: &Thread) {
    set_hook(thread, 1);
}

fn set_hook(thread: &Thread, interval: u64) {
    // SAFETY: the handle keeps the thread alive, and a hook may be set at any time.
    unsafe { ffi::lua_sethook(thread.state(), Some(hook), ffi::LUA_MASKCOUNT, interval as c_int) };
}

fn with_overrun<T>(action: impl FnOnce(&mut Overrun) -> T) -> Option<T> {
    METER.with_borrow_mut(|meter| meter.slices.last_mut()?.overrun.as_mut().map(action))
}

unsafe extern "C-unwind" fn hook(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: these only read the stack and set the hook, as a hook may.
    let (instructions, function) = unsafe {
        let instructions = ffi::lua_gethookcount(state) as u64;
        ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, HOOK_INTERVAL as c_int);
        (instructions, sampling::running_function(state))
    };
    METER.with_borrow_mut(|meter| {
        let before = std::mem::replace(&mut meter.last_hook, Instant::now());
        let time = meter.last_hook - before;
        meter.time_used += time.min(MAX_TIME_PER_HOOK);
        if let (Some(slice), Some(function)) = (meter.slices.last_mut(), function) {
            sampling::add(&mut slice.samples, function, time);
        }
    });
    if !charge(instructions) {
        return;
    }
    // SAFETY: Lua gives a hook room on the stack, and lets it raise an error. Nothing that needs
    // dropping is alive during the calls that may jump out.
    unsafe {
        ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, 1);
        if with_overrun(|overrun| overrun.traceback.is_empty()) == Some(true) {
            ffi::luaL_traceback(state, state, std::ptr::null(), 0);
            let traceback = CStr::from_ptr(ffi::lua_tostring(state, -1));
            with_overrun(|overrun| overrun.traceback = traceback.to_string_lossy().into());
        }
        ffi::lua_pushstring(state, c"the task was stopped".as_ptr());
        ffi::lua_error(state)
    }
}
