//! The C API. `include/waypost.h` is made from this folder, comments and all, and `cbindgen.toml` has its opening rules.
//!
//! The JSON call goes to [`crate::protocol`], and the typed functions to [`crate::api`].

#![allow(non_camel_case_types, reason = "these are the names in C")]
#![allow(clippy::missing_safety_doc, reason = "the header's opening comment has the rules for every pointer")]

mod arguments;
mod calls;
mod handles;
mod levels;
mod objects;
mod queries;
mod replies;
mod tick;
mod vector;
