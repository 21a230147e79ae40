//! The `ub` dialect: undefined behavior as values and ops.

use transform_ir::prelude::*;

/// The value of a constant that is poison as a whole.
#[attr_def(name = "ub.poison")]
pub struct PoisonAttr;

/// The attribute `#ub.poison`.
pub(crate) fn poison() -> Attr {
    *PoisonAttr::new()
}

/// Whether `attr` is `#ub.poison`.
pub fn is_poison(attr: Attr) -> bool {
    attr.is::<PoisonAttr>()
}

/// A value that is undefined behavior to depend on.
#[op(
    name = "ub.poison",
    format = "attr-dict (`<` $value^ `>`)? `:` type($result)",
    traits(Pure, ConstantLike)
)]
pub struct Poison {
    /// The kind of poison.
    #[attr(default = poison())]
    value: Attr,
    #[result]
    result: AnyType,
}

impl Verify for Poison {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let value = self.value(ir);
        ensure!(value.is_from_dialect(), self, ir, "expects a poison attribute, but got {value}");
        Ok(())
    }
}

impl Fold for Poison {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        self.value(rw).into()
    }
}

/// Ends a block that is undefined behavior to reach.
#[op(name = "ub.unreachable", format = "attr-dict", traits(Terminator))]
pub struct Unreachable {}
