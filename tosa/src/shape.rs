//! The ops that compute lists of sizes.

use transform_ir::prelude::*;

use crate::rules::{Rules, length_of};
use crate::{Array, ScalarI32, ShapeType};

/// A list of sizes that is written out.
///
/// ```mlir
/// %sizes = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
/// ```
#[op(
    name = "tosa.const_shape",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(Pure, ConstantLike)
)]
pub struct ConstShape {
    /// The entries, as elements of type `index`.
    #[attr]
    values: Attr,
    #[result]
    output: ShapeType,
}

/// The type of `attr`, if it lists indices.
pub(crate) fn index_list_type(attr: Attr) -> Option<Type> {
    let AttrKind::Dense { ty, .. } = *attr.kind() else { return None };
    (ty.rank() == Some(1) && ty.element_type().is_index()).then_some(ty)
}

impl Verify for ConstShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let length = length_of(self.output(ir).ty(ir)) as i64;
        let count = index_list_type(self.values(ir)).and_then(Type::num_elements);
        // An empty list may be written with one entry, which means nothing.
        let fits = count == Some(length) || count == Some(1) && length == 0;
        ensure!(
            fits,
            self,
            ir,
            "expects 'values' to be a list of {length} elements of type 'index'"
        );
        Ok(())
    }
}

/// A function of each entry of a list of sizes.
#[op(
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached, SameOperandsAndResultType)
)]
#[members(
    /// Two to the power of each size.
    Exp2Shape(name = "tosa.exp2_shape"),
    /// The logarithm to base two of each size, rounded up.
    Log2CeilShape(name = "tosa.log2_ceil_shape"),
    /// The logarithm to base two of each size, rounded down.
    Log2FloorShape(name = "tosa.log2_floor_shape"),
)]
pub struct UnaryShape {
    #[operand]
    input: ShapeType,
    #[result]
    output: ShapeType,
}

/// A function of the entries of two lists of sizes.
#[op(
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached, SameOperandsAndResultType)
)]
#[members(
    /// The sums of sizes.
    AddShape(name = "tosa.add_shape"),
    /// The differences of sizes.
    SubShape(name = "tosa.sub_shape"),
    /// The products of sizes.
    MulShape(name = "tosa.mul_shape"),
    /// The quotients of sizes, rounded up.
    DivCeilShape(name = "tosa.div_ceil_shape"),
    /// The quotients of sizes, rounded down.
    DivFloorShape(name = "tosa.div_floor_shape"),
    /// The remainders of sizes.
    ModShape(name = "tosa.mod_shape"),
    /// The greater of each two sizes.
    MaxShape(name = "tosa.max_shape"),
    /// The lesser of each two sizes.
    MinShape(name = "tosa.min_shape"),
)]
pub struct BinaryShape {
    #[operand]
    lhs: ShapeType,
    #[operand]
    rhs: ShapeType,
    #[result]
    output: ShapeType,
}

fn verify_resolvable(ir: &Ir, op: Op) -> VerifyResult {
    op.operands(ir).iter().try_for_each(|&shape| Rules::of(ir, op).resolvable(shape))
}

impl Verify for UnaryShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_resolvable(ir, **self)
    }
}

impl Verify for BinaryShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_resolvable(ir, **self)
    }
}

/// The list of just one size of a tensor.
#[op(
    name = "tosa.dim",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct Dim {
    #[operand]
    input: Array,
    /// The dimension.
    #[attr]
    axis: i32,
    #[result]
    output: ShapeType,
}

impl Verify for Dim {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        Rules::of(ir, **self).axis(self.axis(ir), self.input(ir))?;
        verify_length(ir, **self, 1)
    }
}

/// Checks the length of the list that `op` gives.
fn verify_length(ir: &Ir, op: Op, expected: i64) -> VerifyResult {
    let found = length_of(op.result(ir, 0).ty(ir)) as i64;
    ensure!(found == expected, op, ir, "gives a shape of {expected} entries, not {found}");
    Ok(())
}

/// Joins lists of sizes.
#[op(
    name = "tosa.concat_shape",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct ConcatShape {
    #[operand]
    inputs: Vec<ShapeType>,
    #[result]
    output: ShapeType,
}

impl Verify for ConcatShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_resolvable(ir, **self)?;
        let lengths = self.inputs(ir).iter().map(|input| length_of(input.ty(ir)) as i64);
        verify_length(ir, **self, lengths.sum())
    }
}

/// A run of entries out of a list of sizes.
#[op(
    name = "tosa.slice_shape",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct SliceShape {
    #[operand]
    input: ShapeType,
    #[operand]
    start: ScalarI32,
    #[operand]
    size: ScalarI32,
    #[result]
    output: ShapeType,
}

impl Verify for SliceShape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        rules.resolvable(self.input(ir))?;
        let [start, size] = [self.start(ir), self.size(ir)].map(|it| rules.scalar(it)?.as_i64());
        let is_run = start.is_none_or(|it| it >= 0) && size.is_none_or(|it| it > 0);
        ensure!(is_run, self, ir, "expects a start of at least 0 and a size of at least 1");
        let Some(size) = size else { return Ok(()) };
        let length = length_of(self.input(ir).ty(ir)) as i64;
        let is_inside = start.is_none_or(|start| start.saturating_add(size) <= length);
        ensure!(is_inside, self, ir, "runs past the end of a shape of {length} entries");
        verify_length(ir, **self, size)
    }
}
