//! One line of a walk: a sample or a command.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WalkEntry {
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

pub fn parse_command(values: &[String]) -> Option<WalkEntry> {
    let [word] = values else { return None };
    match word.to_ascii_lowercase().as_str() {
        "pause" => Some(WalkEntry::Pause),
        "resume" => Some(WalkEntry::Resume),
        "mark" => Some(WalkEntry::Mark),
        _ => None,
    }
}

/// The text of a walk file. A break in the walk is written by setting the clock back.
pub fn write(entries: &[WalkEntry]) -> String {
    let mut text = String::from("time x y z\n");
    let mut time = 1.0;
    for entry in entries {
        match *entry {
            WalkEntry::Sample { elapsed, pos: [x, y, z] } => {
                time = elapsed.map_or(f64::min(time - 1.0, 0.0), |elapsed| time + elapsed);
                text += &format!("{time:.3} {x} {y} {z}\n");
            }
            WalkEntry::Pause => text += "pause\n",
            WalkEntry::Resume => text += "resume\n",
            WalkEntry::Mark => text += "mark\n",
        }
    }
    text
}
