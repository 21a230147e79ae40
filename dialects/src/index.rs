//! The `index` dialect: arithmetic on integers as wide as the target's pointers.
//!
//! A fold applies only if its result is right for both 32-bit and 64-bit targets.

use std::cmp::Ordering::{Equal, Greater, Less};

use transform_ir::prelude::*;

use crate::arith::CmpIPredicate;
use crate::arith::evaluate::{Binary, Element, uniform};
use crate::arith::int::Sign::{Signed, Unsigned};
use crate::arith::int::{Int, Rounding, Sign};
use crate::arith::interfaces::binary_formula;
use crate::arith::types::element_width;
use crate::interfaces::{Definition, Formula, ValueBounds};

/// A number of type `index`.
#[op(name = "index.constant", format = "attr-dict $value", traits(Pure, ConstantLike))]
pub struct Constant {
    /// The number.
    #[attr]
    value: Index64,
    #[result]
    result: Index,
}

/// `true` or `false`.
#[op(name = "index.bool.constant", format = "attr-dict $value", traits(Pure, ConstantLike))]
pub struct BoolConstant {
    /// Which of the two.
    #[attr]
    value: Bool,
    #[result]
    result: I1,
}

impl AsmNames for Constant {
    fn name_results(&self, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
        name(self.result(ir), &format!("idx{}", self.value(ir)));
    }
}

impl AsmNames for BoolConstant {
    fn name_results(&self, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
        name(self.result(ir), &self.value(ir).to_string());
    }
}

#[for_ops(Constant, BoolConstant)]
impl Fold for Self {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        self.value(rw).to_attr().into()
    }
}

fn materialize(rw: &mut Rewriter, value: Attr, ty: Type) -> Option<Value> {
    if ty == Type::i1() {
        Some(BoolConstant::create(rw, value.as_bool()?).result(rw))
    } else if ty.is_index() {
        Some(Constant::create(rw, value.as_i64()?).result(rw))
    } else {
        crate::arith::materialize(rw, value, ty)
    }
}

register_constant_materializer! { "index", materialize }

/// The number of bits in an `index`.
#[op(name = "index.sizeof", format = "attr-dict", traits(Pure))]
pub struct SizeOf {
    #[result]
    result: Index,
}

fn narrow(int: &Int) -> Int {
    int.resize(32, Signed)
}

/// An op on two indices.
#[op(format = "$lhs `,` $rhs attr-dict")]
#[members(
    /// Wrapping addition.
    Add(name = "index.add", traits(Pure, Commutative), identity = Some(0),
        value = |a, b| Some(a.with(a.signed() + b.signed()))),
    /// Wrapping subtraction.
    Sub(name = "index.sub", traits(Pure), identity = Some(0),
        value = |a, b| Some(a.with(a.signed() - b.signed()))),
    /// Wrapping multiplication.
    Mul(name = "index.mul", traits(Pure, Commutative), identity = Some(1),
        value = |a, b| Some(a.with(a.signed() * b.signed()))),
    /// Signed division, rounded toward zero.
    DivS(name = "index.divs", traits(NoMemoryEffect),
        value = |a, b| a.divide(b, Signed, Rounding::TowardZero)),
    /// Unsigned division, rounded down.
    DivU(name = "index.divu", traits(NoMemoryEffect),
        value = |a, b| a.divide(b, Unsigned, Rounding::Down)),
    /// Signed division, rounded up.
    CeilDivS(name = "index.ceildivs", traits(NoMemoryEffect),
        value = |a, b| a.divide(b, Signed, Rounding::Up)),
    /// Unsigned division, rounded up.
    CeilDivU(name = "index.ceildivu", traits(NoMemoryEffect),
        value = |a, b| a.divide(b, Unsigned, Rounding::Up)),
    /// Signed division, rounded down.
    FloorDivS(name = "index.floordivs", traits(NoMemoryEffect),
        value = |a, b| a.divide(b, Signed, Rounding::Down)),
    /// The remainder of `index.divs`.
    RemS(name = "index.rems", traits(NoMemoryEffect),
        value = |a, b| a.remainder(b, Signed)),
    /// The remainder of `index.divu`.
    RemU(name = "index.remu", traits(NoMemoryEffect),
        value = |a, b| a.remainder(b, Unsigned)),
    /// The greater of two signed indices.
    MaxS(name = "index.maxs", traits(Pure, Commutative),
        value = |a, b| Some(a.pick(b, Greater, Signed))),
    /// The greater of two unsigned indices.
    MaxU(name = "index.maxu", traits(Pure, Commutative),
        value = |a, b| Some(a.pick(b, Greater, Unsigned))),
    /// The lesser of two signed indices.
    MinS(name = "index.mins", traits(Pure, Commutative),
        value = |a, b| Some(a.pick(b, Less, Signed))),
    /// The lesser of two unsigned indices.
    MinU(name = "index.minu", traits(Pure, Commutative),
        value = |a, b| Some(a.pick(b, Less, Unsigned))),
    /// Shift to the left.
    Shl(name = "index.shl", traits(Pure),
        value = Int::shift_left),
    /// Shift to the right that copies the sign bit.
    ShrS(name = "index.shrs", traits(Pure),
        value = |a, b| a.shift_right(b, Signed)),
    /// Shift to the right that fills with zeros.
    ShrU(name = "index.shru", traits(Pure),
        value = |a, b| a.shift_right(b, Unsigned)),
    /// Bitwise and.
    And(name = "index.and", traits(Pure, Commutative),
        value = |a, b| Some(a.with(a.signed() & b.signed()))),
    /// Bitwise or.
    Or(name = "index.or", traits(Pure, Commutative),
        value = |a, b| Some(a.with(a.signed() | b.signed()))),
    /// Bitwise exclusive or.
    XOr(name = "index.xor", traits(Pure, Commutative),
        value = |a, b| Some(a.with(a.signed() ^ b.signed()))),
)]
pub struct BinaryOp {
    #[operand]
    lhs: Index,
    #[operand]
    rhs: Index,
    #[result]
    result: Index,
    /// The right operand that leaves the left one as it is.
    #[constant(default = None)]
    identity: Option<i64>,
    #[constant]
    value: fn(&Int, &Int) -> Option<Int>,
}

impl Fold for BinaryOp {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let op = Binary::new(rw, self.lhs(rw), self.rhs(rw), self.result(rw), constants);
        let rhs = constants[1].and_then(Attr::as_i64);
        if rhs.is_some() && rhs == *self.identity() {
            return op.lhs.into();
        }
        if rhs == Some(0) && self.is::<Mul>(rw) {
            return op.rhs.into();
        }
        let compute = self.value();
        op.evaluate(|lhs, rhs| {
            let wide = compute(lhs, rhs)?;
            (narrow(&wide) == compute(&narrow(lhs), &narrow(rhs))?).then_some(wide)
        })
        .into()
    }
}

/// `(x op a) op b` is `x op (a op b)`, for an associative op and constants `a` and `b`.
#[pattern(canonicalizes, on(Add, Mul, MaxS, MaxU, MinS, MinU, And, Or, XOr))]
fn merge_constants(op: BinaryOp, rw: &mut Rewriter) -> Matched {
    let inner = op.lhs(rw).defined_by::<BinaryOp>(rw).filter(|it| it.name(rw) == op.name(rw));
    let inner = inner.ok_or("no op of its own kind feeds it")?;
    let constants = [inner.rhs(rw), op.rhs(rw)];
    require!(
        constants.iter().all(|it| it.constant_int(rw).is_some()),
        "a right operand is no constant"
    );
    let merged = rw.create_like(op, &constants, &[Type::index()]);
    let merged = rw.fold_new(merged)[0];
    op.set_lhs(rw, inner.lhs(rw));
    op.set_rhs(rw, merged);
    Ok(())
}

/// The relation that `index.cmp` tests.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attr_enum(dialect = "index.cmp_predicate", bare)]
pub enum CmpPredicate {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// Signed `<`
    Slt,
    /// Signed `<=`
    Sle,
    /// Signed `>`
    Sgt,
    /// Signed `>=`
    Sge,
    /// Unsigned `<`
    Ult,
    /// Unsigned `<=`
    Ule,
    /// Unsigned `>`
    Ugt,
    /// Unsigned `>=`
    Uge,
}

/// Compares indices.
#[op(name = "index.cmp", format = "`` $pred `(` $lhs `,` $rhs `)` attr-dict", traits(Pure))]
pub struct Cmp {
    /// The relation to test.
    #[attr]
    pred: CmpPredicate,
    #[operand]
    lhs: Index,
    #[operand]
    rhs: Index,
    #[result]
    result: I1,
}

impl Fold for Cmp {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let op = Binary::new(rw, self.lhs(rw), self.rhs(rw), self.result(rw), constants);
        let Some(predicate) = CmpIPredicate::from_bits(self.pred(rw).bits()) else {
            return FoldResult::Unchanged;
        };
        if op.lhs == op.rhs {
            return Attr::bool(predicate.accepts(Equal)).into();
        }
        if let Some(outcome) = compare_clamped(&op, predicate) {
            return Attr::bool(outcome).into();
        }
        op.evaluate(|lhs, rhs| {
            let wide = predicate.holds(lhs, rhs);
            (wide == predicate.holds(&narrow(lhs), &narrow(rhs))).then_some(wide)
        })
        .into()
    }
}

/// The outcome of comparing `max(x, a)` or `min(x, a)` with `b`, if the constants `a` and `b` decide it.
fn compare_clamped(op: &Binary, predicate: CmpIPredicate) -> Option<bool> {
    let clamp = op.lhs.defined_by::<BinaryOp>(op.ir)?;
    let kinds = [
        (MaxS::op_name(), Greater, Signed),
        (MaxU::op_name(), Greater, Unsigned),
        (MinS::op_name(), Less, Signed),
        (MinU::op_name(), Less, Unsigned),
    ];
    let (_, open_end, sign) = kinds.into_iter().find(|kind| kind.0 == clamp.name(op.ir))?;
    let tests_equality = matches!(predicate, CmpIPredicate::Eq | CmpIPredicate::Ne);
    if !tests_equality && predicate.sign() != sign {
        return None;
    }
    // The result is the limit or lies beyond it, so all depends on where the limit lies.
    let outcome = |limit: &Int, other: &Int| {
        let order = limit.compare(other, sign);
        let answer = predicate.accepts(open_end);
        (order != open_end.reverse() && predicate.accepts(order) == answer).then_some(answer)
    };
    let limit: Int = uniform(clamp.rhs(op.ir).constant(op.ir))?;
    let other: Int = uniform(op.constants[1])?;
    outcome(&limit, &other).filter(|&wide| outcome(&narrow(&limit), &narrow(&other)) == Some(wide))
}

/// `x - y` is zero exactly if `x` equals `y`. Its sign tells nothing, as it may wrap.
#[pattern(canonicalizes)]
fn compare_terms_of_difference(compare: Cmp, rw: &mut Rewriter) -> Matched {
    require!(matches!(compare.pred(rw), CmpPredicate::Eq | CmpPredicate::Ne), "it tests an order");
    let beside_zero = |side: Value, other: Value| {
        side.defined_by::<Sub>(rw).filter(|_| other.constant_int(rw) == Some(0))
    };
    let (lhs, rhs) = (compare.lhs(rw), compare.rhs(rw));
    let (lhs, rhs) = match (beside_zero(lhs, rhs), beside_zero(rhs, lhs)) {
        (Some(difference), _) => (difference.lhs(rw), difference.rhs(rw)),
        (_, Some(difference)) => (difference.rhs(rw), difference.lhs(rw)),
        _ => return Err(refusal!("it does not compare a difference with zero")),
    };
    compare.set_lhs(rw, lhs);
    compare.set_rhs(rw, rhs);
    Ok(())
}

type_constraint!(pub IntegerOrIndex, "integer or index", |ty| ty.is_integer() || ty.is_index());

/// Converts between `index` and an integer type.
#[op(format = "$input attr-dict `:` type($input) `to` type($output)", traits(Pure, CastLike))]
#[members(
    /// Converts between `index` and an integer type, copying the sign bit if it widens.
    CastS(name = "index.casts", sign = Signed),
    /// Converts between `index` and an integer type, filling with zeros if it widens.
    CastU(name = "index.castu", sign = Unsigned),
)]
pub struct Conversion {
    #[operand]
    input: IntegerOrIndex,
    #[result]
    output: IntegerOrIndex,
    #[constant]
    sign: Sign,
}

impl Verify for Conversion {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (from, to) = (self.input(ir).ty(ir), self.output(ir).ty(ir));
        ensure!(
            from.is_index() != to.is_index(),
            self,
            ir,
            "operand type '{from}' and result type '{to}' are cast incompatible: exactly one must be 'index'"
        );
        Ok(())
    }
}

impl Fold for Conversion {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let Some(input) = uniform::<Int>(constants[0]) else { return FoldResult::Unchanged };
        let to = self.output(rw).ty(rw);
        let sign = *self.sign();
        let result = input.resize(element_width(to), sign);
        let is_portable = to.is_index() || narrow(&input).resize(result.width(), sign) == result;
        result.write(to).filter(|_| is_portable).into()
    }
}

#[attach]
impl ValueBounds for Add {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        binary_formula(ir, **self, |lhs, rhs| lhs + rhs).map(Definition::Wrapping)
    }
}

#[attach]
impl ValueBounds for Sub {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        binary_formula(ir, **self, |lhs, rhs| lhs - rhs).map(Definition::Wrapping)
    }
}

#[attach]
impl ValueBounds for Mul {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        binary_formula(ir, **self, |lhs, rhs| lhs * rhs).map(Definition::Wrapping)
    }
}

#[attach]
impl ValueBounds for MinS {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::Least(Formula::list([self.lhs(ir), self.rhs(ir)])))
    }
}

#[attach]
impl ValueBounds for MaxS {
    fn define(&self, ir: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::Greatest(Formula::list([self.lhs(ir), self.rhs(ir)])))
    }
}
