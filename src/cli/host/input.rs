//! Standard input as a stream of lines that can be waited for with a timeout.

use std::sync::mpsc::{Receiver, sync_channel};

use crate::formats::text::decode_lines;

/// Reads standard input on a thread of its own. The channel closes at the end of the input.
pub fn stdin_lines() -> Receiver<String> {
    let (sender, receiver) = sync_channel(1024);
    std::thread::spawn(move || {
        for line in decode_lines(std::io::stdin().lock()) {
            if sender.send(line).is_err() {
                break;
            }
        }
    });
    receiver
}
