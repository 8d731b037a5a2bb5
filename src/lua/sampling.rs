//! Finding which of a script's functions is running, for the profile. The budget's hook takes the samples.

use std::ffi::{CStr, c_char};
use std::time::Duration;

use mlua::ffi;

use super::chunk::INTERNAL_CHUNK;

/// Calls in Waypost's own Lua nest no deeper than this.
const MAX_LEVELS: i32 = 8;
/// For one run of a task, so that finding a function among them stays quick.
const MAX_FUNCTIONS: usize = 256;

/// A function on Lua's stack. The strings are Lua's own, and last only while the hook runs.
pub struct RunningFunction<'a> {
    source: &'a CStr,
    line: u32,
    name: Option<&'a CStr>,
}

/// How often a function was found running, and the time since the sample before each.
pub struct FunctionSample {
    pub file: String,
    pub line: u32,
    pub name: Option<String>,
    pub count: u32,
    pub time: Duration,
    /// The address of the file's name in Lua, which is quicker to compare.
    source: *const c_char,
}

/// The innermost function that is a script's.
///
/// # Safety
/// `state` must be the thread that a hook was called for, and the result must not outlive that call.
pub unsafe fn running_function<'a>(state: *mut ffi::lua_State) -> Option<RunningFunction<'a>> {
    // SAFETY: Lua fills in the fields that are asked for, with strings that the running function keeps alive.
    unsafe {
        let mut frame: ffi::lua_Debug = std::mem::zeroed();
        for level in 0..MAX_LEVELS {
            if ffi::lua_getstack(state, level, &mut frame) == 0
                || ffi::lua_getinfo(state, c"S".as_ptr(), &mut frame) == 0
            {
                return None;
            }
            // A chunk that was loaded from a string may have all of that as its name.
            let is_named = matches!(*frame.source as u8, b'@' | b'=');
            if is_named && frame.linedefined >= 0 {
                let source = CStr::from_ptr(frame.source);
                if !source.to_bytes().starts_with(INTERNAL_CHUNK.as_bytes()) {
                    ffi::lua_getinfo(state, c"n".as_ptr(), &mut frame);
                    let name = (!frame.name.is_null()).then(|| CStr::from_ptr(frame.name));
                    return Some(RunningFunction { source, line: frame.linedefined.max(1) as u32, name });
                }
            }
        }
        None
    }
}

/// Adds a sample that was taken this `time` after the last.
pub fn add(samples: &mut Vec<FunctionSample>, function: RunningFunction, time: Duration) {
    let RunningFunction { source, line, name } = function;
    // The time before a run's first sample tells nothing, since that comes after any number of instructions.
    let time = if samples.is_empty() { Duration::ZERO } else { time };
    if let Some(known) =
        samples.iter_mut().find(|known| (known.source, known.line) == (source.as_ptr(), line))
    {
        known.count += 1;
        known.time += time;
    } else if samples.len() < MAX_FUNCTIONS {
        let file = String::from_utf8_lossy(&source.to_bytes()[1..]).into();
        let name = name.map(|name| name.to_string_lossy().into());
        samples.push(FunctionSample { file, line, name, count: 1, time, source: source.as_ptr() });
    }
}
