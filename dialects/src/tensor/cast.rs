//! Changing the type of a tensor, and moving such changes through other ops.

use transform_ir::constraints::AnyTensor;
use transform_ir::prelude::*;

use super::{ExtractSlice, shape_of};
use crate::destination_style;
use crate::slice::compatible_shapes;

/// Forgets or asserts static sizes, or the rank. The elements stay as they are.
#[op(
    name = "tensor.cast",
    format = "$source attr-dict `:` type($source) `to` type($dest)",
    traits(NoMemoryEffect, SpeculatableIfReached, CastLike),
    result_name = "cast"
)]
pub struct Cast {
    #[operand]
    source: AnyTensor,
    #[result]
    dest: AnyTensor,
}

type_constraint!(
    pub NumberTensor,
    "tensor of signless integer or unsigned integer or signed integer or floating-point values",
    |ty| ty.is_tensor() && (ty.element_type().is_integer() || ty.element_type().is_float())
);

/// Reads the bits of each element as another type of the same width.
#[op(
    name = "tensor.bitcast",
    format = "$source attr-dict `:` type($source) `to` type($dest)",
    traits(NoMemoryEffect, SpeculatableIfReached, CastLike)
)]
pub struct Bitcast {
    #[operand]
    source: NumberTensor,
    #[result]
    dest: NumberTensor,
}

/// `value` as a tensor of type `ty`, through a cast unless it has that type already.
pub fn cast_to(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    if value.ty(rw) == ty { value } else { Cast::create(rw, value, ty).dest(rw) }
}

/// Replaces the results of `op`, casting each value back to the type that its users expect.
pub(crate) fn replace_with_cast(rw: &mut Rewriter, op: Op, values: &[Value]) {
    let types = op.result_types(rw);
    let values: Vec<Value> = values.iter().zip(types).map(|(&v, ty)| cast_to(rw, v, ty)).collect();
    rw.replace_op(op, &values);
}

/// Whether the ranked tensor type `precise` says all that `loose` does.
pub fn refines(precise: Type, loose: Type) -> bool {
    let (Some(a), Some(b)) = (precise.shape(), loose.shape()) else { return false };
    precise.element_type() == loose.element_type()
        && precise.encoding() == loose.encoding()
        && a.len() == b.len()
        && a.iter().zip(b).all(|(&a, &b)| a == b || b == DYNAMIC)
}

/// What `value` was cast from, if that cast only forgot static sizes.
pub(crate) fn more_static_source(ir: &Ir, value: Value) -> Option<Value> {
    let source = value.defined_by::<Cast>(ir)?.source(ir);
    refines(source.ty(ir), value.ty(ir)).then_some(source)
}

/// Rebuilds a destination-style op on the sources of operand casts that forget static sizes.
pub(crate) fn absorb_operand_casts(rw: &mut Rewriter, op: Op) -> bool {
    if op.operands(rw).iter().all(|&operand| more_static_source(rw, operand).is_none()) {
        return false;
    }
    let Some(inits) = destination_style::init_range(rw, op) else { return false };
    let mut state = OpState::like(rw, op);
    for operand in &mut state.operands {
        *operand = more_static_source(rw, *operand).unwrap_or(*operand);
    }
    let types = state.operands[inits].iter().map(|init| init.ty(rw));
    state.result_types = types.filter(|ty| ty.is_tensor()).collect();
    for region in op.regions(rw) {
        let copy = rw.create_region();
        rw.move_blocks(region, copy);
        state.regions.push(copy);
    }
    let results = rw.create(state).results(rw).to_vec();
    replace_with_cast(rw, op, &results);
    true
}

fn verify_cast(ir: &Ir, op: Op, same_elements: fn(Type, Type) -> bool) -> VerifyResult {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let shapes_fit = from.shape().zip(to.shape()).is_none_or(|(a, b)| compatible_shapes(a, b));
    ensure!(
        shapes_fit && same_elements(from.element_type(), to.element_type()),
        op,
        ir,
        "operand type '{from}' and result type '{to}' are cast incompatible"
    );
    Ok(())
}

fn fold_identity(ir: &Ir, op: Op) -> FoldResult {
    Some(op.operand(ir, 0)).filter(|source| source.ty(ir) == op.result(ir, 0).ty(ir)).into()
}

impl Verify for Cast {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_cast(ir, **self, |a, b| a == b)
    }
}

impl Verify for Bitcast {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_cast(ir, **self, |a, b| a.bit_width() == b.bit_width())
    }
}

impl Fold for Cast {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        fold_identity(rw, **self)
    }
}

impl Fold for Bitcast {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        fold_identity(rw, **self)
    }
}

/// The type that says all that `a` and `b` do, unless they contradict each other.
fn join(a: Type, b: Type) -> Option<Type> {
    let (Some(left), Some(right)) = (a.shape(), b.shape()) else {
        return Some(if a.shape().is_some() { a } else { b });
    };
    let known = left.iter().zip(right).map(|(&l, &r)| if l == DYNAMIC { r } else { l });
    compatible_shapes(left, right).then(|| a.with_shape(&known.collect::<Vec<_>>()))
}

impl Cast {
    /// Whether a value of type `from` can be cast to `to`.
    pub fn are_compatible(from: Type, to: Type) -> bool {
        from.is_tensor()
            && to.is_tensor()
            && from.element_type() == to.element_type()
            && join(from, to).is_some()
    }

    /// Skips an earlier cast, unless that one asserts something of its own.
    fn merge_with_cast(self, rw: &mut Rewriter) -> Option<()> {
        let middle = self.source(rw);
        let source = middle.defined_by::<Cast>(rw)?.source(rw);
        let (from, to) = (source.ty(rw), self.dest(rw).ty(rw));
        if join(join(from, middle.ty(rw))?, to)? != join(from, to)? {
            return None;
        }
        let merged = Cast::create(rw, source, to);
        rw.replace_op_with(*self, *merged);
        Some(())
    }

    /// Moves the sizes that the cast asserts into the slice that it casts.
    fn merge_with_slice(self, rw: &mut Rewriter) -> Option<()> {
        let extract = self.source(rw).defined_by::<ExtractSlice>(rw)?;
        let (from, to) = (self.source(rw).ty(rw), self.dest(rw).ty(rw));
        if from == to || !refines(to, from) {
            return None;
        }
        let (source, mut slice) = (extract.source(rw), extract.slice(rw));
        let kept = slice.sizes.iter_mut().zip(extract.dropped_dims(rw)).filter(|(_, gone)| !gone);
        for ((size, _), &known) in kept.zip(to.shape()?) {
            if known != DYNAMIC {
                *size = OpFoldResult::index(known);
            }
        }
        slice.check_in_bounds(shape_of(rw, source)).ok()?;
        let merged = ExtractSlice::build_as(rw, source, &slice, to);
        rw.replace_op_with(*self, *merged);
        Some(())
    }
}

impl Canonicalize for Cast {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        self.merge_with_cast(rw)
            .or_else(|| self.merge_with_slice(rw))
            .or_else(|| super::create::absorb_cast(rw, *self))
            .or_else(|| crate::linalg::absorb_result_cast(rw, *self))
            .is_some()
    }
}

impl Canonicalize for Bitcast {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let Some(earlier) = self.source(rw).defined_by::<Bitcast>(rw) else { return false };
        let (source, ty) = (earlier.source(rw), self.dest(rw).ty(rw));
        if source.ty(rw).shape().zip(ty.shape()).is_some_and(|(a, b)| !compatible_shapes(a, b)) {
            return false;
        }
        rw.set_operand(**self, 0, source);
        true
    }
}
