//! Puts the payload that came back in the place of the one that was sent.
//!
//! Most ops are simply exchanged. Some must stay the same op, and take on the contents of their
//! counterpart: the payload root, the ops around it and around the script, and functions and the
//! like, which a pass pipeline may be about to visit.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::limits::with_stack;
use transform_ir::{
    Block, InsertPoint, Ir, Op, ParseOptions, Region, Rewriter, Trait, Value, parse_source,
};

use super::origins::Origins;
use super::selection::{Selection, is_anchor, is_script};
use crate::{Failure, Item, Outcome, definite};

/// Reads the one op that the tool has printed, and has verified.
pub(super) fn parse_answer(rw: &mut Rewriter, text: &str) -> Result<Op, String> {
    let mut options = ParseOptions::default();
    options.verify = false;
    options.implicit_module = false;
    let top = parse_source(rw, text, "<answer>", options)
        .map_err(|error| format!("cannot read the answer of the fallback: {}", error.message()))?;
    rw.admit_undeclared_ops(top);
    Ok(top)
}

pub(super) struct Merge<'a> {
    selection: &'a Selection,
    origins: &'a Origins,
    /// The old op that stays for each new one that does not, and likewise for values.
    survivors: FxHashMap<Item, Item>,
    /// The old ops that must stay.
    pinned: FxHashSet<Op>,
    /// Those whose blocks must stay too.
    holders: FxHashSet<Op>,
    /// Whether a new symbol has the name of one that was not sent.
    pub has_clash: bool,
}

impl<'a> Merge<'a> {
    pub fn new(ir: &Ir, selection: &'a Selection, origins: &'a Origins, root: Op) -> Self {
        let mut holders: FxHashSet<Op> = root.ancestors(ir).collect();
        let is_sent = |op| !selection.leaves_out(ir, op);
        for op in selection.top.walk_pruned(ir, is_sent).filter(|&op| !is_sent(op)) {
            op.ancestors(ir).all(|ancestor| holders.insert(ancestor));
        }
        let pinned = holders.iter().copied().chain([root]).collect();
        let survivors = FxHashMap::default();
        Self { selection, origins, survivors, pinned, holders, has_clash: false }
    }

    /// On failure or a clash the IR is half merged, and must be rolled back.
    pub fn run(&mut self, rw: &mut Rewriter, new_top: Op) -> Outcome {
        self.merge_op(rw, self.selection.top, new_top)
    }

    /// What stands in the payload for an item of the answer.
    pub fn survivor(&self, item: Item) -> Item {
        self.survivors.get(&item).copied().unwrap_or(item)
    }

    /// Makes `old` like `new`, which is left with nothing of value.
    fn merge_op(&mut self, rw: &mut Rewriter, old: Op, new: Op) -> Outcome {
        let shape = |op: Op| (op.result_types(rw), op.regions(rw).len(), op.successors(rw).len());
        if shape(old) != shape(new) {
            return Err(lost(rw, old));
        }
        self.survivors.insert(Item::Op(new), Item::Op(old));
        self.keep_values(rw, old.results(rw).to_vec(), new.results(rw).to_vec());
        rw.set_op_location(old, new.location(rw));
        let operands = new.operands(rw).to_vec();
        rw.set_operands(old, &operands);
        for (name, _) in old.attrs(rw) {
            if new.attr(rw, &name).is_none() {
                rw.remove_attr(old, name);
            }
        }
        for (name, value) in new.attrs(rw) {
            rw.set_attr(old, name, value);
        }

        let holds_survivors = self.holders.contains(&old) || old.has_trait(rw, Trait::SymbolTable);
        for (old_region, new_region) in old.regions(rw).zip(new.regions(rw)) {
            let signatures = |region: Region| {
                region.blocks(rw).map(|block| block.argument_types(rw)).collect::<Vec<_>>()
            };
            if holds_survivors && signatures(old_region) == signatures(new_region) {
                with_stack(|| self.merge_region(rw, old_region, new_region))?;
                continue;
            }
            let must_stay =
                |op: &Op| self.pinned.contains(op) || self.selection.leaves_out(rw, *op);
            if let Some(op) = old_region.ops(rw).find(must_stay) {
                return Err(lost(rw, op));
            }
            while let Some(block) = old_region.last_block(rw) {
                rw.erase_block(block);
            }
            rw.move_blocks(new_region, old_region);
        }
        Ok(())
    }

    /// Keeps the blocks of `old`, which match those of `new` one by one.
    fn merge_region(&mut self, rw: &mut Rewriter, old: Region, new: Region) -> Outcome {
        let pairs: IndexMap<Block, Block> = new.blocks(rw).zip(old.blocks(rw)).collect();
        for (&new_block, &old_block) in &pairs {
            if let Some(branch) = new_block.last_op(rw) {
                for index in 0..branch.successors(rw).len() {
                    let target = pairs[&branch.successors(rw)[index]];
                    rw.set_successor(branch, index, target);
                }
            }
            self.merge_block(rw, old_block, new_block)?;
        }
        Ok(())
    }

    fn keep_values(&mut self, rw: &mut Rewriter, old: Vec<Value>, new: Vec<Value>) {
        for (old, new) in old.into_iter().zip(new) {
            rw.replace_all_uses(new, old);
            self.survivors.insert(Item::Value(new), Item::Value(old));
        }
    }

    fn merge_block(&mut self, rw: &mut Rewriter, old: Block, new: Block) -> Outcome {
        self.keep_values(rw, old.arguments(rw).to_vec(), new.arguments(rw).to_vec());
        // What was not sent stays where it is, and the rest is arranged around it.
        let mut fixed = Vec::new();
        let mut fixed_before = FxHashMap::default();
        for op in old.ops(rw) {
            if self.selection.leaves_out(rw, op) {
                fixed.push(op);
            } else {
                fixed_before.insert(op, fixed.len());
            }
        }
        let omitted = fixed.iter().filter(|&&op| !is_script(rw, op));
        let taken: FxHashSet<_> = omitted.filter_map(|op| op.symbol_name(rw)).collect();
        let old_ops: Vec<Op> = old.ops(rw).filter(|op| fixed_before.contains_key(op)).collect();
        let symbols: FxHashMap<_, Op> =
            old_ops.iter().filter_map(|&op| Some((op.symbol_name(rw)?, op))).collect();
        let mut staying = FxHashSet::default();
        let mut passed = 0;
        for new_op in new.ops(rw).collect::<Vec<_>>() {
            let origin = self.origins.old_op(new_op).filter(|op| fixed_before.contains_key(op));
            // A function that has been lowered to another kind keeps its place too.
            let namesake = new_op.symbol_name(rw).and_then(|name| symbols.get(&name).copied());
            passed = origin.or(namesake).map_or(passed, |op| passed.max(fixed_before[&op]));
            self.has_clash |= new_op.symbol_name(rw).is_some_and(|name| taken.contains(&name));
            let placed = match origin {
                Some(origin) if is_anchor(rw, origin) || self.pinned.contains(&origin) => {
                    self.merge_op(rw, origin, new_op)?;
                    staying.insert(origin);
                    origin
                }
                _ => new_op,
            };
            let next_fixed = fixed.get(passed);
            rw.move_op(
                placed,
                next_fixed.map_or(InsertPoint::End(old), |&op| InsertPoint::Before(op)),
            );
        }
        for op in old_ops.into_iter().filter(|op| !staying.contains(op)) {
            if self.pinned.contains(&op) {
                return Err(lost(rw, op));
            }
            rw.erase_op(op);
        }
        Ok(())
    }
}

fn lost(ir: &Ir, op: Op) -> Failure {
    definite!("mlir-opt replaced an op that the running script depends on").with_note(
        op.location(ir),
        format_args!("'{}' is or holds the payload root or the script", op.name(ir)),
    )
}
