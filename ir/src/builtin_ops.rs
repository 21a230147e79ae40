//! The two ops of the `builtin` dialect.

use crate::constraints::AnyType;
use crate::prelude::*;

/// Holds a list of ops, usually functions, and is the symbol table for them.
#[op(
    name = "builtin.module",
    format = "($sym_name^)? attr-dict-with-keyword $body_region",
    traits(
        AffineScope,
        IsolatedFromAbove,
        NoRegionArguments,
        SymbolTable,
        Symbol,
        NoTerminator,
        SingleBlock,
        GraphRegions
    ),
    default_dialect = "builtin"
)]
pub struct Module {
    #[attr]
    sym_name: Option<SymbolName>,
    #[attr]
    sym_visibility: Option<Name>,
    #[region]
    body_region: Region,
}

impl Module {
    /// The block with the module's ops.
    pub fn body(self, ir: &Ir) -> Block {
        self.body_region(ir).entry(ir).expect("a verified module has one block")
    }
}

impl Verify for Module {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        for (name, _) in self.discardable_attrs(ir).entries() {
            ensure!(
                name.contains('.'),
                self,
                ir,
                "can only contain attributes with dialect-prefixed names, found: '{name}'"
            );
        }
        Ok(())
    }
}

/// Stands for a conversion between types that has not been spelt out yet.
#[op(
    name = "builtin.unrealized_conversion_cast",
    format = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
    traits(Pure)
)]
pub struct UnrealizedConversionCast {
    #[operand]
    inputs: Vec<AnyType>,
    #[result]
    outputs: Vec<AnyType>,
}

impl Verify for UnrealizedConversionCast {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(
            !self.results(ir).is_empty(),
            self,
            ir,
            "expected at least one result for cast operation"
        );
        Ok(())
    }
}

impl Fold for UnrealizedConversionCast {
    fn fold(&self, rewriter: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let inputs = self.operands(rewriter);
        let undone = inputs.first().and_then(|input| input.defined_by::<Self>(rewriter));
        let undone = undone.filter(|cast| cast.results(rewriter).eq(inputs.iter().copied()));
        let result_types = self.result_types(rewriter);
        [Some(inputs), undone.map(|cast| cast.operands(rewriter))]
            .into_iter()
            .flatten()
            .find(|values| {
                values.iter().map(|value| value.ty(rewriter)).eq(result_types.iter().copied())
            })
            .map_or(FoldResult::Unchanged, |values| {
                FoldResult::Replaced(values.iter().copied().map(OpFoldResult::Value).collect())
            })
    }
}
