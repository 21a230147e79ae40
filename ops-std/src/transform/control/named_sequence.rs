//! `transform.named_sequence`.

use transform_ir::text::function;
use transform_runtime::library::{CONSUMED, READONLY, WITH_NAMED_SEQUENCE};
use transform_runtime::prelude::*;

use super::Yield;

/// A sequence of steps that has a name, arguments and results, like a function.
///
/// It runs as the entry point, or when `include`, `foreach_match` or `collect_matching` names it.
/// It stands in a module that has the attribute `transform.with_named_sequence`, and may not
/// include itself. Each argument of a sequence that is called says `{transform.readonly}` or
/// `{transform.consumed}`. A sequence with no body is a declaration that a library has to fill.
///
/// ```mlir
/// module attributes {transform.with_named_sequence} {
///   transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
///     transform.print %root : !transform.any_op
///     transform.yield
///   }
/// }
/// ```
#[transform_op(
    name = "named_sequence",
    payload = derived,
    custom_syntax,
    traits(FunctionLike, Symbol, IsolatedFromAbove)
)]
pub struct NamedSequence {
    /// The name.
    #[attr]
    sym_name: SymbolName,
    /// The types of the arguments and results.
    #[attr]
    function_type: Type,
    /// `private` keeps the name from clashing when libraries are linked.
    #[attr]
    sym_visibility: Option<Name>,
    /// The attributes of each argument.
    #[attr]
    arg_attrs: Option<Vec<Dictionary>>,
    /// The attributes of each result.
    #[attr]
    res_attrs: Option<Vec<Dictionary>>,
    /// The steps.
    #[region]
    body: Region,
}

impl NamedSequence {
    /// The sequence that `reference` names as seen from `user`. It may not be verified yet.
    pub(crate) fn find(ir: &Ir, user: Op, reference: Attr) -> Option<Op> {
        ir.resolve_symbol(user, reference).filter(|op| op.name(ir) == Self::op_name())
    }

    /// The verified sequence that `reference` names.
    pub(super) fn resolve(ir: &Ir, user: Op, reference: SymbolPath) -> Option<Self> {
        Self::decode(ir, Self::find(ir, user, reference.to_attr())?)
    }

    pub(super) fn name(&self) -> Name {
        self.sym_name.0
    }

    pub(super) fn signature(&self) -> (&'static [Type], &'static [Type]) {
        self.function_type.as_function().unwrap_or_default()
    }

    /// `None` for a declaration.
    pub(crate) fn body(&self, ir: &Ir) -> Option<Block> {
        self.body.entry(ir)
    }

    pub(super) fn is_marked(&self, ir: &Ir, argument: usize, mark: &str) -> bool {
        function::argument_attrs(ir, self.op(), argument).get(mark).is_some()
    }

    /// Checks that every argument says what becomes of it, as callers need to know.
    pub(super) fn verify_callable(&self, ir: &Ir) -> VerifyResult {
        let is_marked =
            |index| [CONSUMED, READONLY].iter().any(|mark| self.is_marked(ir, index, mark));
        if (0..self.signature().0.len()).all(is_marked) {
            return Ok(());
        }
        let message =
            "must provide consumed/readonly status for arguments of external or called ops";
        Err(Diagnostic::error(self.location(ir), message))
    }

    fn verify_terminator(&self, ir: &Ir, body: Block) -> VerifyResult {
        let error = |op: Op, message: &str| Diagnostic::error(op.location(ir), message);
        let end =
            body.last_op(ir).ok_or_else(|| error(self.op(), "expected a non-empty body block"))?;
        if end.name(ir) != Yield::op_name() {
            let error = error(self.op(), "expected 'transform.yield' as terminator");
            return Err(error.with_note(end.location(ir), "terminator"));
        }
        let (yielded, results) = (end.operand_types(ir), self.signature().1);
        if yielded.len() != results.len() {
            return Err(error(
                end,
                "expected terminator to have as many operands as the parent op has results",
            ));
        }
        let Some(index) = yielded.iter().zip(results).position(|(given, wanted)| given != wanted)
        else {
            return Ok(());
        };
        let message = format!(
            "the type of the terminator operand #{index} must match the type of the corresponding \
             parent op result ('{}' vs '{}')",
            yielded[index], results[index]
        );
        Err(error(end, &message))
    }
}

impl Syntax for NamedSequence {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        function::parse(p, state)
    }

    fn print(&self, p: &mut OpPrinter) {
        function::print(p, self.op());
    }
}

impl Verify for NamedSequence {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let error = |message: &str| Diagnostic::error(self.location(ir), message);
        // Any other parent breaks the rule for all symbols, which has its own error.
        let Some(table) = self.parent_op(ir).filter(|op| op.has_trait(ir, Trait::SymbolTable))
        else {
            return Ok(());
        };
        if table.attr(ir, WITH_NAMED_SEQUENCE).is_none() {
            let message = format!(
                "expects the parent symbol table to have the '{WITH_NAMED_SEQUENCE}' attribute"
            );
            return Err(error(&message).with_note(table.location(ir), "symbol table operation"));
        }
        if let Some(outer) = self.ancestors(ir).find(|op| TransformOpDef::of(op.name(ir)).is_some())
        {
            let error = error("cannot be defined inside another transform op");
            return Err(error.with_note(outer.location(ir), "ancestor transform op"));
        }
        ensure!(self.body.blocks(ir).count() <= 1, self, ir, "expects a body of at most one block");
        self.body(ir).map_or(Ok(()), |body| self.verify_terminator(ir, body))
    }
}

impl VerifyRegions for NamedSequence {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let location = self.location(ir);
        for index in 0..self.signature().0.len() {
            let is_consumed =
                self.body.arguments(ir).get(index).map(|&argument| is_consumed(ir, argument));
            let marks = (self.is_marked(ir, index, CONSUMED), self.is_marked(ir, index, READONLY));
            let problem = match (marks, is_consumed) {
                ((true, true), _) => "cannot be both readonly and consumed",
                ((false, true), Some(true)) => "is consumed in the body but is not marked as such",
                // Only the fallback knows what an undeclared op consumes.
                ((true, false), Some(false))
                    if !self.op().walk(ir).any(|op| is_undeclared(ir, op)) =>
                {
                    let problem = "is not consumed in the body but is marked as consumed";
                    ir.emit(Diagnostic::warning(
                        location,
                        format_args!("op argument #{index} {problem}"),
                    ));
                    continue;
                }
                _ => continue,
            };
            return Err(Diagnostic::error(location, format_args!("argument #{index} {problem}")));
        }
        if self.body.is_empty(ir) { self.verify_callable(ir) } else { Ok(()) }
    }
}

impl DeriveEffects for NamedSequence {
    fn derive_effects(&self, ir: &Ir, effects: &mut Effects) {
        effects.run_region(ir, self.body, []);
    }
}

impl Interpret for NamedSequence {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        let body =
            self.body(state).ok_or_else(|| definite!("unresolved external named sequence"))?;
        state.run_block(body, state.entry_arguments(body)?, FailureMode::Propagate).map(drop)
    }
}
