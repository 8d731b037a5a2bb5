//! Telling apart places, or fixtures, that have one name.

use rustc_hash::{FxHashMap, FxHashSet};

/// Gives every name after the first of its spelling a number, as in `spawn_2`.
pub(super) fn make_unique(names: Vec<&mut String>) {
    let mut taken: FxHashSet<String> = names.iter().map(|name| String::clone(name)).collect();
    let mut counts = FxHashMap::default();
    for name in names {
        let count = counts.entry(name.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            while !taken.insert(format!("{name}_{count}")) {
                *count += 1;
            }
            *name = format!("{name}_{count}");
        }
    }
}
