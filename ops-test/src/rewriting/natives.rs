//! Functions for PDL patterns to call.

use transform_dialects::{arith, pdl};
use transform_ir::prelude::*;

/// Warns at the op, and lets the match go on.
#[pdl::constraint]
fn verbose_constraint(ir: &Ir, op: Op) -> bool {
    ir.emit(Diagnostic::warning(op.location(ir), "from PDL constraint"));
    true
}

/// The exponent of a power of two.
#[pdl::constraint(name = "test.log2")]
fn log2(_: &Ir, number: Attr) -> Option<Attr> {
    let exponent = u64::try_from(number.as_i64()?).ok().filter(|it| it.is_power_of_two())?.ilog2();
    Some(Attr::integer(number.ty()?, i64::from(exponent)))
}

#[pdl::constraint(name = "test.has_one_use")]
fn has_one_use(ir: &Ir, value: Value) -> bool {
    value.has_one_use(ir)
}

/// Makes a constant, but not of zero.
#[pdl::rewrite(name = "test.constant")]
fn constant(rw: &mut Rewriter, number: Attr) -> Result<Value, Refusal> {
    require!(number.as_i64() != Some(0), "the number is zero");
    Ok(arith::constant(rw, number))
}

/// Tags an op, once.
#[pdl::rewrite(name = "test.tag")]
fn tag(rw: &mut Rewriter, op: Op, value: Attr) -> Matched {
    require!(op.attr(rw, "tag").is_none(), "it has a tag already");
    rw.set_attr(op, "tag", value);
    Ok(())
}
