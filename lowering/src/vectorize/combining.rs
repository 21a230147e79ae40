//! How the body of a structured op accumulates, in the terms of the vector ops.

use transform_dialects::arith;
use transform_dialects::linalg::{Structured, classify};
use transform_dialects::vector::CombiningKind;
use transform_dialects::vector::types::{dims, vector_or_scalar};
use transform_ir::prelude::*;

/// The kind of vector reduction that repeats the scalar op `combiner`.
fn kind_of(ir: &Ir, combiner: Op) -> Option<CombiningKind> {
    let kinds = [
        (arith::AddI::op_name(), CombiningKind::Add),
        (arith::AddF::op_name(), CombiningKind::Add),
        (arith::MulI::op_name(), CombiningKind::Mul),
        (arith::MulF::op_name(), CombiningKind::Mul),
        (arith::AndI::op_name(), CombiningKind::And),
        (arith::OrI::op_name(), CombiningKind::Or),
        (arith::XOrI::op_name(), CombiningKind::Xor),
        (arith::MaxSI::op_name(), CombiningKind::Maxsi),
        (arith::MaxUI::op_name(), CombiningKind::Maxui),
        (arith::MinSI::op_name(), CombiningKind::Minsi),
        (arith::MinUI::op_name(), CombiningKind::Minui),
        (arith::MaximumF::op_name(), CombiningKind::Maximumf),
        (arith::MinimumF::op_name(), CombiningKind::Minimumf),
        (arith::MaxNumF::op_name(), CombiningKind::Maxnumf),
        (arith::MinNumF::op_name(), CombiningKind::Minnumf),
    ];
    kinds.into_iter().find(|&(name, _)| name == combiner.name(ir)).map(|(_, kind)| kind)
}

/// An init that the body updates as `init = combiner(init, term)`.
#[derive(Clone, Copy)]
pub(super) struct Accumulation {
    pub combiner: Op,
    pub kind: CombiningKind,
    /// The body's argument for the init.
    pub running: Value,
    pub term: Value,
}

impl Accumulation {
    /// How `op` accumulates into its init number `number`.
    pub fn of(ir: &Ir, op: &Structured, number: usize) -> Result<Self, Refusal> {
        let unordered = || {
            refusal!("output #{number} is not combined by one associative and commutative arith op")
        };
        let combiner = classify::combiner(ir, op, number).ok_or_else(unordered)?;
        let kind = kind_of(ir, combiner).ok_or_else(unordered)?;
        let running = op.body(ir).argument(ir, op.num_inputs() + number);
        let term = combiner.operand(ir, usize::from(combiner.operand(ir, 0) == running));
        Ok(Self { combiner, kind, running, term })
    }

    /// Combines two vectors. The op's overflow flags are left out, as the order is another.
    pub fn combine(self, rw: &mut Rewriter, term: Value, running: Value) -> Value {
        let ty = running.ty(rw);
        let new = rw.create_like(self.combiner, &[term, running], &[ty]);
        if let Some(wrapping) = new.cast::<arith::WrappingOp>(rw) {
            wrapping.set_overflow_flags(rw, arith::OverflowFlags::NONE);
        }
        new.result(rw, 0)
    }
}

/// The elementwise ops, first to last, that take one input of a body to a term or a factor.
#[derive(Clone, Default)]
pub(super) struct Conversion(Vec<Op>);

impl Conversion {
    /// The ops between `input` and `value`, if each has just the one before it as its operand.
    fn between(ir: &Ir, input: Value, mut value: Value) -> Option<Self> {
        let mut ops = Vec::new();
        while value != input {
            let op = value.defining_op(ir).filter(|op| op.block(ir) == input.block(ir))?;
            let &[operand] = op.operands(ir) else { return None };
            if !op.has_trait(ir, Trait::Elementwise) || !op.is_pure(ir) || op.results(ir).len() != 1
            {
                return None;
            }
            ops.push(op);
            value = operand;
        }
        ops.reverse();
        Some(Self(ops))
    }

    /// Whether a `vector.contract` does this to a narrow factor by itself.
    pub fn is_implied(&self, ir: &Ir) -> bool {
        self.0.iter().all(|op| op.is::<arith::ExtSI>(ir) || op.is::<arith::ExtF>(ir))
    }

    /// Applies the ops to a vector or a scalar.
    pub fn apply(&self, rw: &mut Rewriter, value: Value) -> Value {
        self.0.iter().fold(value, |value, &op| {
            let ty = vector_or_scalar(&dims(value.ty(rw)), op.result(rw, 0).ty(rw));
            rw.create_like(op, &[value], &[ty]).result(rw, 0)
        })
    }
}

/// A body with two inputs that accumulates their product, or the first alone as a pooling does.
pub(super) struct Formula {
    pub accumulation: Accumulation,
    pub lhs: Conversion,
    /// The multiplication, and what the second input goes through before it.
    pub product: Option<(Op, Conversion)>,
}

impl Formula {
    pub fn of(ir: &Ir, op: &Structured) -> Result<Self, Refusal> {
        let &[first, second, _] = op.body(ir).arguments(ir) else {
            return Err("the op does not have two inputs and one output".into());
        };
        require!(op.num_inputs() == 2, "the op does not have two inputs and one output");
        let only_computes = op.body(ir).ops(ir).all(|step| step.is_memory_effect_free(ir));
        require!(only_computes, "the body touches memory");
        let accumulation = Accumulation::of(ir, op, 0)?;
        if let Some(lhs) = Conversion::between(ir, first, accumulation.term) {
            return Ok(Self { accumulation, lhs, product: None });
        }
        let product = accumulation.term.defining_op(ir).filter(|&op| is_product(ir, op));
        let product =
            product.ok_or("the body accumulates neither a product nor its first input")?;
        let factors = |[lhs, rhs]: [usize; 2]| {
            let lhs = Conversion::between(ir, first, product.operand(ir, lhs))?;
            Some((lhs, Conversion::between(ir, second, product.operand(ir, rhs))?))
        };
        let (lhs, rhs) = factors([0, 1])
            .or_else(|| factors([1, 0]))
            .ok_or("the body does not multiply its two inputs")?;
        Ok(Self { accumulation, lhs, product: Some((product, rhs)) })
    }
}

fn is_product(ir: &Ir, op: Op) -> bool {
    match kind_of(ir, op) {
        Some(CombiningKind::Mul) => true,
        Some(CombiningKind::And) => op.result(ir, 0).ty(ir) == Type::i1(),
        _ => false,
    }
}
