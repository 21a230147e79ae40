//! A bitcast to or from an odd width, done on the wider lanes before or after it.
//!
//! Each lane of the result is made of runs of bits from a few lanes of the source. Round `n` fetches
//! run `n` of every lane at once, with a shuffle, a mask and two shifts.

use transform_dialects::arith;
use transform_dialects::vector::BitCast;
use transform_dialects::vector::types::{dims, vector_of};
use transform_ir::prelude::*;

use super::{RewriteNarrowTypes, check_whole_bytes, width};
use crate::vector::parts::{check_unrollable, listed, shuffle, splat};

/// The widest lanes whose masks are computed.
const MAX_WIDTH: i64 = 64;

/// Some bits of one lane of the source, and where they go in a lane of the result.
#[derive(Clone, Copy, Default)]
struct Run {
    lane: i64,
    first: i64,
    length: i64,
    target: i64,
}

impl Run {
    /// Run number `round` of lane `lane` of the result. It is empty if the lane has fewer.
    fn of(lane: i64, round: i64, from: i64, to: i64) -> Self {
        let start = lane * to;
        let source_lane = start / from + round;
        let first = start.max(source_lane * from);
        let length = (start + to).min((source_lane + 1) * from) - first;
        match length > 0 {
            true => Self { lane: source_lane, first: first % from, length, target: first - start },
            false => Self::default(),
        }
    }

    fn mask(self) -> i64 {
        (((1_u128 << self.length) - 1) << self.first) as i64
    }
}

fn check_rows(rw: &Rewriter, cast: BitCast, carrier: Type) -> Matched {
    let types = [cast.source(rw).ty(rw), cast.result(rw).ty(rw), carrier];
    for ty in types {
        require!(ty.rank() == Some(1), "the rank is not 1");
        require!(ty.element_type().is_signless_integer(), "the elements are no signless integers");
        require!(width(ty) <= MAX_WIDTH, "the elements have over {MAX_WIDTH} bits");
        check_unrollable(rw, &dims(ty), 1)?;
    }
    Ok(())
}

/// `vector` with `bits` bits in each lane, of which any new ones are clear.
fn resized(rw: &mut Rewriter, vector: Value, bits: i64) -> Value {
    let old = vector.ty(rw);
    let ty = old.with_element_type(Type::integer(bits as u32));
    match bits.cmp(&width(old)) {
        std::cmp::Ordering::Less => arith::TruncI::create(rw, vector, ty).result(rw),
        std::cmp::Ordering::Equal => vector,
        std::cmp::Ordering::Greater => arith::ExtUI::create(rw, vector, ty).result(rw),
    }
}

/// The lanes of the result of `cast`, each in the low bits of a wider one. The low bits of each lane of
/// `carrier` are a lane of its source.
fn regroup(rw: &mut Rewriter, cast: BitCast, carrier: Value) -> Value {
    let from = width(cast.source(rw).ty(rw));
    let result = cast.result(rw).ty(rw);
    let to = width(result);
    let lanes = dims(result)[0].size;
    // A lane of the carrier has to have room for one of the result.
    let carrier = match width(carrier.ty(rw)) < to {
        true => resized(rw, carrier, (to + 7) / 8 * 8),
        false => carrier,
    };
    let ty = vector_of(&dims(result), carrier.ty(rw).element_type());

    let mut joined = None;
    for round in 0.. {
        let runs: Vec<Run> = (0..lanes).map(|lane| Run::of(lane, round, from, to)).collect();
        if runs.iter().all(|run| run.length == 0) {
            break;
        }
        let picked: Vec<i64> = runs.iter().map(|run| run.lane).collect();
        let bits = shuffle(rw, carrier, carrier, &picked);
        let masks = listed(rw, ty, runs.iter().map(|run| run.mask()));
        let bits = arith::AndI::create(rw, bits, masks).result(rw);
        let down = listed(rw, ty, runs.iter().map(|run| run.first));
        let bits = arith::ShRUI::create(rw, bits, down).result(rw);
        let up = listed(rw, ty, runs.iter().map(|run| run.target));
        let bits = arith::ShLI::create(rw, bits, up).result(rw);
        joined = Some(joined.map_or(bits, |low| arith::OrI::create(rw, low, bits).result(rw)));
    }
    joined.expect("each lane has a first run")
}

/// A bitcast of a truncation picks its bits from the lanes that were truncated.
#[pattern(set = RewriteNarrowTypes)]
fn cast_without_truncating(cast: BitCast, rw: &mut Rewriter) -> Matched {
    let truncation = cast.source(rw).defined_by::<arith::TruncI>(rw);
    let wide = truncation.ok_or("the source is no truncation")?.input(rw);
    let ty = cast.result(rw).ty(rw);
    check_whole_bytes(ty)?;
    check_rows(rw, cast, wide.ty(rw))?;
    let lanes = regroup(rw, cast, wide);
    let result = resized(rw, lanes, width(ty));
    rw.replace_op(cast, &[result]);
    Ok(())
}

/// An extension of a bitcast picks its bits from the lanes that were cast.
#[pattern(set = RewriteNarrowTypes, on(arith::ExtSI, arith::ExtUI))]
fn extend_without_casting(extension: Op, rw: &mut Rewriter) -> Matched {
    let narrow = extension.operand(rw, 0);
    let cast = narrow.defined_by::<BitCast>(rw).ok_or("the source is no bitcast")?;
    let ty = extension.result(rw, 0).ty(rw);
    check_whole_bytes(ty)?;
    check_rows(rw, cast, ty)?;
    let lanes = regroup(rw, cast, cast.source(rw));
    let mut result = resized(rw, lanes, width(ty));
    if extension.is::<arith::ExtSI>(rw) {
        // Up to the top and back, which copies the sign.
        let distance = splat(rw, ty, width(ty) - width(narrow.ty(rw)));
        result = arith::ShLI::create(rw, result, distance).result(rw);
        result = arith::ShRSI::create(rw, result, distance).result(rw);
    }
    rw.replace_op(extension, &[result]);
    Ok(())
}
