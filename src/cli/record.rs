//! `waypost record`.

use serde_json::json;

use super::args::RecordArgs;
use super::run::answer_of;
use super::{Answer, print};
use crate::body::Move;
use crate::host::{self, Walk};
use crate::lua::Runtime;
use crate::session::{BadInput, Purpose, Session};

pub fn run(args: &RecordArgs) -> Result<Answer, BadInput> {
    let runtime = Runtime::new(
        args.world.open(if args.fresh { Purpose::Replace } else { Purpose::Extend }, args.output.json)?,
        args.script.as_deref(),
    )?;
    runtime.start()?;
    let trail = host::record(
        &runtime,
        &Walk { path: &args.walk, origin_height: args.origin_height, rule: args.rule },
    )?;

    let session = runtime.session();
    args.output.picture.iter().try_for_each(|path| session.draw(path, 0, &[], &trail))?;
    let graph = &session.world.navigators[0].graph;
    if args.output.json {
        let (file, output) = (session.graph_path(0).to_string_lossy(), &session.console.captured);
        print(
            json!({ "file": file, "samples": trail.len(), "waypoints": graph.len(), "links": graph.link_count(), "output": output }),
        );
    } else if !runtime.has_failed() {
        print(summary(&session, trail.len()));
    }
    Ok(answer_of(&runtime))
}

pub fn summary(session: &Session, samples: usize) -> String {
    let graph = &session.world.navigators[0].graph;
    let kinds = Move::KINDS.map(|kind| {
        format!("{} {kind}", graph.links().filter(|(_, _, link)| link.by.kind() == kind).count())
    });
    format!(
        "Recorded {samples} samples. {} has {} waypoints and {} links: {}.",
        session.graph_path(0).display(),
        graph.len(),
        graph.link_count(),
        kinds.join(", ")
    )
}
