//! What waits to be sent to one tab. A message replaces an unsent one on its topic, so a slow tab
//! misses frames, and neither holds the world up nor fills the memory.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use axum::body::Bytes;
use tokio::sync::Notify;

use super::request::Topic;

/// A tab that has left so many answers unread loses the oldest.
const MAX_ANSWERS: usize = 1000;

#[derive(Default)]
pub struct TabOutbox {
    /// An answer has no topic.
    waiting: Mutex<VecDeque<(Option<Topic>, Bytes)>>,
    filled: Notify,
}

impl TabOutbox {
    pub fn put(&self, topic: Option<Topic>, message: Bytes) {
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        match waiting.iter().position(|(queued, _)| *queued == topic) {
            Some(index) if topic.is_some() => waiting[index].1 = message,
            Some(oldest_answer) if waiting.len() >= MAX_ANSWERS => {
                waiting.remove(oldest_answer);
                waiting.push_back((topic, message));
            }
            _ => waiting.push_back((topic, message)),
        }
        self.filled.notify_one();
    }

    pub async fn next(&self) -> Bytes {
        loop {
            let next = self.waiting.lock().unwrap_or_else(PoisonError::into_inner).pop_front();
            if let Some((_, message)) = next {
                return message;
            }
            self.filled.notified().await;
        }
    }
}
