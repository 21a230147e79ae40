//! Making masks, and applying one to an op.

use transform_ir::prelude::*;

use super::types::{BoolVector, Dim, MaskVector, dims, verify_type};

/// An op that `vector.mask` can hold.
#[op_interface]
pub trait Maskable {
    /// The type that its mask must have.
    fn mask_type(&self, ir: &Ir) -> Type;

    /// Whether masked-off elements of its result can be taken from another vector.
    fn supports_passthru(&self) -> bool {
        false
    }
}

/// A mask that is set in a box of constant size at the origin.
#[op(
    name = "vector.constant_mask",
    format = "$mask_dim_sizes attr-dict `:` type(results)",
    traits(Pure)
)]
pub struct ConstantMask {
    #[attr]
    mask_dim_sizes: DenseI64,
    #[result]
    result: BoolVector,
}

/// The dimensions of a mask, with the one element of a mask of rank 0 counted as a dimension.
pub(super) fn bounded_dims(mask: Type) -> Vec<Dim> {
    Some(dims(mask)).filter(|dims| !dims.is_empty()).unwrap_or_else(|| vec![Dim::ONE])
}

impl Verify for ConstantMask {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (sizes, dims) = (self.mask_dim_sizes(ir), bounded_dims(self.result(ir).ty(ir)));
        ensure!(sizes.len() == dims.len(), self, ir, "expected {} mask sizes", dims.len());
        for (&size, dim) in sizes.iter().zip(dims) {
            ensure!(
                (0..=dim.size).contains(&size),
                self,
                ir,
                "mask size {size} is outside a dimension of size {dim}"
            );
            let is_uniform = size == 0 || size == dim.size;
            ensure!(
                is_uniform || !dim.is_scalable,
                self,
                ir,
                "only supports 'none set' or 'all set' scalable dimensions"
            );
        }
        let is_canonical = !sizes.contains(&0) || sizes.iter().all(|&size| size == 0);
        ensure!(is_canonical, self, ir, "expected all mask sizes to be zero, since one is");
        Ok(())
    }
}

/// A mask that is set in a box of the given sizes at the origin.
#[op(name = "vector.create_mask", format = "$sizes attr-dict `:` type(results)", traits(Pure))]
pub struct CreateMask {
    #[operand]
    sizes: Vec<Index>,
    #[result]
    result: BoolVector,
}

impl Verify for CreateMask {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let expected = bounded_dims(self.result(ir).ty(ir)).len();
        ensure!(
            self.sizes(ir).len() == expected,
            self,
            ir,
            "expected {expected} operands, one for each dimension"
        );
        Ok(())
    }
}

/// Ends the region of a `vector.mask` with its results.
#[op(
    name = "vector.yield",
    format = "attr-dict ($values^ `:` type($values))?",
    traits(Pure, ReturnLike, Terminator)
)]
pub struct Yield {
    #[operand]
    values: Vec<AnyType>,
}

/// Runs one [`Maskable`] op on just the elements where the mask is set.
#[op(
    name = "vector.mask",
    custom_syntax,
    terminator = "vector.yield",
    traits(RecursiveMemoryEffects, NoRegionArguments)
)]
pub struct Mask {
    #[operand]
    mask: MaskVector,
    /// What the result holds where the mask is not set.
    #[operand]
    passthru: Option<AnyType>,
    #[result]
    values: Vec<AnyType>,
    #[region(blocks = 1..=1)]
    mask_region: Region,
}

impl Mask {
    /// The op under the mask, unless the region only yields.
    pub fn masked_op(self, ir: &Ir) -> Option<Op> {
        self.mask_region(ir).ops(ir).next().filter(|op| !op.is::<Yield>(ir))
    }
}

impl Syntax for Mask {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let mask = p.parse_operand()?;
        let passthru = if p.eat(",") { Some(p.parse_operand()?) } else { None };
        let region = p.parse_region(&[])?;
        let last = region.ops(p.ir()).last().filter(|op| !op.has_trait(p.ir(), Trait::Terminator));
        p.ensure_terminator(region, Yield::op_name());
        if let Some((masked, terminator)) = last.and_then(|op| Some((op, op.next(p.ir())?))) {
            let results = masked.results(p.ir()).to_vec();
            p.rewriter().set_operands(terminator, &results);
        }
        state.regions.push(region);
        p.parse_attr_dict(state)?;
        let mask_type = p.parse_colon_type()?;
        state.result_types.extend(p.parse_optional_arrow_types()?);
        state.operands.push(p.resolve(mask, mask_type)?);
        if let Some(passthru) = passthru {
            let ty = state
                .result_types
                .first()
                .ok_or_else(|| p.op_error("expects a result if passthru operand is provided"))?;
            state.operands.push(p.resolve(passthru, *ty)?);
        }
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(" ");
        p.print_values(self.operands(ir));
        p.write(" { ");
        if let Some(first) = self.mask_region(ir).ops(ir).next() {
            p.print_name_and_syntax(first);
        }
        p.write(" }");
        p.print_attr_dict(*self, &[]);
        p.write(" : ");
        p.print_value_types([self.mask(ir)]);
        p.print_arrow_types(&self.result_types(ir));
    }
}

impl VerifyRegions for Mask {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let ops: Vec<Op> = self.mask_region(ir).ops(ir).take(3).collect();
        let ([terminator] | [_, terminator]) = ops[..] else {
            return Err(self.error(ir, "expects only one operation to mask"));
        };
        let results = self.result_types(ir);
        ensure!(
            terminator.operand_types(ir) == results,
            self,
            ir,
            "expects its result types to be those that its region yields"
        );
        let Some(masked) = self.masked_op(ir) else { return Ok(()) };
        let Some(maskable) = masked.interface::<dyn Maskable>(ir) else {
            return Err(self.error(ir, format!("cannot mask '{}'", masked.name(ir))));
        };
        let yields_results = masked.results(ir).eq(terminator.operands(ir).iter().copied());
        ensure!(
            yields_results,
            self,
            ir,
            "expects the region to yield exactly the results of the masked operation"
        );
        verify_type(ir, **self, "mask", self.mask(ir), maskable.mask_type(ir))?;
        match (self.passthru(ir), &results[..]) {
            (None, _) => Ok(()),
            (Some(passthru), &[result]) if maskable.supports_passthru() => {
                verify_type(ir, **self, "passthru", passthru, result)
            }
            _ => {
                Err(self
                    .error(ir, "doesn't expect a passthru argument for this maskable operation"))
            }
        }
    }
}
