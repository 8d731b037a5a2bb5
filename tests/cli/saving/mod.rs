//! Nobody's work is lost.

mod backups;
mod closed_links;
#[cfg(unix)]
mod endings;
mod failed_reloads;
mod hand_edits;
#[cfg(unix)]
mod links_and_modes;
mod owners;
mod recordings;
mod unsaved;
mod writer;

use serde_json::Value;

use crate::project::{Project, Running, TWO_ROOMS};
use crate::viewer::Tab;

const GRAPH: &str = "waypoints/level.toml";
const DRAFT: &str = "waypoints/level.unsaved.toml";
const BACKUP: &str = "waypoints/level.backup.toml";
const THEIRS: &str = "waypoints/level.theirs.toml";
/// `TWO_ROOMS`, with no way between them.
const PARTED: &str = "....@.... ....@.... ....@.... ....@.... ....@....";

/// Two rooms, with waypoints 1 to 4 linked in a row round the wall. Only the first was made by hand.
fn linked_rooms() -> Project {
    let project = Project::drawn(TWO_ROOMS);
    project.check(
        "for index, pos in ipairs({ { 1.5, 0.5, 0 }, { 1.5, 4.5, 0 }, { 7.5, 4.5, 0 }, { 7.5, 0.5, 0 } }) do
           waypoints.add(pos, { hand = index == 1 })
           assert(index == 1 or waypoints.link(index - 1, index, { hand = false }))
         end
         waypoints.tag(1, 'mine') assert(waypoints.save())",
    );
    project
}

/// Every file under `waypoints/`, as one text.
fn all_kept(project: &Project) -> String {
    project.names_in("waypoints").iter().map(|name| project.read(&format!("waypoints/{name}"))).collect()
}

/// A running viewer, with a tab open on it.
struct Viewer {
    running: Running,
    tab: Tab,
    asked: u64,
}

impl Viewer {
    fn start(project: &Project, line: &str) -> Self {
        let running = Running::start(project, &format!("{line} --no-open"));
        Self { tab: Tab::open(&running.first_line()), running, asked: 0 }
    }

    fn ask(&mut self, request: Value) -> Value {
        self.asked += 1;
        self.tab.send([1, self.asked], request);
        self.tab.next("answer")
    }

    fn tag(&mut self, id: u32, tag: &str) {
        let answer =
            self.ask(serde_json::json!({ "edit": { "tag": { "id": id, "tag": tag, "present": true } } }));
        assert_eq!(answer["error"], Value::Null);
    }
}
