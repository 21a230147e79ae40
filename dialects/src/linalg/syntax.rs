//! The pieces of syntax that structured ops share.

use transform_ir::prelude::*;

use super::Generic;
use super::scalar::Body;
use super::verify::CACHED_MAPS;

pub(super) const SEGMENTS: &str = OpState::OPERAND_SEGMENTS;

/// Parses `keyword(%a, %b : t, u)`, if present, and returns the number of operands.
fn parse_group(p: &mut OpParser, state: &mut OpState, keyword: &str) -> ParseResult<usize> {
    if !p.eat_keyword(keyword) {
        return Ok(0);
    }
    p.expect("(")?;
    let operands = p.parse_operands()?;
    p.expect(":")?;
    let types = p.parse_type_list()?;
    p.expect(")")?;
    state.operands.extend(p.resolve_all(&operands, &types)?);
    Ok(operands.len())
}

/// Parses the leading attributes, `ins(..)` and `outs(..)`, and returns the number of inputs.
pub(super) fn parse_operands(p: &mut OpParser, state: &mut OpState) -> ParseResult<usize> {
    if p.eat("<") {
        p.parse_dictionary_entries(&mut state.attributes)?;
        p.expect(">")?;
    }
    p.parse_attr_dict(state)?;
    let num_inputs = parse_group(p, state, "ins")?;
    parse_group(p, state, "outs")?;
    Ok(num_inputs)
}

pub(super) fn set_segments(state: &mut OpState, num_inputs: usize) {
    let sizes = [num_inputs, state.operands.len() - num_inputs];
    state.set_attr(SEGMENTS, Attr::i32_array(&sizes.map(|size| size as i32)));
}

/// Gives the op a result for each init that is a tensor.
pub(super) fn add_tensor_results(ir: &Ir, state: &mut OpState, num_inputs: usize) {
    let types = state.operands[num_inputs..].iter().map(|init| init.ty(ir));
    state.result_types.extend(types.filter(|ty| ty.is_tensor()));
}

pub(super) fn print_operands(p: &mut OpPrinter, op: Op, num_inputs: usize) {
    let (inputs, inits) = op.operands(p.ir()).split_at(num_inputs);
    for (opening, values) in [(" ins(", inputs), (" outs(", inits)] {
        if !values.is_empty() {
            p.write(opening);
            p.print_values(values);
            p.write(" : ");
            p.print_value_types(values);
            p.write(")");
        }
    }
}

pub(super) fn add_parsed_body(p: &mut OpParser, state: &mut OpState, body: Body) -> ParseResult {
    let is_miscounted =
        state.name.is_inherent(SEGMENTS) && state.operands.len() != body.num_operands();
    body.add_to(p.rewriter(), state).map_err(|problem| match is_miscounted {
        // For a named op MLIR reports this after the op, and `expected-error` comments rely on the line.
        true => p.error(format_args!("custom op '{}' {problem}", state.name)),
        false => p.op_error(problem),
    })
}

/// Parses the operands, attributes and results of an op whose body is implied.
pub(super) fn parse_named(p: &mut OpParser, state: &mut OpState, body: Body) -> ParseResult {
    let num_inputs = parse_operands(p, state)?;
    set_segments(state, num_inputs);
    p.parse_attr_dict(state)?;
    state.result_types.extend(p.parse_optional_arrow_types()?);
    add_parsed_body(p, state, body)
}

pub(super) fn print_named(p: &mut OpPrinter, op: Op, num_inputs: usize) {
    p.print_attr_dict(op, &[SEGMENTS, CACHED_MAPS, "indexing_maps", "kind"]);
    print_operands(p, op, num_inputs);
    let types = op.result_types(p.ir());
    p.print_arrow_types(&types);
}

/// Creates an op whose body is implied. `state` has its name and attributes.
pub(super) fn build_named(
    rw: &mut Rewriter,
    state: OpState,
    inputs: &[Value],
    init: Value,
    body: Body,
) -> Result<Op, String> {
    let mut state = state.operands(inputs).operands([init]);
    if state.name.is_inherent(SEGMENTS) {
        set_segments(&mut state, inputs.len());
    }
    add_tensor_results(rw, &mut state, inputs.len());
    body.add_to(rw, &mut state)?;
    Ok(rw.create(state))
}

fn maps_attr(maps: &[AffineMap]) -> Attr {
    Attr::array(&maps.iter().map(|&map| Attr::affine_map(map)).collect::<Vec<_>>())
}

/// Parses `indexing_maps = [..]`, if present.
pub(super) fn parse_indexing_maps(p: &mut OpParser, state: &mut OpState) -> ParseResult {
    if p.eat_keyword("indexing_maps") {
        p.expect("=")?;
        state.set_attr(Generic::INDEXING_MAPS_ATTR.name(), p.parse_attribute()?);
    }
    Ok(())
}

pub(super) fn print_indexing_maps(p: &mut OpPrinter, maps: &[AffineMap]) {
    p.write(" indexing_maps = ");
    p.print_attribute(maps_attr(maps));
}

/// Parses `ins(..) outs(..) name = [0, 1] {..}`, where `name` is optional. The results are implied.
pub(super) fn parse_with_dims(
    p: &mut OpParser,
    state: &mut OpState,
    name: Option<&str>,
) -> ParseResult<usize> {
    let num_inputs = parse_operands(p, state)?;
    add_tensor_results(p.rewriter(), state, num_inputs);
    if let Some(name) = name {
        p.expect_keyword(name)?;
        p.expect("=")?;
        state.set_attr(name, Attr::i64_array(&p.parse_list("[", "]", |p| p.parse_i64())?));
    }
    p.parse_attr_dict(state)?;
    Ok(num_inputs)
}

/// Prints what [`parse_with_dims`] reads. `dims` is the name and the value of the attribute.
pub(super) fn print_with_dims(
    p: &mut OpPrinter,
    op: Op,
    num_inputs: usize,
    dims: Option<(&str, &[i64])>,
) {
    print_operands(p, op, num_inputs);
    if let Some((name, dims)) = dims {
        write!(p, " {name} = [");
        p.print_list(dims, |p, &dim| p.write_i64(dim));
        p.write("] ");
    }
    p.print_attr_dict(op, dims.map(|(name, _)| name).as_slice());
}

/// Names the body's arguments `%in` for the inputs and `init_name` for the inits.
pub(super) fn name_scalars(
    ir: &Ir,
    body: Region,
    num_inputs: usize,
    init_name: &str,
    name: &mut dyn FnMut(Value, &str),
) {
    let scalars = body.entry(ir).map_or(&[][..], |block| block.arguments(ir));
    for (position, &scalar) in scalars.iter().enumerate() {
        name(scalar, if position < num_inputs { "in" } else { init_name });
    }
}
