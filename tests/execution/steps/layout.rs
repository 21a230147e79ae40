//! Steps that pad, pack, split reductions, and rewrite one structured op in another form.

use transform_dialects::linalg::{self, IteratorType, Structured};
use transform_dialects::{memref, scf, tensor};
use transform_ir::prelude::*;

use super::structured::{choose_structured, rewrite};
use super::{Step, Targets, handles};
use crate::write::list;

fn choose_on_tensors(t: &mut Targets, suits: impl Fn(&Structured) -> bool) -> Option<Structured> {
    let ir = t.ir;
    choose_structured(t, |op| op.is_on_tensors(ir) && suits(op))
}

/// A size for each loop of `op`.
fn sizes(t: &mut Targets, op: &Structured, choices: &[i64]) -> Vec<i64> {
    Vec::from_iter((0..op.num_loops()).map(|_| t.random.pick(choices)))
}

/// Any padding values. Whichever they are, the results have to stay the same.
fn padding_values(t: &mut Targets, op: &Structured) -> String {
    let ir = t.ir;
    let is_usual = t.random.percent(60);
    let value = |operand: &Value| {
        let ty = operand.ty(ir).element_type();
        match if is_usual { 0 } else { t.random.below(4) } {
            3 => "#ub.poison".to_owned(),
            number if ty.is_float() => format!("{number}.0 : {ty}"),
            number => format!("{} : {ty}", number.min(1)),
        }
    };
    format!("padding_values = [{}]", list(op.operands(ir).iter().map(value)))
}

pub const PAD: Step = Step::new("pad", |t| {
    let op = choose_on_tensors(t, |_| true)?;
    let all = t.random.percent(50);
    let dims = Vec::from_iter((0..op.num_loops()).filter(|_| all || t.random.percent(60)));
    let multiples = Vec::from_iter(dims.iter().map(|_| t.random.pick(&[1, 1, 2, 3, 4])));
    let multiples =
        if dims.is_empty() { String::new() } else { format!("pad_to_multiple_of {multiples:?}") };
    let prescribed = if t.random.percent(30) { "use_prescribed_tensor_shapes" } else { "" };
    let nofold = Vec::from_iter(op.operands(t.ir).iter().map(|_| t.random.below(2)));
    let copy =
        t.random.pick(&["none", "none", "linalg.copy", "bufferization.materialize_in_destination"]);
    Some(format!(
        "transform.structured.pad %target {multiples} {prescribed} {{{}, padding_dimensions = {dims:?}, \
         nofold_flags = {nofold:?}, copy_back_op = \"{copy}\"}} : (!op) -> {}",
        padding_values(t, &op),
        handles(3)
    ))
});

pub const PAD_LOOPS: Step = Step::new("pad_tiling_interface", |t| {
    let op = choose_on_tensors(t, |_| true)?;
    // Fixed sizes on each loop of a deep nest would multiply to more steps than a run may take.
    let (choices, keyword): (&[i64], _) = if t.random.percent(60) || op.num_loops() > 5 {
        (&[0, 2, 3, 4], "pad_to_multiple_of")
    } else {
        (&[0, 5, 9, 16], "")
    };
    Some(format!(
        "transform.structured.pad_tiling_interface %target to padding_sizes {:?} {keyword} {{{}}} : (!op) -> {}",
        sizes(t, &op, choices),
        padding_values(t, &op),
        handles(2)
    ))
});

/// Chooses a pad directly in a loop. Returns it, and now and then a clause that transposes it.
fn choose_pad_in_loop(t: &mut Targets) -> Option<(Op, String)> {
    let ir = t.ir;
    let is_in_loop = |op: Op| op.parent_op(ir).is_some_and(|parent| parent.is::<scf::For>(ir));
    let is_static = |op: Op| op.result(ir, 0).ty(ir).has_static_shape();
    let pad =
        t.choose_if("%target", |op| op.is::<tensor::Pad>(ir) && is_in_loop(op) && is_static(op))?;
    let rank = pad.result(ir, 0).ty(ir).rank()?;
    if rank == 0 || t.random.percent(70) {
        return Some((pad, String::new()));
    }
    Some((pad, format!(", transpose by {:?}", t.random.permutation(rank))))
}

pub const HOIST_PAD: Step = Step::new("hoist_pad", |t| {
    let (_, transpose) = choose_pad_in_loop(t)?;
    let depth = t.random.between(1, 3);
    Some(format!(
        "transform.structured.hoist_pad %target by {depth} loops {transpose} : (!op) -> !op"
    ))
});

pub const BUILD_PACKING_LOOPS: Step = Step::new("build_packing_loop_nest", |t| {
    let (pad, transpose) = choose_pad_in_loop(t)?;
    let ir = t.ir;
    t.choose_if("%loop", |op| op.is::<scf::For>(ir) && op.is_ancestor_of(ir, pad))?;
    Some(format!(
        "transform.structured.hoist_pad.build_packing_loop_nest %target above %loop {transpose} \
         : (!op, !op) -> !op"
    ))
});

pub const PACK: Step = Step::new("pack", |t| {
    let op = choose_on_tensors(t, |op| op.num_loops() < 8)?;
    let sizes = sizes(t, &op, &[0, 0, 1, 2, 3, 4]);
    Some(format!("transform.structured.pack %target packed_sizes = {sizes:?} : (!op) -> !op"))
});

pub const PACK_GREEDILY: Step = Step::new("pack_greedily", |t| {
    choose_on_tensors(t, |op| (3..8).contains(&op.num_loops()))?;
    let sizes = [(); 3].map(|()| t.random.pick(&[0, 2, 3]));
    let multiples = sizes.map(|size| if size == 0 { t.random.pick(&[0, 2]) } else { 0 });
    Some(format!(
        "transform.structured.pack_greedily %target matmul_packed_sizes = {sizes:?} \
         matmul_padded_sizes_next_multiple_of = {multiples:?} matmul_inner_dims_order = {:?} : (!op) -> !op",
        t.random.permutation(3)
    ))
});

pub const PACK_TRANSPOSE: Step = Step::new("pack_transpose", |t| {
    let ir = t.ir;
    let user = |op: Op| op.users(ir).find(|&user| Structured::of(ir, user).is_some());
    let pack = t.choose_if("%pack", |op| op.is::<linalg::Pack>(ir) && user(op).is_some())?;
    t.bind("%target", user(pack)?);
    let pack = pack.cast::<linalg::Pack>(ir)?;
    Some(format!(
        "transform.structured.pack_transpose %pack with_compute_op(%target) outer_perm = {:?} \
         inner_perm = {:?} : (!op, !op) -> {}",
        t.random.permutation(pack.source(ir).ty(ir).rank()?),
        t.random.permutation(pack.inner_dims_pos(ir).len()),
        handles(3)
    ))
});

/// A step whose operand and results are handles to ops with the given names.
fn lower(
    t: &mut Targets,
    step: &str,
    flag: &str,
    target: &str,
    results: &[&str],
) -> Option<String> {
    t.choose(&[target])?;
    let ty = |name: &&str| format!("!transform.op<\"{name}\">");
    Some(format!(
        "%typed = transform.cast %target : !op to {0}\n\
         transform.structured.{step} %typed {{{flag} = {1}}} : ({0}) -> ({2})",
        ty(&target),
        t.random.percent(70),
        list(results.iter().map(ty))
    ))
}

pub const LOWER_PACK: Step = Step::new("lower_pack", |t| {
    let ops = ["linalg.pack", "tensor.pad", "tensor.expand_shape", "linalg.transpose"];
    lower(t, "lower_pack", "lowerPadLikeWithInsertSlice", ops[0], &ops[1..])
});

pub const LOWER_UNPACK: Step = Step::new("lower_unpack", |t| {
    let ops = ["tensor.empty", "linalg.transpose", "tensor.collapse_shape", "tensor.extract_slice"];
    lower(t, "lower_unpack", "lowerUnpadLikeWithExtractSlice", "linalg.unpack", &ops)
});

/// Tiles a pack or unpack so that each tile of the loop has one packed tile.
pub const TILE_TO_ONE_TILE: Step = Step::new("tile_using_for", |t| {
    let ir = t.ir;
    let op = t.choose(&["linalg.pack", "linalg.unpack"])?;
    let sizes: Vec<i64> = match op.cast::<linalg::Unpack>(ir) {
        Some(unpack) => {
            let tile = |dim| unpack.packing(ir).tile_size(dim).and_then(|it| it.constant_int(ir));
            (0..unpack.dest(ir).ty(ir).rank()?).map(|dim| tile(dim).unwrap_or(2)).collect()
        }
        None => vec![1; op.operand(ir, 0).ty(ir).rank()?],
    };
    let results = handles(1 + sizes.len());
    Some(format!(
        "transform.structured.tile_using_for %target tile_sizes {sizes:?} : (!op) -> {results}"
    ))
});

pub const DECOMPOSE_PACKS: Step =
    Step::new("decompose_pack_unpack", |t| t.patterns(&["linalg.decompose_pack_unpack"]));
pub const DECOMPOSE_PADS: Step =
    Step::new("decompose_pad", |t| t.patterns(&["linalg.decompose_pad"]));
pub const FOLD_INTO_PACKS: Step = Step::new("fold_into_pack_and_unpack", |t| {
    t.patterns(&["tensor.fold_into_pack_and_unpack", "linalg.fold_pack_unpack_into_empty"])
});

fn choose_reduction(t: &mut Targets) -> Option<(Structured, Vec<usize>)> {
    let op = choose_on_tensors(t, |op| op.iterator_types().contains(&IteratorType::Reduction))?;
    let is_reduction = |&dim: &usize| op.iterator_types()[dim] == IteratorType::Reduction;
    let reductions = (0..op.num_loops()).filter(is_reduction).collect();
    Some((op, reductions))
}

pub const SPLIT_REDUCTION: Step = Step::new("split_reduction", |t| {
    let (op, reductions) = choose_reduction(t)?;
    let extent = op.static_extents(t.ir)[reductions[0]];
    let factors =
        Vec::from_iter((2..=extent.clamp(2, 16)).filter(|it| extent % it == 0 || *it == 2));
    let place = t.random.below(op.inits(t.ir)[0].ty(t.ir).rank()? + 1);
    Some(format!(
        "transform.structured.split_reduction %target {{split_factor = {}, insert_split_dimension = {place}{}{}}} \
         : (!op) -> {}",
        t.random.pick(&factors),
        t.random.pick(&["", ", inner_parallel", ", use_scaling_algorithm"]),
        t.random.pick(&["", ", use_alloc"]),
        handles(4)
    ))
});

fn tile_reduction(t: &mut Targets, step: &str, keyword: &str) -> Option<String> {
    let (op, mut dims) = choose_reduction(t)?;
    let mut sizes = vec![0; op.num_loops()];
    for &dim in &dims {
        sizes[dim] = t.random.pick(&[0, 1, 2, 3, 4, 7]);
    }
    sizes[t.random.pick(&dims)] = t.random.pick(&[2, 3, 5]);
    let mut chosen = String::new();
    if t.random.percent(30) {
        dims.reverse();
        dims.truncate(t.random.between(1, 2) as usize);
        chosen = format!("reduction_dims = {dims:?}");
    }
    let results = handles(3 + op.inits(t.ir).len());
    Some(format!(
        "transform.structured.{step} %target {chosen} by {keyword} = {sizes:?} : (!op) -> {results}"
    ))
}

pub const TILE_REDUCTION: Step = Step::new("tile_reduction_using_for", |t| {
    tile_reduction(t, "tile_reduction_using_for", "tile_sizes")
});

pub const SHARE_REDUCTION: Step = Step::new("tile_reduction_using_forall", |t| {
    let keyword = t.random.pick(&["tile_sizes", "num_threads"]);
    tile_reduction(t, "tile_reduction_using_forall", keyword)
});

pub const SPECIALIZE: Step = Step::new("specialize", |t| {
    let ir = t.ir;
    rewrite(t, "specialize", |op| op.is::<linalg::Generic>(ir))
});

pub const FLATTEN: Step = Step::new("flatten_elementwise", |t| {
    rewrite(t, "flatten_elementwise", |op| !op.iterator_types().contains(&IteratorType::Reduction))
});

/// A step on an op with one of the `names`, that has so many `results`.
fn on_named(t: &mut Targets, names: &[&str], step: &str, results: usize) -> Option<String> {
    t.choose(names)?;
    Some(format!("transform.structured.{step} : (!op) -> {}", handles(results)))
}

pub const TRANSPOSE_MATMUL: Step = Step::new("transpose_matmul", |t| {
    let step = format!("transpose_matmul %target <{}>", t.random.pick(&["lhs", "rhs"]));
    on_named(t, &["linalg.matmul", "linalg.batch_matmul"], &step, 1)
});

pub const DECOMPOSE_SOFTMAX: Step = Step::new("decompose_interface", |t| {
    on_named(t, &["linalg.softmax"], "decompose_interface %target", 1)
});

pub const GIVE_DESTINATION: Step = Step::new("rewrite_in_destination_passing_style", |t| {
    let names = ["tensor.pad", "tensor.generate", "tensor.from_elements"];
    on_named(t, &names, "rewrite_in_destination_passing_style %target", 1)
});

pub const INSERT_TO_COPY: Step = Step::new("insert_slice_to_copy", |t| {
    on_named(
        t,
        &["tensor.insert_slice", "tensor.parallel_insert_slice"],
        "insert_slice_to_copy %target",
        1,
    )
});

pub const COPY_TO_MEMREF: Step = Step::new("linalg_copy_to_memref", |t| {
    on_named(t, &["linalg.copy"], "linalg_copy_to_memref %target", 1)
});

pub const PROMOTE_OPERANDS: Step = Step::new("promote", |t| {
    let ir = t.ir;
    let is_subview = |operand: &Value| operand.defined_by::<memref::SubView>(ir).is_some();
    let op = choose_structured(t, |op| op.operands(ir).iter().any(is_subview))?;
    let all = t.random.percent(60);
    let operands =
        Vec::from_iter((0..op.operands(ir).len()).filter(|_| all || t.random.percent(50)));
    let flags = ["use_full_tiles_by_default", "use_original_subview_size", "use_alloca"];
    let flags = String::from_iter(
        flags.iter().filter(|_| t.random.percent(40)).map(|it| format!(", {it}")),
    );
    Some(format!(
        "transform.structured.promote %target {{operands_to_promote = {operands:?}{flags}}} : (!op) -> !op"
    ))
});

pub const CONTINUOUS_TILES: Step = Step::new("continuous_tile_sizes", |t| {
    let op = choose_structured(t, |_| true)?;
    let dim = t.random.below(op.num_loops());
    let is_static = op.static_extents(t.ir)[dim] != DYNAMIC;
    let ty = if is_static && t.random.percent(50) { "!transform.param<i64>" } else { "!op" };
    Some(format!(
        "%sizes, %chunks = transform.structured.continuous_tile_sizes %target {{dimension = {dim}, target_size = {}}} \
         : (!op) -> {ty}\n\
         transform.structured.split %target after %chunks {{dimension = {dim}, multiway}} : !op, {ty}",
        t.random.between(1, 5)
    ))
});

fn has_window(op: &Structured) -> bool {
    op.indexing_maps()[0].results().iter().any(|subscript| subscript.as_binary().is_some())
}

pub const DROP_UNIT_WINDOW: Step = Step::new("decompose", |t| rewrite(t, "decompose", has_window));

pub const IMG2COL: Step = Step::new("convert_conv2d_to_img2col", |t| {
    let ir = t.ir;
    choose_structured(t, |op| op.name(ir).as_str().contains("conv_2d"))?;
    Some(format!(
        "transform.structured.convert_conv2d_to_img2col %target : (!op) -> {}",
        handles(2)
    ))
});

pub const TRANSPOSE_FILTER: Step = Step::new("transpose_conv2d", |t| {
    on_named(t, &["linalg.conv_2d_nhwc_fhwc"], "transpose_conv2d %target", 1)
});

pub const WINOGRAD: Step = Step::new("winograd_conv2d", |t| {
    let conv = t.choose(&["linalg.conv_2d_nhwc_fhwc"])?;
    let is_wide = conv.operand(t.ir, 1).ty(t.ir).shape()?[1..3].contains(&5);
    let size = if is_wide { 2 } else { t.random.below(2) };
    Some(format!(
        "transform.structured.winograd_conv2d %target {{fmr = {size} : i32}} : (!op) -> !op"
    ))
});

const WINOGRAD_OPS: &[&str] = &[
    "linalg.winograd_filter_transform",
    "linalg.winograd_input_transform",
    "linalg.winograd_output_transform",
];

pub const TILE_WINOGRAD: Step = Step::new("tile Winograd", |t| {
    let is_filter = t.choose(WINOGRAD_OPS)?.is::<linalg::WinogradFilterTransform>(t.ir);
    let [a, b, c, d] = [(); 4].map(|()| t.random.pick(&[0, 1, 2, 3]));
    let sizes = if is_filter { vec![a.max(1), 0, 0, b] } else { vec![0, 0, a.max(1), b, c, d] };
    let (step, loops) = match t.random.below(3) {
        0 => ("tile_using_forall %target num_threads", 1),
        _ => ("tile_using_for %target tile_sizes", sizes.iter().filter(|&&size| size != 0).count()),
    };
    Some(format!("transform.structured.{step} {sizes:?} : (!op) -> {}", handles(1 + loops)))
});

pub const DECOMPOSE_WINOGRAD: Step = Step::new("decompose_winograd_op", |t| {
    on_named(t, WINOGRAD_OPS, "decompose_winograd_op %target", 1)
});
