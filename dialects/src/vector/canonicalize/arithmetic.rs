//! Simplifying reductions and contractions.

use transform_ir::prelude::*;

use super::{enclosing_mask, sizes};
use crate::arith;
use crate::vector::types::{dims, mask_for};
use crate::vector::{CombiningKind, Contract, Extract, MultiReduction, Reduction, ShapeCast};

/// The `arith` op that combines two values of type `ty` in the way of `kind`, if there is one.
fn combiner(kind: CombiningKind, ty: Type) -> Option<&'static str> {
    use CombiningKind::*;
    let element = ty.element_type();
    let is_signless = element.is_index() || Some(element) == element.bit_width().map(Type::integer);
    Some(match (kind, element.is_float(), is_signless) {
        (Add, true, _) => "arith.addf",
        (Mul, true, _) => "arith.mulf",
        (Minnumf, true, _) => "arith.minnumf",
        (Maxnumf, true, _) => "arith.maxnumf",
        (Minimumf, true, _) => "arith.minimumf",
        (Maximumf, true, _) => "arith.maximumf",
        (Add, _, true) => "arith.addi",
        (Mul, _, true) => "arith.muli",
        (Minui, _, true) => "arith.minui",
        (Minsi, _, true) => "arith.minsi",
        (Maxui, _, true) => "arith.maxui",
        (Maxsi, _, true) => "arith.maxsi",
        (And, _, true) => "arith.andi",
        (Or, _, true) => "arith.ori",
        (Xor, _, true) => "arith.xori",
        _ => return None,
    })
}

/// `vector` as the scalar or vector type `ty`, which has as many elements.
fn reshape(rw: &mut Rewriter, vector: Value, ty: Type) -> Value {
    if ty.is_vector() {
        return ShapeCast::create(rw, vector, ty).result(rw);
    }
    let origin = vec![0; sizes(vector.ty(rw)).len()];
    Extract::build(rw, vector, &origin).result(rw)
}

/// Replaces a reduction that combines each element of its source with nothing but `acc`.
fn combine_once(rw: &mut Rewriter, op: Op, kind: CombiningKind, acc: Option<Value>) -> Option<()> {
    let (source, ty, mask) = (op.operand(rw, 0), op.result(rw, 0).ty(rw), enclosing_mask(rw, op));
    let name = combiner(kind, ty).filter(|_| acc.is_some() || mask.is_none())?;
    let root = mask.map_or(op, |mask| *mask);
    rw.set_insertion_point(InsertPoint::Before(root));
    let flags = mask.map(|mask| {
        let flags = mask.mask(rw);
        reshape(rw, flags, if ty.is_vector() { mask_for(ty) } else { Type::i1() })
    });
    let mut result = reshape(rw, source, ty);
    if let Some(acc) = acc {
        let operands = if op.is::<Reduction>(rw) { [result, acc] } else { [acc, result] };
        let mut state = OpState::new(name, rw.location()).operands(operands).results([ty]);
        if let Some(fastmath) = op.attr(rw, "fastmath").filter(|_| ty.is_float()) {
            state.set_attr("fastmath", fastmath);
        }
        result = rw.create(state).result(rw, 0);
        if let Some(flags) = flags {
            result = arith::Select::create(rw, flags, result, acc).result(rw);
        }
    }
    rw.replace_op(root, &[result]);
    Some(())
}

impl Canonicalize for Reduction {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (kind, acc) = (self.kind(rw), self.acc(rw));
        dims(self.vector(rw).ty(rw)).iter().all(|dim| dim.is_one())
            && combine_once(rw, **self, kind, acc).is_some()
    }
}

impl Canonicalize for MultiReduction {
    /// Over no dimensions, or only those of size 1, each element is still combined with `acc`.
    /// Where a mask is clear, the result is `acc`.
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (kind, acc, dims) = (self.kind(rw), self.acc(rw), dims(self.source(rw).ty(rw)));
        self.reduction_dims(rw).iter().all(|&dim| dims[dim as usize].is_one())
            && combine_once(rw, **self, kind, Some(acc)).is_some()
    }
}

impl Canonicalize for Contract {
    /// A sum that starts at zero and is then added to a value starts at that value.
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let start = self.acc(rw).constant(rw).map(|it| it.as_splat().unwrap_or(it));
        let is_zero =
            start.is_some_and(|it| it.as_i64() == Some(0) || it.as_float_bits() == Some(0));
        if !is_zero || self.kind(rw) != CombiningKind::Add {
            return false;
        }
        let sum = self.result(rw);
        let is_addition = |user: &Op| user.is::<arith::AddF>(rw) || user.is::<arith::AddI>(rw);
        let Some(addition) = sum.users(rw).find(is_addition) else { return false };
        let other = addition.operand(rw, usize::from(addition.operand(rw, 0) == sum));
        let merged =
            rw.at(InsertPoint::Before(addition), |rw| rw.clone_op(**self, &mut Mapping::new()));
        rw.set_operand(merged, 2, other);
        rw.replace_op_with(addition, merged);
        true
    }
}
