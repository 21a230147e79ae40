//! Reads and writes that permute, repeat, are masked or overhang, with the steps that lower them.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::CANONICALIZE;
use crate::steps::vector::*;
use crate::write::{Array, Element, Vector, Writer, define, dims, emit, list};

pub const FAMILY: Family = Family { name: "vector_transfers", write, least_transformed: 60 };

const ANY: &[Step] = &[
    TO_LOOPS,
    TO_LOOPS,
    TO_LOOPS_PASS,
    MASKED_TRANSFERS,
    PERMUTATIONS,
    LOADS,
    MATERIALIZE_MASKS,
    LEADING_ONES,
    CANONICALIZE,
];

/// The steps that only take transfers of buffers along their last dimensions.
const FOR_PLAIN: &[Step] = &[SPLIT, SPLIT, INNER_UNIT_DIMS, RANK_REDUCE, LOADS, LOADS];

fn write(mut w: Writer) -> Kernel {
    let is_plain = w.random.percent(50);
    w.element = Element::Int(32);
    w.on_buffers = is_plain || w.random.percent(70);
    w.dynamic_percent = w.random.pick(&[0, 0, 50]);
    let sizes = w.vector_shape(1, 4);
    let shape = Vec::from_iter(sizes.into_iter().map(|size| w.extent(size)));
    let array = w.argument(&shape);
    for _ in 0..2 {
        read(&mut w, &array, is_plain);
    }
    let written = write_to(&mut w, &array, is_plain);
    if !written.is_buffer() {
        w.returns(&written);
    }
    match is_plain {
        true => w.finish(
            "plain",
            Schedule::of(FOR_PLAIN, 1..=3).then(&[SINK_MEMORY], 1..=1).then(ANY, 1..=2),
        ),
        false => w.finish("permuted", Schedule::of(ANY, 2..=4)),
    }
}

/// What a read and a write both have.
struct Window {
    subscripts: String,
    attributes: String,
    shape: Vec<i64>,
    mask: Option<Vector>,
    /// Whether the mask is a `vector.mask` around the op, and not its operand.
    is_wrapped: bool,
}

impl Window {
    fn any(w: &mut Writer, array: &Array, is_plain: bool, may_repeat: bool) -> Self {
        let rank = array.shape.len();
        let order = if is_plain { Vec::from_iter(0..rank) } else { w.random.permutation(rank) };
        let first = if w.random.percent(60) { 0 } else { w.random.below(rank) };
        let is_at_start = w.random.percent(35);
        let overhang_percent = w.random.pick(&[0, 50]);
        let start = |size: i64| if is_at_start { 0 } else { w.random.between(0, size - 1) };
        let mut starts = Vec::from_iter(array.shape.iter().map(|it| it.size).map(start));

        let mut results = Vec::new();
        let mut shape = Vec::new();
        let mut in_bounds = Vec::new();
        let mut masked = Vec::new();
        for &dim in &order[first..] {
            let room = array.shape[dim].size - starts[dim];
            let is_repeated = may_repeat && w.random.percent(if is_plain { 5 } else { 25 });
            let overhangs = !is_repeated && w.random.percent(overhang_percent);
            let lanes = match is_at_start && !overhangs {
                true => room,
                false => w.random.between(1, room + i64::from(overhangs || is_repeated)),
            };
            if overhangs && !is_at_start && w.random.percent(25) {
                starts[dim] += room + 1;
            }
            results.push(if is_repeated { "0".into() } else { format!("d{dim}") });
            shape.push(lanes);
            in_bounds.push(!overhangs);
            masked.extend((!is_repeated).then_some((dim, lanes)));
        }
        masked.sort_unstable();
        let mask_shape = Vec::from_iter(masked.into_iter().map(|(_, lanes)| lanes));
        let has_mask = !mask_shape.is_empty() && w.random.percent(if is_plain { 20 } else { 50 });
        let mut subscript = |start: i64| match is_at_start {
            true => "%zero".into(),
            false => w.constant_argument(&start.to_string(), "index"),
        };
        let subscripts = list(starts.into_iter().map(&mut subscript));
        let map = format!("affine_map<({}) -> ({})>", list(dims(rank)), list(results));
        Self {
            subscripts,
            attributes: format!("{{in_bounds = {in_bounds:?}, permutation_map = {map}}}"),
            shape,
            mask: has_mask.then(|| w.mask(&mask_shape)),
            is_wrapped: w.random.percent(30),
        }
    }

    /// The op that starts with `head`, with its mask. `result` is the arrow and the type of any result.
    fn op(&self, head: &str, types: &str, result: &str) -> String {
        let tail = format!("{} : {types}", self.attributes);
        match &self.mask {
            Some(mask) if self.is_wrapped => {
                format!("vector.mask {mask} {{ {head} {tail} }} : {} {result}", mask.ty)
            }
            Some(mask) => format!("{head}, {mask} {tail}"),
            None => format!("{head} {tail}"),
        }
    }
}

fn read(w: &mut Writer, array: &Array, is_plain: bool) {
    let window = Window::any(w, array, is_plain, true);
    let padding = w.constant(-1, array.element);
    let ty = Vector::type_of(&window.shape, array.element);
    let head = format!("vector.transfer_read {array}[{}], {padding}", window.subscripts);
    let vector = w.define(window.op(&head, &format!("{}, {ty}", array.ty), &format!("-> {ty}")));
    if w.random.percent(60) {
        return w.returns_value(&vector, &ty);
    }
    let row = w.random.between(0, window.shape[0] - 1);
    let part = Vector::type_of(&window.shape[1..], array.element);
    w.returns_op(&format!("vector.extract {vector}[{row}] : {part} from {ty}"), &part);
}

fn write_to(w: &mut Writer, array: &Array, is_plain: bool) -> Array {
    let window = Window::any(w, array, is_plain, false);
    let vector = w.vector(&window.shape, array.element);
    let head = format!("vector.transfer_write {vector}, {array}[{}]", window.subscripts);
    let types = format!("{}, {}", vector.ty, array.ty);
    if array.is_buffer() {
        emit!(w, "{}", window.op(&head, &types, ""));
        return array.clone();
    }
    array.named(define!(w, "{}", window.op(&head, &types, &format!("-> {}", array.ty))))
}
