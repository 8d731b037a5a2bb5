//! Values under a byte limit. The one that has gone unused for longest goes first.

use std::hash::Hash;

use lru::LruCache;
use rustc_hash::FxBuildHasher;

pub struct Cache<K, V> {
    entries: LruCache<K, V, FxBuildHasher>,
    size_of: fn(&V) -> usize,
    bytes: usize,
    limit: usize,
}

impl<K: Hash + Eq + Copy, V> Cache<K, V> {
    pub fn new(size_of: fn(&V) -> usize) -> Self {
        Self { entries: LruCache::unbounded_with_hasher(FxBuildHasher), size_of, bytes: 0, limit: 0 }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
        while let Some((_, value)) = (self.bytes > limit).then(|| self.entries.pop_lru()).flatten() {
            self.bytes -= (self.size_of)(&value);
        }
    }

    /// This does not count as a use.
    pub fn peek(&self, key: &K) -> Option<&V> {
        self.entries.peek(key)
    }

    pub fn get(&mut self, key: &K) -> Option<&V> {
        self.entries.get(key)
    }

    pub fn take(&mut self, key: &K) -> Option<V> {
        self.entries.pop(key).inspect(|value| self.bytes -= (self.size_of)(value))
    }

    /// Under a key that is not in use.
    pub fn put(&mut self, key: K, value: V) {
        self.bytes += (self.size_of)(&value);
        self.entries.put(key, value);
        self.set_limit(self.limit);
    }

    pub fn retain(&mut self, keep: impl Fn(&V) -> bool) {
        let gone: Vec<_> =
            self.entries.iter().filter(|(_, value)| !keep(value)).map(|(&key, _)| key).collect();
        gone.iter().for_each(|key| _ = self.take(key));
    }
}
