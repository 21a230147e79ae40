//! Ops that have a vector form, with the casts, divisions and lookups that it is easy to get wrong.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::cleanups::*;
use crate::steps::loops::*;
use crate::steps::structured::*;
use crate::steps::vectorize::*;
use crate::steps::{Step, vector};
use crate::write::{Access, Array, Element, Extent, Writer, define, emit, list};

pub const FAMILY: Family = Family { name: "vectorization", write, least_transformed: 75 };

const VECTORIZING: &[Step] = &[VECTORIZE, VECTORIZE_MASKED, VECTORIZE_MASKED, VECTORIZE_CHILDREN];

pub const AFTERWARDS: &[Step] = &[TO_CONTRACTIONS, TO_CONTRACTIONS, CANONICALIZE, HOIST_SUBSETS];

type WriteKernel = fn(&mut Writer);

const KINDS: &[(&str, WriteKernel)] = &[
    ("chain", chain),
    ("chain", chain),
    ("chain", chain),
    ("contraction", contraction),
    ("convolution", convolution),
    ("division", division),
    ("lookup", lookup),
    ("insertion", insertion),
    ("padded use", padded_use),
    ("packing", packing),
    ("scratch copy", scratch_copy),
];

fn write(mut w: Writer) -> Kernel {
    let kind = write_any_kind(&mut w);
    let mut first = VECTORIZING.to_vec();
    match kind {
        "padded use" => first.push(MERGE_PADS),
        "scratch copy" => first = vec![VECTORIZE_CHILDREN],
        _ => {}
    }
    let tilings = i64::from(w.random.percent(30));
    let schedule = Schedule::of(&[TILE], tilings..=tilings).then(&first, 1..=3);
    w.finish(kind, schedule.then(AFTERWARDS, 0..=2).then(vector::AFTER_VECTORIZING, 0..=3))
}

/// Writes the body of a kernel, and returns the name of its kind.
pub fn write_any_kind(w: &mut Writer) -> &'static str {
    let (kind, write) = w.random.pick(KINDS);
    w.dynamic_percent = w.random.pick(&[0, 0, 40]);
    w.on_buffers = w.random.percent(25);
    w.compound_subscripts = w.random.percent(10);
    write(w);
    kind
}

fn finish_with(w: &mut Writer, result: &Array) {
    if !result.is_buffer() {
        w.returns(result);
    }
}

fn chain(w: &mut Writer) {
    w.element = w.random.pick(&[Element::Int(64), Element::Int(8), Element::Float(32)]);
    w.any_combiner = true;
    let shape = w.any_shape(0, 3);
    let mut latest = w.argument(&shape);
    for _ in 0..w.random.between(1, 2) {
        if latest.shape.iter().all(|extent| extent.size <= LONGEST_LOOP) {
            latest = w.consumer(&latest);
        }
    }
    finish_with(w, &latest);
}

/// Chooses the element types of the inputs and the output, and sets that of the inputs.
fn choose_types(w: &mut Writer) -> (Element, Element) {
    let (narrow, wide) = w.random.pick(&[
        (Element::Int(64), Element::Int(64)),
        (Element::Int(8), Element::Int(32)),
        (Element::Int(8), Element::Int(32)),
        (Element::Int(32), Element::Int(16)),
        (Element::Int(8), Element::Float(64)),
        (Element::Float(32), Element::Float(32)),
        (Element::Float(32), Element::Float(64)),
    ]);
    w.element = narrow;
    (narrow, wide)
}

/// Casts a scalar, as a signed or an unsigned number.
fn convert(w: &mut Writer, value: &str, from: Element, to: Element) -> String {
    let cast = match (from, to) {
        _ if from == to => return value.into(),
        (Element::Int(from), Element::Int(to)) if from > to => "trunci",
        (Element::Int(_), Element::Int(_)) => w.random.pick(&["extsi", "extui"]),
        (Element::Int(_), _) => w.random.pick(&["sitofp", "uitofp"]),
        _ => "extf",
    };
    define!(w, "arith.{cast} {value} : {from} to {to}")
}

/// A `linalg.generic` that combines the products of two inputs into `output`, in any way.
fn combine_products(
    w: &mut Writer,
    reduces: &[bool],
    inputs: &[Access],
    narrow: Element,
    output: Access,
) -> Array {
    let wide = w.element;
    w.any_combiner = w.random.percent(40);
    let mut results = w.generic(reduces, inputs, &[output], |w, ins, outs| {
        let [a, b] = [0, 1].map(|input| convert(w, &ins[input], narrow, wide));
        let multiply = if matches!(wide, Element::Int(_)) { "muli" } else { "mulf" };
        let product = define!(w, "arith.{multiply} {b}, {a} : {wide}");
        let combiner = w.combiner();
        vec![define!(w, "arith.{combiner} {}, {product} : {wide}", outs[0])]
    });
    results.remove(0)
}

fn contraction(w: &mut Writer) {
    let (narrow, wide) = choose_types(w);
    let [b, m, n, k] =
        [2, 0, 0, 0].map(|size| if size > 0 { w.extent(size) } else { w.any_extent() });
    let (name, lhs, rhs, output) = w.random.pick(&[
        ("matmul", vec![m, k], vec![k, n], vec![m, n]),
        ("matmul {cast = #linalg.type_fn<cast_unsigned>}", vec![m, k], vec![k, n], vec![m, n]),
        ("generic", vec![k, m], vec![n, k], vec![n, m]),
        ("generic", vec![k, m], vec![n, k], vec![n, m]),
        ("batch_matmul", vec![b, m, k], vec![b, k, n], vec![b, m, n]),
        ("batch_reduce_matmul", vec![b, m, k], vec![b, k, n], vec![m, n]),
        ("matvec", vec![m, k], vec![k], vec![m]),
        ("dot", vec![k], vec![k], vec![]),
    ]);
    let inputs = [w.argument(&lhs), w.argument(&rhs)];
    w.element = wide;
    let result = if name == "generic" {
        let accesses = [Access::along(&inputs[0], &[2, 0]), Access::along(&inputs[1], &[1, 2])];
        let init = Access::along(&w.init(&output), &[1, 0]);
        combine_products(w, &[false, false, true], &accesses, narrow, init)
    } else {
        w.named(name, &inputs, &output, "")
    };
    finish_with(w, &result);
}

fn convolution(w: &mut Writer) {
    let (narrow, wide) = choose_types(w);
    let [n, width, f, c, taps] = [(); 5].map(|()| Extent::fixed(w.random.between(1, 3)));
    let [stride, dilation] = [(); 2].map(|()| w.random.between(1, 3));
    let reach = |stride, dilation| (width.size - 1) * stride + (taps.size - 1) * dilation + 1;
    let spare = w.random.between(0, 1);
    let image = Extent::fixed(reach(stride, dilation) + spare);
    let depth = w.extent(c.size);
    let unsigned = if matches!(wide, Element::Int(_)) { "_unsigned" } else { "" };
    let pooling = w.random.pick(&["sum", "max", "min", &format!("max{unsigned}")]).to_owned();
    let (name, lhs, rhs, output) = w.random.pick(&[
        ("conv_1d".into(), vec![Extent::fixed(reach(1, 1))], vec![taps], vec![width]),
        ("conv_1d_nwc_wcf".into(), vec![n, image, c], vec![taps, c, f], vec![n, width, f]),
        ("conv_1d_ncw_fcw".into(), vec![n, c, image], vec![f, c, taps], vec![n, f, width]),
        (
            "depthwise_conv_1d_nwc_wc".into(),
            vec![n, image, depth],
            vec![taps, depth],
            vec![n, width, depth],
        ),
        ("depthwise_conv_1d_ncw_cw".into(), vec![n, c, image], vec![c, taps], vec![n, c, width]),
        (format!("pooling_nwc_{pooling}"), vec![n, image, c], vec![taps], vec![n, width, c]),
        ("pooling_ncw_max".into(), vec![n, c, image], vec![taps], vec![n, c, width]),
        ("plain".into(), vec![image], vec![taps], vec![width]),
        ("channelled".into(), vec![image, c, n], vec![f, taps, c], vec![f, n, width]),
    ]);
    let inputs = [w.argument(&lhs), w.argument(&rhs)];
    w.element = wide;
    let window = format!("d0 * {stride} + d1 * {dilation}");
    let result = match name.as_str() {
        "plain" => {
            let accesses = [Access::new(&inputs[0], [window]), Access::along(&inputs[1], &[1])];
            let init = Access::whole(&w.init(&output));
            combine_products(w, &[false, true], &accesses, narrow, init)
        }
        "channelled" => {
            let image = Access::new(&inputs[0], [&window, "d2", "d3"]);
            let accesses = [image, Access::along(&inputs[1], &[4, 1, 2])];
            let init = Access::along(&w.init(&output), &[4, 3, 0]);
            combine_products(w, &[false, true, true, false, false], &accesses, narrow, init)
        }
        "conv_1d" => w.named(&name, &inputs, &output, ""),
        _ => {
            let steps = format!(
                "{{strides = dense<{stride}> : tensor<1xi64>, dilations = dense<{dilation}> : tensor<1xi64>}}"
            );
            w.named(&format!("{name} {steps}"), &inputs, &output, "")
        }
    };
    finish_with(w, &result);
}

/// A division whose divisor is not zero in any iteration, but is in other lanes or if there is none.
fn division(w: &mut Writer) {
    w.spread = Some(50);
    let shape = w.any_shape(1, 2);
    let last = shape.len() - 1;
    let input = w.argument(&shape);
    let init = w.init(&shape);
    let count: i64 = shape.iter().map(|extent| extent.size).product();
    w.scalar_argument("%count", "i64", &[count]);
    let mut results = w.generic(
        &vec![false; last + 1],
        &[Access::whole(&input)],
        &[Access::whole(&init)],
        |w, ins, outs| {
            let dividend = w.random.pick(&[&ins[0], "%count"]).to_owned();
            let divisor = match w.random.below(3) {
                0 => "%count".into(),
                1 => {
                    let length = w.constant(shape[last].size, "i64");
                    let position = w.position(last);
                    define!(w, "arith.subi {length}, {position} : i64")
                }
                _ => {
                    let odd = w.constant(1, "i64");
                    define!(w, "arith.ori {}, {odd} : i64", outs[0])
                }
            };
            let op =
                w.random.pick(&["divsi", "divui", "remsi", "remui", "ceildivsi", "floordivsi"]);
            vec![define!(w, "arith.{op} {dividend}, {divisor} : i64")]
        },
    );
    finish_with(w, &results.remove(0));
}

/// A body that takes elements from a table that is only just large enough.
fn lookup(w: &mut Writer) {
    w.on_buffers = false;
    let mut shape = w.any_shape(0, 3);
    let long = if w.random.percent(70) { shape.len().saturating_sub(1) } else { 0 };
    for (dim, extent) in shape.iter_mut().enumerate() {
        if dim != long && w.random.percent(75) {
            *extent = w.extent(extent.size.min(1));
        }
    }
    let is_empty = shape.iter().any(|extent| extent.size == 0);
    // Each subscript is a sum of `%shift` and counters, with these factors.
    let mut subscripts = Vec::new();
    for _ in 0..w.random.between(0, 3) {
        subscripts.push(Vec::from_iter(shape.iter().map(|_| w.random.pick(&[0, 0, 0, 1, 1, 2]))));
    }
    let reach = |factors: &Vec<i64>| {
        let last: i64 = factors.iter().zip(&shape).map(|(factor, it)| factor * (it.size - 1)).sum();
        if is_empty { 1 } else { last + 2 }
    };
    let sizes = Vec::from_iter(subscripts.iter().map(reach));
    let table_shape = Vec::from_iter(sizes.into_iter().map(|size| w.extent(size)));
    let table = w.argument(&table_shape);
    w.scalar_argument("%shift", "index", &[0, 1]);
    let init = w.init(&shape);
    let mut results =
        w.generic(&vec![false; shape.len()], &[], &[Access::whole(&init)], |w, _, _| {
            let mut indices = Vec::new();
            for factors in &subscripts {
                let mut index = "%shift".to_owned();
                for (dim, &factor) in factors.iter().enumerate().filter(|(_, factor)| **factor > 0)
                {
                    let counter = define!(w, "linalg.index {dim} : index");
                    index = define!(
                        w,
                        "affine.apply affine_map<(a, b) -> (a + b * {factor})>({index}, {counter})"
                    );
                }
                indices.push(index);
            }
            vec![define!(w, "tensor.extract {table}[{}] : {}", list(indices), table.ty)]
        });
    w.returns(&results.remove(0));
}

/// `size` as an operand of a slice: a number, or a value if the type hides it.
fn slice_size(w: &mut Writer, extent: Extent) -> String {
    if !extent.is_dynamic {
        return extent.size.to_string();
    }
    let name = w.name();
    w.scalar_argument(&name, "index", &[extent.size]);
    name
}

/// Inserts `source` into a larger tensor, which may have more dimensions and may have been filled.
fn insert_somewhere(w: &mut Writer, source: &Array) -> Array {
    let mut sizes = source.shape.clone();
    if w.random.percent(40) {
        let place = w.random.below(sizes.len() + 1);
        sizes.insert(place, Extent::fixed(1));
    }
    let stride = if w.random.percent(10) { 2 } else { 1 };
    let offsets = Vec::from_iter(sizes.iter().map(|_| w.random.pick(&[0, 0, 1, 2])));
    let mut shape = Vec::new();
    for (extent, offset) in sizes.iter().zip(&offsets) {
        let size = offset + extent.size * stride + w.random.between(0, 2);
        shape.push(if size > LONGEST_LOOP { Extent::fixed(size) } else { w.extent(size) });
    }
    let dest = w.init(&shape);
    let strides = list(vec![stride; sizes.len()]);
    let sizes = list(Vec::from_iter(sizes.into_iter().map(|extent| slice_size(w, extent))));
    w.insert(source, &dest, &format!("[{}] [{sizes}] [{strides}]", list(offsets)))
}

fn insertion(w: &mut Writer) {
    w.on_buffers = false;
    let shape = w.any_shape(0, 2);
    let source = w.argument(&shape);
    let result = insert_somewhere(w, &source);
    w.returns(&result);
}

/// A pad at the ends only, and one of the users that it can be merged into.
fn padded_use(w: &mut Writer) {
    w.on_buffers = false;
    let shape = Vec::from_iter((0..w.random.between(1, 2)).map(|_| w.random.between(1, 5)));
    let high = Vec::from_iter(shape.iter().map(|_| w.random.between(0, 3)));
    let source_shape = Vec::from_iter(shape.iter().map(|&size| w.extent(size)));
    let source = w.argument(&source_shape);
    let padded =
        w.array(&Vec::from_iter(shape.iter().zip(&high).map(|(a, b)| Extent::fixed(a + b))));
    let padding = w.constant(7, "i64");
    let zeros = list(vec![0; shape.len()]);
    let arguments = list((0..shape.len()).map(|dim| format!("%d{dim}: index")));
    emit!(
        w,
        "{padded} = tensor.pad {source} low[{zeros}] high[{}] {{\n^bb0({arguments}):\n\
         tensor.yield {padding} : i64\n}} : {} to {}",
        list(high),
        source.ty,
        padded.ty
    );
    let window = w.any_window(&padded);
    let result = match w.random.below(4) {
        0 => return w.read_window(&padded, &window),
        1 => {
            let written = w.write_window(&padded, &window);
            let mut sizes = Vec::new();
            for (dim, extent) in source_shape.iter().enumerate() {
                let index = w.constant(dim as i64, "index");
                sizes.push(match extent.is_dynamic {
                    true => define!(w, "tensor.dim {source}, {index} : {}", source.ty),
                    false => extent.size.to_string(),
                });
            }
            let lists = format!("[{zeros}] [{}] [{}]", list(sizes), list(vec![1; shape.len()]));
            source.named(define!(
                w,
                "tensor.extract_slice {written}{lists} : {} to {}",
                padded.ty,
                source.ty
            ))
        }
        2 => insert_somewhere(w, &padded),
        _ => w.random_generic(&padded, 25),
    };
    w.returns(&result);
}

fn packing(w: &mut Writer) {
    w.on_buffers = false;
    let shape = Vec::from_iter((0..w.random.between(1, 3)).map(|_| w.random.between(1, 6)));
    let shape = Vec::from_iter(shape.into_iter().map(|size| w.extent(size)));
    let source = w.argument(&shape);
    let result = w.pack(&source);
    w.returns(&result);
}

/// A tile that is copied to or from the corner of a scratch buffer, which is used as a whole vector.
fn scratch_copy(w: &mut Writer) {
    w.on_buffers = true;
    let size = w.random.between(1, 4);
    let tile = w.argument(&[Extent { size, is_dynamic: true }]);
    let scratch = w.empty(&[Extent::fixed(4)]);
    let length = define!(w, "memref.dim {tile}, %zero : {}", tile.ty);
    let corner_type = "memref<?xi64, strided<[1]>>";
    let corner =
        define!(w, "memref.subview {scratch}[0] [{length}] [1] : {} to {corner_type}", scratch.ty);
    let window = ("%zero".into(), "{in_bounds = [true]}".into(), "vector<4xi64>".into());
    if w.random.percent(50) {
        w.write_window(&scratch, &window);
        emit!(w, "memref.copy {corner}, {tile} : {corner_type} to {}", tile.ty);
    } else {
        let padding = w.constant(-1, "i64");
        let background = if w.random.percent(70) { padding.clone() } else { w.constant(5, "i64") };
        w.fill(&background, &scratch);
        emit!(w, "memref.copy {tile}, {corner} : {} to {corner_type}", tile.ty);
        if w.random.percent(25) {
            w.store(&padding, &tile, "%zero");
        }
        let read = define!(
            w,
            "vector.transfer_read {scratch}[%zero], {padding} : {}, vector<4xi64>",
            scratch.ty
        );
        w.returns_value(&read, "vector<4xi64>");
    }
    if w.random.percent(20) {
        let first = w.load(&scratch, "%zero");
        w.returns_value(&first, "i64");
    }
}
