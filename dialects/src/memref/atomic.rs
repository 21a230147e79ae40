//! Atomic updates of one element.

use transform_ir::prelude::*;

use super::access::{element_of, parse_element, print_element, resolve_element, verify_indices};
use super::fold_casts;
use crate::arith::AtomicRmwKind;

type_constraint!(pub AtomicElement, "signless integer or floating-point", |ty| {
    ty.is_signless_integer() || ty.is_float()
});

/// Atomically combines an element with a value, and returns what the element held.
#[op(
    name = "memref.atomic_rmw",
    format = "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` type($result)",
    same_type(value, result),
    derived_type(value = memref => element_of)
)]
pub struct AtomicRmw {
    /// How to combine them.
    #[attr]
    kind: AtomicRmwKind,
    #[operand]
    value: AtomicElement,
    #[operand(reads, writes)]
    memref: AnyMemRef,
    #[operand]
    indices: Vec<Index>,
    #[result]
    result: AtomicElement,
}

impl Verify for AtomicRmw {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (kind, ty) = (self.kind(ir), self.value(ir).ty(ir));
        let wanted = if ty.is_float() { "an integer" } else { "a floating-point" };
        ensure!(kind.accepts(ty), self, ir, "with kind '{}' expects {wanted} type", kind.keyword());
        verify_indices(ir, **self, self.memref(ir), self.indices(ir))
    }
}

impl Fold for AtomicRmw {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        fold_casts(rw, [self.memref_use(rw)])
    }
}

/// Atomically replaces an element with what the body computes from it.
#[op(
    name = "memref.generic_atomic_rmw",
    custom_syntax,
    terminator = "memref.atomic_yield",
    derived_type(result = memref => element_of)
)]
pub struct GenericAtomicRmw {
    #[operand(reads, writes)]
    memref: AnyMemRef,
    #[operand]
    indices: Vec<Index>,
    #[result]
    result: AtomicElement,
    #[region(arguments = |op, ir| op.result_types(ir))]
    body: Region,
}

impl Syntax for GenericAtomicRmw {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let element = parse_element(p)?;
        let ty = p.parse_colon_type()?;
        resolve_element(p, state, &element, ty)?;
        state.result_types.push(ty.element_type());
        state.regions.push(p.parse_region(&[])?);
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        print_element(p, self.memref(ir), self.indices(ir));
        p.write(" : ");
        p.print_value_types([self.memref(ir)]);
        p.write(" ");
        p.print_region(self.body(ir), true, true);
        p.print_attr_dict(**self, &[]);
    }
}

impl Verify for GenericAtomicRmw {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let ty = self.result(ir).ty(ir);
        let takes_element =
            self.body(ir).entry(ir).is_some_and(|body| body.argument_types(ir) == [ty]);
        ensure!(takes_element, self, ir, "expects its body to have one argument, of type '{ty}'");
        verify_indices(ir, **self, self.memref(ir), self.indices(ir))
    }
}

impl VerifyRegions for GenericAtomicRmw {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let mut body = self.body(ir).blocks(ir).flat_map(|block| block.ops(ir));
        match body.find(|op| !op.is_memory_effect_free(ir)) {
            Some(op) => Err(op.error(
                ir,
                "has side effects, which the body of 'memref.generic_atomic_rmw' may not have",
            )),
            None => Ok(()),
        }
    }
}

/// Ends the body of a `memref.generic_atomic_rmw` with the element's new value.
#[op(
    name = "memref.atomic_yield",
    format = "$value attr-dict `:` type($value)",
    parent("memref.generic_atomic_rmw"),
    traits(Pure, Terminator, ReturnLike)
)]
pub struct AtomicYield {
    #[operand]
    value: AnyType,
}

impl Verify for AtomicYield {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let found = self.value(ir).ty(ir);
        let matches = self.parent_op(ir).is_some_and(|parent| parent.result_types(ir) == [found]);
        ensure!(matches, self, ir, "yields '{found}', which is not the result type of its parent");
        Ok(())
    }
}
