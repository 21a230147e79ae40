//! Settling at compile time which operands of a `bufferization.dealloc` are one allocation.
//!
//! ```text
//! %f = dealloc (%a, %b) if (%p, %q) retain (%a)      becomes      dealloc (%b) if (%q);  %f = %p
//! ```

use rustc_hash::FxHashMap;
use transform_dialects::arith;
use transform_dialects::bufferization::Dealloc;
use transform_ir::canonicalizations_of;
use transform_ir::prelude::*;

use crate::buffers::flow::Provenance;

/// Settles what can be known of each `bufferization.dealloc` without running the program.
#[pattern_set(includes(canonicalizations_of::<Dealloc>()))]
pub struct SimplifyDeallocations;

/// A buffer that the op frees if `condition` holds.
struct Candidate {
    buffer: Value,
    condition: Value,
    provenance: Provenance,
}

fn candidates(ir: &Ir, op: Dealloc) -> Vec<Candidate> {
    let pairs = op.memrefs(ir).iter().zip(op.conditions(ir));
    pairs
        .map(|(&buffer, &condition)| Candidate {
            buffer,
            condition,
            provenance: Provenance::of(ir, buffer),
        })
        .collect()
}

fn retained_provenances(ir: &Ir, op: Dealloc) -> Vec<Provenance> {
    op.retained(ir).iter().map(|&buffer| Provenance::of(ir, buffer)).collect()
}

/// Creates a `dealloc` of `candidates`, and returns its results.
fn create<'a>(
    rw: &mut Rewriter,
    candidates: impl IntoIterator<Item = &'a Candidate>,
    retained: &[Value],
) -> Vec<Value> {
    let (buffers, conditions): (Vec<_>, Vec<_>) =
        candidates.into_iter().map(|it| (it.buffer, it.condition)).unzip();
    Dealloc::create(rw, &buffers, &conditions, retained).results(rw).collect()
}

/// A buffer that is certain to be retained is never freed, and hands its condition to the results.
#[pattern(set = SimplifyDeallocations)]
fn drop_retained_candidates(op: Dealloc, rw: &mut Rewriter) -> Matched {
    let provenances = retained_provenances(rw, op);
    let mut others = Vec::new();
    let mut handed = Vec::new();
    for candidate in candidates(rw, op) {
        let answers: Option<Vec<bool>> =
            provenances.iter().map(|it| it.is_same_as(&candidate.provenance)).collect();
        match answers.filter(|answers| answers.contains(&true)) {
            Some(answers) => handed.push((candidate.condition, answers)),
            None => others.push(candidate),
        }
    }
    require!(!handed.is_empty(), "no buffer is certain to be retained");
    let retained = op.retained(rw).to_vec();
    let mut results = create(rw, &others, &retained);
    for (condition, answers) in handed {
        for (result, _) in results.iter_mut().zip(answers).filter(|(_, is_same)| *is_same) {
            *result = arith::OrI::create(rw, *result, condition).result(rw);
        }
    }
    rw.replace_op(op, &results);
    Ok(())
}

/// A buffer that is none of those to be freed need not be retained.
#[pattern(set = SimplifyDeallocations)]
fn drop_unrelated_retained(op: Dealloc, rw: &mut Rewriter) -> Matched {
    let candidates = candidates(rw, op);
    let may_be_freed =
        |it: &Provenance| candidates.iter().any(|own| own.provenance.is_same_as(it) != Some(false));
    let matters: Vec<bool> = retained_provenances(rw, op).iter().map(may_be_freed).collect();
    require!(matters.contains(&false), "each retained buffer may be one to free");
    let retained = op.retained(rw).iter().zip(&matters).filter(|(_, matters)| **matters);
    let retained: Vec<Value> = retained.map(|(&buffer, _)| buffer).collect();
    let never = arith::constant(rw, Attr::bool(false));
    let mut computed = create(rw, &candidates, &retained).into_iter();
    let result = |matters: bool| matters.then(|| computed.next()).flatten().unwrap_or(never);
    let results: Vec<Value> = matters.into_iter().map(result).collect();
    rw.replace_op(op, &results);
    Ok(())
}

/// A buffer that is none of the others is freed by an op of its own, which needs fewer comparisons.
#[pattern(set = SimplifyDeallocations)]
fn split_off_distinct(op: Dealloc, rw: &mut Rewriter) -> Matched {
    let candidates = candidates(rw, op);
    require!(candidates.len() > 1, "there is one buffer");
    // Counting the roots spares comparing each pair.
    let mut sharers: FxHashMap<Value, usize> = FxHashMap::default();
    candidates
        .iter()
        .flat_map(|it| it.provenance.roots())
        .for_each(|&root| *sharers.entry(root).or_default() += 1);
    let are_all_known = candidates.iter().all(|it| it.provenance.is_known());
    let num_older = candidates.iter().filter(|it| !it.provenance.is_fresh()).count();
    let is_distinct = |it: &&Candidate| {
        are_all_known
            && (it.provenance.is_fresh() || num_older == 1)
            && it.provenance.roots().iter().all(|root| sharers[root] == 1)
    };
    let (distinct, others): (Vec<_>, Vec<_>) = candidates.iter().partition(is_distinct);
    require!(!distinct.is_empty(), "each buffer may be another");
    let retained = op.retained(rw).to_vec();
    let parts: Vec<Vec<Value>> =
        distinct.into_iter().map(|it| create(rw, [it], &retained)).collect();
    let mut results = create(rw, others, &retained);
    for part in parts {
        for (result, more) in results.iter_mut().zip(part) {
            *result = arith::OrI::create(rw, *result, more).result(rw);
        }
    }
    rw.replace_op(op, &results);
    Ok(())
}

/// If each retained buffer is certain to be one whose condition is true, every result is true, and those buffers
/// matter no further.
#[pattern(set = SimplifyDeallocations)]
fn drop_always_retained(op: Dealloc, rw: &mut Rewriter) -> Matched {
    let provenances = retained_provenances(rw, op);
    let always = Attr::bool(true);
    let is = |candidate: &Candidate, retained: &Provenance| {
        candidate.condition.constant(rw) == Some(always)
            && candidate.provenance.is_same_as(retained) == Some(true)
    };
    let (settled, others): (Vec<_>, Vec<_>) = candidates(rw, op)
        .into_iter()
        .partition(|it| provenances.iter().any(|retained| is(it, retained)));
    let are_all_true = provenances.iter().all(|retained| settled.iter().any(|it| is(it, retained)));
    require!(!settled.is_empty() && are_all_true, "some result depends on the run");
    let retained = op.retained(rw).to_vec();
    create(rw, &others, &retained);
    let results = vec![settled[0].condition; retained.len()];
    rw.replace_op(op, &results);
    Ok(())
}
