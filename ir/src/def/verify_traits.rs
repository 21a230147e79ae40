//! The rules that come with traits and concern one op alone.

use super::{OpDef, Trait};
use crate::{DYNAMIC, Ir, Op, Type, VerifyResult, ensure};

type Rule = fn(&Ir, Op) -> VerifyResult;

const TYPE_RULES: &[(Trait, Rule)] = &[
    (Trait::SameOperandsAndResultType, same_operands_and_result_type),
    (Trait::SameTypeOperands, same_type_operands),
    (Trait::SameOperandsAndResultShape, same_shape),
    (Trait::SameOperandsAndResultElementType, same_element_type),
    (Trait::Elementwise, elementwise),
];

const STRUCTURE_RULES: &[(Trait, Rule)] = &[
    (Trait::SingleBlock, single_block),
    (Trait::NoRegionArguments, no_region_arguments),
    (Trait::SymbolTable, symbol_table),
    (Trait::Symbol, symbol),
    (Trait::FunctionLike, function_like),
];

#[inline(always)]
fn apply(rules: &[(Trait, Rule)], def: &OpDef, ir: &Ir, op: Op) -> VerifyResult {
    for &(owner, rule) in rules {
        if def.traits.contains(owner) {
            rule(ir, op)?;
        }
    }
    Ok(())
}

pub(super) fn verify_types(def: &OpDef, ir: &Ir, op: Op) -> VerifyResult {
    apply(TYPE_RULES, def, ir, op)
}

#[inline]
pub(super) fn verify_structure(def: &OpDef, ir: &Ir, op: Op) -> VerifyResult {
    if !def.parents.is_empty() {
        parent(def, ir, op)?;
    }
    apply(STRUCTURE_RULES, def, ir, op)?;
    def.terminator.map_or(Ok(()), |terminator| implicit_terminator(terminator, ir, op))
}

fn operand_types(ir: &Ir, op: Op) -> impl Iterator<Item = Type> + Clone {
    op.operands(ir).iter().map(|value| value.ty(ir))
}

fn all_types(ir: &Ir, op: Op) -> impl Iterator<Item = Type> + Clone {
    operand_types(ir, op).chain(op.results(ir).map(|value| value.ty(ir)))
}

fn all_equal<T: PartialEq>(mut items: impl Iterator<Item = T>) -> bool {
    items.next().is_none_or(|first| items.all(|item| item == first))
}

/// Whether all are scalars, or some one shape fits all.
fn have_compatible_shapes(types: impl Iterator<Item = Type> + Clone) -> bool {
    if all_equal(types.clone()) {
        return true;
    }
    let shapes = types.clone().filter_map(|ty| ty.shape());
    let rank = shapes.clone().next().map_or(0, <[i64]>::len);
    all_equal(types.clone().map(|ty| ty.is_shaped()))
        && all_equal(types.map(|ty| ty.scalable_dims().contains(&true).then(|| ty.scalable_dims())))
        && shapes.clone().all(|shape| shape.len() == rank)
        && (0..rank).all(|dim| {
            all_equal(shapes.clone().map(|shape| shape[dim]).filter(|&size| size != DYNAMIC))
        })
}

fn same_operands_and_result_type(ir: &Ir, op: Op) -> VerifyResult {
    ensure!(!op.operands(ir).is_empty(), op, ir, "expected 1 or more operands, but found 0");
    let types = all_types(ir, op);
    let compatible = || {
        all_equal(types.clone().map(|ty| (ty.element_type(), ty.encoding())))
            && have_compatible_shapes(types.clone())
    };
    ensure!(
        all_equal(types.clone()) || compatible(),
        op,
        ir,
        "requires the same type for all operands and results"
    );
    Ok(())
}

fn same_type_operands(ir: &Ir, op: Op) -> VerifyResult {
    ensure!(
        all_equal(operand_types(ir, op)),
        op,
        ir,
        "requires all operands to have the same type"
    );
    Ok(())
}

fn same_shape(ir: &Ir, op: Op) -> VerifyResult {
    ensure!(
        have_compatible_shapes(all_types(ir, op)),
        op,
        ir,
        "requires the same shape for all operands and results"
    );
    Ok(())
}

fn same_element_type(ir: &Ir, op: Op) -> VerifyResult {
    let same = all_equal(all_types(ir, op).map(|ty| ty.element_type()));
    ensure!(same, op, ir, "requires the same element type for all operands and results");
    Ok(())
}

fn elementwise(ir: &Ir, op: Op) -> VerifyResult {
    let is_container = |ty: &Type| ty.is_vector() || ty.is_tensor();
    let containers = all_types(ir, op).filter(is_container);
    if containers.clone().next().is_none() {
        return Ok(());
    }
    ensure!(
        operand_types(ir, op).any(|ty| is_container(&ty)),
        op,
        ir,
        "if a result is non-scalar, then at least one operand must be non-scalar"
    );
    ensure!(
        op.results(ir).all(|result| is_container(&result.ty(ir))),
        op,
        ir,
        "if an operand is non-scalar, then all results must be non-scalar"
    );
    ensure!(
        all_equal(containers.clone().map(|ty| (ty.is_vector(), ty.rank().is_some())))
            && have_compatible_shapes(containers),
        op,
        ir,
        "all non-scalar operands/results must have the same shape and base type"
    );
    Ok(())
}

fn single_block(ir: &Ir, op: Op) -> VerifyResult {
    for (index, region) in op.regions(ir).enumerate() {
        let Some(block) = region.entry(ir) else { continue };
        ensure!(block.next(ir).is_none(), op, ir, "expects region #{index} to have 0 or 1 blocks");
        ensure!(
            op.has_trait(ir, Trait::NoTerminator) || !block.is_empty(ir),
            op,
            ir,
            "expects a non-empty block"
        );
    }
    Ok(())
}

fn no_region_arguments(ir: &Ir, op: Op) -> VerifyResult {
    for (index, region) in op.regions(ir).enumerate() {
        ensure!(
            region.arguments(ir).is_empty(),
            op,
            ir,
            "region #{index} should have no arguments"
        );
    }
    Ok(())
}

fn symbol_table(ir: &Ir, op: Op) -> VerifyResult {
    let is_one_block = op.regions(ir).len() == 1 && op.region(ir, 0).single_block(ir).is_some();
    ensure!(
        is_one_block,
        op,
        ir,
        "is a symbol table, so it must have exactly one region with exactly one block"
    );
    Ok(())
}

fn symbol(ir: &Ir, op: Op) -> VerifyResult {
    let Some(name) = op.attr(ir, "sym_name") else { return Ok(()) };
    ensure!(name.as_str().is_some(), op, ir, "requires string attribute 'sym_name'");
    if let Some(visibility) = op.attr(ir, "sym_visibility") {
        ensure!(
            matches!(visibility.as_str(), Some("public" | "private" | "nested")),
            op,
            ir,
            "visibility expected to be one of [\"public\", \"private\", \"nested\"], but got {visibility}"
        );
    }
    let is_table =
        |parent: Op| !parent.name(ir).is_registered() || parent.has_trait(ir, Trait::SymbolTable);
    ensure!(
        op.parent_op(ir).is_none_or(is_table),
        op,
        ir,
        "symbol's parent must have the SymbolTable trait"
    );
    Ok(())
}

fn function_like(ir: &Ir, op: Op) -> VerifyResult {
    let Some((inputs, results)) =
        op.attr(ir, "function_type").and_then(|attr| attr.as_type()?.as_function())
    else {
        return Err(op.error(ir, "requires attribute 'function_type' to hold a function type"));
    };
    for (name, noun, expected) in
        [("arg_attrs", "argument", inputs.len()), ("res_attrs", "result", results.len())]
    {
        let Some(lists) = op.attr(ir, name).and_then(|attr| attr.as_array()) else { continue };
        let found = lists.len();
        ensure!(
            found == expected,
            op,
            ir,
            "expects {noun} attribute array to have the same number of elements as the number of \
             function {noun}s, got {found}, but expected {expected}"
        );
        let is_prefixed = |list: &crate::Attr| {
            list.as_dictionary()
                .is_some_and(|list| list.entries().iter().all(|(name, _)| name.contains('.')))
        };
        ensure!(lists.iter().all(is_prefixed), op, ir, "{noun}s may only have dialect attributes");
    }
    let Some(entry) = op.regions(ir).get(0).and_then(|body| body.entry(ir)) else { return Ok(()) };
    let (arguments, expected) = (entry.arguments(ir), inputs.len());
    ensure!(
        arguments.len() == expected,
        op,
        ir,
        "entry block must have {expected} arguments to match function signature"
    );
    for (index, (argument, &input)) in arguments.iter().zip(inputs).enumerate() {
        let ty = argument.ty(ir);
        ensure!(
            ty == input,
            op,
            ir,
            "entry block argument #{index} has type '{ty}', but the signature says '{input}'"
        );
    }
    Ok(())
}

fn parent(def: &OpDef, ir: &Ir, op: Op) -> VerifyResult {
    if def.parents.is_empty()
        || op.parent_op(ir).is_some_and(|parent| def.parents.contains(&parent.name(ir).as_str()))
    {
        return Ok(());
    }
    let one_of = if def.parents.len() > 1 { "to be one of " } else { "" };
    Err(op.error(ir, format!("expects parent op {one_of}'{}'", def.parents.join(", "))))
}

fn implicit_terminator(terminator: &str, ir: &Ir, op: Op) -> VerifyResult {
    for last in op.regions(ir).filter_map(|region| region.entry(ir)?.last_op(ir)) {
        let found = last.name(ir);
        let is_unterminated = found.is_registered() && !found.has_trait(Trait::Terminator);
        // MLIR blames the last op in a payload op, as the check of each block does, and else the step.
        if is_unterminated && op.name(ir).def().extension.is_none() {
            continue;
        }
        ensure!(
            !is_unterminated,
            op,
            ir,
            "expects to have a terminator in the body: '{terminator}' must follow '{found}'"
        );
        if found.as_str() != terminator {
            // A terminator that belongs in another op is the one at fault.
            parent(found.def(), ir, last)?;
            let note = format!(
                "in custom textual format, the absence of terminator implies '{terminator}'"
            );
            let message = format!("expects regions to end with '{terminator}', found '{found}'");
            return Err(op.error(ir, message).with_note(op.location(ir), note));
        }
    }
    Ok(())
}
