//! `transform.sequence`.

use transform_runtime::prelude::*;

use super::{body, op_lists, payloads, terminator, verify_yielded_types};

/// Runs the steps of its body in order.
///
/// The body's arguments are the operands; at the top level, they are the payload root and the
/// interpreter's extra arguments. An operand is consumed if the body consumes its argument.
///
/// ```mlir
/// transform.sequence failures(suppress) {
/// ^bb0(%root: !transform.any_op):
///   transform.match.operation_empty %root : !transform.any_op
///   transform.print {name = "still running"}
/// }
/// ```
#[transform_op(
    name = "sequence",
    payload = derived,
    top_level,
    terminator = "transform.yield",
    default_dialect = "transform",
    format = "custom<SequenceOperands>($root, type($root), $extra_bindings, type($extra_bindings))
              (`->` type($results)^)? `failures` `(` $failure_propagation_mode `)`
              attr-dict-with-keyword $body"
)]
pub struct Sequence {
    /// Whether a silenceable failure stops the sequence or is ignored.
    #[attr]
    failure_propagation_mode: FailureMode,
    /// The body's first argument.
    #[reads]
    root: Option<OpHandle>,
    /// Its other arguments.
    #[reads]
    extra_bindings: Vec<AnyHandle>,
    /// What the body yields.
    #[produces]
    results: Vec<OpHandle>,
    /// The steps.
    #[region(arguments = Sequence::argument_types)]
    body: Region,
}

impl Sequence {
    /// A sequence with no operand gets the payload's root.
    fn argument_types(self, ir: &Ir) -> Vec<Type> {
        if self.root.is_some() { self.operand_types(ir) } else { vec![types::any_op()] }
    }
}

/// `%root, %extra : (type, type)`, or nothing. The parentheses are optional.
enum SequenceOperands {}

impl CustomDirective for SequenceOperands {
    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        let operands = p.parse_operands()?;
        if operands.is_empty() {
            return Ok(());
        }
        p.expect(":")?;
        let parenthesized = p.eat("(");
        let types = p.parse_type_list()?;
        if types.len() != operands.len() {
            return Err(p.op_error("expected types to be provided for all operands"));
        }
        arguments.set_operands(0, &operands[..1]);
        arguments.set_types(1, &types[..1]);
        arguments.set_operands(2, &operands[1..]);
        arguments.set_types(3, &types[1..]);
        if parenthesized { p.expect(")") } else { Ok(()) }
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        let operands = [arguments.operands(0), arguments.operands(2)].concat();
        let (open, close) = match operands.len() {
            0 => return,
            1 => (" : ", ""),
            _ => (" : (", ")"),
        };
        p.print_values(&operands);
        p.write(open);
        p.print_value_types(&operands);
        p.write(close);
    }
}

impl Verify for Sequence {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let is_complete = self.root.is_some() || self.extra_bindings.is_empty();
        ensure!(is_complete, self, ir, "does not expect extra operands when used as top-level");
        let end = terminator(ir, self.body);
        let mut steps = self.body.ops(ir).filter(|&op| Some(op) != end);
        let is_step =
            |op: &Op| TransformOpDef::of(op.name(ir)).is_some_and(|def| def.role() == OpRole::Step);
        if let Some(other) = steps.find(|op| !is_step(op) && !is_undeclared(ir, *op)) {
            let error = self.error(ir, "expected children ops to implement TransformOpInterface");
            return Err(error.with_note(other.location(ir), "op without interface"));
        }
        Ok(())
    }
}

impl VerifyRegions for Sequence {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        for (number, &argument) in self.body.arguments(ir).iter().enumerate() {
            verify_one_consumer(ir, argument, |problem| {
                self.error(ir, format_args!("block argument #{number} {problem}"))
            })?;
        }
        for step in self.body.ops(ir) {
            for (number, result) in step.results(ir).enumerate() {
                verify_one_consumer(ir, result, |problem| {
                    Diagnostic::error(step.location(ir), format_args!("result #{number} {problem}"))
                })?;
            }
        }
        let message =
            "expects the types of the terminator operands to match the types of the result";
        verify_yielded_types(ir, self.op(), self.body, message)
    }
}

fn verify_one_consumer(ir: &Ir, handle: Value, error: impl Fn(&str) -> Diagnostic) -> VerifyResult {
    if handle.is_unused(ir) || handle.has_one_use(ir) {
        return Ok(());
    }
    // What is yielded may be consumed further out.
    let may_consume =
        |user: Op| user.has_trait(ir, Trait::Terminator) || Effects::of(ir, user).consumes(handle);
    let mut consuming = handle.uses(ir).filter(|used| may_consume(used.owner(ir)));
    let (Some(first), Some(second)) = (consuming.next(), consuming.next()) else { return Ok(()) };
    Err([second, first].into_iter().fold(
        error("has more than one potential consumer"),
        |error, used| {
            let note = format_args!("used here as operand #{}", used.operand_index(ir));
            error.with_note(used.owner(ir).location(ir), note)
        },
    ))
}

impl DeriveEffects for Sequence {
    fn derive_effects(&self, ir: &Ir, effects: &mut Effects) {
        effects.run_region(ir, self.body, self.operands(ir).iter().copied());
    }
}

impl Interpret for Sequence {
    fn interpret(&self, state: &mut TransformState) -> Outcome<Vec<Vec<Op>>> {
        let body = body(state, self.body)?;
        let arguments = match &self.root {
            Some(root) => {
                [root.to_vec().into()].into_iter().chain(payloads(&self.extra_bindings)).collect()
            }
            None => state.entry_arguments(body)?,
        };
        state.run_block(body, arguments, self.failure_propagation_mode).map(op_lists)
    }
}
