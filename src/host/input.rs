//! Standard input as a stream of lines that can be waited for with a timeout.

use std::io::{BufRead, BufReader};
use std::sync::mpsc::{Receiver, sync_channel};

use encoding_rs_io::DecodeReaderBytes;

/// The channel closes at the end of the input.
pub fn stdin_lines() -> Receiver<String> {
    let (sender, receiver) = sync_channel(1024);
    std::thread::spawn(move || {
        // Only a stream that starts with a byte-order mark is decoded: looking for one any other
        // way would hold back a short first line.
        let mut stdin = std::io::stdin().lock();
        let marked = stdin.fill_buf().is_ok_and(|start| encoding_rs::Encoding::for_bom(start).is_some());
        let reader: Box<dyn BufRead> =
            if marked { Box::new(BufReader::new(DecodeReaderBytes::new(stdin))) } else { Box::new(stdin) };
        let lines = reader.split(b'\n').map_while(Result::ok);
        lines
            .map(|line| String::from_utf8_lossy(&line).trim_matches(['\r', '\u{feff}']).to_owned())
            .try_for_each(|line| sender.send(line))
    });
    receiver
}
