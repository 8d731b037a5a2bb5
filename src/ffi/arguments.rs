//! Checking what C passes. Each `name` is the argument's in the header.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::protocol::{INVALID_PARAMS, PARSE_ERROR, Request, RpcError};

pub fn invalid(message: String) -> RpcError {
    RpcError::new(INVALID_PARAMS, message)
}

pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str, RpcError> {
    if pointer.is_null() {
        return Err(invalid(format!("`{name}` is null")));
    }
    // SAFETY: the caller gives a string that ends in a zero.
    let text = unsafe { CStr::from_ptr(pointer) };
    text.to_str().map_err(|_| invalid(format!("`{name}` is not UTF-8: {}", text.to_string_lossy())))
}

/// The text of a JSON object or list. Null, `""` and `"null"` stand for an empty object.
pub unsafe fn json<'a>(name: &str, pointer: *const c_char) -> Result<&'a str, RpcError> {
    // SAFETY: as for `text`.
    let json = if pointer.is_null() { "" } else { unsafe { text(name, pointer) }? };
    let json = json.trim_start_matches('\u{feff}').trim();
    if matches!(json, "" | "null") {
        return Ok("{}");
    }
    serde_json::from_str::<IgnoredAny>(json)
        .map_err(|error| RpcError::new(PARSE_ERROR, format!("`{name}` is not JSON: {error}")))?;
    if json.starts_with(['{', '[']) {
        Ok(json)
    } else {
        Err(invalid(format!("`{name}` must be a JSON object")))
    }
}

pub unsafe fn options_request<'a>(pointer: *const c_char) -> Result<Request<'a>, RpcError> {
    // SAFETY: as for `text`.
    Ok(Request { method: String::new(), params: unsafe { json("options_json", pointer) }? })
}

pub unsafe fn options<T: DeserializeOwned>(pointer: *const c_char) -> Result<T, RpcError> {
    // SAFETY: as for `text`.
    let request = unsafe { options_request(pointer) }?;
    request.params().map_err(|error| invalid(format!("`options_json`: {}", error.message)))
}

pub unsafe fn array<'a, T>(name: &str, pointer: *const T, count: i32) -> Result<&'a [T], RpcError> {
    Ok(match length(name, pointer, count)? {
        0 => &[],
        // SAFETY: the caller gives that many.
        length => unsafe { std::slice::from_raw_parts(pointer, length) },
    })
}

/// An array for results, which C need not have initialised.
pub unsafe fn room<'a, T>(
    name: &str,
    pointer: *mut T,
    count: i32,
) -> Result<&'a mut [MaybeUninit<T>], RpcError> {
    Ok(match length(name, pointer, count)? {
        0 => &mut [],
        // SAFETY: the caller gives room for that many.
        length => unsafe { std::slice::from_raw_parts_mut(pointer.cast(), length) },
    })
}

fn length<T>(name: &str, pointer: *const T, count: i32) -> Result<usize, RpcError> {
    let fault = match usize::try_from(count) {
        Err(_) => "has a count below 0",
        Ok(1..) if pointer.is_null() => "is null",
        Ok(1..) if !pointer.is_aligned() => "is not aligned for its type",
        Ok(length) => return Ok(length),
    };
    Err(invalid(format!("`{name}` {fault}")))
}
