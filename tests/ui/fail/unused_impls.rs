//! Code that would be written and never run.

use transform_runtime::prelude::*;

#[op(name = "ui.two_syntaxes", format = "attr-dict")]
struct TwoSyntaxes {}

impl Syntax for TwoSyntaxes {
    fn parse(_: &mut OpParser, _: &mut OpState) -> ParseResult {
        Ok(())
    }

    fn print(&self, _: &mut OpPrinter) {}
}

#[transform_op(name = "ui.not_derived", payload = reads, upstream_only)]
struct NotDerived {}

impl DeriveEffects for NotDerived {
    fn derive_effects(&self, _: &Ir, _: &mut Effects) {}
}

#[transform_op(name = "ui.not_native", payload = reads, upstream_only)]
struct NotNative {}

impl Apply for NotNative {
    fn apply(&self, _: &Ir) -> Outcome {
        Ok(())
    }
}

fn main() {}
