//! Chains of `linalg` ops on narrow integers and on floats, which reduce with any combiner.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::steps::structured::*;
use crate::write::{Element, Writer};

pub const FAMILY: Family = Family { name: "element_types", write, least_transformed: 80 };

const KINDS: &[(&str, Element)] = &[
    ("i8", Element::Int(8)),
    ("i32", Element::Int(32)),
    ("f32", Element::Float(32)),
    ("f64", Element::Float(64)),
];

const STEPS: &[Step] =
    &[TILE, TILE_FORALL, FUSE, FUSE_INTO, SPLIT, GENERALIZE, INTERCHANGE, TO_LOOPS, CANONICALIZE];

fn write(mut w: Writer) -> Kernel {
    let (kind, element) = w.random.pick(KINDS);
    w.element = element;
    w.on_buffers = w.random.percent(25);
    w.any_combiner = true;
    w.compound_subscripts = false;
    w.chain();
    w.finish(kind, Schedule::of(STEPS, 2..=5))
}
