//! Comparing a program with itself again and again while it is transformed.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::evaluation::{Comparison, EvaluationOptions, Meaning, Verdict};
use transform_ir::prelude::*;

use crate::Program;
use crate::program::symbols;

/// A program as it was, and what is known of the last version that it was compared with.
pub(crate) struct Recorded {
    program: Program,
    options: EvaluationOptions,
    /// For each function, the fingerprint that it last had and the verdict on that.
    verdicts: FxHashMap<String, (u64, Verdict)>,
}

impl Recorded {
    pub fn new(program: Program, options: &EvaluationOptions) -> Self {
        Self { program, options: options.clone(), verdicts: FxHashMap::default() }
    }
}

impl Meaning for Recorded {
    fn compare(&mut self, ir: &Ir, root: Op) -> Result<Comparison, Diagnostic> {
        let symbols = symbols(ir, root);
        let fingerprints = fingerprints(ir, &symbols);
        let known = |name: &str| {
            let (fingerprint, verdict) = self.verdicts.get(name)?;
            (fingerprints.get(name) == Some(fingerprint)).then_some(verdict)
        };
        let are_changed = symbols.iter().filter(|(name, _)| known(name).is_none());
        for &(_, symbol) in are_changed {
            verify(ir, symbol)?;
        }
        let changed = Program::of_functions(ir, root, &|name| known(name).is_none());
        let comparison =
            self.program
                .compare_unless_known(&changed, &self.options, &mut |name| known(name).cloned())?;
        let entry = |(name, verdict): &(String, Verdict)| {
            Some((name.clone(), (*fingerprints.get(name)?, verdict.clone())))
        };
        self.verdicts = comparison.functions.iter().filter_map(entry).collect();
        Ok(comparison)
    }
}

/// For each function, a number that changes if it does, or anything that it refers to.
fn fingerprints(ir: &Ir, symbols: &[(String, Op)]) -> FxHashMap<String, u64> {
    let own: FxHashMap<Op, (u64, Vec<Op>)> =
        symbols.iter().map(|&(_, op)| (op, summarize(ir, op))).collect();
    let total = |start: Op| {
        let (mut seen, mut pending, mut sum) = (FxHashSet::from_iter([start]), vec![start], 0_u64);
        while let Some(op) = pending.pop() {
            let Some((hash, references)) = own.get(&op) else { continue };
            sum = sum.wrapping_add(*hash);
            pending.extend(references.iter().filter(|&&other| seen.insert(other)));
        }
        sum
    };
    symbols.iter().map(|(name, op)| (name.clone(), total(*op))).collect()
}

/// A hash of all that is in `symbol`, and the symbols that it refers to.
fn summarize(ir: &Ir, symbol: Op) -> (u64, Vec<Op>) {
    let mut hasher = DefaultHasher::new();
    let mut references = Vec::new();
    for op in symbol.walk(ir) {
        let (properties, attributes) = (op.properties(ir), op.discardable_attrs(ir));
        (op.name(ir), op.block(ir), properties, attributes, op.operands(ir), op.successors(ir))
            .hash(&mut hasher);
        let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
        for value in op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir)).copied()) {
            (value, value.ty(ir)).hash(&mut hasher);
        }
        let paths =
            op.attrs(ir).map(|(_, attr)| attr).filter(|attr| attr.as_symbol_path().is_some());
        references.extend(paths.filter_map(|path| ir.resolve_symbol(op, path)));
    }
    (hasher.finish(), references)
}
