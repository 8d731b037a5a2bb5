//! A cache with a limit in bytes, which drops the least recently used value first.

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
    pub fn new(limit: usize, size_of: fn(&V) -> usize) -> Self {
        Self { entries: LruCache::unbounded_with_hasher(FxBuildHasher), size_of, bytes: 0, limit }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
        while self.bytes > limit
            && let Some((_, value)) = self.entries.pop_lru()
        {
            self.bytes -= (self.size_of)(&value);
        }
    }

    /// Peeking does not count as a use.
    pub fn peek(&self, key: &K) -> Option<&V> {
        self.entries.peek(key)
    }

    pub fn get(&mut self, key: &K) -> Option<&V> {
        self.entries.get(key)
    }

    pub fn take(&mut self, key: &K) -> Option<V> {
        let value = self.entries.pop(key)?;
        self.bytes -= (self.size_of)(&value);
        Some(value)
    }

    /// The key must not be in use.
    pub fn put(&mut self, key: K, value: V) {
        self.bytes += (self.size_of)(&value);
        self.entries.put(key, value);
        self.set_limit(self.limit);
    }

    pub fn retain(&mut self, keep: impl Fn(&K, &V) -> bool) {
        let gone: Vec<_> =
            self.entries.iter().filter(|(key, value)| !keep(key, value)).map(|(&key, _)| key).collect();
        for key in &gone {
            self.take(key);
        }
    }
}
