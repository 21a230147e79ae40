//! The rules that every structured op obeys.

use transform_ir::prelude::*;
use transform_ir::{AttributeVerifier, register_attribute_verifier};

use super::classify::contraction_ops;
use super::structured::{operand_shape, scalar_type};
use super::{Family, Structured, StructuredOp, Yield};
use crate::destination_style::verify_destinations;

/// The attribute in which upstream caches the maps of a named op.
pub(super) const CACHED_MAPS: &str = "linalg.memoized_indexing_maps";

register_attribute_verifier! { AttributeVerifier::new("linalg", verify_attribute) }

fn verify_attribute(ir: &Ir, op: Op, name: Name, _: Attr) -> VerifyResult {
    ensure!(name == CACHED_MAPS, op, ir, "has '{name}', which the linalg dialect does not define");
    Ok(())
}

/// The maps in an array attribute.
pub(super) fn maps_in(attr: Attr) -> Option<Vec<AffineMap>> {
    attr.as_array()?.iter().map(|map| map.as_affine_map()).collect()
}

pub(super) fn verify_structured(ir: &Ir, op: Op, facts: &dyn StructuredOp) -> VerifyResult {
    let structured = Structured::new(ir, op, facts);
    let types = op.operand_types(ir);
    verify_destinations(ir, op, structured.num_inputs()..types.len())?;
    let is_mixed = types.iter().any(|ty| ty.is_tensor()) && types.iter().any(|ty| ty.is_memref());
    ensure!(!is_mixed, op, ir, "expected to have pure tensor or buffer semantics");
    verify_maps(ir, &structured, &types)?;
    verify_bounds(ir, &structured, &types)?;
    verify_body(ir, op, &types)?;
    // Custom syntax leaves the body out, so any other would be lost in printing. Conversions to
    // complex numbers are not unary ops, and would hide the product.
    let is_complex = types.last().is_some_and(|ty| ty.element_type().is_complex());
    if facts.family() == Family::Contraction && !is_complex {
        let body = contraction_ops(ir, &structured);
        body.map_err(|problem| op.error(ir, format!("does not multiply and add: {problem}")))?;
    }
    Ok(())
}

fn verify_maps(ir: &Ir, op: &Structured, types: &[Type]) -> VerifyResult {
    let (maps, loops) = (op.indexing_maps(), op.num_loops());
    ensure!(
        maps.len() == types.len(),
        op,
        ir,
        "expected the number of indexing_map ({}) to be equal to the number of input/output \
         operands ({})",
        maps.len(),
        types.len()
    );
    for (position, (map, &ty)) in maps.iter().zip(types).enumerate() {
        let (rank, results) = (operand_shape(ty).len(), map.results().len());
        ensure!(map.num_symbols() == 0, op, ir, "unexpected symbols in indexing_map #{position}");
        ensure!(
            map.num_dims() == loops,
            op,
            ir,
            "expected indexing_map #{position} to have {loops} dim(s) to match the number of loops"
        );
        let is_unranked = ty.is_shaped() && ty.shape().is_none();
        ensure!(!is_unranked, op, ir, "expected operand #{position} to be ranked");
        ensure!(
            rank == results,
            op,
            ir,
            "expected operand #{position} rank ({rank}) to match the result rank of indexing_map \
             ({results})"
        );
    }
    if let Some(dim) = (0..loops).find(|&dim| op.extent_source(dim).is_none()) {
        let reason = format!("no operand dimension gives the size of loop d{dim}");
        return Err(op.error(ir, format!("invalid indexing maps are non-invertible: {reason}")));
    }
    let is_stale = op.attr(ir, CACHED_MAPS).is_some_and(|it| maps_in(it).as_deref() != Some(maps));
    ensure!(!is_stale, op, ir, "has '{CACHED_MAPS}' that differ from its own indexing maps");
    Ok(())
}

/// Checks static shapes against the elements that the first and last iterations access.
fn verify_bounds(ir: &Ir, op: &Structured, types: &[Type]) -> VerifyResult {
    let extents = op.static_extents(ir);
    if extents.contains(&DYNAMIC) {
        return Ok(());
    }
    let first = vec![0; extents.len()];
    let last: Vec<i64> = extents.iter().map(|extent| extent - 1).collect();
    for (position, (map, &ty)) in op.indexing_maps().iter().zip(types).enumerate() {
        for (dim, (expr, &size)) in map.results().iter().zip(operand_shape(ty)).enumerate() {
            if size <= 0 {
                continue;
            }
            let Some((start, end)) = expr.evaluate(&first, &[]).zip(expr.evaluate(&last, &[]))
            else {
                let problem = format!("expression #{dim} in {map} overflows or divides by zero");
                return Err(op.error(ir, problem));
            };
            ensure!(
                start.min(end) >= 0,
                op,
                ir,
                "unexpected result less than 0 at expression #{dim} in {map}"
            );
            let (needed, is_exact) = (start.max(end).saturating_add(1), expr.as_dim().is_some());
            ensure!(
                needed == size || needed < size && !is_exact,
                op,
                ir,
                "inferred input/output operand #{position} has shape's dimension #{dim} to be \
                 {}{needed}, but found {size}",
                if is_exact { "" } else { "greater than or equal to " }
            );
        }
    }
    Ok(())
}

fn verify_body(ir: &Ir, op: Op, types: &[Type]) -> VerifyResult {
    let Some(body) = op.region(ir, 0).entry(ir) else {
        return Err(op.error(ir, "expects to have 1 region with 1 block"));
    };
    let is_closed = body.last_op(ir).is_some_and(|end| end.is::<Yield>(ir));
    ensure!(is_closed, op, ir, "expects its body to end with 'linalg.yield'");
    verify_arguments(ir, op, types)
}

/// Checks that the body, if there is one, takes an element of each operand.
pub(super) fn verify_arguments(ir: &Ir, op: Op, types: &[Type]) -> VerifyResult {
    let Some(body) = op.region(ir, 0).entry(ir) else { return Ok(()) };
    let arguments = body.arguments(ir);
    ensure!(arguments.len() == types.len(), op, ir, "expected one block argument for each operand");
    for (position, (argument, &ty)) in arguments.iter().zip(types).enumerate() {
        let (found, expected) = (argument.ty(ir), scalar_type(ty));
        ensure!(
            found == expected,
            op,
            ir,
            "expected type of bb argument #{position} ('{found}') to match element or self type \
             of the corresponding operand ('{expected}')"
        );
    }
    Ok(())
}
