//! What goes back to C: strings, and errors in place of panics.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::protocol::{FAILED, RpcError};

/// The strings that the game has yet to free, by address. So freeing any other pointer can be passed over.
static GIVEN_OUT: Mutex<BTreeMap<usize, CString>> = Mutex::new(BTreeMap::new());

static WALK: &CStr = c"walk";

/// Locks even after a panic, which must not keep the game from freeing a string or closing a world.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// A string for the game to free.
pub fn give_out(text: &str) -> *mut c_char {
    let text = c_string(text);
    let pointer = text.as_ptr().cast_mut();
    lock(&GIVEN_OUT).insert(pointer.addr(), text);
    pointer
}

pub fn take_back(text: *mut c_char) {
    lock(&GIVEN_OUT).remove(&text.addr());
}

pub fn catch_panic<T>(action: impl FnOnce() -> Result<T, RpcError>) -> Result<T, RpcError> {
    catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|panic| {
        let cause =
            panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Err(RpcError::new(FAILED, format!("a fault in Waypost: {}", cause.unwrap_or("a panic"))))
    })
}

/// Runs the body of a function that has an `error` argument. If that fails, the function returns `failure`.
pub unsafe fn guard<T>(error: *mut *mut c_char, failure: T, body: impl FnOnce() -> Result<T, RpcError>) -> T {
    let outcome = catch_panic(body);
    // SAFETY: the caller gives null, or a place for a pointer.
    unsafe { set_error(error, outcome.as_ref().err().map(|error| error.message.as_str())) };
    outcome.unwrap_or(failure)
}

pub unsafe fn set_error(error: *mut *mut c_char, message: Option<&str>) {
    if !error.is_null() {
        // SAFETY: as for `guard`.
        unsafe { error.write_unaligned(message.map_or(null_mut(), give_out)) };
    }
}

/// The names of links and fixtures, each at one address for as long as a world is open.
#[derive(Default)]
pub struct Names(FxHashMap<String, CString>);

impl Names {
    pub fn get(&mut self, name: Option<&str>) -> *const c_char {
        match name {
            None => std::ptr::null(),
            // Nearly every bot walks, and this spares each of them a look-up.
            Some("walk") => WALK.as_ptr(),
            Some(name) if let Some(known) = self.0.get(name) => known.as_ptr(),
            Some(name) => self.0.entry(name.into()).or_insert_with(|| c_string(name)).as_ptr(),
        }
    }
}
