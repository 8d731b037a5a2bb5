//! `draw`: marks, and pictures to see them in.

use mlua::{MultiValue, Result};

use super::Binding;
use crate::lua::access::Mode;
use crate::lua::call::{Arg, Call};
use crate::picture::{Colour, Figure, Mark};

pub const FUNCTIONS: &[Binding] = &[
    ("point", |call| mark(call, Figure::Point, 1)),
    ("line", |call| mark(call, Figure::LineTo(call.arg(1, "to").position()?), 2)),
    ("text", |call| mark(call, Figure::Text(call.arg(1, "text").text()?), 2)),
    ("clear", clear),
    ("picture", picture),
];

/// The oldest half goes when there are this many.
const MOST_MARKS: usize = 100_000;

fn mark(call: &Call, figure: Figure, options: usize) -> Result<MultiValue> {
    let pos = call.arg(0, "pos").position()?;
    let read = |colour: &Arg| {
        Colour::parse(&colour.text()?).ok_or_else(|| colour.wrong("a colour such as \"#ff8800\""))
    };
    let colour = call.options(options, &["color"])?.get("color", read)?;
    let marks = &mut call.session().marks;
    if marks.len() == MOST_MARKS {
        marks.drain(..MOST_MARKS / 2);
    }
    marks.push(Mark { pos, figure, colour, owner: call.context.scheduler.borrow().origin().owner });
    call.done()
}

fn clear(call: &Call) -> Result<MultiValue> {
    call.session().marks.clear();
    call.done()
}

fn picture(call: &Call) -> Result<MultiValue> {
    let (path, class) = (call.arg(0, "file").path(Mode::Write)?, call.class(1)?);
    let drawn = path.and_then(|path| call.session().draw(&path, class, &[], &[]));
    call.write_outcome(drawn)
}
