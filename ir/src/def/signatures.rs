//! Remembers which signatures have passed their op's table. A module has many ops but few signatures.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::OpName;
use crate::{Dictionary, Ir, Op, Type};

const MOST_VALUES: usize = 8;
const SLOTS: usize = 256;
/// Checking a few ops outright is cheaper than setting up the slots.
const WARM_UP: usize = 64;

/// All that the rules of an op's table look at.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) struct Signature {
    name: OpName,
    properties: Dictionary,
    /// Of operands, regions and successors.
    counts: [u32; 3],
    /// Of the operands, then of the results.
    types: [Option<Type>; MOST_VALUES],
}

impl Signature {
    /// `None` for an op with very many values.
    #[inline]
    pub fn of(ir: &Ir, op: Op) -> Option<Signature> {
        let (data, mut types) = (ir.op(op), [None; MOST_VALUES]);
        let (operands, results) = types.split_at_mut_checked(data.operands.len as usize)?;
        let results = results.get_mut(..data.results.len as usize)?;
        for (ty, operand) in operands.iter_mut().zip(op.operands(ir)) {
            *ty = Some(operand.ty(ir));
        }
        for (ty, result) in results.iter_mut().zip(&ir.values[data.results.range()]) {
            *ty = Some(result.ty);
        }
        let counts = [data.operands.len, data.regions.len, data.successors.len];
        Some(Signature { name: data.name, properties: data.properties, counts, types })
    }

    #[inline]
    fn slot(&self) -> usize {
        FxBuildHasher.hash_one((self.name, self.properties, self.types[0], self.types[1])) as usize
            % SLOTS
    }
}

/// The latest valid signature for each hash.
#[derive(Default)]
pub(crate) struct ValidSignatures {
    slots: Vec<Option<Signature>>,
    offered: usize,
}

impl ValidSignatures {
    #[inline]
    pub(super) fn contains(&self, signature: &Signature) -> bool {
        self.slots.get(signature.slot()).is_some_and(|known| known.as_ref() == Some(signature))
    }

    pub(super) fn insert(&mut self, signature: Signature) {
        self.offered += 1;
        if self.offered > WARM_UP {
            self.slots.resize(SLOTS, None);
            self.slots[signature.slot()] = Some(signature);
        }
    }
}
