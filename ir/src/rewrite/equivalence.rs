//! Whether two ops compute the same.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};
use smallvec::SmallVec;

use crate::{Block, Ir, Op, Trait, Value};

/// Whether `left` and `right` are the same but for locations and the values that they define.
/// The operands of a [`Trait::Commutative`] op may come in any order.
pub fn are_equivalent(ir: &Ir, left: Op, right: Op) -> bool {
    let mut pairing = Pairing::default();
    if left.region_slice(ir).is_empty() {
        return have_same_header(ir, left, right) && pairing.have_same_inputs(ir, left, right);
    }
    let pairs = || left.walk(ir).zip(right.walk(ir));
    pairs().all(|(left, right)| {
        have_same_header(ir, left, right) && pairing.pair_definitions(ir, left, right)
    }) && pairs()
        .skip(1)
        .all(|(left, right)| left.block(ir).map(|block| pairing.blocks[&block]) == right.block(ir))
        && pairs().all(|(left, right)| pairing.have_same_inputs(ir, left, right))
}

/// A hash on which equivalent ops agree.
pub(super) fn hash(ir: &Ir, op: Op) -> u64 {
    let mut hasher = FxHasher::default();
    (op.name(ir), op.properties(ir), op.discardable_attrs(ir)).hash(&mut hasher);
    op.results(ir).for_each(|result| result.ty(ir).hash(&mut hasher));
    if op.has_trait(ir, Trait::Commutative) {
        hasher.write_u64(hash_in_any_order(op.operands(ir).iter().copied()));
    } else {
        op.operands(ir).hash(&mut hasher);
    }
    if !op.region_slice(ir).is_empty() {
        hash_bodies(ir, op, &mut hasher);
    }
    hasher.finish()
}

/// Without this, all `scf.if`s on one condition would collide, and so would the loop nests of a model's
/// layers, which differ only in what their innermost ops read.
fn hash_bodies(ir: &Ir, op: Op, hasher: &mut FxHasher) {
    let mut inner_owners = FxHashSet::default();
    for nested in op.walk(ir).skip(1) {
        (nested.name(ir), nested.properties(ir)).hash(hasher);
        let is_outside = |value: &Value| {
            let owner = value.block(ir).and_then(|block| block.parent_op(ir));
            owner.is_none_or(|owner| owner != op && !inner_owners.contains(&owner))
        };
        hasher.write_u64(hash_in_any_order(nested.operands(ir).iter().copied().filter(is_outside)));
        if !nested.region_slice(ir).is_empty() {
            inner_owners.insert(nested);
        }
    }
}

fn hash_in_any_order(values: impl Iterator<Item = Value>) -> u64 {
    // Squaring keeps `a + d` apart from `b + c` where the four are numbered in a row.
    let scramble = |value: Value| FxBuildHasher.hash_one(value).wrapping_pow(2);
    values.map(scramble).fold(0, u64::wrapping_add)
}

fn sorted(values: impl Iterator<Item = Value>) -> SmallVec<[Value; 4]> {
    let mut values: SmallVec<[Value; 4]> = values.collect();
    values.sort_unstable();
    values
}

fn have_same_header(ir: &Ir, left: Op, right: Op) -> bool {
    left.name(ir) == right.name(ir)
        && left.properties(ir) == right.properties(ir)
        && left.discardable_attrs(ir) == right.discardable_attrs(ir)
        && left.region_slice(ir).len() == right.region_slice(ir).len()
        && left
            .results(ir)
            .map(|result| result.ty(ir))
            .eq(right.results(ir).map(|result| result.ty(ir)))
}

/// What, on the right, corresponds to each value and block that is defined on the left.
#[derive(Default)]
struct Pairing {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Pairing {
    fn pair_definitions(&mut self, ir: &Ir, left: Op, right: Op) -> bool {
        self.values.extend(left.results(ir).zip(right.results(ir)));
        left.regions(ir).zip(right.regions(ir)).all(|(left, right)| {
            left.blocks(ir).count() == right.blocks(ir).count()
                && left.blocks(ir).zip(right.blocks(ir)).all(|(left, right)| {
                    self.blocks.insert(left, right);
                    self.values.extend(
                        left.arguments(ir).iter().copied().zip(right.arguments(ir).iter().copied()),
                    );
                    left.argument_types(ir) == right.argument_types(ir)
                        && left.ops(ir).count() == right.ops(ir).count()
                })
        })
    }

    fn have_same_inputs(&self, ir: &Ir, left: Op, right: Op) -> bool {
        let expected =
            || left.operands(ir).iter().map(|value| *self.values.get(value).unwrap_or(value));
        let found = || right.operands(ir).iter().copied();
        let successors =
            left.successors(ir).iter().map(|block| self.blocks.get(block).unwrap_or(block));
        (expected().eq(found())
            || left.has_trait(ir, Trait::Commutative) && sorted(expected()) == sorted(found()))
            && successors.eq(right.successors(ir))
    }
}
