//! Puts the payload that came back in the place of the one that was sent.
//!
//! Most ops are simply exchanged. Some must stay the same op, and take on the contents of their
//! counterpart: the payload root, the ops around it and around the script, and functions and the
//! like, which a pass pipeline may be about to visit.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::limits::with_stack;
use transform_ir::{Block, InsertPoint, Ir, Op, Region, Rewriter, Trait, Value};

use super::markers::{Markers, Origin};
use super::writer::is_script;
use crate::{Failure, Item, Outcome, definite};

pub(super) struct Merge {
    /// The old op that stays for each new one that does not, and likewise for values.
    survivors: FxHashMap<Item, Item>,
    /// The old op whose marker each new op has.
    origins: FxHashMap<Op, Op>,
    /// The old ops that must stay.
    pinned: FxHashSet<Op>,
    /// Those whose blocks must stay too.
    holders: FxHashSet<Op>,
}

impl Merge {
    /// On failure the IR is half merged, and must be rolled back.
    pub fn run(
        rw: &mut Rewriter,
        markers: &Markers,
        old_top: Op,
        new_top: Op,
        root: Op,
    ) -> Outcome<Self> {
        let mut holders: FxHashSet<Op> = root.ancestors(rw).collect();
        for op in old_top.walk_pruned(rw, |op| !is_script(rw, op)).filter(|&op| is_script(rw, op)) {
            op.ancestors(rw).all(|ancestor| holders.insert(ancestor));
        }
        let pinned = holders.iter().copied().chain([root]).collect();
        let origins = restore_locations(rw, markers, new_top);
        let mut merge = Self { survivors: FxHashMap::default(), origins, pinned, holders };
        merge.merge_op(rw, old_top, new_top)?;
        Ok(merge)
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
            let must_stay = |op: &Op| self.pinned.contains(op) || is_script(rw, *op);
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
        // The script cannot move, so the payload is arranged around it.
        let mut scripts = Vec::new();
        let mut scripts_before = FxHashMap::default();
        for op in old.ops(rw) {
            if is_script(rw, op) {
                scripts.push(op);
            } else {
                scripts_before.insert(op, scripts.len());
            }
        }
        let old_ops: Vec<Op> = old.ops(rw).filter(|op| scripts_before.contains_key(op)).collect();
        let mut staying = FxHashSet::default();
        let mut passed = 0;
        for new_op in new.ops(rw).collect::<Vec<_>>() {
            let origin =
                self.origins.get(&new_op).copied().filter(|op| scripts_before.contains_key(op));
            passed = origin.map_or(passed, |origin| passed.max(scripts_before[&origin]));
            let placed = match origin {
                Some(origin) if self.stays_for(rw, origin, new_op) && staying.insert(origin) => {
                    self.merge_op(rw, origin, new_op)?;
                    origin
                }
                _ => new_op,
            };
            rw.move_op(
                placed,
                scripts.get(passed).map_or(InsertPoint::End(old), |&op| InsertPoint::Before(op)),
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

    fn stays_for(&self, ir: &Ir, old: Op, new: Op) -> bool {
        let is_anchor = old.has_trait(ir, Trait::IsolatedFromAbove) && old.results(ir).is_empty();
        old.name(ir) == new.name(ir) && (is_anchor || self.pinned.contains(&old))
    }
}

fn lost(ir: &Ir, op: Op) -> Failure {
    definite!("mlir-opt replaced an op that the running script depends on").with_note(
        op.location(ir),
        format_args!("'{}' is or holds the payload root or the script", op.name(ir)),
    )
}

/// Exchanges the markers for real locations, and returns the ops that they stood for.
fn restore_locations(rw: &mut Rewriter, markers: &Markers, top: Op) -> FxHashMap<Op, Op> {
    let mut origins = FxHashMap::default();
    for op in top.walk(rw).collect::<Vec<_>>() {
        let location = op.location(rw);
        if let Some(Origin::Op(origin)) = markers.origin(location) {
            origins.insert(op, origin);
        }
        rw.set_op_location(op, markers.restore(location));
        let blocks = op.regions(rw).flat_map(|region| region.blocks(rw));
        for argument in blocks.flat_map(|block| block.arguments(rw)).copied().collect::<Vec<_>>() {
            let location = markers.restore(argument.location(rw));
            rw.set_argument_location(argument, location);
        }
    }
    origins
}
