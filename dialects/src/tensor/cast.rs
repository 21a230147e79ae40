//! Changing the type of a tensor, and moving such changes through other ops.

use transform_ir::constraints::AnyTensor;
use transform_ir::prelude::*;

use super::{ExtractSlice, shape_of};
use crate::destination_style;
use crate::slice::{compatible_shapes, may_have_same_shape};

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
pub(crate) fn replace_with_cast(rw: &mut Rewriter, op: impl Into<Op>, values: &[Value]) {
    let op = op.into();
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

/// Rebuilds a destination-style op, which has no region, on the sources of operand casts that forget
/// static sizes.
pub(crate) fn absorb_operand_casts(rw: &mut Rewriter, op: Op) -> Matched {
    let has_cast = op.operands(rw).iter().any(|&operand| more_static_source(rw, operand).is_some());
    require!(has_cast, "no operand is a cast that forgets sizes");
    let inits = destination_style::init_range(rw, op).ok_or("it has no destination")?;
    let precise = |&operand: &Value| more_static_source(rw, operand).unwrap_or(operand);
    let operands: Vec<Value> = op.operands(rw).iter().map(precise).collect();
    let types = operands[inits].iter().map(|init| init.ty(rw));
    let types: Vec<Type> = types.filter(|ty| ty.is_tensor()).collect();
    let rebuilt = rw.try_or_rollback(|rw| {
        let rebuilt = rw.create_like(op, &operands, &types);
        // The casts may have hidden sizes that contradict each other, in code that never runs.
        rebuilt.name(rw).verify(rw, rebuilt).map(|()| rebuilt)
    })?;
    replace_with_cast(rw, op, &rebuilt.results(rw).to_vec());
    Ok(())
}

#[for_ops(Cast, Bitcast)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (from, to) = (self.source(ir).ty(ir), self.dest(ir).ty(ir));
        let elements_fit = match self.is::<Bitcast>(ir) {
            true => from.element_type().bit_width() == to.element_type().bit_width(),
            false => from.element_type() == to.element_type(),
        };
        ensure!(
            may_have_same_shape(from, to) && elements_fit,
            self,
            ir,
            "operand type '{from}' and result type '{to}' are cast incompatible"
        );
        Ok(())
    }
}

#[for_ops(Cast, Bitcast)]
impl Fold for Self {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let source = self.source(rw);
        (source.ty(rw) == self.dest(rw).ty(rw)).then_some(source).into()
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

/// Two casts are one, unless the first asserts something of its own.
#[pattern(canonicalizes)]
fn merge_casts(cast: Cast, rw: &mut Rewriter) -> Matched {
    let middle = cast.source(rw);
    let source = middle.defined_by::<Cast>(rw).ok_or("its source is no cast")?.source(rw);
    let (from, to) = (source.ty(rw), cast.dest(rw).ty(rw));
    let known_by_all = join(from, middle.ty(rw)).and_then(|known| join(known, to));
    require!(known_by_all.is_some(), "the three types contradict each other");
    require!(known_by_all == join(from, to), "the type in between asserts more than the others");
    let merged = Cast::create(rw, source, to);
    rw.replace_op_with(cast, merged);
    Ok(())
}

/// Moves the sizes that a cast asserts into the slice that it casts.
#[pattern(canonicalizes)]
fn cast_into_slice(cast: Cast, rw: &mut Rewriter) -> Matched {
    let extract = cast.source(rw).defined_by::<ExtractSlice>(rw).ok_or("its source is no slice")?;
    let ty = cast.asserted_type(rw).ok_or("it asserts no size")?;
    let source = extract.source(rw);
    let mut slice = extract.slice(rw);
    slice.adopt_static_sizes(shape_of(rw, cast.dest(rw)), &extract.dropped_dims(rw));
    slice.check_in_bounds(shape_of(rw, source))?;
    let merged = ExtractSlice::build_as(rw, source, &slice, ty);
    rw.replace_op_with(cast, merged);
    Ok(())
}

impl Cast {
    /// Whether a value of type `from` can be cast to `to`.
    pub fn are_compatible(from: Type, to: Type) -> bool {
        from.is_tensor()
            && to.is_tensor()
            && from.element_type() == to.element_type()
            && join(from, to).is_some()
    }

    /// The result's type, if it says all that the source's does and more.
    pub(crate) fn asserted_type(self, ir: &Ir) -> Option<Type> {
        let (from, to) = (self.source(ir).ty(ir), self.dest(ir).ty(ir));
        (from != to && refines(to, from)).then_some(to)
    }
}

/// Two bitcasts are one.
#[pattern(canonicalizes)]
fn merge_bitcasts(cast: Bitcast, rw: &mut Rewriter) -> Matched {
    let earlier = cast.source(rw).defined_by::<Bitcast>(rw).ok_or("its source is no bitcast")?;
    let source = earlier.source(rw);
    require!(
        may_have_same_shape(source.ty(rw), cast.dest(rw).ty(rw)),
        "the shapes contradict each other"
    );
    cast.set_source(rw, source);
    Ok(())
}
