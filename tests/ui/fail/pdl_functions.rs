use transform_dialects::pdl;
use transform_runtime::prelude::*;

/// A function for PDL takes what no pattern has.
#[pdl::constraint]
fn takes_a_number(_: &Ir, _: i64) -> bool {
    true
}

/// A native rewrite cannot refuse.
#[pdl::rewrite]
fn returns_a_value(_: &mut Rewriter, value: Value) -> Value {
    value
}

/// A constraint changes the IR.
#[pdl::constraint]
fn changes(_: &mut Rewriter, _: Op) -> bool {
    true
}

fn main() {}
