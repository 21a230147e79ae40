//! Ops that give the same buffer another type, or state a fact about it.

use transform_ir::prelude::*;

use super::types::{may_equal, shape_of, verify_alignment};
use crate::slice::compatible_shapes;

/// Forgets or asserts static facts about the shape and layout of a memref.
#[op(
    name = "memref.cast",
    format = "$source attr-dict `:` type($source) `to` type($dest)",
    traits(NoMemoryEffect, SpeculatableIfReached, CastLike),
    result_name = "cast"
)]
pub struct Cast {
    #[operand]
    source: AnyRankedOrUnrankedMemRef,
    #[result]
    dest: AnyRankedOrUnrankedMemRef,
}

/// `value` with the type `ty`, through a `memref.cast` if it has another.
pub fn cast_to(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    if value.ty(rw) == ty { value } else { Cast::create(rw, value, ty).dest(rw) }
}

/// Replaces the one result of `op` with `value`, cast to its type.
pub(crate) fn replace_with_cast(rw: &mut Rewriter, op: impl Into<Op>, value: Value) -> Matched {
    let op = op.into();
    let replacement = cast_to(rw, value, op.result(rw, 0).ty(rw));
    rw.replace_op(op, &[replacement]);
    Ok(())
}

/// Lets each of `slots` skip a cast from a ranked memref.
pub(crate) fn fold_casts(rw: &mut Rewriter, slots: impl IntoIterator<Item = Use>) -> FoldResult {
    let mut result = FoldResult::Unchanged;
    for slot in slots {
        if let Some(cast) = slot.value(rw).defined_by::<Cast>(rw)
            && cast.source(rw).ty(rw).is_ranked_memref()
        {
            rw.set_use(slot, cast.source(rw));
            result = FoldResult::InPlace;
        }
    }
    result
}

/// The source of the cast that defines `value`, if that cast only forgets static facts.
pub(crate) fn source_of_erasing_cast(ir: &Ir, value: Value) -> Option<Value> {
    let source = value.defined_by::<Cast>(ir)?.source(ir);
    let facts = |ty: Type| {
        let (strides, offset) = ty.strides_and_offset()?;
        Some([ty.shape()?, &strides, &[offset]].concat())
    };
    let (known, kept) = (facts(source.ty(ir))?, facts(value.ty(ir))?);
    known.iter().zip(kept).all(|(&known, kept)| kept == known || kept == DYNAMIC).then_some(source)
}

impl Cast {
    /// Whether some buffer has both types, so that one can be cast to the other.
    pub fn are_compatible(from: Type, to: Type) -> bool {
        let same_storage =
            from.element_type() == to.element_type() && from.memory_space() == to.memory_space();
        same_storage
            && match (from.shape(), to.shape()) {
                (Some(a), Some(b)) => compatible_shapes(a, b) && compatible_layouts(from, to),
                (a, b) => a.or(b).is_some(),
            }
    }
}

fn compatible_layouts(from: Type, to: Type) -> bool {
    if from.layout() == to.layout() {
        return true;
    }
    let Some((a, b)) = from.strides_and_offset().zip(to.strides_and_offset()) else { return false };
    let is_unit = |dim: usize| shape_of(from)[dim] == 1 || shape_of(to)[dim] == 1;
    let mut strides = a.0.into_iter().zip(b.0).enumerate();
    may_equal(a.1, b.1) && strides.all(|(dim, (a, b))| may_equal(a, b) || is_unit(dim))
}

#[for_ops(Cast, MemorySpaceCast)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (from, to) = (self.source(ir).ty(ir), self.dest(ir).ty(ir));
        ensure!(
            Self::are_compatible(from, to),
            self,
            ir,
            "operand type '{from}' and result type '{to}' are cast incompatible"
        );
        Ok(())
    }
}

impl Fold for Cast {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.dest(rw).ty(rw));
        match source.defined_by::<Cast>(rw).map(|inner| inner.source(rw).ty(rw)) {
            _ if source.ty(rw) == ty => source.into(),
            Some(original) if Self::are_compatible(original, ty) => {
                fold_casts(rw, [self.source_use(rw)])
            }
            _ => FoldResult::Unchanged,
        }
    }
}

/// Gives a memref's buffer an address in another memory space.
#[op(
    name = "memref.memory_space_cast",
    format = "$source attr-dict `:` type($source) `to` type($dest)",
    traits(Pure, CastLike),
    result_name = "memspacecast"
)]
pub struct MemorySpaceCast {
    #[operand]
    source: AnyRankedOrUnrankedMemRef,
    #[result]
    dest: AnyRankedOrUnrankedMemRef,
}

impl MemorySpaceCast {
    /// Whether the types differ in nothing but their memory spaces.
    pub fn are_compatible(from: Type, to: Type) -> bool {
        from.element_type() == to.element_type()
            && from.shape() == to.shape()
            && from.layout() == to.layout()
    }
}

impl Fold for MemorySpaceCast {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let source = self.source(rw);
        if source.ty(rw) == self.dest(rw).ty(rw) {
            return source.into();
        }
        let Some(inner) = source.defined_by::<Self>(rw) else { return FoldResult::Unchanged };
        self.set_source(rw, inner.source(rw));
        FoldResult::InPlace
    }
}

/// The same memref, with the promise that its buffer is aligned.
#[op(
    name = "memref.assume_alignment",
    format = "$memref `,` $alignment attr-dict `:` type($memref)",
    traits(NoMemoryEffect, SpeculatableIfReached),
    same_type(memref, result),
    result_name = "assume_align"
)]
pub struct AssumeAlignment {
    #[operand]
    memref: AnyMemRef,
    /// In bytes; a power of two.
    #[attr]
    alignment: i32,
    #[result]
    result: AnyMemRef,
}

impl Verify for AssumeAlignment {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_alignment(ir, **self, Some(self.alignment(ir).into()))
    }
}

impl Fold for AssumeAlignment {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let earlier = self.memref(rw).defined_by::<Self>(rw);
        let same = earlier.filter(|earlier| earlier.alignment(rw) == self.alignment(rw));
        same.map(|earlier| earlier.result(rw)).into()
    }
}

/// The same memrefs, with the promise that no two of them overlap.
#[op(
    name = "memref.distinct_objects",
    format = "$memrefs attr-dict `:` type($memrefs)",
    traits(NoMemoryEffect, SpeculatableIfReached),
    infer_types
)]
pub struct DistinctObjects {
    #[operand]
    memrefs: Vec<AnyMemRef>,
    #[result]
    distinct: Vec<AnyMemRef>,
}

impl InferTypes for DistinctObjects {
    fn infer_types(ir: &Ir, state: &OpState) -> Result<Vec<Type>, String> {
        Ok(state.operands.iter().map(|operand| operand.ty(ir)).collect())
    }
}

impl Verify for DistinctObjects {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(
            self.operand_types(ir) == self.result_types(ir),
            self,
            ir,
            "operand types and result types must match"
        );
        ensure!(!self.memrefs(ir).is_empty(), self, ir, "expected at least one operand");
        Ok(())
    }
}
