//! Merging blocks that do the same, and dropping arguments that never vary.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::edges::{Edge, Edges, edit_values, incoming, known_incoming, stop_passing};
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
        let groups: Vec<Vec<Block>> = groups.into_values().filter(|it| it.len() > 1).collect();
        let edges = incoming(rw, groups.iter().flatten().copied());
        let plan = |blocks| Merge::plan(rw, blocks, &edges);
        let merges: Vec<Merge> = groups.into_iter().filter_map(plan).collect();
        merge_all(rw, &merges, edges);
        candidates.extend(merges.iter().flat_map(|merge| merge.blocks[0].predecessors(rw)));
        changed |= !merges.is_empty();
        candidates.sort_unstable();
        candidates.dedup();
    }
    changed
}

/// Blocks of one shape, of which the first is kept. Operands in which they differ become its arguments.
struct Merge {
    blocks: Vec<Block>,
    /// The value of such an operand in each block, and where the first block has it.
    differences: IndexMap<Vec<Value>, Vec<(Op, usize)>, FxBuildHasher>,
}

impl Merge {
    fn plan(ir: &Ir, blocks: Vec<Block>, edges: &Edges) -> Option<Self> {
        let leader = blocks[0];
        let operands: Vec<Vec<Value>> = blocks
            .iter()
            .map(|block| block.ops(ir).flat_map(|op| op.operands(ir)).copied().collect())
            .collect();
        let slots =
            leader.ops(ir).flat_map(|op| (0..op.operands(ir).len()).map(move |index| (op, index)));
        let mut differences: IndexMap<Vec<Value>, Vec<(Op, usize)>, FxBuildHasher> =
            IndexMap::default();
        for (position, slot) in slots.enumerate() {
            let column: Vec<Value> = operands.iter().map(|values| values[position]).collect();
            if column[0].block(ir) != Some(leader) && column.iter().any(|&it| it != column[0]) {
                differences.entry(column).or_default().push(slot);
            }
        }
        // A branch cannot pass on its own result.
        let is_from_branch =
            |value: &Value| value.defining_op(ir).is_some_and(|op| !op.successors(ir).is_empty());
        let members: FxHashSet<&Block> = blocks.iter().collect();
        let can_pass_values = !leader.successors(ir).iter().any(|it| members.contains(it))
            && !differences.keys().flatten().any(is_from_branch)
            && blocks.iter().flat_map(|block| &edges[block]).all(Edge::is_known);
        (differences.is_empty() || can_pass_values).then_some(Self { blocks, differences })
    }
}

/// Does all merges at once, so that a branch to many of their blocks is rewritten only once.
fn merge_all(rw: &mut Rewriter, merges: &[Merge], mut edges: Edges) {
    let mut passed: FxHashMap<Block, Vec<Value>> = FxHashMap::default();
    for Merge { blocks, differences } in merges {
        for (column, slots) in differences {
            let argument = rw.add_argument(blocks[0], column[0].ty(rw));
            slots.iter().for_each(|&(op, index)| rw.set_operand(op, index, argument));
            for (&block, &value) in blocks.iter().zip(column) {
                passed.entry(block).or_default().push(value);
            }
        }
    }
    let mut redirected = Vec::new();
    for Merge { blocks, .. } in merges {
        let ways_in = blocks[1..].iter().flat_map(|block| &edges[block]);
        redirected.extend(ways_in.map(|edge| (edge.branch, edge.successor, blocks[0])));
    }
    edges.retain(|block, _| passed.contains_key(block));
    edit_values(rw, &edges, |target, values| values.extend(&passed[&target]));
    for (branch, successor, leader) in redirected {
        rw.set_successor(branch, successor, leader);
    }
    merges.iter().flat_map(|merge| &merge.blocks[1..]).for_each(|&block| rw.erase_block(block));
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
    let arguments = stop_passing(rw, all_edges, |argument| redundant.contains(argument));
    arguments.iter().for_each(|&(block, index)| rw.erase_argument(block, index));
    !arguments.is_empty()
}
