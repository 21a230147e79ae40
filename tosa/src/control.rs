//! Branches and loops.

use transform_ir::prelude::*;

use crate::rules::are_alike;
use crate::{BoolTensor, Tensor};

/// Runs one of two regions, which is given the inputs, and gives what that yields.
#[op(
    name = "tosa.cond_if",
    custom_syntax,
    no_create,
    terminator = "tosa.yield",
    traits(RecursiveMemoryEffects)
)]
pub struct If {
    /// It has one element.
    #[operand]
    condition: BoolTensor,
    #[operand]
    inputs: Vec<Tensor>,
    #[result]
    outputs: Vec<Tensor>,
    #[region(blocks = 1)]
    then_graph: Region,
    #[region(blocks = 1)]
    else_graph: Region,
}

/// Passes tensors through its body for as long as its first region yields true for them.
///
/// It may never end, so it is not taken to be free of effects.
#[op(name = "tosa.while_loop", custom_syntax, no_create, terminator = "tosa.yield")]
pub struct While {
    #[operand]
    inputs: Vec<Tensor>,
    #[result]
    outputs: Vec<Tensor>,
    #[region(blocks = 1)]
    cond_graph: Region,
    #[region(blocks = 1)]
    body_graph: Region,
}

/// Ends a region of a `tosa.cond_if` or a `tosa.while_loop` with these values.
#[op(name = "tosa.yield", custom_syntax, traits(Pure, Terminator))]
pub struct Yield {
    #[operand]
    values: Vec<Tensor>,
}

/// Reads `(%argument = %input, ..)`, if that follows.
fn parse_bindings(p: &mut OpParser) -> ParseResult<(Vec<Operand>, Vec<Operand>)> {
    if !p.at("(") {
        return Ok(Default::default());
    }
    let pairs = p.parse_list("(", ")", |p| {
        let argument = p.parse_value_name()?;
        p.expect("=")?;
        Ok((argument, p.parse_operand()?))
    })?;
    Ok(pairs.into_iter().unzip())
}

fn print_bindings(p: &mut OpPrinter, region: Region, inputs: &[Value]) {
    if inputs.is_empty() {
        return;
    }
    p.write(" (");
    p.print_list(region.arguments(p.ir()).iter().zip(inputs), |p, (&argument, &input)| {
        p.print_value(argument);
        p.write(" = ");
        p.print_value(input);
    });
    p.write(")");
}

/// Reads `(types) -> types`, and adds the `inputs` and the results to `state`. Gives the inputs' types.
fn parse_signature(
    p: &mut OpParser,
    state: &mut OpState,
    inputs: &[Operand],
) -> ParseResult<&'static [Type]> {
    let ty = p.parse_type()?;
    let (types, results) =
        ty.as_function().ok_or_else(|| p.op_error("expected a function type"))?;
    state.operands.extend(p.resolve_all(inputs, types)?);
    state.result_types.extend_from_slice(results);
    Ok(types)
}

impl Syntax for If {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let condition = p.parse_operand()?;
        let has_bindings = p.at("(");
        // Each region names its arguments again.
        let (_, inputs) = parse_bindings(p)?;
        let ty = p.parse_colon_type()?;
        state.operands.push(p.resolve(condition, ty)?);
        if has_bindings {
            parse_signature(p, state, &inputs)?;
        } else {
            state.result_types.extend(p.parse_optional_arrow_types()?);
        }
        state.regions.push(p.parse_region(&[])?);
        p.expect_keyword("else")?;
        state.regions.push(p.parse_region(&[])?);
        p.parse_attr_dict(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        let (condition, inputs) = (self.condition(ir), self.inputs(ir));
        p.write(" ");
        p.print_value(condition);
        print_bindings(p, self.then_graph(ir), inputs);
        p.write(" : ");
        p.print_type(condition.ty(ir));
        if !inputs.is_empty() {
            p.write(" (");
            p.print_value_types(inputs);
            p.write(")");
        }
        p.write(" -> ");
        p.print_function_results(&self.result_types(ir));
        p.write(" ");
        p.print_region(self.then_graph(ir), true, true);
        p.write(" else ");
        p.print_region(self.else_graph(ir), true, true);
        p.print_attr_dict(**self, &[]);
    }
}

impl Syntax for While {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let (names, inputs) = parse_bindings(p)?;
        p.expect(":")?;
        let types = parse_signature(p, state, &inputs)?;
        let arguments: Vec<Argument> =
            names.into_iter().zip(types).map(|(name, &ty)| Argument::new(name, ty)).collect();
        state.regions.push(p.parse_region(&arguments)?);
        p.expect_keyword("do")?;
        state.regions.push(p.parse_region(&[])?);
        p.parse_attr_dict_with_keyword(state)
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        print_bindings(p, self.cond_graph(ir), self.inputs(ir));
        p.write(" : ");
        p.print_functional_type(**self);
        p.write(" ");
        p.print_region(self.cond_graph(ir), false, true);
        p.write(" do ");
        p.print_region(self.body_graph(ir), true, true);
        p.print_attr_dict_with_keyword(**self, &[]);
    }

    fn can_print(&self, ir: &Ir) -> bool {
        let arguments = self.cond_graph(ir).arguments(ir);
        arguments.iter().map(|argument| argument.ty(ir)).eq(self.operand_types(ir))
    }
}

impl Syntax for Yield {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let values = p.parse_operands()?;
        p.parse_attr_dict(state)?;
        p.expect(":")?;
        let types = if values.is_empty() { Vec::new() } else { p.parse_type_list()? };
        state.operands.extend(p.resolve_all(&values, &types)?);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let values = self.values(p.ir());
        p.write(" ");
        p.print_values(values);
        p.print_attr_dict(**self, &[]);
        p.write(" : ");
        p.print_value_types(values);
    }

    /// MLIR cannot read the colon that it would end in.
    fn can_print(&self, ir: &Ir) -> bool {
        !self.values(ir).is_empty()
    }
}

fn yielded(ir: &Ir, region: Region) -> &[Value] {
    let last = region.entry(ir).and_then(|block| block.last_op(ir));
    last.map_or(&[], |terminator| terminator.operands(ir))
}

/// Checks that each of `sources` can be passed to the one of `targets` in its position.
fn verify_flow(ir: &Ir, op: Op, what: &str, sources: &[Value], targets: &[Value]) -> VerifyResult {
    let (given, taken) = (sources.len(), targets.len());
    ensure!(given == taken, op, ir, "passes {given} values to {taken} {what}");
    for (source, target) in sources.iter().zip(targets) {
        let (from, to) = (source.ty(ir), target.ty(ir));
        ensure!(are_alike(from, to), op, ir, "passes a '{from}' to one of its {what}, a '{to}'");
    }
    Ok(())
}

fn verify_condition(ir: &Ir, op: Op, values: &[Value]) -> VerifyResult {
    let is_flag = |ty: Type| {
        BoolTensor::accepts(ty) && (!ty.has_static_shape() || ty.num_elements() == Some(1))
    };
    let fits = matches!(values, [condition] if is_flag(condition.ty(ir)));
    ensure!(fits, op, ir, "expects its condition to be a tensor of one i1");
    Ok(())
}

impl VerifyRegions for If {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        verify_condition(ir, **self, &[self.condition(ir)])?;
        for region in self.regions(ir) {
            verify_flow(ir, **self, "arguments", self.inputs(ir), region.arguments(ir))?;
            verify_flow(ir, **self, "results", yielded(ir, region), &self.results(ir).to_vec())?;
        }
        Ok(())
    }
}

impl VerifyRegions for While {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let inputs = self.inputs(ir);
        verify_flow(ir, **self, "results", inputs, &self.results(ir).to_vec())?;
        for region in self.regions(ir) {
            verify_flow(ir, **self, "arguments", inputs, region.arguments(ir))?;
        }
        verify_flow(ir, **self, "carried values", yielded(ir, self.body_graph(ir)), inputs)?;
        verify_condition(ir, **self, yielded(ir, self.cond_graph(ir)))
    }
}
