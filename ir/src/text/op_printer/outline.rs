//! Prints one op at a time, without the ops in it, under names that last while the IR changes.
//!
//! The usual printer numbers values in order, so one new op renames all that follow it. Here a value
//! keeps the name that it first got, and the text of an op changes only if the op does.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::OpPrinter;
use super::names::{Namer, spell};
use crate::text::{PrintOptions, Printer};
use crate::{Block, Ir, Op, Trait, Value, panics};

/// Dense attributes with more elements are elided.
const MOST_ELEMENTS: usize = 100;

/// One line of an op's outline, or the place of those that the ops of a block take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OutlineLine {
    /// Indented relative to the op.
    Text(String),
    /// The ops of a block.
    Ops {
        /// The block.
        block: Block,
        /// Their indentation, relative to the op.
        indent: usize,
        /// Whether the op's syntax implies the last of them.
        hides_last: bool,
    },
}

/// Names values, and prints outlines with those names.
#[derive(Default)]
pub struct Outliner {
    values: FxHashMap<Value, LastingName>,
    /// The numbers of the blocks that are not the first of their region.
    pub(super) blocks: FxHashMap<Block, u32>,
    scopes: FxHashMap<Option<Op>, Scope>,
}

#[derive(Clone)]
struct LastingName {
    text: String,
    /// The position among the results that share the name, if several do.
    member: Option<usize>,
    /// The isolated op within which the name is unique.
    home: Option<Op>,
}

#[derive(Default)]
struct Scope {
    taken: FxHashSet<String>,
    /// For each prefix, the next number to try after it.
    counters: FxHashMap<String, u32>,
}

impl Scope {
    /// `wanted` if that is free, and else the first free name that is `prefix` and a number.
    fn take(&mut self, wanted: Option<&str>, prefix: &str) -> String {
        if let Some(wanted) = wanted.filter(|&wanted| self.taken.insert(wanted.to_owned())) {
            return wanted.to_owned();
        }
        let counter = self.counters.entry(prefix.to_owned()).or_default();
        loop {
            let name = format!("{prefix}{counter}");
            *counter += 1;
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

impl Outliner {
    /// Names the results, blocks and block arguments of `op` that have no name where they stand now.
    ///
    /// `preferred` may give a name with its `%`. Results in a row that get the same one share it.
    pub fn name(&mut self, ir: &Ir, op: Op, preferred: impl Fn(Value) -> Option<String>) {
        let is_isolated = |op: &Op| op.has_trait(ir, Trait::IsolatedFromAbove);
        let outside = op.ancestors(ir).find(is_isolated);
        let inside = Some(op).filter(is_isolated).or(outside);

        if op.results(ir).any(|result| !self.is_named_in(result, outside)) {
            let hints = hints(|hint| op.name(ir).name_results(ir, op, hint));
            let mut previous: Option<(Value, Option<String>)> = None;
            for result in op.results(ir) {
                let wanted = self.wanted(result, &preferred, &hints);
                match &previous {
                    Some((before, its_name)) if wanted.is_none() || wanted == *its_name => {
                        self.join_group(*before, result)
                    }
                    _ => self.assign(result, outside, wanted.as_deref(), "%"),
                }
                previous = Some((result, wanted));
            }
        }
        for region in op.regions(ir) {
            let hints = hints(|hint| op.name(ir).name_arguments(ir, op, region, hint));
            for block in region.blocks(ir) {
                if !block.is_entry(ir) {
                    let next_number = self.blocks.len() as u32 + 1;
                    self.blocks.entry(block).or_insert(next_number);
                }
                for &argument in block.arguments(ir) {
                    if !self.is_named_in(argument, inside) {
                        let wanted = self.wanted(argument, &preferred, &hints);
                        self.assign(argument, inside, wanted.as_deref(), "%arg");
                    }
                }
            }
        }
    }

    fn is_named_in(&self, value: Value, home: Option<Op>) -> bool {
        self.values.get(&value).is_some_and(|name| name.home == home)
    }

    fn wanted(
        &self,
        value: Value,
        preferred: impl Fn(Value) -> Option<String>,
        hints: &FxHashMap<Value, String>,
    ) -> Option<String> {
        let earlier = self.spelling(value, false);
        earlier.or_else(|| preferred(value)).or_else(|| hints.get(&value).cloned())
    }

    fn assign(&mut self, value: Value, home: Option<Op>, wanted: Option<&str>, unnamed: &str) {
        let is_word = |name: &&str| !name.bytes().skip(1).all(|byte| byte.is_ascii_digit());
        let prefix = wanted.filter(is_word).map_or(unnamed.to_owned(), |name| format!("{name}_"));
        let text = self.scopes.entry(home).or_default().take(wanted, &prefix);
        self.values.insert(value, LastingName { text, member: None, home });
    }

    /// Has `result` share the name of the result before it.
    fn join_group(&mut self, previous: Value, result: Value) {
        let Some(before) = self.values.get_mut(&previous) else { return };
        let member = Some(*before.member.get_or_insert(0) + 1);
        let name = LastingName { member, ..before.clone() };
        self.values.insert(result, name);
    }

    pub(super) fn continues_group(&self, value: Value) -> bool {
        self.values.get(&value).is_some_and(|name| name.member > Some(0))
    }

    /// The name of `value`, such as `%arg0`, or with its result number, `%3#1`.
    pub fn spelling(&self, value: Value, with_result_number: bool) -> Option<String> {
        let LastingName { text, member, .. } = self.values.get(&value)?;
        let member = member.filter(|_| with_result_number);
        Some(member.map_or_else(|| text.clone(), |member| format!("{text}#{member}")))
    }

    /// The outline of `op`, which has been [named](Self::name). It is in generic form if the op is too
    /// broken for its own syntax.
    pub fn outline(&mut self, ir: &Ir, op: Op) -> Vec<OutlineLine> {
        for &operand in op.operands(ir) {
            if !self.values.contains_key(&operand)
                && !operand.is_erased(ir)
                && let Some(owner) =
                    operand.defining_op(ir).or_else(|| operand.block(ir)?.parent_op(ir))
            {
                self.name(ir, owner, |_| None);
            }
        }
        let namer = Namer::for_outline(ir, self);
        let attempt = |generic| panics::catch(|| print_outline(ir, op, &namer, generic));
        let lines = attempt(false).or_else(|_| attempt(true));
        lines.unwrap_or_else(|_| vec![OutlineLine::Text(format!("\"{}\"(...)", op.name(ir)))])
    }
}

/// The names that `hook` suggests. The hook of an op that is not valid may panic.
fn hints(hook: impl FnOnce(&mut dyn FnMut(Value, &str))) -> FxHashMap<Value, String> {
    let mut hints = FxHashMap::<Value, String>::default();
    _ = panics::catch(|| {
        hook(&mut |value, hint| {
            if !hint.is_empty() {
                spell(hint, hints.entry(value).or_default());
            }
        })
    });
    hints
}

fn print_outline(ir: &Ir, op: Op, namer: &Namer, generic: bool) -> Vec<OutlineLine> {
    let lines = RefCell::default();
    let max_elements = Some(MOST_ELEMENTS);
    let mut printer = OpPrinter {
        printer: Printer::new(PrintOptions { generic, max_elements, ..PrintOptions::default() }),
        ir,
        namer,
        indent: 0,
        default_dialect: op
            .parent_op(ir)
            .map_or(Some("builtin"), |it| it.name(ir).default_dialect()),
        outline: Some(&lines),
    };
    printer.print_operation(op);
    printer.flush_into(&mut lines.borrow_mut());
    lines.take()
}

impl OpPrinter<'_> {
    /// Notes that the ops of `block` stand here.
    #[cold]
    pub(super) fn leave_out(
        &mut self,
        block: Block,
        hides_last: bool,
        lines: &mut Vec<OutlineLine>,
    ) {
        self.flush_into(lines);
        lines.push(OutlineLine::Ops { block, indent: self.indent, hides_last });
    }

    fn flush_into(&mut self, lines: &mut Vec<OutlineLine>) {
        let empty = self.printer.fork();
        let text = std::mem::replace(&mut self.printer, empty).finish_inline();
        let written = text.lines().filter(|line| !line.is_empty());
        lines.extend(written.map(|line| OutlineLine::Text(line.to_owned())));
    }
}
