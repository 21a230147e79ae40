//! Reading and writing one element.

use std::ops::Range;

use transform_ir::constraints::{AnyType, Index, RankedTensor};
use transform_ir::prelude::*;

use super::{Cast, FromElements, Generate, absorb_operand_casts, element_of, shape_of};
use crate::destination_style::DestinationStyle;
use crate::{arith, linalg};

/// The element at the given indices.
#[op(
    name = "tensor.extract",
    format = "$tensor `[` $indices `]` attr-dict `:` type($tensor)",
    derived_type(element = tensor => element_of),
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "extracted"
)]
pub struct Extract {
    #[operand]
    tensor: RankedTensor,
    #[operand]
    indices: Vec<Index>,
    #[result]
    element: AnyType,
}

/// A copy of a tensor with the element at the given indices replaced.
#[op(
    name = "tensor.insert",
    format = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
    same_type(dest, updated),
    derived_type(scalar = dest => element_of),
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "inserted"
)]
pub struct Insert {
    #[operand]
    scalar: AnyType,
    #[operand]
    dest: RankedTensor,
    #[operand]
    indices: Vec<Index>,
    #[result]
    updated: RankedTensor,
}

fn verify_indices(ir: &Ir, op: Op, tensor: Value, indices: &[Value]) -> VerifyResult {
    let (rank, count) = (shape_of(ir, tensor).len(), indices.len());
    ensure!(
        rank == count,
        op,
        ir,
        "incorrect number of indices: {count} for a tensor of rank {rank}"
    );
    Ok(())
}

impl Verify for Extract {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_indices(ir, **self, self.tensor(ir), self.indices(ir))
    }
}

impl Verify for Insert {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_indices(ir, **self, self.dest(ir), self.indices(ir))
    }
}

#[attach]
impl DestinationStyle for Insert {
    fn init_range(&self, _: &Ir) -> Range<usize> {
        1..2
    }
}

impl Extract {
    /// The row-major position that is read, if it is a constant inside the tensor.
    fn flat_position(self, ir: &Ir) -> Option<usize> {
        let mut dims = self.indices(ir).iter().zip(shape_of(ir, self.tensor(ir)));
        let position = dims.try_fold(0i64, |position, (index, &size)| {
            let index = index.constant_int(ir).filter(|index| (0..size).contains(index))?;
            position.checked_mul(size)?.checked_add(index)
        });
        usize::try_from(position?).ok()
    }

    fn just_inserted(self, ir: &Ir) -> Option<Value> {
        let insert = self.tensor(ir).defined_by::<Insert>(ir)?;
        let same = |(a, b): (&Value, &Value)| {
            a.constant_int(ir).is_some_and(|a| b.constant_int(ir) == Some(a))
        };
        insert.indices(ir).iter().zip(self.indices(ir)).all(same).then(|| insert.scalar(ir))
    }

    fn listed_element(self, ir: &Ir) -> Option<Value> {
        let elements = self.tensor(ir).defined_by::<FromElements>(ir)?.elements(ir);
        elements.get(self.flat_position(ir)?).copied()
    }

    /// Casts the one element in place of the whole tensor.
    fn cast_element(self, rw: &mut Rewriter) -> Option<Value> {
        let source = self.tensor(rw).defined_by::<arith::IndexCast>(rw)?.operand(rw, 0);
        let (indices, ty) = (self.indices(rw).to_vec(), self.element(rw).ty(rw));
        source.ty(rw).is_ranked_tensor().then(|| {
            let element = Self::create(rw, source, &indices).element(rw);
            arith::IndexCast::create(rw, element, ty).result(rw)
        })
    }

    /// Computes the one element in place of reading it from a generated tensor.
    fn generate_element(self, rw: &mut Rewriter) -> Option<Value> {
        let generate = self.tensor(rw).defined_by::<Generate>(rw)?;
        let body = generate.body(rw).entry(rw).filter(|_| generate.is_memory_effect_free(rw))?;
        let mut mapping = Mapping::new();
        mapping.map_all(body.arguments(rw), self.indices(rw));
        let mut ops: Vec<Op> = body.ops(rw).collect();
        let end = ops.pop()?;
        for op in ops {
            rw.clone_op(op, &mut mapping);
        }
        Some(mapping.get(end.operand(rw, 0)))
    }
}

impl Fold for Extract {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        if let Some(element) = self.just_inserted(rw).or_else(|| self.listed_element(rw)) {
            return element.into();
        }
        let read =
            |all: Attr| all.as_splat().or_else(|| all.dense_element(self.flat_position(rw)?));
        constants[0].and_then(read).into()
    }
}

impl Canonicalize for Extract {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let tensor = self.tensor(rw);
        let before_cast = tensor.defined_by::<Cast>(rw).map(|cast| cast.source(rw));
        if let Some(source) = before_cast.filter(|source| source.ty(rw).is_ranked_tensor()) {
            rw.set_operand(**self, 0, source);
            return true;
        }
        let element = linalg::filled_with(rw, tensor)
            .or_else(|| self.generate_element(rw))
            .or_else(|| self.cast_element(rw));
        element.map(|element| rw.replace_op(**self, &[element])).is_some()
    }
}

impl Fold for Insert {
    fn fold(&self, _: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let holds_scalar = |dest: &Attr| constants[0].is_some() && dest.as_splat() == constants[0];
        constants[1].filter(holds_scalar).into()
    }
}

impl Canonicalize for Insert {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        !self.scalar(rw).ty(rw).is_tensor() && absorb_operand_casts(rw, **self)
    }
}
