//! Reading and writing one element.

use std::ops::Range;

use transform_ir::constraints::{AnyType, Index, RankedTensor};
use transform_ir::prelude::*;

use super::{Cast, FromElements, Generate, Yield, absorb_operand_casts, element_of, shape_of};
use crate::arith;
use crate::destination_style::DestinationStyle;
use crate::interfaces::flow;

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

    /// The element that is read, given the value of the tensor.
    fn element_of_constant(self, ir: &Ir, all: Attr) -> Option<Attr> {
        all.as_splat().or_else(|| all.dense_element(self.flat_position(ir)?))
    }
}

impl Fold for Extract {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        if let Some(element) = self.just_inserted(rw).or_else(|| self.listed_element(rw)) {
            return element.into();
        }
        constants[0].and_then(|all| self.element_of_constant(rw, all)).into()
    }
}

/// A cast changes no element.
#[pattern(canonicalizes)]
fn extract_before_cast(extract: Extract, rw: &mut Rewriter) -> Matched {
    let source =
        extract.tensor(rw).defined_by::<Cast>(rw).ok_or("the tensor is no cast")?.source(rw);
    require!(source.ty(rw).is_ranked_tensor(), "the source of the cast has no rank");
    extract.set_tensor(rw, source);
    Ok(())
}

/// Computes the one element in place of reading it from a generated tensor.
#[pattern(canonicalizes)]
fn generate_one_element(extract: Extract, rw: &mut Rewriter) -> Matched {
    let generate =
        extract.tensor(rw).defined_by::<Generate>(rw).ok_or("the tensor is not generated")?;
    // The copy runs at another time.
    require!(generate.is_memory_effect_free(rw), "the generator touches memory");
    let body = generate.body(rw).entry(rw).ok_or("the generator has no body")?;
    let mut mapping = Mapping::new();
    mapping.map_all(body.arguments(rw), extract.indices(rw));
    for op in flow::body_ops(body, rw) {
        rw.clone_op(op, &mut mapping);
    }
    let end = Yield::from_op_unchecked(flow::terminator(body, rw));
    rw.replace_op(extract, &[mapping.get(end.value(rw))]);
    Ok(())
}

/// Casts the one element between `index` and an integer type, in place of the whole tensor.
#[pattern(canonicalizes)]
fn cast_one_element(extract: Extract, rw: &mut Rewriter) -> Matched {
    let cast = extract.tensor(rw).defined_by::<arith::IndexCast>(rw);
    let source = cast.ok_or("the tensor is no `arith.index_cast`")?.input(rw);
    require!(source.ty(rw).is_ranked_tensor(), "the source of the cast has no rank");
    let indices = extract.indices(rw).to_vec();
    let element = Extract::create(rw, source, &indices).element(rw);
    let cast = arith::IndexCast::create(rw, element, extract.element(rw).ty(rw));
    rw.replace_op(extract, &[cast.result(rw)]);
    Ok(())
}

impl Fold for Insert {
    fn fold(&self, _: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let holds_scalar = |dest: &Attr| constants[0].is_some() && dest.as_splat() == constants[0];
        constants[1].filter(holds_scalar).into()
    }
}

/// Inserts into the source of a cast that forgets sizes.
#[pattern(canonicalizes)]
fn insert_before_cast(insert: Insert, rw: &mut Rewriter) -> Matched {
    require!(!insert.scalar(rw).ty(rw).is_tensor(), "the element is itself a tensor");
    absorb_operand_casts(rw, *insert)
}
