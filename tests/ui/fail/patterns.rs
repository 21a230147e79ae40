use transform_ir::conversion::ConversionRewriter;
use transform_runtime::prelude::*;

#[op(name = "ui.add")]
struct Add {
    #[operand]
    lhs: AnyType,
}

#[op(name = "ui.sub")]
struct Sub;

#[pattern_set]
struct Plain;

#[pattern_set(converts)]
struct Lowering;

struct NotASet;

/// The pattern returns `bool`.
#[pattern(canonicalizes)]
fn returns_bool(_: Add, _: &mut Rewriter) -> bool {
    true
}

/// The pattern returns nothing.
#[pattern(canonicalizes)]
fn returns_nothing(_: Add, _: &mut Rewriter) {}

/// The parameters are the wrong way round.
#[pattern(canonicalizes)]
fn rewriter_first(_: &mut Rewriter, _: Add) -> Matched {
    Ok(())
}

/// The pattern cannot change the IR.
#[pattern(canonicalizes)]
fn only_reads(_: Add, _: &Ir) -> Matched {
    Ok(())
}

/// The first parameter is no op.
#[pattern(canonicalizes)]
fn on_a_value(_: Value, _: &mut Rewriter) -> Matched {
    Ok(())
}

/// It could never match one of its ops.
#[pattern(on(Add, Sub), canonicalizes)]
fn too_narrow(_: Add, _: &mut Rewriter) -> Matched {
    Ok(())
}

/// A generic pattern lists no ops.
#[pattern(canonicalizes)]
fn unlisted<T: OpView>(_: T, _: &mut Rewriter) -> Matched {
    Ok(())
}

/// An argument is misspelt.
#[pattern(canonicalize)]
fn misspelt(_: Add, _: &mut Rewriter) -> Matched {
    Ok(())
}

/// The set is not declared as one.
#[pattern(set = NotASet)]
fn in_no_set(_: Add, _: &mut Rewriter) -> Matched {
    Ok(())
}

/// The set does not hold the options.
#[pattern(set = Plain)]
fn other_options(_: Add, _: &mut Rewriter, _: &i64) -> Matched {
    Ok(())
}

/// A canonicalization has options.
#[pattern(canonicalizes)]
fn canonical_options(_: Add, _: &mut Rewriter, _: &Plain) -> Matched {
    Ok(())
}

/// A conversion pattern does not say so.
#[pattern(set = Lowering)]
fn unmarked(_: Add, _: &mut ConversionRewriter) -> Matched {
    Ok(())
}

/// A conversion pattern joins a set for the greedy driver.
#[pattern(converts, set = Plain)]
fn in_plain_set(_: Add, _: &mut ConversionRewriter) -> Matched {
    Ok(())
}

/// The op has no such operand.
#[pattern(converts, set = Lowering)]
fn no_such_operand(_: Add, _: &mut ConversionRewriter, #[converted] left: Value) -> Matched {
    let _ = left;
    Ok(())
}

/// The operand is not optional.
#[pattern(converts, set = Lowering)]
fn wrong_shape(_: Add, _: &mut ConversionRewriter, #[converted] lhs: Option<Value>) -> Matched {
    let _ = lhs;
    Ok(())
}

/// A set includes what is no pattern.
#[pattern_set(includes(NotASet))]
struct IncludesOther;

/// Rules of legality need a conversion.
#[pattern_set(target = |_, _| {})]
struct HasRules;

/// A refusal has no reason.
fn silent() -> Matched {
    require!(false);
    Ok(())
}

#[pattern(converts)]
fn forgotten_marker(_: Add, _: &mut ConversionRewriter, _lhs: Value) -> Matched {
    Ok(())
}

fn main() {}
