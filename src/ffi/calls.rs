//! What crosses as JSON: the protocol's methods and notifications, and the game's functions.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

use serde_json::{Value, json};

use super::arguments::{self, invalid};
use super::handles::{waypost_world, with_unstarted, with_world};
use super::replies::{c_string, catch_panic, give_out, guard, take_back};
use crate::protocol::{self, Request};

/// Calls any method of the protocol, and returns {"result": ...} or {"error": {"code": ..., "message": ...}}, never null.
/// The caller frees that with waypost_free.
///
/// Every answer comes at once. So "generate" holds the caller up, where "start_generating" does not; and "eval" gives
/// the output up to the entry's first wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_call(
    world: *mut waypost_world,
    method: *const c_char,
    params_json: *const c_char,
) -> *mut c_char {
    let outcome = catch_panic(|| {
        with_world(world, |opened| {
            // SAFETY: by the header's rules.
            let (method, params) =
                unsafe { (arguments::text("method", method)?, arguments::json("params_json", params_json)?) };
            // A game that is not ticking still has its files reloaded, and its viewer answered.
            opened.world.update();
            protocol::call(&mut opened.world, &Request { method: method.into(), params })
        })
    });
    give_out(&match outcome {
        Ok(result) => format!(r#"{{"result":{result}}}"#),
        Err(error) => json!({ "error": error }).to_string(),
    })
}

/// Frees a string that Waypost has given the caller to free. Any other pointer is passed over.
#[unsafe(no_mangle)]
pub extern "C" fn waypost_free(text: *mut c_char) {
    take_back(text);
}

/// Returns the oldest notification that has not been taken, or null if there is none or on an error. The caller
/// frees it with waypost_free. The latest 10,000 are kept.
///
/// This is how a game learns of a script's errors, so take them all after each tick. They are the protocol's:
///   {"jsonrpc": "2.0", "method": "output", "params": {"kind": "error", "text": "bots.lua:3: ..."}}
///   {"jsonrpc": "2.0", "method": "event", "params": {"event": "arrived", "args": [{"bot": 1}]}}, after "subscribe"
///   {"jsonrpc": "2.0", "method": "quit", "params": {"status": 0}}, after sim.quit. No Lua runs until the next level
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_next_notification(
    world: *mut waypost_world,
    error: *mut *mut c_char,
) -> *mut c_char {
    let body = || {
        with_unstarted(world, |opened| Ok(opened.next_notification().map_or(null_mut(), |it| give_out(&it))))
    };
    // SAFETY: by the header's rules.
    unsafe { guard(error, null_mut(), body) }
}

/// A function of the game's. `args_json` is a JSON list, which lasts until the function returns.
///
/// It returns true, with *reply the JSON of its result or left null for nil; or false, with *reply the message of an
/// error to raise in the script. *reply stays the game's, and has to outlive the function: Waypost copies it straight after.
/// The function must not throw, and its calls into the same world are refused, but for waypost_close.
pub type waypost_function = Option<
    unsafe extern "C" fn(user_data: *mut c_void, args_json: *const c_char, reply: *mut *const c_char) -> bool,
>;

/// Gives scripts a global function, on this level and the next. It runs on the thread that has called into the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn waypost_add_function(
    world: *mut waypost_world,
    name: *const c_char,
    function: waypost_function,
    user_data: *mut c_void,
    error: *mut *mut c_char,
) -> bool {
    let body = || {
        // SAFETY: by the header's rules.
        let name = unsafe { arguments::text("name", name) }?;
        let function = function.ok_or_else(|| invalid("`function` is null".into()))?;
        let call = move |args: Vec<Value>| {
            let (args, mut reply) = (c_string(&Value::from(args).to_string()), null());
            // SAFETY: the game's function keeps to `waypost_function`.
            let has_succeeded = unsafe { function(user_data, args.as_ptr(), &raw mut reply) };
            // SAFETY: the same.
            let reply = (!reply.is_null()).then(|| unsafe { arguments::text("reply", reply) });
            match reply.transpose().map_err(|error| error.message)? {
                reply if !has_succeeded => Err(reply.unwrap_or("it failed").into()),
                Some(json) => {
                    serde_json::from_str(json).map_err(|error| format!("its reply is not JSON: {error}"))
                }
                None => Ok(Value::Null),
            }
        };
        with_unstarted(world, |opened| Ok(opened.world.add_function(name, call).map(|()| true)?))
    };
    // SAFETY: by the header's rules.
    unsafe { guard(error, false, body) }
}
