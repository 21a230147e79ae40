//! Syntax, checks and edits shared by the ops that pass values into and out of regions.

use transform_ir::prelude::*;

/// The entry block of the op's region number `index`, which a valid op has.
pub fn entry_block(op: Op, ir: &Ir, index: usize) -> Block {
    op.region(ir, index).entry(ir).expect("a verified region has a block")
}

/// The last op of a block of a valid op.
pub fn terminator(block: Block, ir: &Ir) -> Op {
    block.last_op(ir).expect("a verified block has a terminator")
}

/// The ops of a block, less its terminator.
pub fn body_ops(block: Block, ir: &Ir) -> Vec<Op> {
    let mut ops: Vec<Op> = block.ops(ir).collect();
    ops.pop();
    ops
}

/// Whether the block holds nothing but its terminator.
pub fn is_only_terminator(block: Block, ir: &Ir) -> bool {
    block.first_op(ir) == block.last_op(ir)
}

/// The types of `values`.
pub fn types_of(values: &[Value], ir: &Ir) -> Vec<Type> {
    values.iter().map(|value| value.ty(ir)).collect()
}

/// Moves the body of `block` in front of `anchor`, and returns the values that it yielded.
pub fn inline_body(rw: &mut Rewriter, block: Block, anchor: Op, arguments: &[Value]) -> Vec<Value> {
    let end = terminator(block, rw);
    rw.inline_block(block, InsertPoint::Before(anchor), arguments);
    let yielded = end.operands(rw).to_vec();
    rw.erase_op(end);
    yielded
}

/// Replaces `op` with the body of one of its blocks.
pub fn replace_with_body(rw: &mut Rewriter, op: Op, block: Block, arguments: &[Value]) {
    let yielded = inline_body(rw, block, op, arguments);
    rw.replace_op(op, &yielded);
}

/// Reads `(%argument = %value, ..)`.
pub(crate) fn parse_assignments(p: &mut OpParser) -> ParseResult<(Vec<Operand>, Vec<Operand>)> {
    let pairs = p.parse_list("(", ")", |p| {
        let argument = p.parse_value_name()?;
        p.expect("=")?;
        Ok((argument, p.parse_operand()?))
    })?;
    Ok(pairs.into_iter().unzip())
}

/// Values that a loop carries, as its header names them.
#[derive(Default)]
pub(crate) struct Carried {
    pub(crate) arguments: Vec<Argument>,
    pub(crate) inits: Vec<Value>,
    pub(crate) types: Vec<Type>,
}

/// Reads the optional clause `keyword(%argument = %init, ..) -> (types)`.
pub(crate) fn parse_carried(p: &mut OpParser, keyword: &str) -> ParseResult<Carried> {
    if !p.eat_keyword(keyword) {
        return Ok(Carried::default());
    }
    let (names, inits) = parse_assignments(p)?;
    p.expect("->")?;
    let types = p.parse_function_results()?.to_vec();
    if types.len() != names.len() {
        return Err(p.op_error(format!(
            "has {} values in '{keyword}' but {} result types",
            names.len(),
            types.len()
        )));
    }
    let arguments = names.iter().zip(&types).map(|(&name, &ty)| Argument::new(name, ty)).collect();
    Ok(Carried { arguments, inits: p.resolve_all(&inits, &types)?, types })
}

/// Prints `(%argument = %value, ..)`.
pub(crate) fn print_assignments(p: &mut OpPrinter, arguments: &[Value], values: &[Value]) {
    p.write("(");
    p.print_list(arguments.iter().zip(values), |p, (&argument, &value)| {
        p.print_value(argument);
        p.write(" = ");
        p.print_value(value);
    });
    p.write(")");
}

/// Prints what [`parse_carried`] reads.
pub(crate) fn print_carried(
    p: &mut OpPrinter,
    keyword: &str,
    arguments: &[Value],
    inits: &[Value],
) {
    if inits.is_empty() {
        return;
    }
    write!(p, " {keyword}");
    print_assignments(p, arguments, inits);
    p.write(" -> (");
    p.print_value_types(inits);
    p.write(")");
}

/// Prints `prefix(%a, %b)`.
pub(crate) fn print_tuple(p: &mut OpPrinter, prefix: &str, values: &[Value]) {
    p.write(prefix);
    p.write("(");
    p.print_values(values);
    p.write(")");
}

/// Prints ` -> (types)` for an op that has results.
pub(crate) fn print_result_tuple(p: &mut OpPrinter, op: Op) {
    let types = op.result_types(p.ir());
    if !types.is_empty() {
        p.write(" -> (");
        p.print_types(&types);
        p.write(")");
    }
}

/// Reads `(%i, %j)` as block arguments of type `index`.
pub(crate) fn parse_induction_variables(p: &mut OpParser) -> ParseResult<Vec<Argument>> {
    p.parse_list("(", ")", |p| Ok(Argument::new(p.parse_value_name()?, Type::index())))
}

/// Reads a region whose terminator may be left out, and adds it to the op.
pub(crate) fn parse_body(
    p: &mut OpParser,
    state: &mut OpState,
    arguments: &[Argument],
    terminator: &str,
) -> ParseResult {
    let region = p.parse_region(arguments)?;
    p.ensure_terminator(region, terminator);
    state.regions.push(region);
    Ok(())
}

/// Reads `{..} (else {..})? attr-dict`.
pub(crate) fn parse_then_else(
    p: &mut OpParser,
    state: &mut OpState,
    terminator: &str,
) -> ParseResult {
    parse_body(p, state, &[], terminator)?;
    if p.eat_keyword("else") {
        parse_body(p, state, &[], terminator)?;
    } else {
        state.regions.push(p.rewriter().create_region());
    }
    p.parse_attr_dict(state)
}

/// Prints ` {..} else {..}`.
pub(crate) fn print_then_else(p: &mut OpPrinter, op: Op) {
    let ir = p.ir();
    let has_results = !op.results(ir).is_empty();
    p.write(" ");
    p.print_region(op.region(ir, 0), false, has_results);
    if !op.region(ir, 1).is_empty(ir) {
        p.write(" else ");
        p.print_region(op.region(ir, 1), false, has_results);
    }
}

/// Checks that the values sent along a control-flow edge have the types that their receiver expects.
pub(crate) fn verify_edge(
    op: Op,
    ir: &Ir,
    (sender, sent): (&str, &[Value]),
    (receiver, expected): (&str, &[Value]),
) -> VerifyResult {
    ensure!(
        sent.len() == expected.len(),
        op,
        ir,
        "has {} {sender} but {} {receiver}",
        sent.len(),
        expected.len()
    );
    for (index, (sent, expected)) in sent.iter().zip(expected).enumerate() {
        let (sent, expected) = (sent.ty(ir), expected.ty(ir));
        ensure!(
            sent == expected,
            op,
            ir,
            "has type '{sent}' at position {index} of its {sender}, but '{expected}' in its {receiver}"
        );
    }
    Ok(())
}

/// Checks that the initial values, block arguments and results of a loop agree.
pub(crate) fn verify_carried(
    op: Op,
    ir: &Ir,
    inits: &[Value],
    arguments: &[Value],
) -> VerifyResult {
    let results = op.results(ir).to_vec();
    verify_edge(op, ir, ("initial values", inits), ("results", &results))?;
    verify_edge(op, ir, ("initial values", inits), ("loop-carried arguments", arguments))
}

/// Checks that the region number `index` is exactly one block, and returns it.
pub(crate) fn verify_one_block(op: Op, ir: &Ir, index: usize) -> Result<Block, Diagnostic> {
    let mut blocks = op.region(ir, index).blocks(ir);
    match (blocks.next(), blocks.next()) {
        (Some(block), None) => Ok(block),
        _ => Err(op.error(ir, format!("needs exactly one block in region #{index}"))),
    }
}

/// Checks that the region number `index` is one block that ends with a `T`, and returns that op.
pub(crate) fn verify_ends_with<T: OpView>(op: Op, ir: &Ir, index: usize) -> Result<T, Diagnostic> {
    let last = verify_one_block(op, ir, index)?.last_op(ir);
    last.and_then(|last| last.cast::<T>(ir)).ok_or_else(|| {
        let error = op.error(ir, format!("needs region #{index} to end with '{}'", T::NAME));
        match last {
            Some(last) => error.with_note(last.location(ir), "it ends here"),
            None => error,
        }
    })
}

/// Creates the op that `state` describes in front of `old`, and moves the regions of `old` into it.
pub fn take_regions(rw: &mut Rewriter, old: Op, mut state: OpState) -> Op {
    state.regions = old.regions(rw).map(|_| rw.create_region()).collect();
    let new = rw.at(InsertPoint::Before(old), |rw| rw.create(state));
    for (from, to) in old.regions(rw).zip(new.regions(rw)) {
        rw.move_blocks(from, to);
    }
    new
}

/// Makes the last group of operands longer or shorter, if the op records the sizes of its groups.
pub fn resize_last_group(state: &mut OpState) {
    let sizes = state.get_attr(OpState::OPERAND_SEGMENTS).and_then(|sizes| sizes.as_i32_array());
    if let Some((_, earlier)) = sizes.and_then(|sizes| sizes.split_last()) {
        let last = state.operands.len() as i32 - earlier.iter().sum::<i32>();
        state.set_attr(OpState::OPERAND_SEGMENTS, Attr::i32_array(&[earlier, &[last]].concat()));
    }
}

/// Replaces a sequential loop with one that also carries `added`, and yields those unchanged.
pub fn carry_more(rw: &mut Rewriter, old: Op, added: &[Value]) -> Op {
    let (body, types) = (entry_block(old, rw, 0), types_of(added, rw));
    let mut state = OpState::like(rw, old).operands(added).results(&types);
    resize_last_group(&mut state);
    let new = take_regions(rw, old, state);
    let end = terminator(body, rw);
    let mut yielded = end.operands(rw).to_vec();
    yielded.extend(types.into_iter().map(|ty| rw.add_argument(body, ty)));
    rw.set_operands(end, &yielded);
    let kept: Vec<Value> = new.results(rw).take(old.results(rw).len()).collect();
    rw.replace_op_as(old, new, &kept);
    new
}

/// Replaces a branching op with its region number `index`, which may be empty.
pub fn replace_with_region(rw: &mut Rewriter, op: Op, index: usize) {
    match op.region(rw, index).entry(rw) {
        Some(block) => replace_with_body(rw, op, block, &[]),
        None => rw.erase_op(op),
    }
}

/// Erases the block in the `else_region` of a branch, if it does nothing.
pub(crate) fn erase_empty_else(rw: &mut Rewriter, branch: Op, else_region: Region) -> Matched {
    let block = else_region.entry(rw).ok_or("it has no `else` block")?;
    require!(
        branch.results(rw).is_empty() && is_only_terminator(block, rw),
        "its `else` block is needed"
    );
    rw.erase_block(block);
    Ok(())
}

/// Reads `(4, %n)`.
pub(crate) fn parse_mixed_tuple(p: &mut OpParser) -> ParseResult<Vec<OpFoldResult>> {
    p.parse_list("(", ")", |p| {
        if !p.at_operand() {
            return Ok(OpFoldResult::index(p.parse_i64()?));
        }
        let operand = p.parse_operand()?;
        Ok(OpFoldResult::Value(p.resolve(operand, Type::index())?))
    })
}

/// Prints ` keyword (4, %n)`.
pub(crate) fn print_mixed_tuple(p: &mut OpPrinter, keyword: &str, items: &[OpFoldResult]) {
    write!(p, " {keyword} (");
    p.print_list(items, |p, item| match *item {
        OpFoldResult::Value(value) => p.print_value(value),
        OpFoldResult::Attr(attr) => p.print_attribute_without_type(attr),
    });
    p.write(")");
}
