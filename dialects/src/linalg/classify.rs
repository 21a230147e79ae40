//! Recognizes contractions, convolutions, reductions and copies among structured ops.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::{IteratorType, Structured};

/// The loops of `C[batch, m, n] += A[batch, m, k] * B[batch, k, n]`, each list ascending.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContractionDims {
    /// Parallel, and in all three operands.
    pub batch: Vec<usize>,
    /// Parallel, and in `A` and `C` only.
    pub m: Vec<usize>,
    /// Parallel, and in `B` and `C` only.
    pub n: Vec<usize>,
    /// Reductions in `A` and `B`.
    pub k: Vec<usize>,
}

/// The loops of a convolution of an image with a filter, each list ascending.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConvolutionDims {
    /// Parallel, and in the image and the result only.
    pub batch: Vec<usize>,
    /// Parallel, and moving the window.
    pub output_image: Vec<usize>,
    /// Parallel, and in the filter and the result only.
    pub output_channel: Vec<usize>,
    /// Reductions over the window.
    pub filter_loop: Vec<usize>,
    /// The other reductions in the image and the filter.
    pub input_channel: Vec<usize>,
    /// Parallel, and in all three operands.
    pub depth: Vec<usize>,
    /// The step in the image of each of `output_image`.
    pub strides: Vec<i64>,
    /// The step in the image of each of `filter_loop`.
    pub dilations: Vec<i64>,
}

/// The loops of an op with two inputs and one init.
struct Loops {
    kinds: Vec<IteratorType>,
    maps: [AffineMap; 3],
}

fn is_used_once(map: AffineMap, dim: usize) -> bool {
    map.results().iter().filter(|result| result.uses_dim(dim)).count() == 1
}

impl Loops {
    fn of(ir: &Ir, op: &Structured) -> Option<Self> {
        let maps = op.indexing_maps().try_into().ok().filter(|_| op.inputs(ir).len() == 2)?;
        Some(Self { kinds: op.iterator_types().to_vec(), maps })
    }

    /// The loops of one kind that pass `test`. It is told, for each operand, whether the loop is
    /// one of its indices as it stands and has no part in another.
    fn select(&self, kind: IteratorType, test: impl Fn(usize, [bool; 3]) -> bool) -> Vec<usize> {
        let is_index = |map: AffineMap, dim| {
            map.results().contains(&AffineExpr::dim(dim)) && is_used_once(map, dim)
        };
        (0..self.kinds.len())
            .filter(|&dim| {
                self.kinds[dim] == kind && test(dim, self.maps.map(|map| is_index(map, dim)))
            })
            .collect()
    }

    fn parallel(&self, operands: [bool; 3]) -> Vec<usize> {
        self.select(IteratorType::Parallel, |_, indexed| indexed == operands)
    }

    fn reduced_in_both_inputs(&self) -> Vec<usize> {
        self.select(IteratorType::Reduction, |_, [first, second, _]| first && second)
    }
}

/// Sorts the loops of an op with two inputs and one init as those of a contraction.
pub fn contraction_dims(ir: &Ir, op: &Structured) -> Option<ContractionDims> {
    let loops = Loops::of(ir, op)?;
    Some(ContractionDims {
        batch: loops.parallel([true, true, true]),
        m: loops.parallel([true, false, true]),
        n: loops.parallel([false, true, true]),
        k: loops.reduced_in_both_inputs(),
    })
}

/// The loop and the factor in `d` or `d * factor`.
fn scaled_dim(term: AffineExpr) -> Option<(usize, i64)> {
    match term.kind() {
        AffineExprKind::Mul(dim, factor) => dim.as_dim().zip(factor.as_constant()),
        _ => Some((term.as_dim()?, 1)),
    }
}

/// The factor of each loop that `image` uses only in one index of the form `a * i + b * j`.
fn window_steps(image: AffineMap) -> BTreeMap<usize, i64> {
    let window = |index: &AffineExpr| match index.kind() {
        AffineExprKind::Add(lhs, rhs) => Some([scaled_dim(lhs)?, scaled_dim(rhs)?]),
        _ => None,
    };
    let windows = image.results().iter().filter_map(window);
    windows
        .filter(|terms| terms.iter().all(|&(dim, _)| is_used_once(image, dim)))
        .flatten()
        .collect()
}

/// Sorts the loops of an op with an image, a filter and one init as those of a convolution. `None`
/// if no loop moves a window over the image.
pub fn convolution_dims(ir: &Ir, op: &Structured) -> Option<ConvolutionDims> {
    let loops = Loops::of(ir, op)?;
    let steps = window_steps(loops.maps[0]);
    let output_image = loops
        .select(IteratorType::Parallel, |dim, [.., result]| result && steps.contains_key(&dim));
    let filter_loop = loops
        .select(IteratorType::Reduction, |dim, [_, filter, _]| filter && steps.contains_key(&dim));
    let steps_of = |dims: &[usize]| dims.iter().map(|dim| steps[dim]).collect();
    (!output_image.is_empty()).then(|| ConvolutionDims {
        batch: loops.parallel([true, false, true]),
        output_channel: loops.parallel([false, true, true]),
        input_channel: loops.reduced_in_both_inputs(),
        depth: loops.parallel([true, true, true]),
        strides: steps_of(&output_image),
        dilations: steps_of(&filter_loop),
        output_image,
        filter_loop,
    })
}

/// The body's arguments for the inputs and for the inits, and the values that it yields.
fn body_values<'ir>(ir: &'ir Ir, op: &Structured) -> [&'ir [Value]; 3] {
    let (body, inits) = (op.body(ir), op.inits(ir).len());
    let arguments = body.arguments(ir);
    let (inputs, inits) = arguments.split_at(arguments.len().saturating_sub(inits));
    [inputs, inits, body.last_op(ir).map_or(&[], |terminator| terminator.operands(ir))]
}

/// Whether the body yields the inputs unchanged, as in a copy or a broadcast.
pub fn is_passthrough(ir: &Ir, op: &Structured) -> bool {
    let [inputs, _, yielded] = body_values(ir, op);
    inputs == yielded
}

/// Whether each element of the results is computed on scalars from one element of each input.
pub fn is_elementwise(ir: &Ir, op: &Structured) -> bool {
    const SCALAR_SOURCES: [&str; 3] = ["tensor.extract", "linalg.index", "affine.apply"];
    let is_scalar = |ty: Type| ty.is_integer() || ty.is_index() || ty.is_float();
    let is_scalar_op = |op: Op| {
        ([Trait::Elementwise, Trait::ConstantLike, Trait::Terminator]
            .into_iter()
            .any(|kind| op.has_trait(ir, kind))
            || SCALAR_SOURCES.contains(&op.name(ir).as_str()))
            && op.result_types(ir).into_iter().all(is_scalar)
    };
    let maps = op.indexing_maps();
    let (input_maps, init_maps) = maps.split_at(op.inputs(ir).len());
    op.iterator_types().iter().all(|&kind| kind == IteratorType::Parallel)
        && input_maps.iter().all(|map| map.is_projected_permutation())
        && init_maps.iter().all(|map| map.is_permutation())
        && op.body(ir).ops(ir).all(is_scalar_op)
}

/// The op of the body that alone combines the init at `position` with a value that depends on no
/// init, and whose result is that init's next value.
pub fn combiner(ir: &Ir, op: &Structured, position: usize) -> Option<Op> {
    let [_, inits, yielded] = body_values(ir, op);
    let (&init, &next) = inits.get(position).zip(yielded.get(position))?;
    let combiner =
        binary_definition(ir, next).filter(|combiner| combiner.is_memory_effect_free(ir))?;
    let contribution = other_operand(combiner.operands(ir), |operand| operand == init)?;

    let mut tainted: FxHashSet<Value> = inits.iter().copied().collect();
    for op in op.body(ir).ops(ir) {
        if op
            .walk(ir)
            .flat_map(|nested| nested.operands(ir))
            .any(|operand| tainted.contains(operand))
        {
            tainted.extend(op.results(ir));
        }
    }
    (init.has_one_use(ir) && next.has_one_use(ir) && !tainted.contains(&contribution))
        .then_some(combiner)
}

fn binary_definition(ir: &Ir, value: Value) -> Option<Op> {
    value.defining_op(ir).filter(|op| op.operands(ir).len() == 2 && op.results(ir).len() == 1)
}

/// Of two operands, the one beside the one that passes `test`.
fn other_operand(operands: &[Value], test: impl Fn(Value) -> bool) -> Option<Value> {
    operands.iter().position(|&operand| test(operand)).map(|known| operands[1 - known])
}

/// In a body that computes `reduce(init, multiply(a, b))`, the ops `[multiply, reduce]`; otherwise
/// what is amiss. Operands may come in either order, and through unary ops such as casts.
pub fn contraction_ops(ir: &Ir, op: &Structured) -> Result<[Op; 2], &'static str> {
    let [&[a, b], &[init], &[yielded]] = body_values(ir, op) else {
        return Err("expected block with 3 arguments");
    };
    let before_cast = |value: &Value| {
        let unary = value.defining_op(ir).filter(|unary| unary.block(ir) == init.block(ir))?;
        let &[input] = unary.operands(ir) else { return None };
        unary.is_memory_effect_free(ir).then_some(input)
    };
    // The verifier asks before it has ruled out ops that use each other's results.
    let length = op.region(ir, 0).ops(ir).count();
    let source = |value| {
        std::iter::successors(Some(value), before_cast).take(length).last().unwrap_or(value)
    };
    let reduce =
        binary_definition(ir, source(yielded)).ok_or("expected reduction op to be binary")?;
    let product = other_operand(reduce.operands(ir), |operand| source(operand) == init).ok_or(
        "expected reduction to take block argument #2 as one of the operands (modulo unary casts)",
    )?;
    let multiply =
        binary_definition(ir, source(product)).ok_or("expected elementwise op to be binary")?;
    match other_operand(multiply.operands(ir), |operand| source(operand) == a).map(source) {
        Some(other) if other == b => Ok([multiply, reduce]),
        _ => Err("expected elementwise op to apply to block arguments (modulo unary casts)"),
    }
}
