//! Dropping the corners of a chain of points that can be cut.

/// Which of `count` points are left when each goes straight on to the farthest that it `can_reach`.
pub fn string_pull(count: usize, can_reach: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut kept = vec![0];
    let mut here = 0;
    while here + 1 < count {
        let can_reach = |index: usize| index < count && can_reach(here, index);
        // A galloping search: skips that double while they succeed, and then halve, test few lines on a long
        // path.
        let mut farthest = here + 1;
        let mut skip = 1;
        while can_reach(farthest + skip) {
            farthest += skip;
            skip *= 2;
        }
        while skip > 1 {
            skip /= 2;
            if can_reach(farthest + skip) {
                farthest += skip;
            }
        }
        kept.push(farthest);
        here = farthest;
    }
    kept
}
