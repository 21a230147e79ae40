//! Steps that tile, fuse, split and rewrite structured ops.

use transform_dialects::linalg::{self, IteratorType, Structured};
use transform_dialects::scf;
use transform_dialects::tiling::tileable;
use transform_ir::prelude::*;

use super::{Step, Targets, handles};
use crate::write::list;

/// How a tiling step chooses its sizes.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// How often a size is the result of an op with the attribute `size`, if there is one.
    pub run_time_percent: usize,
    /// Whether it asks for threads along a reduction too, which has to be refused.
    pub races: bool,
}

const USUAL: Sizes = Sizes { run_time_percent: 10, races: false };

/// A list of tile sizes in a script.
struct SizeList {
    text: String,
    /// The types of the operands in it, each after a comma.
    types: String,
    rank: usize,
    /// How many sizes are not zero.
    tiled: usize,
}

/// Makes `handle` name a size that only the running kernel knows.
pub fn choose_run_time_size(t: &mut Targets, handle: &str) -> Option<Op> {
    let ir = t.ir;
    t.choose_if(handle, |op| op.attr(ir, "size").is_some())
}

/// Chooses an op to tile, and sizes for it: numbers, params and handles.
fn choose_tiling(t: &mut Targets, how: Sizes, is_concurrent: bool) -> Option<SizeList> {
    let ir = t.ir;
    let loops = tileable(ir, t.choose_consumer(|op| tileable(ir, op).is_some())?)?.loop_kinds(ir);
    let mut entries = Vec::new();
    let mut types = String::new();
    for (dim, &kind) in loops.iter().enumerate() {
        let stays_whole = is_concurrent && !how.races && kind != IteratorType::Parallel;
        let size = if stays_whole { 0 } else { t.random.pick(&[0, 1, 2, 3, 4, 5, 16]) };
        let name = format!("%size{dim}");
        if size != 0
            && t.random.percent(how.run_time_percent)
            && choose_run_time_size(t, &name).is_some()
        {
            types += ", !op";
            entries.push(name);
        } else if size != 0 && t.random.percent(10) {
            t.script += &format!(
                "{name} = transform.param.constant {size} : i64 -> !transform.param<i64>\n"
            );
            types += ", !transform.param<i64>";
            entries.push(name);
        } else {
            entries.push(size.to_string());
        }
    }
    let tiled = entries.iter().filter(|&entry| entry != "0").count();
    (tiled > 0).then(|| SizeList {
        text: format!("[{}]", list(entries)),
        types,
        rank: loops.len(),
        tiled,
    })
}

/// Now and then, `keyword` and an order of the loops.
fn interchange(t: &mut Targets, keyword: &str, rank: usize) -> String {
    if t.random.percent(30) {
        format!("{keyword} {:?}", t.random.permutation(rank))
    } else {
        String::new()
    }
}

pub const TILE: Step = Step::new("tile_using_for", |t| tile(t, USUAL)).inviting_fusion();

pub fn tile(t: &mut Targets, how: Sizes) -> Option<String> {
    let SizeList { text, types, rank, tiled } = choose_tiling(t, how, false)?;
    let order = interchange(t, "interchange =", rank);
    Some(format!(
        "transform.structured.tile_using_for %target tile_sizes {text} {order} : (!op{types}) -> {}",
        handles(1 + tiled)
    ))
}

pub const TILE_FORALL: Step =
    Step::new("tile_using_forall", |t| tile_forall(t, USUAL, &["tile_sizes", "num_threads"]))
        .inviting_fusion();

/// The sizes stand after one of the `keywords`.
pub fn tile_forall(t: &mut Targets, how: Sizes, keywords: &[&str]) -> Option<String> {
    let SizeList { text, types, tiled, .. } = choose_tiling(t, how, true)?;
    let threads = list((0..tiled).map(|dim| format!("#gpu.thread<linear_dim_{dim}>")));
    let mapping = t.random.pick(&[String::new(), format!("(mapping = [{threads}])")]);
    let keyword = t.random.pick(keywords);
    Some(format!(
        "transform.structured.tile_using_forall %target {keyword} {text} {mapping} : (!op{types}) -> (!op, !op)"
    ))
}

pub const FUSE: Step = Step::new("fuse", |t| fuse(t, USUAL));

pub fn fuse(t: &mut Targets, how: Sizes) -> Option<String> {
    let is_concurrent = t.random.percent(25);
    let SizeList { text, types, rank, tiled } = choose_tiling(t, how, is_concurrent)?;
    let (options, loops) = if is_concurrent {
        ("{use_forall}".to_owned(), 1)
    } else {
        (interchange(t, "interchange", rank) + t.random.pick(&["", " {apply_cleanup}"]), tiled)
    };
    Some(format!(
        "transform.structured.fuse %target tile_sizes {text} {options} : (!op{types}) -> {}",
        handles(1 + loops)
    ))
}

/// Moves an op into a loop that uses its result.
pub const FUSE_INTO: Step = Step::new("fuse_into_containing_op", |t| {
    let ir = t.ir;
    let mut loops = t.ops();
    loops.retain(|op| op.is::<scf::For>(ir) || op.is::<scf::Forall>(ir));
    let contains_use = |outer: Op, producer: Op| {
        !outer.is_ancestor_of(ir, producer)
            && producer.users(ir).any(|user| outer.is_ancestor_of(ir, user))
    };
    let is_producer =
        |op: Op| tileable(ir, op).is_some() && loops.iter().any(|&outer| contains_use(outer, op));
    let producer = t.choose_if("%producer", is_producer)?;
    t.choose_if("%loop", |outer| loops.contains(&outer) && contains_use(outer, producer))?;
    Some("transform.structured.fuse_into_containing_op %producer into %loop : (!op, !op) -> (!op, !op)".into())
})
.inviting_fusion();

/// Makes `%target` name a structured op with at least one loop, which `suits` accepts.
pub fn choose_structured(
    t: &mut Targets,
    suits: impl Fn(&Structured) -> bool,
) -> Option<Structured> {
    let ir = t.ir;
    let is_wanted =
        |op: Op| Structured::of(ir, op).is_some_and(|op| op.num_loops() > 0 && suits(&op));
    Structured::of(ir, t.choose_consumer(is_wanted)?)
}

/// Makes `%target` name a structured op, and returns one of its loops.
pub fn choose_loop(t: &mut Targets) -> Option<usize> {
    let rank = choose_structured(t, |_| true)?.num_loops();
    Some(t.random.below(rank))
}

pub const SPLIT: Step = Step::new("split", |t| {
    let dimension = choose_loop(t)?;
    let point = t.random.between(1, 10);
    Some(format!(
        "transform.structured.split %target after {point} {{dimension = {dimension}}} : !op"
    ))
});

pub const MULTITILE: Step = Step::new("multitile_sizes", |t| {
    let dimension = choose_loop(t)?;
    let size = t.random.between(1, 4);
    let zeros = "0, ".repeat(dimension);
    Some(format!(
        "%low, %high, %point = transform.structured.multitile_sizes %target {{dimension = {dimension}, target_size = {size}}} : (!op) -> !op\n\
         %parts = transform.structured.split %target after %point {{dimension = {dimension}}} : !op, !op\n\
         %first, %second = transform.split_handle %parts : (!op) -> (!op, !op)\n\
         transform.structured.tile_using_for %first tile_sizes [{zeros}%low] : (!op, !op) -> (!op, !op)"
    ))
});

pub const INTERCHANGE: Step = Step::new("interchange", |t| {
    let ir = t.ir;
    let rank = choose_structured(t, |op| op.op().is::<linalg::Generic>(ir))?.num_loops();
    let order = t.random.permutation(rank);
    Some(format!(
        "transform.structured.interchange %target iterator_interchange = {order:?} : (!op) -> !op"
    ))
});

pub const GENERALIZE: Step = Step::new("generalize", |t| rewrite(t, "generalize", |_| true));
pub const SCALARIZE: Step = Step::new("scalarize", |t| rewrite(t, "scalarize", |_| true));

pub const TO_LOOPS: Step = Step::new("convert_to_loops", |t| {
    let ir = t.ir;
    rewrite(t, "convert_to_loops", |op| !op.is_on_tensors(ir))
});

/// The step `transform.structured.op`, with one operand and one result, on an op that `suits` accepts.
pub fn rewrite(t: &mut Targets, op: &str, suits: impl Fn(&Structured) -> bool) -> Option<String> {
    choose_structured(t, suits)?;
    Some(format!("transform.structured.{op} %target : (!op) -> !op"))
}
