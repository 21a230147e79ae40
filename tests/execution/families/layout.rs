//! Padding, packing, partial reductions, promotion, and the other forms of structured ops.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::steps::layout::*;
use crate::steps::loops::LICM;
use crate::steps::structured::*;
use crate::write::{Access, Array, Element, Extent, Writer, define};

pub const FAMILY: Family = Family { name: "layout", write, least_transformed: 75 };

const PADDING: &[Step] = &[PAD, PAD, PAD, PAD_LOOPS];
const AFTER_PADDING: &[Step] = &[
    HOIST_PAD,
    HOIST_PAD,
    HOIST_PAD,
    BUILD_PACKING_LOOPS,
    DECOMPOSE_PADS,
    LICM,
    GIVE_DESTINATION,
    INSERT_TO_COPY,
    CANONICALIZE,
];
const AFTER_PACKING: &[Step] = &[
    PACK_TRANSPOSE,
    PACK_TRANSPOSE,
    LOWER_PACK,
    LOWER_UNPACK,
    TILE_TO_ONE_TILE,
    DECOMPOSE_PACKS,
    FOLD_INTO_PACKS,
    CANONICALIZE,
];
const REDUCING: &[Step] = &[SPLIT_REDUCTION, TILE_REDUCTION, SHARE_REDUCTION];
const FORMS: &[Step] = &[
    GENERALIZE,
    SPECIALIZE,
    SPECIALIZE,
    INTERCHANGE,
    FLATTEN,
    TRANSPOSE_MATMUL,
    DECOMPOSE_SOFTMAX,
    GIVE_DESTINATION,
    CONTINUOUS_TILES,
];
const CONVOLVING: &[Step] =
    &[IMG2COL, IMG2COL, DROP_UNIT_WINDOW, TRANSPOSE_FILTER, PAD, PAD_LOOPS, PACK_GREEDILY];

fn write(mut w: Writer) -> Kernel {
    let kind = w.random.below(11);
    w.any_combiner = true;
    w.spread = Some(3);
    w.dynamic_percent = w.random.pick(&[0, 0, 30]);
    w.compound_subscripts = w.random.percent(25);
    w.element =
        w.random.pick(&[Element::Int(64), Element::Int(64), Element::Int(8), Element::Float(32)]);
    let tiled = |least| Schedule::of(&[TILE], least..=1);
    let (kind, schedule) = match kind {
        0..=2 => {
            any_ops(&mut w);
            ("padding", tiled(kind.min(1) as i64).then(PADDING, 1..=2).then(AFTER_PADDING, 0..=3))
        }
        3 | 4 => {
            any_ops(&mut w);
            (
                "packing",
                Schedule::of(&[PACK, PACK, PACK_GREEDILY], 1..=1).then(AFTER_PACKING, 0..=4),
            )
        }
        5 => {
            relayouts(&mut w);
            ("layouts", Schedule::of(&[FOLD_INTO_PACKS], 0..=1).then(AFTER_PACKING, 1..=4))
        }
        6 => {
            reduction(&mut w);
            ("reductions", Schedule::of(REDUCING, 1..=2).then(&[CANONICALIZE], 0..=1))
        }
        7 => {
            w.on_buffers = w.random.percent(30);
            w.chain();
            ("forms", Schedule::of(FORMS, 2..=5))
        }
        8 => {
            w.on_buffers = true;
            any_ops(&mut w);
            ("promotion", tiled(1).then(&[PROMOTE_OPERANDS], 1..=2).then(&[COPY_TO_MEMREF], 0..=1))
        }
        9 => {
            convolution(&mut w);
            let round_trip = Schedule::of(&[GENERALIZE], 0..=1).then(&[SPECIALIZE], 0..=1);
            ("convolutions", round_trip.then(CONVOLVING, 1..=3))
        }
        _ => {
            rounded_convolution(&mut w);
            let steps = &[TILE_WINOGRAD, DECOMPOSE_WINOGRAD];
            ("Winograd", Schedule::of(&[WINOGRAD], 1..=1).then(steps, 0..=5))
        }
    };
    w.finish(kind, schedule)
}

fn finish(w: &mut Writer, result: &Array) {
    if !w.on_buffers {
        w.returns(result);
    }
}

fn any_ops(w: &mut Writer) {
    if w.random.percent(50) { w.chain() } else { reduction(w) }
}

/// A product of matrices or a reduction of one, with a body that zeros may or may not be neutral for.
fn reduction(w: &mut Writer) {
    let [m, n] = [(); 2].map(|()| w.any_extent());
    let length = w.random.pick(&[4, 6, 7, 12]);
    let k = w.extent(length);
    let lhs = w.argument(&[m, k]);
    let rhs = w.argument(&[k, n]);
    let result = match w.random.below(6) {
        0 => w.named("matmul", &[lhs, rhs], &[m, n], ""),
        1 => w.random_generic(&lhs, 60),
        kind => {
            let init = w.init(&[m, n]);
            let inputs = [Access::along(&lhs, &[0, 2]), Access::along(&rhs, &[2, 1])];
            let element = w.element;
            let [add, multiply] = match element {
                Element::Int(_) => ["addi", "muli"],
                Element::Float(_) => ["addf", "mulf"],
            };
            let combiner = w.combiner();
            let body = |w: &mut Writer, ins: &[String], outs: &[String]| {
                let term = match (kind, element) {
                    (2, _) => ins[0].clone(),
                    (3, Element::Int(_)) => {
                        // The caller's numbers are small, so this is not zero, though nothing proves it.
                        let offset = w.constant(100, element);
                        let divisor = define!(w, "arith.addi {}, {offset} : {element}", ins[1]);
                        define!(w, "arith.remui {}, {divisor} : {element}", ins[0])
                    }
                    (4, _) => define!(w, "arith.{add} {}, {} : {element}", ins[0], ins[1]),
                    _ => define!(w, "arith.{multiply} {}, {} : {element}", ins[0], ins[1]),
                };
                vec![define!(w, "arith.{combiner} {}, {term} : {element}", outs[0])]
            };
            w.generic(&[false, false, true], &inputs, &[Access::whole(&init)], body).remove(0)
        }
    };
    finish(w, &result);
}

/// Packs and unpacks between pads and transposes.
fn relayouts(w: &mut Writer) {
    let rank = w.random.between(1, 3);
    let sizes = Vec::from_iter((0..rank).map(|_| w.random.between(1, 5)));
    let shape = Vec::from_iter(sizes.into_iter().map(|size| w.extent(size)));
    let mut latest = w.argument(&shape);
    let transpose = |w: &mut Writer, input: &Array| {
        let order = w.random.permutation(input.shape.len());
        let shape = Vec::from_iter(order.iter().map(|&dim| input.shape[dim]));
        w.named(
            "transpose",
            std::slice::from_ref(input),
            &shape,
            &format!("permutation = {order:?}"),
        )
    };
    match w.random.below(3) {
        0 => latest = transpose(w, &latest),
        1 => latest = w.pad(&latest),
        _ => {}
    }
    latest = w.pack(&latest);
    if w.random.percent(60) {
        latest = transpose(w, &latest);
    }
    w.returns(&latest);
}

/// The sizes of the output, the window and the image along one side.
fn side(w: &mut Writer, window: i64, stride: i64, dilation: i64) -> [Extent; 3] {
    let output = w.random.pick(&[1, 1, 2, 3, 5]);
    let spare = w.random.pick(&[0, 0, 0, 1]);
    let image = (output - 1) * stride + (window - 1) * dilation + 1 + spare;
    [output, window, image].map(|size| w.extent(size))
}

fn convolution(w: &mut Writer) {
    let [strides, dilations] = [(); 2].map(|()| [(); 2].map(|()| w.random.pick(&[1, 1, 2])));
    let [[h, kh, ih], [x, kw, iw]] = [0, 1].map(|dim| {
        let window = w.random.between(1, 3);
        side(w, window, strides[dim], dilations[dim])
    });
    let [n, c, f] = [(); 3].map(|()| Extent::fixed(w.random.between(1, 3)));
    let (name, image, filter, output) = match w.random.below(6) {
        0 => ("conv_2d_nhwc_hwcf", [n, ih, iw, c], vec![kh, kw, c, f], [n, h, x, f]),
        1 => ("conv_2d_nhwc_fhwc", [n, ih, iw, c], vec![f, kh, kw, c], [n, h, x, f]),
        2 => ("conv_2d_nchw_fchw", [n, c, ih, iw], vec![f, c, kh, kw], [n, f, h, x]),
        3 => ("depthwise_conv_2d_nhwc_hwc", [n, ih, iw, c], vec![kh, kw, c], [n, h, x, c]),
        4 => ("pooling_nhwc_max", [n, ih, iw, c], vec![kh, kw], [n, h, x, c]),
        _ => ("pooling_nchw_sum", [n, c, ih, iw], vec![kh, kw], [n, c, h, x]),
    };
    let head = format!(
        "{name} {{strides = dense<{strides:?}> : tensor<2xi64>, dilations = dense<{dilations:?}> : tensor<2xi64>}}"
    );
    let inputs = [w.argument(&image), w.argument(&filter)];
    let result = w.named(&head, &inputs, &output, "");
    w.returns(&result);
}

/// A convolution of whole numbers whose result is rounded, which hides the error of Winograd's fractions.
fn rounded_convolution(w: &mut Writer) {
    w.element = Element::Float(64);
    w.dynamic_percent = 0;
    let r = w.random.pick(&[3, 3, 5]);
    let windows = w.random.pick(&[[r, r], [r, 1], [1, r]]);
    let [[h, kh, ih], [x, kw, iw]] = windows.map(|window| side(w, window, 1, 1));
    let [n, c, f] = [(); 3].map(|()| Extent::fixed(w.random.between(1, 2)));
    let inputs = [w.argument(&[n, ih, iw, c]), w.argument(&[f, kh, kw, c])];
    let sums = w.named("conv_2d_nhwc_fhwc", &inputs, &[n, h, x, f], "");
    let rounded = w.named("round", &[sums], &[n, h, x, f], "");
    w.returns(&rounded);
}
