//! `waypost restore`.

use std::process::ExitCode;

use super::args::RestoreArgs;
use super::terminal::{self, print};
use crate::app::report::describe_graph;
use crate::app::{Error, OpenMode};

pub fn run(args: &RestoreArgs) -> Result<ExitCode, Error> {
    let mut session = args.world.open(OpenMode::Restore, terminal::console())?;
    if args.discard {
        for backup in session.discard_orphan_drafts(0)? {
            print(format!("The edits were set aside as {}.", backup.display()));
        }
        return Ok(ExitCode::SUCCESS);
    }
    session.check_writable(0)?;
    session.restore_orphan_drafts(0)?;
    session.save(0)?;
    session.finish()?;
    let graph = describe_graph(&session.world.classes[0].graph);
    print(format!("The edits are saved. {} has {graph}.", session.graph_path(0).display()));
    Ok(ExitCode::SUCCESS)
}
