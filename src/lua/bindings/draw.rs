//! `draw`: marks, and pictures to see them in.

use mlua::{MultiValue, Result};

use crate::geometry::Vec3;
use crate::lua::access::AccessMode;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::picture::{Color, Mark, PictureLayer, View};
use crate::trace::Figure;

pub const FUNCTIONS: &[Binding] = &[
    ("point", |call| mark(call, Figure::Point, 1)),
    ("line", |call| mark(call, Figure::LineTo(call.arg(1, "to").position()?), 2)),
    ("text", |call| mark(call, Figure::Text(call.arg(1, "text").text()?), 2)),
    ("path", path),
    ("clear", clear),
    ("picture", picture),
];

fn mark(call: &Call, figure: Figure<Vec3>, options_index: usize) -> Result<MultiValue> {
    add(call, [(call.arg(0, "pos").position()?, figure)], options_index)
}

fn path(call: &Call) -> Result<MultiValue> {
    let points = call.arg(0, "path").field("points")?.list(Arg::position)?;
    add(call, points.windows(2).map(|leg| (leg[0], Figure::LineTo(leg[1]))), 1)
}

fn add(
    call: &Call,
    figures: impl IntoIterator<Item = (Vec3, Figure<Vec3>)>,
    options_index: usize,
) -> Result<MultiValue> {
    let read = |color: &Arg| {
        Color::parse(&color.text()?).ok_or_else(|| color.invalid("a colour such as \"#ff8800\""))
    };
    let color = call.options(options_index, &["color"])?.get("color", read)?;
    let keeps_marks = call.session().tracer.keeps_positions();
    let line = keeps_marks.then(|| call.context.script_line(call.lua)).flatten();
    let marks = &mut call.session().marks;
    let owner = call.context.scheduler.borrow().current_info().load;
    for (pos, figure) in figures {
        marks.add(Mark { pos, figure, color, owner, line });
    }
    call.returns(())
}

fn clear(call: &Call) -> Result<MultiValue> {
    call.session().marks.retain(|_| false);
    call.returns(())
}

fn picture(call: &Call) -> Result<MultiValue> {
    let path = call.arg(0, "file").path(AccessMode::Write)?;
    let options = call.options(1, &["class", "layer", "field"])?;
    let field = options.get("field", Arg::flow_field)?;
    let layer =
        options.get("layer", |layer| layer.choice(&PictureLayer::NAMES))?.map(PictureLayer::from_index);
    let routing = field
        .as_ref()
        .map(|field| call.check(field.options.for_router(&call.session().world)))
        .transpose()?;
    let view = View {
        routing: routing.as_ref(),
        class: field.as_ref().map_or_else(|| options.class(), |field| Ok(field.class))?,
        layer: layer.or(field.as_ref().map(|_| PictureLayer::Arrows)).unwrap_or_default(),
        field: field.as_ref().map(|field| &field.goals),
        ..View::default()
    };
    let drawn = path.and_then(|path| call.session().draw(&path, view));
    call.write_outcome(drawn)
}
