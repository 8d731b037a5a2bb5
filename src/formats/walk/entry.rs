//! One line of a walk: a sample or a command.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Sample {
        /// Seconds since the last sample. `None` for the first, and where the clock goes back, as between joined walks.
        elapsed: Option<f64>,
        /// The position, in the level's own axes.
        pos: [f64; 3],
    },
    Pause,
    Resume,
    Mark,
}

pub fn parse_command(values: &[String]) -> Option<Entry> {
    let [word] = values else { return None };
    match word.to_ascii_lowercase().as_str() {
        "pause" => Some(Entry::Pause),
        "resume" => Some(Entry::Resume),
        "mark" => Some(Entry::Mark),
        _ => None,
    }
}

/// The text of a walk file. A break in the walk is written by setting the clock back.
pub fn write(entries: &[Entry]) -> String {
    let mut text = String::from("time x y z\n");
    let mut time = 1.0;
    for entry in entries {
        match *entry {
            Entry::Sample { elapsed, pos: [x, y, z] } => {
                time = elapsed.map_or(f64::min(time - 1.0, 0.0), |elapsed| time + elapsed);
                text += &format!("{time:.3} {x} {y} {z}\n");
            }
            Entry::Pause => text += "pause\n",
            Entry::Resume => text += "resume\n",
            Entry::Mark => text += "mark\n",
        }
    }
    text
}
