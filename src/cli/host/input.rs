//! Standard input as a stream of lines that can be waited for with a timeout.

use std::io::{BufRead, BufReader};
use std::sync::mpsc::{Receiver, sync_channel};

use encoding_rs_io::DecodeReaderBytes;

use crate::formats::text::decode;

/// The channel closes at the end of the input.
pub fn stdin_lines() -> Receiver<String> {
    let (sender, receiver) = sync_channel(1024);
    std::thread::spawn(move || {
        // Only a stream that starts with a byte-order mark is decoded: looking for one any other
        // way would hold back a short first line.
        let mut stdin = std::io::stdin().lock();
        let marked = stdin.fill_buf().is_ok_and(is_utf16);
        let reader: Box<dyn BufRead> =
            if marked { Box::new(BufReader::new(DecodeReaderBytes::new(stdin))) } else { Box::new(stdin) };
        for bytes in reader.split(b'\n').map_while(Result::ok) {
            // A progress bar ends its line with a lone carriage return, which `decode` makes a line break.
            for line in decode(&bytes).trim_end_matches('\n').split('\n') {
                if sender.send(line.to_owned()).is_err() {
                    return;
                }
            }
        }
    });
    receiver
}

/// A log line of raw bytes may start like a byte-order mark, but has none of UTF-16's zeros.
fn is_utf16(start: &[u8]) -> bool {
    match start {
        [0xff, 0xfe, rest @ ..] | [0xfe, 0xff, rest @ ..] => rest.contains(&0) || !rest.contains(&b'\n'),
        _ => false,
    }
}
