//! Loads and stores, other than transfers.

use transform_ir::prelude::*;

use super::types::{
    IndexVector, MaskVector, RankedVector, Storage, Vector, dims, mask_for, verify_indices,
    verify_same_element, verify_type,
};
use super::{Alignment, Maskable};

/// Reads a vector from consecutive elements of a memref.
#[op(
    name = "vector.load",
    format = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)"
)]
pub struct Load {
    #[operand(reads)]
    base: AnyMemRef,
    #[operand]
    indices: Vec<Index>,
    #[attr(default, optional)]
    nontemporal: Bool,
    #[attr]
    alignment: Option<Alignment>,
    #[result]
    result: Vector,
}

/// Writes a vector to consecutive elements of a memref.
#[op(
    name = "vector.store",
    format = "$value_to_store `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value_to_store)"
)]
pub struct Store {
    #[operand]
    value_to_store: Vector,
    #[operand(writes)]
    base: AnyMemRef,
    #[operand]
    indices: Vec<Index>,
    #[attr(default, optional)]
    nontemporal: Bool,
    #[attr]
    alignment: Option<Alignment>,
}

fn verify_contiguous(ir: &Ir, op: Op, base: Value, vector: Value) -> VerifyResult {
    let (memref, ty) = (base.ty(ir), vector.ty(ir));
    let is_one_element = !ty.is_scalable() && ty.num_elements() == Some(1);
    let has_unit_stride = || {
        memref.strides_and_offset().is_some_and(|(strides, _)| matches!(strides[..], [] | [.., 1]))
    };
    ensure!(
        is_one_element || has_unit_stride(),
        op,
        ir,
        "most minor memref dim must have unit stride"
    );
    ensure!(memref.rank() >= ty.rank(), op, ir, "the memref has lower rank than the vector");
    if memref.element_type().is_vector() {
        return verify_type(ir, op, "vector", vector, memref.element_type());
    }
    verify_same_element(ir, op, base, vector)
}

impl Verify for Load {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_contiguous(ir, **self, self.base(ir), self.result(ir))?;
        verify_indices(ir, **self, self.base(ir), self.indices(ir))
    }
}

impl Verify for Store {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_contiguous(ir, **self, self.base(ir), self.value_to_store(ir))?;
        verify_indices(ir, **self, self.base(ir), self.indices(ir))
    }
}

/// Checks an access to `vector` under `mask` that starts at `start` in `base`.
fn verify_masked(
    ir: &Ir,
    op: Op,
    base: Value,
    start: &[Value],
    mask: Value,
    vector: Value,
) -> VerifyResult {
    verify_same_element(ir, op, base, vector)?;
    verify_indices(ir, op, base, start)?;
    verify_type(ir, op, "mask", mask, mask_for(vector.ty(ir)))
}

fn verify_fixed_length(ir: &Ir, op: Op, mask: Use) -> VerifyResult {
    let ty = mask.value(ir).ty(ir);
    ensure!(
        !ty.is_scalable(),
        op,
        ir,
        "operand #{} must be fixed-length vector of 1-bit signless integer values, but got '{ty}'",
        mask.index()
    );
    Ok(())
}

/// Reads consecutive elements of a memref under a mask.
#[op(
    format = "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)",
    same_type(pass_thru, result)
)]
#[members(
    /// Reads the elements where the mask is set.
    MaskedLoad(name = "vector.maskedload"),
    /// Reads consecutive elements into the positions where the mask is set. Its length is fixed.
    ExpandLoad(name = "vector.expandload"),
)]
pub struct LoadUnderMask {
    #[operand(reads)]
    base: AnyMemRef,
    #[operand]
    indices: Vec<Index>,
    #[operand]
    mask: MaskVector,
    /// What the result holds where the mask is not set.
    #[operand]
    pass_thru: RankedVector,
    #[attr]
    alignment: Option<Alignment>,
    #[result]
    result: RankedVector,
}

impl Verify for LoadUnderMask {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        if self.is::<ExpandLoad>(ir) {
            verify_fixed_length(ir, **self, self.mask_use(ir))?;
        }
        verify_masked(ir, **self, self.base(ir), self.indices(ir), self.mask(ir), self.result(ir))
    }
}

/// Writes consecutive elements of a memref under a mask.
#[op(
    format = "$base `[` $indices `]` `,` $mask `,` $value_to_store attr-dict `:` type($base) `,` type($mask) `,` type($value_to_store)"
)]
#[members(
    /// Writes the elements where the mask is set.
    MaskedStore(name = "vector.maskedstore"),
    /// Writes the elements where the mask is set, with no gaps between them. Its length is fixed.
    CompressStore(name = "vector.compressstore"),
)]
pub struct StoreUnderMask {
    #[operand(writes)]
    base: AnyMemRef,
    #[operand]
    indices: Vec<Index>,
    #[operand]
    mask: MaskVector,
    #[operand]
    value_to_store: RankedVector,
    #[attr]
    alignment: Option<Alignment>,
}

impl Verify for StoreUnderMask {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        if self.is::<CompressStore>(ir) {
            verify_fixed_length(ir, **self, self.mask_use(ir))?;
        }
        verify_masked(
            ir,
            **self,
            self.base(ir),
            self.indices(ir),
            self.mask(ir),
            self.value_to_store(ir),
        )
    }
}

/// Reads each element from its own distance past `offsets`, where the mask is set.
#[op(
    name = "vector.gather",
    format = "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)",
    same_type(pass_thru, result)
)]
pub struct Gather {
    #[operand(reads)]
    base: Storage,
    #[operand]
    offsets: Vec<Index>,
    #[operand]
    indices: IndexVector,
    #[operand]
    mask: MaskVector,
    /// What the result holds where the mask is not set.
    #[operand]
    pass_thru: RankedVector,
    #[attr]
    alignment: Option<Alignment>,
    #[result]
    result: RankedVector,
}

impl Verify for Gather {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let mask = self.mask(ir);
        verify_masked(ir, **self, self.base(ir), self.offsets(ir), mask, self.result(ir))?;
        verify_type(ir, **self, "mask", mask, self.mask_type(ir))
    }
}

#[attach]
impl Maskable for Gather {
    fn mask_type(&self, ir: &Ir) -> Type {
        mask_for(self.indices(ir).ty(ir))
    }
}

/// Writes each element at its own distance past `offsets`, where the mask is set.
#[op(
    name = "vector.scatter",
    format = "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $value_to_store attr-dict `:` type($base) `,` type($indices) `,` type($mask) `,` type($value_to_store) (`->` type($result)^)?"
)]
pub struct Scatter {
    #[operand(writes)]
    base: Storage,
    #[operand]
    offsets: Vec<Index>,
    #[operand]
    indices: IndexVector,
    #[operand]
    mask: MaskVector,
    #[operand]
    value_to_store: RankedVector,
    #[attr]
    alignment: Option<Alignment>,
    /// The updated tensor, if `base` is one.
    #[result]
    result: Option<RankedTensor>,
}

impl Verify for Scatter {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let mask = self.mask(ir);
        verify_masked(ir, **self, self.base(ir), self.offsets(ir), mask, self.value_to_store(ir))?;
        verify_type(ir, **self, "mask", mask, mask_for(self.indices(ir).ty(ir)))
    }
}

/// Views a memref as one whose inner dimensions have become those of a vector element.
#[op(
    name = "vector.type_cast",
    format = "$memref attr-dict `:` type($memref) `to` type($result)",
    traits(Pure)
)]
pub struct TypeCast {
    #[operand]
    memref: AnyMemRef,
    #[result]
    result: AnyMemRef,
}

/// The sizes of a memref and then of its vector element, and the scalar within.
fn flattened(memref: Type) -> (Vec<i64>, Type) {
    let element = memref.element_type();
    let inner = dims(element).into_iter().map(|dim| dim.size);
    (
        memref.shape().unwrap_or_default().iter().copied().chain(inner).collect(),
        element.element_type(),
    )
}

impl Verify for TypeCast {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.memref(ir).ty(ir), self.result(ir).ty(ir));
        ensure!(source.has_static_shape(), self, ir, "expects operand to have a static shape");
        let dense = Type::memref(source.shape().unwrap_or_default(), source.element_type());
        let is_dense = source.strides_and_offset() == dense.strides_and_offset();
        ensure!(is_dense, self, ir, "expects operand to be a memref with identity layout");
        ensure!(
            result.layout().is_none(),
            self,
            ir,
            "expects result to be a memref with identity layout"
        );
        ensure!(
            source.memory_space() == result.memory_space(),
            self,
            ir,
            "expects result in same memory space"
        );
        let is_same = flattened(source) == flattened(result);
        ensure!(
            is_same,
            self,
            ir,
            "expects '{source}' and '{result}' to hold the same scalars in the same shape"
        );
        Ok(())
    }
}
