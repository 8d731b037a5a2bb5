//! A script's own kind of link. The script names it, makes its links and moves the body along them.

use std::sync::{Mutex, PoisonError};

use super::follow::LegFollower;
use super::kind::{Flags, Kind};
use super::leg::Move;
use super::trial;
use crate::level::Contents;

/// What all custom kinds share. Each move holds its own name. With no script, the body only runs.
pub(super) const KIND: Kind = Kind {
    name: "custom",
    from_params: |_| None,
    flags: Flags::STARTS_AT_REST,
    prove: trial::prove,
    steer: LegFollower::run,
    hazards: Contents::empty(),
};

/// Names are never freed, so that a [`Move`] stays `Copy`. That is why their number and size are limited.
const MAX_KINDS: usize = 256;
const MAX_NAME_BYTES: usize = 64;

static NAMES: Mutex<Vec<&str>> = Mutex::new(Vec::new());

#[derive(Debug, thiserror::Error)]
pub enum CustomKindError {
    #[error("`{0}` is a built-in kind of link")]
    BuiltIn(String),
    #[error("the name of a kind of link has from 1 to {MAX_NAME_BYTES} bytes")]
    NameLength,
    #[error("there are already {MAX_KINDS} kinds of link")]
    TooMany,
}

pub(super) fn named(name: &str, built_in: &[&str]) -> Result<Move, CustomKindError> {
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    if built_in.contains(&name) {
        return Err(CustomKindError::BuiltIn(name.into()));
    } else if !(1..=MAX_NAME_BYTES).contains(&name.len()) {
        return Err(CustomKindError::NameLength);
    } else if !names.contains(&name) && names.len() < MAX_KINDS {
        names.push(name.to_owned().leak());
    }
    let known = names.iter().find(|&&known| known == name);
    known.map(|&name| Move::Custom(name)).ok_or(CustomKindError::TooMany)
}

pub(super) fn is_known(name: &str) -> bool {
    NAMES.lock().unwrap_or_else(PoisonError::into_inner).contains(&name)
}
