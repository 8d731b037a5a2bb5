//! Sorting by a distance, a cost or any other number.

pub trait SortByNumber<T> {
    /// A stable sort, lowest first, which works out each item's number once.
    fn sort_by_number(&mut self, number: impl FnMut(&T) -> f64);
}

impl<T> SortByNumber<T> for [T] {
    fn sort_by_number(&mut self, mut number: impl FnMut(&T) -> f64) {
        // With one type of key, all callers share one copy of the sort, which is slow to compile.
        self.sort_by_cached_key(|item| {
            // These bits are in the order of `f64::total_cmp`.
            let bits = number(item).to_bits();
            if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }
        });
    }
}
