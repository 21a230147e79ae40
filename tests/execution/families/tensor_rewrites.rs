//! Chains of slices, reshapes and structured ops on tensors, under the pattern sets and passes that merge them.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::steps::structured::*;
use crate::write::{Access, Array, Extent, Writer, define, emit, list};

pub const FAMILY: Family = Family { name: "tensor_rewrites", write, least_transformed: 85 };

/// A step that applies one pattern set, and is named after it.
macro_rules! patterns {
    ($set:literal) => {
        Step::new($set, |t| t.patterns(&[$set]))
    };
}
pub(super) use patterns;

const ON_SLICES: &[Step] = &[
    patterns!("tensor.bubble_up_extract_slice"),
    patterns!("tensor.decompose_concat"),
    patterns!("tensor.drop_redundant_insert_slice_rank_expansion"),
    patterns!("tensor.fold_tensor_empty"),
    patterns!("tensor.fold_tensor_subset_ops"),
    patterns!("tensor.merge_consecutive_insert_extract_slice"),
    patterns!("tensor.reassociative_reshape_folding"),
    patterns!("tensor.rewrite_as_constant aggressive"),
    patterns!("memref.resolve_ranked_shaped_type_result_dims"),
];

pub(super) const ON_UNIT_DIMS: &[Step] = &[
    patterns!("linalg.fold_unit_extent_dims_via_reshapes"),
    patterns!("linalg.fold_unit_extent_dims_via_slices"),
    Step::new("linalg-fold-unit-extent-dims", |t| {
        let by_slices = t.random.percent(50);
        t.pass(
            "linalg-fold-unit-extent-dims",
            &format!("\"use-rank-reducing-slices\" = {by_slices}"),
        )
    }),
    patterns!("linalg.erase_unnecessary_inputs"),
];

const FUSE_ELEMENTWISE: Step =
    Step::new("linalg-fuse-elementwise-ops", |t| t.pass("linalg-fuse-elementwise-ops", ""));

pub(super) const GENERALIZE_ALL: Step =
    Step::new("linalg-generalize-named-ops", |t| t.pass("linalg-generalize-named-ops", ""));

const ON_GENERICS: &[Step] = &[
    FUSE_ELEMENTWISE,
    FUSE_ELEMENTWISE,
    FUSE_ELEMENTWISE,
    GENERALIZE_ALL,
    patterns!("linalg.fold_add_into_dest"),
    Step::new("resolve-shaped-type-result-dims", |t| t.pass("resolve-shaped-type-result-dims", "")),
    TILE,
    CANONICALIZE,
];

/// A shape without an empty dimension, and often with one of a single element.
pub(super) fn small_shape(w: &mut Writer) -> Vec<Extent> {
    let extent = |w: &mut Writer| {
        let size = w.random.pick(&[1, 1, 2, 3, 4, 6]);
        w.extent(size)
    };
    (0..w.random.between(1, 3)).map(|_| extent(w)).collect()
}

fn constant_array(w: &mut Writer, shape: &[Extent]) -> Array {
    let shape = Vec::from_iter(shape.iter().map(|it| Extent::fixed(it.size)));
    let array = w.array(&shape);
    let mut next = 0;
    fn nested(shape: &[Extent], next: &mut i64) -> String {
        let Some((outer, inner)) = shape.split_first() else {
            *next += 1;
            return next.to_string();
        };
        format!("[{}]", list((0..outer.size).map(|_| nested(inner, next))))
    }
    let contents = if w.random.percent(50) { "5".into() } else { nested(&shape, &mut next) };
    emit!(w, "{array} = arith.constant dense<{contents}> : {}", array.ty);
    array
}

fn concat(w: &mut Writer, first: &Array) -> Array {
    let dim = w.random.below(first.shape.len());
    let mut shape = first.shape.clone();
    shape[dim] = w.extent(2);
    let second = w.argument(&shape);
    shape[dim].size += first.shape[dim].size;
    shape[dim].is_dynamic |= first.shape[dim].is_dynamic;
    let joined = w.array(&shape);
    emit!(
        w,
        "{joined} = tensor.concat dim({dim}) {first}, {second} : ({}, {}) -> {}",
        first.ty,
        second.ty,
        joined.ty
    );
    joined
}

/// A slice, a reshape, or another op that only moves elements.
fn rearrange(w: &mut Writer, input: &Array) -> Array {
    match w.random.below(12) {
        _ if input.shape.is_empty() => w.insert_into_new(input),
        0..4 => {
            let part = w.any_part(&input.shape);
            w.slice(input, &part)
        }
        4 | 5 if input.shape.len() < 4 => w.insert_into_new(input),
        6 | 7 => w.expand(input),
        8 => concat(w, input),
        9 => w.pad(input),
        10 => {
            let window = w.any_window(input);
            w.write_window(input, &window)
        }
        _ => w.collapse(input),
    }
}

/// An elementwise op that reads `input`, perhaps twice or as its init, and perhaps a uniform tensor.
fn with_repeated_operands(w: &mut Writer, input: &Array) -> Array {
    let seven = w.constant(7, "i64");
    let blank = w.empty(&input.shape);
    let choices = [input.clone(), w.fill(&seven, &blank), w.argument(&input.shape)];
    let mut inputs = vec![Access::whole(input), Access::whole(&w.random.pick(&choices))];
    if input.shape.iter().all(|it| !it.is_dynamic) {
        inputs.push(Access::whole(&constant_array(w, &input.shape)));
    }
    let outputs = [(); 2].map(|()| Access::whole(&w.random.pick(&choices)));
    let mut results =
        w.generic(&vec![false; input.shape.len()], &inputs, &outputs, |w, ins, outs| {
            let used =
                Vec::from_iter(ins.iter().chain(outs).filter(|_| w.random.percent(70)).cloned());
            let digest = w.digest(&used);
            vec![digest.clone(), w.random.pick(&[digest, outs[1].clone()])]
        });
    results.remove(w.random.below(2))
}

/// A sum over a window along the first dimension, which may leave elements at the end unread.
fn window_sum(w: &mut Writer, input: &Array) -> Array {
    let length = w.random.between(1, input.shape[0].size.min(2));
    let weights = [w.extent(length)];
    let weights = w.argument(&weights);
    let mut shape = input.shape.clone();
    let steps = w.random.between(1, shape[0].size - length + 1);
    shape[0] = w.extent(steps);
    let rank = shape.len();
    let mut subscripts = crate::write::dims(rank);
    subscripts[0] = format!("d0 + d{rank}");
    let inputs = [Access::new(input, subscripts), Access::along(&weights, &[rank])];
    let output = [Access::whole(&w.init(&shape))];
    let reduces = Vec::from_iter((0..=rank).map(|dim| dim == rank));
    let mut results = w.generic(&reduces, &inputs, &output, |w, ins, outs| {
        let term = w.digest(ins);
        vec![define!(w, "arith.addi {}, {term} : i64", outs[0])]
    });
    results.remove(0)
}

/// The sum of `input` and a product that starts from a constant, which is often zero.
fn add_product(w: &mut Writer, input: &Array) -> Array {
    let &[rows, columns] = &input.shape[..] else { return w.random_generic(input, 0) };
    let inner = w.extent(2);
    let [lhs, rhs] = [[rows, inner], [inner, columns]].map(|shape| w.argument(&shape));
    let start = w.random.pick(&[0, 0, 0, 1]);
    let start = w.constant(start, "i64");
    let blank = w.empty(&input.shape);
    let init = w.fill(&start, &blank);
    let product = w.write_into(
        &format!("linalg.matmul ins({lhs}, {rhs} : {}, {})", lhs.ty, rhs.ty),
        &init,
        "",
    );
    if w.random.percent(20) {
        w.returns(&product);
    }
    w.named("add", &[product, input.clone()], &input.shape, "")
}

pub(super) fn compute(w: &mut Writer, input: &Array) -> Array {
    let is_plain = !w.on_buffers && !input.shape.is_empty();
    match w.random.below(12) {
        0 | 1 if is_plain => with_repeated_operands(w, input),
        2 if !input.shape.is_empty() => window_sum(w, input),
        3 if is_plain => add_product(w, input),
        4 | 5 if is_plain => w.expand(input),
        6 | 7 if is_plain => w.collapse(input),
        8 if input.shape.len() < 4 => w.consumer(input),
        _ => w.random_generic(input, 12),
    }
}

fn write(mut w: Writer) -> Kernel {
    let on_slices = w.random.percent(45);
    w.compound_subscripts = w.random.percent(40);
    let shape = small_shape(&mut w);
    let mut latest =
        if w.random.percent(15) { constant_array(&mut w, &shape) } else { w.argument(&shape) };
    for _ in 0..w.random.between(2, 4) {
        let count: i64 = latest.shape.iter().map(|it| it.size).product();
        if !(1..=200).contains(&count) {
            break;
        }
        latest = if on_slices { rearrange(&mut w, &latest) } else { compute(&mut w, &latest) };
        if w.random.percent(10) {
            w.returns(&latest);
        }
    }
    if on_slices && !latest.shape.is_empty() && w.random.percent(40) {
        let window = w.any_window(&latest);
        w.read_window(&latest, &window);
    }
    if !latest.shape.is_empty() && w.random.percent(20) {
        let size = define!(w, "tensor.dim {latest}, %zero : {}", latest.ty);
        w.returns_value(&size, "index");
    }
    w.returns(&latest);

    if on_slices {
        // An empty tensor that is rearranged and then filled.
        let blank = w.empty(&shape);
        let blank = if w.random.percent(50) { w.expand(&blank) } else { w.collapse(&blank) };
        let seven = w.constant(7, "i64");
        let filled = w.fill(&seven, &blank);
        w.returns(&filled);
        return w.finish("slices", Schedule::of(ON_SLICES, 4..=7).then(ON_UNIT_DIMS, 0..=1));
    }
    let schedule =
        Schedule::of(ON_GENERICS, 1..=2).then(ON_UNIT_DIMS, 0..=2).then(ON_GENERICS, 0..=2);
    w.finish("generic ops", schedule)
}
