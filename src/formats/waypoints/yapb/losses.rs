//! A tally of what an export leaves out.

use std::collections::BTreeMap;

use crate::geometry::{Frame, Vec3};

/// For each sort of thing, how many were left out, and where the first was.
#[derive(Default)]
pub struct Losses(BTreeMap<String, (usize, Vec3)>);

impl Losses {
    /// `what` is a plural.
    pub fn add(&mut self, what: &str, positions: impl IntoIterator<Item = Vec3>) {
        for pos in positions {
            self.0.entry(what.into()).or_insert((0, pos)).0 += 1;
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(what, &(count, first))| {
            let first = Frame::ZUp.format_position(first.round());
            if count == 1 {
                format!("{what}: one, at {first}")
            } else {
                format!("{what}: {count}, the first at {first}")
            }
        })
    }
}
