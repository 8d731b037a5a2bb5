//! What a generator works with: the level's survey, and the edits that act on it.

use mlua::{MultiValue, Result, Table};

use super::editing::{deletions, edit};
use super::tasks::block;
use crate::app::commands::editing::EditRequest;
use crate::app::report::CheckReport;
use crate::authoring::check::CheckResult;
use crate::authoring::survey::{Survey, SurveyError, explain_no_floor};
use crate::geometry::Vec3;
use crate::lua::args::Arg;
use crate::lua::budget;
use crate::lua::call::{Binding, Call};
use crate::lua::scheduler::Wait;
use crate::lua::values::{Tables, from_json, record};
use crate::lua::work::EntryWork;
use crate::nav::mesh::Crossing;
use crate::world::ClassNav;

pub const LEVEL: &[Binding] = &[("survey", survey), ("crossings", crossings)];
pub const WAYPOINTS: &[Binding] = &[
    ("pave", pave),
    ("cross", cross),
    ("trim", trim),
    ("check", check),
    ("coverage", coverage),
    ("progress", progress),
];
pub const INTERNALS: &[Binding] = &[
    ("is_typed_entry", is_typed_entry),
    ("await_check", |call| await_check(&call.named("waypoints.check"))),
    ("await_generator", |call| await_generator(&call.named("generator.run"))),
];

/// `waypoints.pave` adds nothing where a route takes at most this many times as long as the shortest walk.
const DEFAULT_DETOUR: f64 = 1.05;

fn vectors(call: &Call, points: impl IntoIterator<Item = Vec3>) -> Result<Vec<Table>> {
    points.into_iter().map(|pos| call.vector(pos)).collect()
}

fn lua_crossings(call: &Call, crossings: Vec<Crossing>) -> Result<Vec<Table>> {
    let table = |Crossing { leg, seconds }| {
        let (from, to) = (call.vector(leg.from)?, call.vector(leg.to)?);
        record!(call.lua, from, to, kind = leg.movement.kind(), cost = seconds)
    };
    crossings.into_iter().map(table).collect()
}

fn starts_and_class(call: &Call) -> Result<(Vec<Vec3>, usize)> {
    let options = call.options(0, &["class", "from"])?;
    Ok((options.get("from", Arg::position)?.into_iter().collect(), options.class()?))
}

fn survey(call: &Call) -> Result<MultiValue> {
    let (starts, class) = starts_and_class(call)?;
    let physics = call.class_nav(class).physics().clone();
    let class_nav = call.class_nav(class);
    let survey = match Survey::new(&class_nav.nav.mesh, &starts, 0) {
        Ok(survey) => survey,
        Err(SurveyError::NoFloor) => return call.returns_nil(explain_no_floor(&physics)),
        Err(SurveyError::TooLarge(error)) => return call.check(Err(error.into())),
    };
    for &pos in &starts {
        if let Err(error) = physics.snap_to_floor(pos) {
            return call.returns_nil(format!("the start {}", error.message(pos, &physics)));
        }
    }
    let (corners, crossings) = (survey.corners(), survey.crossings());
    let Survey { floor, places, .. } = survey;
    call.returns(record!(
        call.lua,
        floor = vectors(call, floor.iter().filter(|sample| sample.is_wanted).map(|sample| sample.pos))?,
        corners = vectors(call, corners)?,
        places = vectors(call, places)?,
        crossings = lua_crossings(call, crossings)?
    )?)
}

fn crossings(call: &Call) -> Result<MultiValue> {
    let class = call.class(0)?;
    let found = call.class_nav(class).nav.mesh.fixture_crossings().collect();
    call.returns(lua_crossings(call, found)?)
}

fn coverage(call: &Call) -> Result<MultiValue> {
    let (starts, class) = starts_and_class(call)?;
    let coverage = call.session().coverage(class, &starts);
    coverage.map_or_else(|error| call.returns_nil(error), |share| call.returns(share))
}

fn progress(call: &Call) -> Result<MultiValue> {
    let done = call.arg(0, "done").count()?;
    let total = call.arg(1, "total").count()?;
    budget::note_progress();
    let mut bar = call.context.progress_bar.borrow_mut();
    if done >= total {
        *bar = None;
    } else if bar.get_or_insert_with(|| call.session().console.sink.progress_bar("generating"))(done, total)
        .is_break()
    {
        return Err(call.error("the work was cancelled"));
    }
    call.returns(())
}

fn pave(call: &Call) -> Result<MultiValue> {
    let options = call.options(2, &["class", "detour", "limit", "unless_deleted"])?;
    let class = options.class()?;
    let ends = [call.arg(0, "a").end(class)?, call.arg(1, "b").end(class)?];
    let detour = options.get("detour", Arg::positive)?.unwrap_or(DEFAULT_DETOUR);
    let max_length = options.max_distance("limit")?;
    let fits = call.class_nav(class).nav.mesh.check_size();
    call.check(fits.map_err(Into::into))?;
    edit(call, class, EditRequest::Pave { ends, detour, max_length, deletions: deletions(&options)? }, |_| {
        true
    })
}

fn cross(call: &Call) -> Result<MultiValue> {
    let (from, to) = (call.arg(0, "from").position()?, call.arg(1, "to").position()?);
    let options = call.options(2, &["class", "unless_deleted"])?;
    let request = EditRequest::Cross { from, to, deletions: deletions(&options)? };
    edit(call, options.class()?, request, |_| true)
}

fn trim(call: &Call) -> Result<MultiValue> {
    let budget = call.arg(0, "budget").count()?;
    let options = call.options(1, &["class", "cover"])?;
    let cover = options.get("cover", |cover| cover.list(Arg::position))?;
    edit(call, options.class()?, EditRequest::Trim { budget, cover }, |edited| edited.count)
}

fn check(call: &Call) -> Result<MultiValue> {
    let (starts, class) = starts_and_class(call)?;
    let checked = call.session().check(class, &starts);
    match checked {
        Ok(findings) => {
            let report = report_json(findings, &call.class_nav(class));
            call.returns(from_json(call.lua, &report)?)
        }
        Err(error) => call.returns_nil(error),
    }
}

fn report_json(findings: CheckResult, class_nav: &ClassNav) -> serde_json::Value {
    serde_json::json!(CheckReport::new(&findings, class_nav))
}

fn is_typed_entry(call: &Call) -> Result<MultiValue> {
    let context = call.context;
    call.returns(context.is_entry_typed.get() && context.scheduler.borrow().current() == context.entry.get())
}

fn await_check(call: &Call) -> Result<MultiValue> {
    let (starts, class) = starts_and_class(call)?;
    let worker = call.session().start_check(class, starts, report_json);
    await_work(call, EntryWork::Check(worker))
}

/// The options are not checked here, since a user's generator may have more of them.
fn await_generator(call: &Call) -> Result<MultiValue> {
    let options =
        call.context.args_to_json(&call.args, Tables::Plain)?.into_iter().next().unwrap_or_default();
    let class = call.session().class_for(options["class"].as_str(), None);
    await_work(call, EntryWork::WantsGeneration(call.check(class)?, options))
}

fn await_work(call: &Call, work: EntryWork) -> Result<MultiValue> {
    call.context.entry_work.borrow_mut().extend(call.context.entry.get().map(|task| (task, work)));
    block(call, Wait::Work)
}
