//! Reading and writing the part of a vector at a position.

use transform_ir::prelude::*;

use super::types::{Vector, dims, vector_or_scalar, verify_type};

/// The index that makes the result poison.
pub(super) const POISON_INDEX: i64 = -1;

/// The element or the inner vector at a position in the leading dimensions.
#[op(
    name = "vector.extract",
    format = "$source `` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict `:` type($result) `from` type($source)",
    traits(Pure)
)]
pub struct Extract {
    #[operand]
    source: Vector,
    /// An index for each of the leading dimensions.
    #[mixed(operands = "dynamic_position", constants = "static_position")]
    position: Vec<OpFoldResult>,
    #[result]
    result: AnyType,
}

/// A copy of a vector with the element or the inner vector at a position replaced.
#[op(
    name = "vector.insert",
    format = "$value_to_store `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict `:` type($value_to_store) `into` type($dest)",
    same_type(dest, result),
    traits(Pure)
)]
pub struct Insert {
    #[operand]
    value_to_store: AnyType,
    #[operand]
    dest: Vector,
    /// An index for each of the leading dimensions.
    #[mixed(operands = "dynamic_position", constants = "static_position")]
    position: Vec<OpFoldResult>,
    #[result]
    result: Vector,
}

/// Checks a position in `whole`, and returns the type of what lies there.
fn verify_position(
    ir: &Ir,
    op: Op,
    whole: Type,
    position: &[i64],
    dynamic: &[Value],
) -> Result<Type, Diagnostic> {
    let marked = position.iter().filter(|&&index| index == DYNAMIC).count();
    ensure!(
        marked == dynamic.len(),
        op,
        ir,
        "expected {marked} dynamic positions, but got {}",
        dynamic.len()
    );
    let dims = dims(whole);
    ensure!(
        position.len() <= dims.len(),
        op,
        ir,
        "expected position attribute of rank no greater than vector rank"
    );
    for (&index, dim) in position.iter().zip(&dims) {
        let is_valid = index == DYNAMIC || (POISON_INDEX..dim.size).contains(&index);
        ensure!(is_valid, op, ir, "position {index} is outside a dimension of size {dim}");
    }
    Ok(vector_or_scalar(&dims[position.len()..], whole.element_type()))
}

impl Verify for Extract {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let source = self.source(ir).ty(ir);
        let part = verify_position(
            ir,
            **self,
            source,
            self.static_position(ir),
            self.dynamic_position(ir),
        )?;
        // A vector of one element may stand for that element.
        if !part.is_vector() && self.result(ir).ty(ir) == Type::vector(&[1], part) {
            return Ok(());
        }
        verify_type(ir, **self, "result", self.result(ir), part)
    }
}

impl Verify for Insert {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let dest = self.dest(ir).ty(ir);
        let part =
            verify_position(ir, **self, dest, self.static_position(ir), self.dynamic_position(ir))?;
        // As in MLIR, the sizes themselves are not compared.
        let value = self.value_to_store(ir).ty(ir);
        let outline = |ty: Type| (ty.is_vector(), ty.rank(), ty.element_type());
        ensure!(
            outline(value) == outline(part),
            self,
            ir,
            "expected to insert a value of type '{part}', but got '{value}'"
        );
        Ok(())
    }
}
