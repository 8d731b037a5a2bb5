//! Opening a level, and one of ten times the size.

use std::path::Path;
use std::process::Command;

/// Rolling ground, of two triangles to a square.
fn obj(side: usize) -> String {
    let corners = (0..=side)
        .flat_map(|z| (0..=side).map(move |x| format!("v {x} {} {z}\n", (x * z % 7) as f64 / 50.0)));
    let firsts = (0..side).flat_map(|z| (1..=side).map(move |x| z * (side + 1) + x));
    corners
        .chain(firsts.map(|at| format!("f {at} {} {} {}\n", at + 1, at + side + 2, at + side + 1)))
        .collect()
}

fn tmx(side: usize) -> String {
    let tiles =
        (0..side * side).map(|at| if at * at % 11 == 1 { "1" } else { "0" }).collect::<Vec<_>>().join(",");
    let size = format!(r#"width="{side}" height="{side}""#);
    format!(
        r#"<map orientation="orthogonal" {size} tilewidth="8" tileheight="8"><layer name="walls" {size}><data encoding="csv">{tiles}</data></layer></map>"#
    )
}

/// Milliseconds and megabytes, of the quickest of five.
fn open(folder: &Path, text: &str) -> [f64; 2] {
    let [level, script] = ["level", "empty.lua"].map(|name| folder.join(name));
    std::fs::write(&level, text).and_then(|()| std::fs::write(&script, "")).unwrap();
    let once = |_| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
        let mut peak = None;
        let time = super::microseconds(&mut || {
            peak = super::run_for_peak_memory(command.arg("run").arg(&level).arg(&script))
        });
        [time / 1e3, peak.map_or(f64::NAN, |bytes| bytes as f64 / 1e6)]
    };
    (0..5).map(once).min_by(|a, b| a[0].total_cmp(&b[0])).unwrap()
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    for (name, level, side) in [("OBJ", obj as fn(usize) -> String, 160), ("Tiled", tmx, 1000)] {
        let [small, large] = [side, side * 3162 / 1000].map(|side| open(folder.path(), &level(side)));
        println!(
            "opening {name}: {:.0} ms and {:.0} MB; ten times the size: {:.1} times the time, {:.1} times the memory",
            small[0],
            small[1],
            large[0] / small[0],
            large[1] / small[1]
        );
    }
}
