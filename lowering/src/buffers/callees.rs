//! What a call may do to the buffers that its caller has.
//!
//! A function without a body is taken to follow the convention: it neither frees nor keeps its arguments.

use rustc_hash::{FxHashMap, FxHashSet};
use transform_dialects::bufferization;
use transform_ir::prelude::*;

use super::flow::{self, Provenance};
use crate::calls::callee;

/// Finds the calls that lead, directly or not, to an op of one kind.
pub(super) struct CallsTo {
    is_wanted: fn(&Ir, Op) -> bool,
    answers: FxHashMap<Op, bool>,
}

fn has_older_buffer(ir: &Ir, buffers: &[Value]) -> bool {
    buffers.iter().any(|&buffer| !Provenance::of(ir, buffer).is_fresh())
}

impl CallsTo {
    /// The calls that may free a buffer of the caller, or put it into memory.
    pub(super) fn free_or_keep() -> Self {
        Self::new(|ir, op| {
            let freed = match op.cast::<bufferization::Dealloc>(ir) {
                Some(op) => op.memrefs(ir).to_vec(),
                None => flow::affected(ir, op, Effect::Free),
            };
            has_older_buffer(ir, &freed) || flow::stores_a_buffer(ir, op)
        })
    }

    /// The calls that may write to a buffer of the caller, or to a global.
    pub(super) fn write() -> Self {
        Self::new(|ir, op| has_older_buffer(ir, &flow::affected(ir, op, Effect::Write)))
    }

    fn new(is_wanted: fn(&Ir, Op) -> bool) -> Self {
        Self { is_wanted, answers: FxHashMap::default() }
    }

    /// Whether `op` is such a call.
    pub(super) fn includes(&mut self, ir: &Ir, op: Op) -> bool {
        let Some(called) = callee(ir, op) else { return false };
        let mut seen = FxHashSet::from_iter([called]);
        let mut pending = vec![called];
        while let Some(function) = pending.pop() {
            let known = self.answers.get(&function).copied();
            if known.unwrap_or_else(|| function.walk(ir).any(|it| (self.is_wanted)(ir, it))) {
                self.answers.insert(called, true);
                return true;
            }
            if known.is_none() {
                let callees = function.walk(ir).filter_map(|it| callee(ir, it));
                pending.extend(callees.filter(|&it| seen.insert(it)));
            }
        }
        self.answers.extend(seen.into_iter().map(|function| (function, false)));
        false
    }
}
