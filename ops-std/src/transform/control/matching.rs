//! The ops that try named sequences as matchers on every op of a payload.

use rustc_hash::FxHashSet;
use transform_runtime::library::{CONSUMED, READONLY};
use transform_runtime::prelude::*;

use super::matcher::Matcher;
use super::named_sequence::NamedSequence;
use super::{collectors, current, same_kind};

fn body_of(ir: &Ir, user: Op, name: SymbolPath) -> Outcome<Block> {
    let body = NamedSequence::resolve(ir, user, name).and_then(|sequence| sequence.body(ir));
    body.ok_or_else(|| definite!("unresolved external symbol {}", name.to_attr()))
}

/// The first position at which two lists of types differ in kind.
fn mismatch(left: &[Type], right: &[Type]) -> Option<usize> {
    left.iter().zip(right).position(|(&left, &right)| !same_kind(left, right))
}

/// Tries a matcher on every op in the roots, innermost first, and collects what it yields.
///
/// The matcher is a named sequence that takes one read-only op and yields one item for each result.
/// It matches unless one of its steps fails silenceably.
#[transform_op(
    name = "collect_matching",
    payload = reads,
    format = "$matcher `in` $root attr-dict `:` functional-type($root, $results)"
)]
pub struct CollectMatching {
    /// Where to look. The roots themselves are tried too.
    #[reads]
    root: OpHandle,
    /// The sequence to try.
    #[attr]
    matcher: SymbolPath,
    /// For each match, what the matcher yields.
    #[produces]
    results: Vec<AnyHandle>,
}

impl VerifySymbolUses for CollectMatching {
    fn verify_symbol_uses(&self, ir: &Ir) -> VerifyResult {
        let matcher = NamedSequence::resolve(ir, self.op(), self.matcher).ok_or_else(|| {
            self.error(ir, format_args!("unresolved matcher symbol {}", self.matcher.to_attr()))
        })?;
        let (inputs, yielded) = matcher.signature();
        let takes_op = matches!(inputs, &[only] if HandleKind::of(only) == Some(HandleKind::Op));
        ensure!(takes_op, self, ir, "expected the matcher to take one operation handle argument");
        let only_reads = matcher.is_marked(ir, 0, READONLY);
        ensure!(only_reads, self, ir, "expected the matcher argument to be marked readonly");
        let (wanted, given) = (self.results.len(), yielded.len());
        ensure!(
            wanted == given,
            self,
            ir,
            "expected the matcher to yield as many values as op has results ({wanted}), got {given}"
        );
        mismatch(yielded, &self.result_types(ir)).map_or(Ok(()), |index| {
            let problem = "mismatching type interfaces for matcher result and op result";
            Err(self.error(ir, format_args!("{problem} #{index}")))
        })
    }
}

impl Interpret for CollectMatching {
    fn interpret(&self, state: &mut TransformState) -> Outcome<Vec<Payload>> {
        let matcher = Matcher::new(state, body_of(state, self.op(), self.matcher)?);
        let candidates: Vec<Op> = self.root.iter().flat_map(|root| root.walk_post(state)).collect();
        let results = collectors(state, &self.results);
        for op in candidates {
            let Some(yielded) = matcher.run(state, op, &[])? else {
                continue;
            };
            for (number, (&all, one)) in results.iter().zip(&yielded).enumerate() {
                let count = one.len();
                require!(
                    count == 1,
                    "result #{number}, associated with {count} payload objects, expected 1"
                );
                state.extend_tracked(all, one)?;
            }
        }
        Ok(current(state, &results))
    }
}

/// Tries matchers on every op in the roots, innermost first, and runs the action of the first that
/// matches.
///
/// A matcher takes the op and the forwarded inputs, and must leave the payload as it is. Its action
/// takes what it yields. Ops that an action creates are not visited, and those that it erases are
/// skipped. A step of an action that fails silenceably does not stop the walk, but the op then
/// fails at the end.
#[transform_op(
    name = "foreach_match",
    payload = modifies,
    repeated_handles,
    format = "oilist(`restrict_root` $restrict_root | `flatten_results` $flatten_results)
              `in` $root (`,` $forwarded_inputs^)? custom<MatchActionPairs>($matchers, $actions)
              attr-dict `:` functional-type(operands, results)"
)]
pub struct ForeachMatch {
    /// Where to look.
    #[consumes]
    root: OpHandle,
    /// Further arguments for every matcher.
    #[reads]
    forwarded_inputs: Vec<AnyHandle>,
    /// Tries the roots themselves too.
    #[attr]
    restrict_root: bool,
    /// Lets an action yield several items for one result.
    #[attr]
    flatten_results: bool,
    /// The sequences to try, in order.
    #[attr]
    matchers: Vec<SymbolPath>,
    /// The sequence to run for each matcher.
    #[attr]
    actions: Vec<SymbolPath>,
    /// The roots.
    #[produces]
    updated: OpHandle,
    /// All that the actions yield.
    #[produces]
    forwarded_outputs: Vec<AnyHandle>,
}

/// `@matcher -> @action, ..`, a pair a line.
enum MatchActionPairs {}

impl CustomDirective for MatchActionPairs {
    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        let symbol = |p: &mut OpParser| match p.at("@") {
            true => p.parse_attribute(),
            false => Err(p.error("expected valid '@'-identifier for symbol name")),
        };
        let pairs = p.parse_comma_separated(|p| {
            let matcher = symbol(p)?;
            p.expect("->")?;
            Ok((matcher, symbol(p)?))
        })?;
        let (matchers, actions): (Vec<Attr>, Vec<Attr>) = pairs.into_iter().unzip();
        arguments.set_attr(0, Attr::array(&matchers));
        arguments.set_attr(1, Attr::array(&actions));
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        let list =
            |index| arguments.attr(index).and_then(|list| list.as_array()).unwrap_or_default();
        p.indent();
        p.indent();
        for (index, (matcher, action)) in list(0).iter().zip(list(1)).enumerate() {
            p.write(if index == 0 { "" } else { ", " });
            p.newline();
            write!(p, "{matcher} -> {action}");
        }
        p.dedent();
        p.dedent();
    }
}

impl AsmNames for ForeachMatch {
    fn name_results(&self, _: &Ir, name: &mut dyn FnMut(Value, &str)) {
        name(self.updated.value(), "updated_root");
        self.forwarded_outputs.iter().for_each(|output| name(output.value(), "yielded"));
    }
}

impl Verify for ForeachMatch {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let is_paired = self.matchers.len() == self.actions.len();
        ensure!(is_paired, self, ir, "expected the same number of matchers and actions");
        ensure!(!self.matchers.is_empty(), self, ir, "expected at least one match/action pair");
        let mut seen = FxHashSet::default();
        for name in self.matchers.iter().map(AttrValue::to_attr).filter(|&name| !seen.insert(name))
        {
            let message = format_args!(
                "matcher {name} is used more than once, only the first match will apply"
            );
            ir.emit(Diagnostic::warning(self.location(ir), message));
        }
        Ok(())
    }
}

impl VerifySymbolUses for ForeachMatch {
    fn verify_symbol_uses(&self, ir: &Ir) -> VerifyResult {
        let resolve = |role: &str, name: SymbolPath| {
            NamedSequence::resolve(ir, self.op(), name).ok_or_else(|| {
                self.error(ir, format_args!("unresolved {role} symbol {}", name.to_attr()))
            })
        };
        for (&matcher, &action) in self.matchers.iter().zip(&self.actions) {
            let (matcher, action) = (resolve("matcher", matcher)?, resolve("action", action)?);
            matcher.verify_callable(ir)?;
            action.verify_callable(ir)?;
            let at_declaration = |sequence: &NamedSequence, problem: String| {
                Err(self.error(ir, problem).with_note(sequence.location(ir), "symbol declaration"))
            };
            if let Some(problem) = self.input_problem(ir, &matcher) {
                return at_declaration(&matcher, problem);
            }
            if let Some(problem) = Self::pair_problem(&matcher, &action) {
                return Err(self.error(ir, problem));
            }
            if let Some(problem) = self.output_problem(ir, &action) {
                return at_declaration(&action, problem);
            }
        }
        Ok(())
    }
}

impl ForeachMatch {
    fn input_problem(&self, ir: &Ir, matcher: &NamedSequence) -> Option<String> {
        let (given, wanted, name) = (self.operand_types(ir), matcher.signature().0, matcher.name());
        let (operands, arguments) = (given.len(), wanted.len());
        if operands != arguments {
            return Some(format!(
                "the number of operands ({operands}) doesn't match the number of matcher arguments \
                 ({arguments}) for @{name}"
            ));
        }
        if let Some(index) = (0..arguments).find(|&index| matcher.is_marked(ir, index, CONSUMED)) {
            return Some(format!("does not expect matcher symbol to consume its operand #{index}"));
        }
        let index = mismatch(&given, wanted)?;
        Some(format!(
            "mismatching type interfaces for operand and matcher argument #{index} of matcher @{name}"
        ))
    }

    fn pair_problem(matcher: &NamedSequence, action: &NamedSequence) -> Option<String> {
        let (given, wanted) = (matcher.signature().1, action.signature().0);
        let (matcher, action) = (matcher.name(), action.name());
        if given.len() != wanted.len() {
            return Some(format!(
                "mismatching number of matcher results and action arguments between @{matcher} ({}) and \
                 @{action} ({})",
                given.len(),
                wanted.len()
            ));
        }
        let index = mismatch(given, wanted)?;
        Some(format!(
            "mismatching type interfaces for matcher result and action argument #{index} of matcher \
             @{matcher} and action @{action}"
        ))
    }

    fn output_problem(&self, ir: &Ir, action: &NamedSequence) -> Option<String> {
        let (given, wanted, name) =
            (action.signature().1, &self.result_types(ir)[1..], action.name());
        if given.len() != wanted.len() {
            return Some(format!(
                "the number of action results ({}) for @{name} doesn't match the number of extra op \
                 results ({})",
                given.len(),
                wanted.len()
            ));
        }
        let index = mismatch(given, wanted)?;
        Some(format!(
            "mismatching type interfaces for action result #{index} of action @{name} and op result"
        ))
    }

    /// The ops to try, last first.
    fn worklist(&self, ir: &Ir, may_match: impl Fn(OpName) -> bool) -> Vec<Op> {
        let inside =
            |&root: &Op| root.walk_post(ir).filter(move |&op| self.restrict_root || op != root);
        let mut ops: Vec<Op> =
            self.root.iter().flat_map(inside).filter(|op| may_match(op.name(ir))).collect();
        ops.reverse();
        ops
    }
}

impl Interpret for ForeachMatch {
    fn interpret(&self, state: &mut TransformState) -> Outcome<(Vec<Op>, Vec<Payload>)> {
        let mut pairs = Vec::new();
        for (&matcher, &action) in self.matchers.iter().zip(&self.actions) {
            let matcher = Matcher::new(state, body_of(state, self.op(), matcher)?);
            pairs.push((matcher, body_of(state, self.op(), action)?, action));
        }
        let roots = state.track(self.root.to_vec());
        let may_match = |name| pairs.iter().any(|(matcher, ..)| matcher.may_match(name));
        let worklist = state.track(self.worklist(state, may_match));
        let inputs: Vec<Tracked> = self
            .forwarded_inputs
            .iter()
            .map(|input| state.track(input.payload().clone()))
            .collect();
        let outputs = collectors(state, &self.forwarded_outputs);
        let mut failed: Option<Failure> = None;
        while let Some(Item::Op(op)) = state.pop_tracked(worklist) {
            let location = op.location(state);
            for &(ref matcher, action, name) in &pairs {
                let Some(matched) = matcher.run(state, op, &inputs)? else { continue };
                let mut failures = Vec::new();
                let yielded = state.run_block_collecting(action, matched, &mut failures)?;
                for failure in failures {
                    let declaration = action.parent_op(state).unwrap_or(self.op()).location(state);
                    let all = failed.take().unwrap_or_else(|| silenceable!("actions failed"));
                    let all = all.with_note(declaration, format_args!("failed action: {failure}"));
                    failed = Some(all.with_note(location, "when applied to this matching payload"));
                }
                if !self.flatten_results && yielded.iter().any(|payload| payload.len() > 1) {
                    return Err(definite!(
                        "action {} has results associated with multiple payload entities, but flattening \
                         was not requested",
                        name.to_attr()
                    ));
                }
                outputs
                    .iter()
                    .zip(&yielded)
                    .try_for_each(|(&all, more)| state.extend_tracked(all, more))?;
                break;
            }
        }
        failed.into_iter().for_each(|failure| state.fail_after(failure));
        let roots = state.tracked(roots).as_ops().unwrap_or_default().to_vec();
        Ok((roots, current(state, &outputs)))
    }
}
