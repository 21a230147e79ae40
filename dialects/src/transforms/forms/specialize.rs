//! Giving a `linalg.generic` the name of the op that it is.
//!
//! ```text
//! generic { c[i, j] = a[i, k] * b[k, j] + c[i, j] }      is      matmul(a, b, c)
//! ```
//!
//! Each named op that might fit is built on the same operands, and kept if it has the same loops and
//! body. So there is no second description of the named ops that could disagree with the first.

use transform_ir::prelude::*;

use super::named::{ELEMENTWISE, PRODUCTS, WINDOWED};
use crate::arith::{FastMath, OverflowFlags};
use crate::linalg::sliding::windows;
use crate::linalg::{self, BatchMatmul, Generic, IteratorType, Matmul, Structured, TypeFn};
use crate::tensor::shape_of;
use crate::transforms::assemble;

/// Replaces `generic` with the named op that computes the same, and returns that.
///
/// ```
/// use transform_dialects::{forms, linalg};
/// use transform_ir::prelude::*;
///
/// let rw = &mut Rewriter::new();
/// let text = "func.func @f(%a: memref<8xf32>, %b: memref<8xf32>) {
///   linalg.exp ins(%a : memref<8xf32>) outs(%b : memref<8xf32>)
///   return
/// }";
/// let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
/// let exp = module.walk(rw).find_map(|op| linalg::Structured::of(rw, op)).unwrap();
///
/// let generic = linalg::generalize(rw, &exp);
/// assert!(forms::specialize(rw, generic)?.is::<linalg::Exp>(rw));
/// # Ok::<(), Diagnostic>(())
/// ```
///
/// # Errors
/// If there is none.
pub fn specialize(rw: &mut Rewriter, generic: Generic) -> Result<Op, Refusal> {
    let op = assemble::view(rw, *generic);
    let &[init] = op.inits(rw) else { return Err("a named op has one output".into()) };
    rw.position_before(*generic);
    let search = Search { inputs: op.inputs(rw).to_vec(), init, op };
    let named = if search.op.iterator_types().contains(&IteratorType::Reduction) {
        search.product(rw).or_else(|| search.windowed(rw))
    } else {
        search.fill(rw).or_else(|| search.movement(rw)).or_else(|| search.elementwise(rw))
    };
    let named = named.ok_or("no named op has these loops and this body")?;
    rw.replace_op_with(*generic, named);
    Ok(named)
}

struct Search {
    op: Structured,
    inputs: Vec<Value>,
    init: Value,
}

impl Search {
    /// Keeps the op that `build` makes if it is the same as ours. `swapped` says that it has the two
    /// inputs the other way round.
    fn attempt(
        &self,
        rw: &mut Rewriter,
        swapped: bool,
        build: impl FnOnce(&mut Rewriter) -> Option<Op>,
    ) -> Option<Op> {
        let kept = rw.try_or_rollback(|rw| {
            let named = build(rw).ok_or(())?;
            let named = assemble::view(rw, named);
            let mut positions: Vec<usize> = (0..self.inputs.len() + 1).collect();
            if swapped {
                positions.swap(0, 1);
            }
            let is_same = has_same_loops(rw, &self.op, &named, &positions)
                && has_same_body(rw, &self.op, &named, &positions);
            if is_same { Ok(named.op()) } else { Err(()) }
        });
        kept.ok()
    }

    fn fill(&self, rw: &mut Rewriter) -> Option<Op> {
        let body = self.op.body(rw);
        let yielded = self.op.yielded(rw)[0];
        let position = body.arguments(rw).iter().position(|&argument| argument == yielded);
        let scalar = match position {
            Some(position) => *self.inputs.get(position).filter(|it| !it.ty(rw).is_shaped())?,
            None => Some(yielded).filter(|&it| !self.op.region(rw, 0).defines(rw, it))?,
        };
        let writes_all = self.op.indexing_maps()[self.inputs.len()].is_permutation();
        (writes_all && body.ops(rw).count() == 1).then(|| assemble::fill(rw, scalar, self.init))
    }

    /// A copy, transpose or broadcast.
    fn movement(&self, rw: &mut Rewriter) -> Option<Op> {
        let (&[input], init) = (&self.inputs[..], self.init) else { return None };
        let map = self.op.indexing_maps()[0];
        let is_storage = input.ty(rw).is_tensor() || input.ty(rw).is_memref();
        let is_alike = input.ty(rw).element_type() == init.ty(rw).element_type();
        if !is_storage || !is_alike || !map.is_projected_permutation() {
            return None;
        }
        if map.is_identity() {
            return self.attempt(rw, false, |rw| Some(assemble::copy(rw, input, init)));
        }
        // The other two want the same static sizes on both sides.
        let mut sizes = map.results().iter().zip(shape_of(rw, input));
        let in_init = |subscript: &AffineExpr| shape_of(rw, init).get(subscript.as_dim()?);
        if !sizes.all(|(subscript, size)| in_init(subscript) == Some(size)) {
            return None;
        }
        let position = |dim| map.results().iter().position(|it| it.as_dim() == Some(dim));
        let loops = 0..self.op.num_loops();
        let order: Vec<i64> = loops.clone().filter_map(position).map(|it| it as i64).collect();
        let added: Vec<i64> = loops.filter(|&dim| !map.uses_dim(dim)).map(|it| it as i64).collect();
        self.attempt(rw, false, |rw| match added.is_empty() {
            true => Some(*linalg::Transpose::build(rw, input, init, &order)),
            false => Some(*linalg::Broadcast::build(rw, input, init, &added)),
        })
    }

    fn elementwise(&self, rw: &mut Rewriter) -> Option<Op> {
        let mut orders = vec![(false, self.inputs.clone())];
        if let [first, second] = self.inputs[..] {
            orders.push((true, vec![second, first]));
        }
        orders.into_iter().find_map(|(swapped, inputs)| {
            let mut all = ELEMENTWISE.iter();
            all.find_map(|build| self.attempt(rw, swapped, |rw| build(rw, &inputs, self.init)))
        })
    }

    fn product(&self, rw: &mut Rewriter) -> Option<Op> {
        let (inputs, init) = (&self.inputs[..], self.init);
        for cast in [None, Some(TypeFn::CastUnsigned)] {
            for transposed in [[false, false], [true, false], [false, true], [true, true]] {
                let found = self.attempt(rw, false, |rw| match self.op.num_loops() {
                    3 => {
                        let maps = with_transposed(Matmul::default_maps(), transposed);
                        Some(*Matmul::build_with(rw, inputs, init, &maps, cast).ok()?)
                    }
                    4 => {
                        let maps = with_transposed(BatchMatmul::default_maps(), transposed);
                        Some(*BatchMatmul::build_with(rw, inputs, init, &maps, cast).ok()?)
                    }
                    _ => None,
                });
                if found.is_some() {
                    return found;
                }
            }
        }
        PRODUCTS.iter().find_map(|build| self.attempt(rw, false, |rw| build(rw, inputs, init)))
    }

    fn windowed(&self, rw: &mut Rewriter) -> Option<Op> {
        let windows = windows(&self.op);
        let strides: Vec<i64> = windows.iter().map(|window| window.stride).collect();
        let dilations: Vec<i64> = windows.iter().map(|window| window.dilation).collect();
        WINDOWED.get(windows.len().checked_sub(1)?)?.iter().find_map(|build| {
            self.attempt(rw, false, |rw| build(rw, &self.inputs, self.init, [&strides, &dilations]))
        })
    }
}

/// The `maps` of a matrix product, with the last two dimensions of the chosen inputs swapped.
pub(super) fn with_transposed(maps: &[AffineMap], inputs: [bool; 2]) -> Vec<AffineMap> {
    let mut maps = maps.to_vec();
    for (map, _) in maps.iter_mut().zip(inputs).filter(|(_, is_transposed)| *is_transposed) {
        let mut subscripts = map.results().to_vec();
        subscripts.swap(map.num_results() - 2, map.num_results() - 1);
        *map = map.with_results(&subscripts);
    }
    maps
}

/// Whether the two run the same iterations. Operand `i` of `named` is `positions[i]` of `op`. The
/// loops of a reduction may stand in another order, if the op allows that.
fn has_same_loops(ir: &Ir, op: &Structured, named: &Structured, positions: &[usize]) -> bool {
    let loops = op.num_loops();
    let ours: Vec<AffineMap> = positions.iter().map(|&it| op.indexing_maps()[it]).collect();
    let theirs = named.indexing_maps();
    if theirs.len() != ours.len() || theirs.iter().any(|map| map.num_dims() != loops) {
        return false;
    }
    let mut order: Vec<usize> = (0..loops).collect();
    if op.iterator_types().contains(&IteratorType::Reduction) {
        let pairs = theirs.iter().zip(&ours).flat_map(|(a, b)| a.results().iter().zip(b.results()));
        for (their_dim, our_dim) in pairs.filter_map(|(a, b)| a.as_dim().zip(b.as_dim())) {
            order[their_dim] = our_dim;
        }
    }
    let renaming = AffineMap::projection(loops, order.iter().copied());
    let is_same = |(theirs, ours): (&AffineMap, &AffineMap)| {
        theirs.compose(renaming).simplify() == ours.simplify()
    };
    let kinds = order.iter().map(|&dim| op.iterator_types()[dim]);
    renaming.is_permutation()
        && theirs.iter().zip(&ours).all(is_same)
        && kinds.eq(named.iterator_types().iter().copied())
        && op.ordered_loops(ir).check_nesting(order).is_ok()
}

fn has_same_body(ir: &Ir, op: &Structured, named: &Structured, positions: &[usize]) -> bool {
    let ours = op.body(ir);
    let theirs = named.body(ir);
    let arguments = positions.iter().enumerate();
    let arguments: Vec<_> =
        arguments.map(|(at, &it)| (ours.argument(ir, it), theirs.argument(ir, at))).collect();
    // Ops that the result does not need are dropped, so there must be none with an effect.
    let has_no_more = ours.ops(ir).count() == theirs.ops(ir).count()
        || ours.ops(ir).all(|step| step.is_memory_effect_free(ir));
    has_no_more && is_same_value(ir, &arguments, op.yielded(ir)[0], named.yielded(ir)[0])
}

/// Whether the two are computed alike from the pairs of `arguments`. Flags that only permit more than
/// the named op does are ignored.
fn is_same_value(ir: &Ir, arguments: &[(Value, Value)], ours: Value, theirs: Value) -> bool {
    let Some(named) = theirs.defining_op(ir) else { return arguments.contains(&(ours, theirs)) };
    let Some(op) = ours.defining_op(ir) else { return false };
    let is_flag =
        |attr| FastMath::from_attr(attr).is_some() || OverflowFlags::from_attr(attr).is_some();
    let attributes = |op: Op| op.properties(ir).entries().iter().filter(move |it| !is_flag(it.1));
    if op.name(ir) != named.name(ir) || ours.ty(ir) != theirs.ty(ir) {
        return false;
    }
    let is_same = |(&ours, &theirs): (&Value, &Value)| is_same_value(ir, arguments, ours, theirs);
    let (operands, wanted) = (op.operands(ir), named.operands(ir));
    attributes(op).eq(attributes(named))
        && operands.len() == wanted.len()
        && (operands.iter().zip(wanted).all(is_same)
            || op.has_trait(ir, Trait::Commutative)
                && operands.iter().rev().zip(wanted).all(is_same))
}
