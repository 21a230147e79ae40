//! Merging blocks that do the same, and dropping arguments that never vary.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::edges::{Edge, edit_values, erase_arguments, incoming, known_incoming};
use crate::{Block, Dictionary, Ir, Op, OpName, Region, Rewriter, Type, Value};

/// All of a block but the values that it takes from outside. Blocks of one shape can be merged.
#[derive(PartialEq, Eq, Hash)]
struct Shape {
    arguments: Vec<Type>,
    ops: Vec<OpShape>,
    successors: Vec<Block>,
}

#[derive(PartialEq, Eq, Hash)]
struct OpShape {
    name: OpName,
    attributes: [Dictionary; 2],
    results: Vec<Type>,
    /// Each operand's type and, if the block defines it, its number there.
    operands: Vec<(Type, Option<usize>)>,
}

impl Shape {
    fn of(ir: &Ir, block: Block) -> Option<Shape> {
        if block.ops(ir).any(|op| op.regions(ir).any(|region| !region.is_empty(ir))) {
            return None;
        }
        let defined =
            block.arguments(ir).iter().copied().chain(block.ops(ir).flat_map(|op| op.results(ir)));
        let numbers: FxHashMap<Value, usize> = defined.zip(0..).collect();
        if numbers
            .keys()
            .flat_map(|value| value.users(ir))
            .any(|user| user.block(ir) != Some(block))
        {
            return None;
        }
        let op_shape = |op: Op| OpShape {
            name: op.name(ir),
            attributes: [op.properties(ir), op.discardable_attrs(ir)],
            results: op.result_types(ir),
            operands: op
                .operands(ir)
                .iter()
                .map(|value| (value.ty(ir), numbers.get(value).copied()))
                .collect(),
        };
        Some(Shape {
            arguments: block.argument_types(ir),
            ops: block.ops(ir).map(op_shape).collect(),
            successors: block.successors(ir).to_vec(),
        })
    }
}

pub(super) fn merge_identical_blocks(rw: &mut Rewriter, region: Region) -> bool {
    let mut changed = false;
    // A merge gives the predecessors a common successor, which may make them alike in turn.
    let mut candidates: Vec<Block> = region.blocks(rw).collect();
    while !candidates.is_empty() {
        let mut groups: IndexMap<Shape, Vec<Block>, FxBuildHasher> = IndexMap::default();
        for block in
            candidates.drain(..).filter(|block| !block.is_erased(rw) && !block.is_entry(rw))
        {
            if let Some(shape) = Shape::of(rw, block) {
                groups.entry(shape).or_default().push(block);
            }
        }
        for (shape, blocks) in groups.into_iter().filter(|(_, blocks)| blocks.len() > 1) {
            let is_current =
                blocks.iter().all(|&block| Shape::of(rw, block).as_ref() == Some(&shape));
            if is_current && merge(rw, &blocks).is_some() {
                candidates.extend(blocks[0].predecessors(rw));
                changed = true;
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
    }
    changed
}

/// Keeps the first of `blocks`. Operands in which they differ become its arguments.
fn merge(rw: &mut Rewriter, blocks: &[Block]) -> Option<()> {
    let leader = blocks[0];
    let operands: Vec<Vec<Value>> = blocks
        .iter()
        .map(|block| block.ops(rw).flat_map(|op| op.operands(rw)).copied().collect())
        .collect();
    let slots =
        leader.ops(rw).flat_map(|op| (0..op.operands(rw).len()).map(move |index| (op, index)));
    let mut differences: IndexMap<Vec<Value>, Vec<(Op, usize)>, FxBuildHasher> =
        IndexMap::default();
    for (position, slot) in slots.enumerate() {
        let column: Vec<Value> = operands.iter().map(|values| values[position]).collect();
        if column[0].block(rw) != Some(leader) && column.iter().any(|&value| value != column[0]) {
            differences.entry(column).or_default().push(slot);
        }
    }
    let edges = incoming(rw, blocks.iter().copied());
    if !differences.is_empty() {
        // A branch cannot pass on its own result.
        let is_from_branch =
            |value: &Value| value.defining_op(rw).is_some_and(|op| !op.successors(rw).is_empty());
        let branch_to_each_other =
            leader.successors(rw).iter().any(|successor| edges.contains_key(successor));
        if branch_to_each_other || differences.keys().flatten().any(is_from_branch) {
            return None;
        }
        if !edges.values().flatten().all(Edge::is_known) {
            return None;
        }
        edit_values(rw, &edges, |target, values| {
            let row = edges.get_index_of(&target);
            values.extend(differences.keys().filter_map(|column| Some(column[row?])));
        });
        for (column, slots) in differences {
            let argument = rw.add_argument(leader, column[0].ty(rw));
            slots.into_iter().for_each(|(op, index)| rw.set_operand(op, index, argument));
        }
    }
    for edge in edges.values().skip(1).flatten() {
        rw.set_successor(edge.branch, edge.successor, leader);
    }
    blocks[1..].iter().for_each(|&block| rw.erase_block(block));
    Some(())
}

pub(super) fn drop_redundant_arguments(rw: &mut Rewriter, region: Region) -> bool {
    let all_edges = known_incoming(rw, region.blocks(rw).skip(1));
    let mut redundant = FxHashSet::default();
    for (&block, edges) in all_edges.iter().filter(|(_, edges)| !edges.is_empty()) {
        for (index, argument) in block.arguments(rw).to_vec().into_iter().enumerate() {
            let value = edges[0].values(rw)[index];
            if value.block(rw) != Some(block)
                && edges.iter().all(|edge| edge.values(rw)[index] == value)
            {
                rw.replace_all_uses(argument, value);
                redundant.insert(argument);
            }
        }
    }
    erase_arguments(rw, all_edges, |argument| redundant.contains(argument))
}
