//! The dialect's type and attribute.

use transform_runtime::prelude::*;

/// A block of `rows` by `columns` elements in the accelerator's registers.
#[type_def(name = "acme.tile", format = "`<` $rows `` `x` `` $columns `` `x` `` $element `>`")]
pub struct TileType {
    #[param(range = 1..=16)]
    rows: i64,
    #[param(range = 1..=16)]
    columns: i64,
    #[param(constraint = AnyFloat)]
    element: Type,
}

/// The bank of memory that a tile comes through, and whether it stays there.
#[attr_def(name = "acme.placement")]
pub struct Placement {
    bank: u32,
    #[param(default)]
    pinned: bool,
}

impl Verify for Placement {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(self.bank() != 0 || !self.pinned(), self, ir, "cannot pin bank 0, which is shared");
        Ok(())
    }
}

impl TileType {
    /// The tile that holds exactly a tensor of type `ty`, or why there is none.
    pub fn holding(ty: Type) -> Result<Self, Refusal> {
        let Some(&[rows, columns]) = ty.shape().filter(|_| ty.has_static_shape()) else {
            return Err(refusal!("'{ty}' is not a matrix of known size"));
        };
        let tile = Self::try_new(rows, columns, ty.element_type())?;
        require!(tile.tensor() == ty, "'{ty}' is not a plain tensor");
        Ok(tile)
    }

    /// The type of a tensor with the same elements.
    pub fn tensor(self) -> Type {
        Type::tensor(&[self.rows(), self.columns()], self.element())
    }
}
