//! The `index` dialect: arithmetic on integers as wide as the target's pointers.
//!
//! A fold applies only if its result is right for both 32-bit and 64-bit targets.

use std::cmp::Ordering::{Equal, Greater, Less};

use transform_ir::prelude::*;

use crate::arith::CmpIPredicate;
use crate::arith::attributes::{documented_enum, integer_predicates};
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

macro_rules! constants {
    ($($op:ident named $prefix:literal),*) => {$(
        impl AsmNames for $op {
            fn name_results(&self, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
                name(self.result(ir), &format!("{}{}", $prefix, self.value(ir)));
            }
        }

        impl Fold for $op {
            fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
                self.value(rw).to_attr().into()
            }
        }
    )*};
}

constants!(Constant named "idx", BoolConstant named "");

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

fn fold_binary(
    op: &Binary,
    identity: Option<i64>,
    compute: fn(&Int, &Int) -> Option<Int>,
) -> Option<OpFoldResult> {
    op.lhs_if(identity.is_some() && op.constants[1].and_then(Attr::as_i64) == identity).or_else(
        || {
            op.evaluate(|lhs, rhs| {
                compute(lhs, rhs)
                    .filter(|wide| Some(narrow(wide)) == compute(&narrow(lhs), &narrow(rhs)))
            })
        },
    )
}

/// Declares ops from rows of `Op = "name" [traits], right identity, evaluation`.
macro_rules! binary_ops {
    ($($(#[$doc:meta])* $op:ident = $name:tt [$($traits:ident),*], $identity:expr, $compute:expr;)*) => {$(
        $(#[$doc])*
        #[op(name = $name, format = "$lhs `,` $rhs attr-dict", traits($($traits),*))]
        pub struct $op {
            #[operand] lhs: Index,
            #[operand] rhs: Index,
            #[result] result: Index,
        }

        impl Fold for $op {
            fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
                fold_binary(&Binary::new(rw, **self, constants), $identity, $compute).into()
            }
        }
    )*};
}

binary_ops! {
    /// Wrapping addition.
    Add = "index.add" [Pure, Commutative], Some(0), |a, b| Some(a.with(a.signed() + b.signed()));
    /// Wrapping subtraction.
    Sub = "index.sub" [Pure], Some(0), |a, b| Some(a.with(a.signed() - b.signed()));
    /// Wrapping multiplication.
    Mul = "index.mul" [Pure, Commutative], Some(1), |a, b| Some(a.with(a.signed() * b.signed()));
    /// Signed division, rounded toward zero.
    DivS = "index.divs" [NoMemoryEffect], None, |a, b| a.divide(b, Signed, Rounding::TowardZero);
    /// Unsigned division, rounded down.
    DivU = "index.divu" [NoMemoryEffect], None, |a, b| a.divide(b, Unsigned, Rounding::Down);
    /// Signed division, rounded up.
    CeilDivS = "index.ceildivs" [NoMemoryEffect], None, |a, b| a.divide(b, Signed, Rounding::Up);
    /// Unsigned division, rounded up.
    CeilDivU = "index.ceildivu" [NoMemoryEffect], None, |a, b| a.divide(b, Unsigned, Rounding::Up);
    /// Signed division, rounded down.
    FloorDivS = "index.floordivs" [NoMemoryEffect], None, |a, b| a.divide(b, Signed, Rounding::Down);
    /// The remainder of `index.divs`.
    RemS = "index.rems" [NoMemoryEffect], None, |a, b| a.remainder(b, Signed);
    /// The remainder of `index.divu`.
    RemU = "index.remu" [NoMemoryEffect], None, |a, b| a.remainder(b, Unsigned);
    /// The greater of two signed indices.
    MaxS = "index.maxs" [Pure, Commutative], None, |a, b| Some(a.pick(b, Greater, Signed));
    /// The greater of two unsigned indices.
    MaxU = "index.maxu" [Pure, Commutative], None, |a, b| Some(a.pick(b, Greater, Unsigned));
    /// The lesser of two signed indices.
    MinS = "index.mins" [Pure, Commutative], None, |a, b| Some(a.pick(b, Less, Signed));
    /// The lesser of two unsigned indices.
    MinU = "index.minu" [Pure, Commutative], None, |a, b| Some(a.pick(b, Less, Unsigned));
    /// Shift to the left.
    Shl = "index.shl" [Pure], None, Int::shift_left;
    /// Shift to the right that copies the sign bit.
    ShrS = "index.shrs" [Pure], None, |a, b| a.shift_right(b, Signed);
    /// Shift to the right that fills with zeros.
    ShrU = "index.shru" [Pure], None, |a, b| a.shift_right(b, Unsigned);
    /// Bitwise and.
    And = "index.and" [Pure, Commutative], None, |a, b| Some(a.with(a.signed() & b.signed()));
    /// Bitwise or.
    Or = "index.or" [Pure, Commutative], None, |a, b| Some(a.with(a.signed() | b.signed()));
    /// Bitwise exclusive or.
    XOr = "index.xor" [Pure, Commutative], None, |a, b| Some(a.with(a.signed() ^ b.signed()));
}

/// Turns `(x op a) op b` into `x op (a op b)`, if `a` and `b` are constants that fold.
fn merge_constants(rw: &mut Rewriter, op: Op) -> Option<()> {
    let inner = op.operand(rw, 0).defining_op(rw).filter(|inner| inner.name(rw) == op.name(rw))?;
    let (value, constants) = (inner.operand(rw, 0), [inner, op].map(|op| op.operand(rw, 1)));
    if constants.iter().any(|constant| constant.constant_int(rw).is_none()) {
        return None;
    }
    let state = OpState::new(op.name(rw), rw.location()).operands(constants);
    let merged = rw.create(state.results([Type::index()]));
    let merged = rw.fold_new(merged)[0];
    rw.set_operands(op, &[value, merged]);
    Some(())
}

macro_rules! associative {
    ($($op:ident),*) => {$(
        impl Canonicalize for $op {
            fn canonicalize(&self, rw: &mut Rewriter) -> bool {
                merge_constants(rw, **self).is_some()
            }
        }
    )*};
}

associative!(Add, Mul, MaxS, MaxU, MinS, MinU, And, Or, XOr);

integer_predicates! {
    /// The relation that `index.cmp` tests.
    #[attr_enum(dialect = "index.cmp_predicate", bare)]
    CmpPredicate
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
        let op = Binary::new(rw, **self, constants);
        let Some(predicate) = CmpIPredicate::from_bits(self.pred(rw).bits()) else {
            return FoldResult::Unchanged;
        };
        if op.lhs == op.rhs {
            return Attr::bool(predicate.accepts(Equal)).into();
        }
        op.evaluate(|lhs, rhs| {
            Some(predicate.holds(lhs, rhs))
                .filter(|&wide| wide == predicate.holds(&narrow(lhs), &narrow(rhs)))
        })
        .into()
    }
}

type_constraint!(pub IntegerOrIndex, "integer or index", |ty| ty.is_integer() || ty.is_index());

fn fold_cast(input: Option<Attr>, to: Type, sign: Sign) -> Option<Attr> {
    let input: Int = uniform(input)?;
    let result = input.resize(element_width(to), sign);
    let is_portable = to.is_index() || narrow(&input).resize(result.width(), sign) == result;
    result.write(to).filter(|_| is_portable)
}

macro_rules! casts {
    ($($(#[$doc:meta])* $op:ident = $name:tt, $sign:ident;)*) => {$(
        $(#[$doc])*
        #[op(name = $name, format = "$input attr-dict `:` type($input) `to` type($output)", traits(Pure, CastLike))]
        pub struct $op {
            #[operand] input: IntegerOrIndex,
            #[result] output: IntegerOrIndex,
        }

        impl Verify for $op {
            fn verify(&self, ir: &Ir) -> VerifyResult {
                let (from, to) = (self.input(ir).ty(ir), self.output(ir).ty(ir));
                ensure!(from.is_index() != to.is_index(), self, ir,
                    "operand type '{from}' and result type '{to}' are cast incompatible: exactly one must be 'index'");
                Ok(())
            }
        }

        impl Fold for $op {
            fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
                fold_cast(constants[0], self.output(rw).ty(rw), $sign).into()
            }
        }
    )*};
}

casts! {
    /// Converts between `index` and an integer type, copying the sign bit if it widens.
    CastS = "index.casts", Signed;
    /// Converts between `index` and an integer type, filling with zeros if it widens.
    CastU = "index.castu", Unsigned;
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
