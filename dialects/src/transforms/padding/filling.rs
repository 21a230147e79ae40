//! Choosing padding values under which the iterations that padding adds change nothing.
//!
//! An added iteration lies beyond the old end of some loop. If that loop is a subscript of an output,
//! the iteration writes to padding, which is dropped. Otherwise it *leaks* into a real element, and has
//! to leave it as it is. In both cases it must not trap or have an effect.
//!
//! ```text
//! acc = max(acc, x[k])       x padded with 0 is wrong; the least number is right
//! acc = acc + exp(x[k])      no value that we try is right, so the body becomes
//!                            acc = k < n ? acc + exp(x[k]) : acc
//! ```
//!
//! A choice is tested by folding a scratch copy of the body on the padding values.

use transform_ir::prelude::*;

use crate::arith::{self, CmpIPredicate, FastMath, OverflowFlags};
use crate::interfaces::Combiner;
use crate::linalg::{self, Family, Structured};
use crate::transforms::assemble::{self, is_poison, is_subscript};
use crate::{scf, ub};

/// How many combinations of values are tried before the body is guarded.
const MAX_TRIES: usize = 64;

/// How to pad the operands of one op.
pub(crate) struct Filling {
    /// The padding value of each operand.
    pub(crate) values: Vec<Attr>,
    /// The loops whose added iterations the body has to [skip](guard).
    pub(crate) guarded: Vec<usize>,
}

/// The padding for an op whose `grown` loops get longer. It has the `wanted` values if those are
/// right; an operand that has none gets zero.
pub(crate) fn choose(
    rw: &mut Rewriter,
    op: &Structured,
    grown: &[usize],
    wanted: &[Attr],
) -> Filling {
    let value = |(position, operand): (usize, &Value)| {
        let zero = || assemble::zero_of(operand.ty(rw).element_type());
        wanted.get(position).copied().or_else(zero).unwrap_or_else(ub::poison)
    };
    let values: Vec<Attr> = op.operands(rw).iter().enumerate().map(value).collect();
    let harmful = harmful_loops(rw, op, grown, &values);
    if harmful.is_empty() {
        return Filling { values, guarded: harmful };
    }
    let mut others = alternatives(rw, op, &harmful, &values).into_iter();
    match others.find(|other| harmful_loops(rw, op, grown, other).is_empty()) {
        Some(values) => Filling { values, guarded: Vec::new() },
        None => Filling { values, guarded: harmful },
    }
}

/// Those of the `grown` loops whose added iterations might trap, or change a real element.
pub(crate) fn harmful_loops(
    rw: &mut Rewriter,
    op: &Structured,
    grown: &[usize],
    values: &[Attr],
) -> Vec<usize> {
    grown.iter().copied().filter(|&dim| !is_harmless(rw, op, dim, values)).collect()
}

/// Other values for the operands that the `harmful` loops read beyond their end.
fn alternatives(ir: &Ir, op: &Structured, harmful: &[usize], values: &[Attr]) -> Vec<Vec<Attr>> {
    let neutral = |step: Op| step.interface::<dyn Combiner>(ir)?.neutral_element(ir);
    let neutrals: Vec<Attr> = op.body(ir).ops(ir).filter_map(neutral).collect();
    let mut choices = vec![values.to_vec()];
    for (position, &map) in op.indexing_maps().iter().enumerate() {
        if !op.reads_operand(ir, position) || !harmful.iter().any(|&dim| map.uses_dim(dim)) {
            continue;
        }
        let ty = op.operand(ir, position).ty(ir).element_type();
        let mut tried = vec![values[position]];
        let earlier = choices.clone();
        for candidate in neutrals.iter().copied().chain(assemble::zero_of(ty)).chain(one_of(ty)) {
            if candidate.ty() != Some(ty) || tried.contains(&candidate) {
                continue;
            }
            tried.push(candidate);
            for mut choice in earlier.iter().cloned() {
                choice[position] = candidate;
                choices.push(choice);
            }
        }
        choices.truncate(MAX_TRIES);
    }
    choices.split_off(1)
}

fn one_of(ty: Type) -> Option<Attr> {
    if ty.is_float() {
        return Some(Attr::float(ty, 1.0));
    }
    (ty.is_signless_integer() || ty.is_index()).then(|| Attr::integer(ty, 1))
}

/// Whether the iterations beyond the end of loop `dim` neither trap nor change a real element.
fn is_harmless(rw: &mut Rewriter, op: &Structured, dim: usize, values: &[Attr]) -> bool {
    let maps = op.indexing_maps();
    let is_padding = |position: usize| is_subscript(maps[position], dim);
    let leaking: Vec<usize> = (op.num_inputs()..maps.len()).filter(|&it| !is_padding(it)).collect();
    // The window of a convolution may reach the padding too.
    let reads_poison =
        |at: usize| maps[at].uses_dim(dim) && is_poison(values[at]) && op.reads_operand(rw, at);
    if !leaking.is_empty() && (0..maps.len()).any(reads_poison) {
        return false;
    }
    // An init that several iterations write to holds its padding value only in the first.
    let known = |position: usize| {
        let keeps_value = position < op.num_inputs() || maps[position].is_permutation();
        Some(values[position]).filter(|&it| is_padding(position) && keeps_value && !is_poison(it))
    };
    let known: Vec<Option<Attr>> = (0..maps.len()).map(known).collect();

    let is_zero = |position: usize| {
        let zero = assemble::zero_of(op.operand(rw, position).ty(rw).element_type());
        zero.is_some() && known[position] == zero
    };
    let sums_zeros = op.family() == Family::Contraction && (0..op.num_inputs()).all(is_zero);
    if sums_zeros || op.family() != Family::Other && leaking.is_empty() {
        return true;
    }
    let checkpoint = rw.checkpoint();
    let is_harmless = run_on_padding(rw, op, &known, &leaking);
    rw.rollback(checkpoint);
    is_harmless
}

/// Folds a copy of the body on the `known` arguments. Says whether each op is safe to run, and the
/// inits at the `leaking` positions keep their values.
fn run_on_padding(
    rw: &mut Rewriter,
    op: &Structured,
    known: &[Option<Attr>],
    leaking: &[usize],
) -> bool {
    let body = op.body(rw);
    let region = rw.create_region();
    let scratch = rw.append_block(region, &body.argument_types(rw));
    let mut mapping = Mapping::new();
    rw.at(InsertPoint::End(scratch), |rw| {
        for (position, value) in known.iter().enumerate() {
            let unknown = scratch.argument(rw, position);
            let argument = value.map_or(unknown, |it| assemble::element(rw, it, unknown.ty(rw)));
            mapping.map(body.argument(rw, position), argument);
        }
        for step in steps(rw, op) {
            if step.is::<linalg::Index>(rw) {
                let unknown = rw.add_argument(scratch, Type::index());
                mapping.map(step.result(rw, 0), unknown);
                continue;
            }
            let copy = rw.clone_op(step, &mut mapping);
            if !copy.is_pure(rw) || !leaking.is_empty() && may_break_promise(rw, copy) {
                return false;
            }
            if copy.constant(rw).is_none() && !copy.results(rw).is_empty() {
                let folded = rw.fold_new(copy);
                mapping.map_all(&step.results(rw).to_vec(), &folded);
            }
        }
        leaking.iter().all(|&position| {
            let yielded = mapping.get(op.yielded(rw)[position - op.num_inputs()]);
            without_neutral_steps(rw, yielded) == scratch.argument(rw, position)
        })
    })
}

/// The ops of the body but its terminator.
fn steps(ir: &Ir, op: &Structured) -> Vec<Op> {
    let mut steps: Vec<Op> = op.body(ir).ops(ir).collect();
    steps.pop();
    steps
}

/// Whether `op` has flags that make its result poison for extreme operands, and gets such a constant.
/// Folding ignores those flags.
fn may_break_promise(ir: &Ir, op: Op) -> bool {
    let has_flags = op.attrs(ir).any(|(_, attr)| {
        FastMath::from_attr(attr).is_some_and(|it| it.intersects(FastMath::NNAN | FastMath::NINF))
            || OverflowFlags::from_attr(attr).is_some_and(|it| it != OverflowFlags::default())
    });
    let is_extreme = |value: Attr| match value.as_f64() {
        Some(float) => !float.is_finite(),
        None => !matches!(value.as_i64(), Some(0 | 1)),
    };
    has_flags && op.operands(ir).iter().filter_map(|it| it.constant(ir)).any(is_extreme)
}

/// What `value` is before neutral elements are combined with it.
fn without_neutral_steps(ir: &Ir, value: Value) -> Value {
    let earlier = |value: &Value| {
        let op = value.defining_op(ir)?;
        let neutral = op.interface::<dyn Combiner>(ir)?.neutral_element(ir)?;
        // As numbers, the two float zeros are equal.
        let is_neutral = |operand: Value| {
            operand.constant(ir).is_some_and(|it| {
                it == neutral || it.as_f64().is_some() && it.as_f64() == neutral.as_f64()
            })
        };
        match *op.operands(ir) {
            [kept, other] | [other, kept] if is_neutral(other) => Some(kept),
            _ => None,
        }
    };
    std::iter::successors(Some(value), earlier).last().unwrap_or(value)
}

/// Makes the body of `op` leave the inits as they are once one of the given loops has reached the
/// value that comes with it. Returns the op, which is now a `linalg.generic` if there are `ends`.
pub(crate) fn guard(rw: &mut Rewriter, op: Structured, ends: &[(usize, Value)]) -> Structured {
    if ends.is_empty() {
        return op;
    }
    let generic = linalg::generalize(rw, &op);
    rw.set_insertion_point(InsertPoint::After(*generic));
    let op = assemble::view(rw, *generic);
    let body = op.body(rw);
    let terminator = body.last_op(rw).expect("a body ends in a yield");
    let mut work = steps(rw, &op);
    work.retain(|step| !step.is::<linalg::Index>(rw));
    let old = body.arguments(rw)[op.num_inputs()..].to_vec();
    let new = op.yielded(rw).to_vec();
    let chosen = rw.at(InsertPoint::Before(terminator), |rw| {
        let is_real = is_before_ends(rw, ends);
        if work.iter().all(|step| step.is_pure(rw)) {
            let select = |(&new, &old)| arith::Select::create(rw, is_real, new, old).result(rw);
            return new.iter().zip(&old).map(select).collect();
        }
        let types: Vec<Type> = new.iter().map(|value| value.ty(rw)).collect();
        let branch = scf::If::create(rw, is_real, &types, |_, _| new, |_, _| old);
        let end = branch.then_region(rw).ops(rw).last().expect("the block has a terminator");
        for step in work {
            rw.move_op(step, InsertPoint::Before(end));
        }
        branch.results(rw).to_vec()
    });
    rw.set_operands(terminator, &chosen);
    op
}

fn is_before_ends(rw: &mut Rewriter, ends: &[(usize, Value)]) -> Value {
    let mut all = None;
    for &(dim, end) in ends {
        let counter = linalg::Index::create(rw, dim as i64).counter(rw);
        let this = arith::CmpI::create(rw, CmpIPredicate::Slt, counter, end).result(rw);
        all = Some(all.map_or(this, |all| arith::AndI::create(rw, all, this).result(rw)));
    }
    all.expect("there is a loop to guard")
}

/// Computes the trip count of each of the `loops` of `op`, for [`guard`].
pub(crate) fn ends_of(rw: &mut Rewriter, op: &Structured, loops: &[usize]) -> Vec<(usize, Value)> {
    let extents = op.extents_where(rw, |dim| loops.contains(&dim));
    loops.iter().map(|&dim| (dim, arith::index_value(rw, extents[dim]))).collect()
}
