//! The bodies of the ops that do not spell theirs out.

use std::cmp::Ordering;

use transform_ir::prelude::*;

use super::ElementwiseKind as Kind;
use super::structured::scalar_type;
use super::{CopyOp, Index, TypeFn, Yield};
use crate::arith;
use crate::complex::{Create, Im, Re};

type Built = Result<Value, String>;

/// What an op computes from one element of each operand, of which the last is the output.
#[derive(Clone, Copy, Debug)]
pub(super) enum Body {
    /// The input as it is.
    Forward,
    /// The input, converted.
    Convert,
    /// A function of the inputs.
    Apply(Kind),
    /// `output + a * b`.
    MultiplyAdd,
    /// `output + (a - a_zero) * (b - b_zero)`.
    QuantizedMultiplyAdd,
    /// A function of the output and the first input. The second only gives the window's shape.
    Pool(Kind),
    /// A pseudo-random number from a minimum, a maximum and a seed.
    Random,
}

impl Body {
    pub(super) fn num_operands(self) -> usize {
        match self {
            Self::Forward | Self::Convert => 2,
            Self::Apply(kind) => kind.arity() + 1,
            Self::MultiplyAdd | Self::Pool(_) => 3,
            Self::Random => 4,
            Self::QuantizedMultiplyAdd => 5,
        }
    }

    /// Adds the body to an op under construction that has its operands and attributes.
    pub(super) fn add_to(self, rw: &mut Rewriter, state: &mut OpState) -> Result<(), String> {
        let (expected, found) = (self.num_operands(), state.operands.len());
        if expected != found {
            return Err(format!("expects {expected} operands in all, got {found}"));
        }
        let cast = state.get(CopyOp::CAST_ATTR).flatten();
        add_body(rw, state, |rw, scalars| {
            self.compute(rw, scalars, cast == Some(TypeFn::CastUnsigned))
        })
    }

    fn compute(self, rw: &mut Rewriter, scalars: &[Value], unsigned: bool) -> Built {
        let (inputs, output) = (&scalars[..scalars.len() - 1], scalars[scalars.len() - 1]);
        let ty = output.ty(rw);
        match self {
            Self::Forward => Ok(inputs[0]),
            Self::Convert => convert(rw, inputs[0], ty, unsigned),
            Self::Apply(kind) => apply(rw, kind, inputs),
            Self::MultiplyAdd | Self::QuantizedMultiplyAdd => {
                let mut factor = |side: usize| {
                    let factor = convert(rw, inputs[side], ty, unsigned)?;
                    let Some(&zero) = inputs.get(side + 2) else { return Ok(factor) };
                    let zero = convert(rw, zero, ty, unsigned)?;
                    apply(rw, Kind::Sub, &[factor, zero])
                };
                let factors = [factor(0)?, factor(1)?];
                let product = apply(rw, Kind::Mul, &factors)?;
                apply(rw, Kind::Add, &[output, product])
            }
            Self::Pool(kind) => {
                let unsigned = matches!(kind, Kind::MaxUnsigned | Kind::MinUnsigned);
                let element = convert(rw, inputs[0], ty, unsigned)?;
                apply(rw, kind, &[output, element])
            }
            Self::Random => random(rw, inputs, ty),
        }
    }
}

/// Adds a region that yields what `compute` makes of one element of each operand.
pub(super) fn add_body(
    rw: &mut Rewriter,
    state: &mut OpState,
    compute: impl FnOnce(&mut Rewriter, &[Value]) -> Built,
) -> Result<(), String> {
    let types: Vec<Type> =
        state.operands.iter().map(|operand| scalar_type(operand.ty(rw))).collect();
    let (region, outer_location) = (rw.create_region(), rw.location());
    rw.set_location(state.location);
    let block = rw.append_block(region, &types);
    let scalars = block.arguments(rw).to_vec();
    let built = rw.at(InsertPoint::End(block), |rw| {
        let element = compute(rw, &scalars)?;
        Yield::create(rw, &[element]);
        Ok(())
    });
    rw.set_location(outer_location);
    state.regions.push(region);
    built
}

fn emit(rw: &mut Rewriter, name: &str, operands: &[Value], ty: Type) -> Value {
    rw.create(OpState::new(name, rw.location()).operands(operands).results([ty])).result(rw, 0)
}

fn convert(rw: &mut Rewriter, value: Value, to: Type, unsigned: bool) -> Built {
    let from = value.ty(rw);
    if from == to {
        return Ok(value);
    }
    if let Some(part) = to.complex_element().filter(|part| part.is_float()) {
        let [real, imaginary] = match from.complex_element() {
            Some(_) => [Re::create(rw, value).result(rw), Im::create(rw, value).result(rw)],
            None => {
                [convert(rw, value, part, unsigned)?, arith::constant(rw, Attr::float(part, 0.0))]
            }
        };
        let real = convert(rw, real, part, unsigned)?;
        let imaginary = convert(rw, imaginary, part, unsigned)?;
        return Ok(Create::build(rw, real, imaginary).result(rw));
    }
    let by_sign = |signed_name, unsigned_name| if unsigned { unsigned_name } else { signed_name };
    let both = |is: fn(Type) -> bool| is(from) && is(to);
    let name = match to.bit_width().cmp(&from.bit_width()) {
        _ if from.is_index() && to.is_integer() => "arith.index_cast",
        _ if from.is_float() && to.is_integer() => by_sign("arith.fptosi", "arith.fptoui"),
        _ if from.is_integer() && to.is_float() => by_sign("arith.sitofp", "arith.uitofp"),
        Ordering::Greater if both(Type::is_integer) => by_sign("arith.extsi", "arith.extui"),
        Ordering::Less if both(Type::is_integer) => "arith.trunci",
        Ordering::Greater if both(Type::is_float) => "arith.extf",
        Ordering::Less if both(Type::is_float) => "arith.truncf",
        _ => return Err(format!("cannot convert an element of type '{from}' to '{to}'")),
    };
    Ok(emit(rw, name, &[value], to))
}

/// The op that computes `kind` on floats, integers, booleans and complex numbers; empty if none.
fn op_names(kind: Kind) -> [&'static str; 4] {
    let on_floats = |name| [name, "", "", ""];
    match kind {
        Kind::Exp => on_floats("math.exp"),
        Kind::Log => on_floats("math.log"),
        Kind::Abs => on_floats("math.absf"),
        Kind::Ceil => on_floats("math.ceil"),
        Kind::Floor => on_floats("math.floor"),
        Kind::Negf => on_floats("arith.negf"),
        Kind::Reciprocal => on_floats("arith.divf"),
        Kind::Round => on_floats("math.round"),
        Kind::Sqrt => on_floats("math.sqrt"),
        Kind::Rsqrt => on_floats("math.rsqrt"),
        Kind::Square => on_floats("arith.mulf"),
        Kind::Tanh => on_floats("math.tanh"),
        Kind::Erf => on_floats("math.erf"),
        Kind::Powf => on_floats("math.powf"),
        Kind::Add => ["arith.addf", "arith.addi", "arith.ori", "complex.add"],
        Kind::Sub => ["arith.subf", "arith.subi", "", "complex.sub"],
        Kind::Mul => ["arith.mulf", "arith.muli", "arith.andi", "complex.mul"],
        Kind::Div => ["arith.divf", "arith.divsi", "", "complex.div"],
        Kind::DivUnsigned => ["", "arith.divui", "", ""],
        Kind::MaxSigned => ["arith.maximumf", "arith.maxsi", "arith.maxsi", ""],
        Kind::MinSigned => ["arith.minimumf", "arith.minsi", "arith.minsi", ""],
        Kind::MaxUnsigned => ["", "arith.maxui", "", ""],
        Kind::MinUnsigned => ["", "arith.minui", "", ""],
        Kind::Select => ["arith.select"; 4],
    }
}

fn apply(rw: &mut Rewriter, kind: Kind, scalars: &[Value]) -> Built {
    let ty = scalars[scalars.len() - 1].ty(rw);
    let [floats, integers, booleans, complex] = op_names(kind);
    let name = match ty {
        _ if ty.is_float() || kind == Kind::Select => floats,
        _ if ty == Type::i1() => booleans,
        _ if ty.is_integer() => integers,
        _ if ty.complex_element().is_some_and(Type::is_float) => complex,
        _ => "",
    };
    let first = scalars[0].ty(rw);
    if kind.arity() == 2 && first != ty {
        return Err(format!("cannot combine elements of types '{first}' and '{ty}'"));
    }
    let operands = match kind {
        _ if name.is_empty() => {
            return Err(format!("cannot compute '{}' on elements of type '{ty}'", kind.keyword()));
        }
        Kind::Reciprocal => &[arith::constant(rw, Attr::float(ty, 1.0)), scalars[0]],
        Kind::Square => &[scalars[0], scalars[0]],
        _ => scalars,
    };
    Ok(emit(rw, name, operands, ty))
}

/// Two rounds of a linear congruential generator, fed with the seed and the element's indices.
fn random(rw: &mut Rewriter, inputs: &[Value], ty: Type) -> Built {
    let (low, high, mut state) = (inputs[0], inputs[1], inputs[2]);
    let literal = |rw: &mut Rewriter, value: Attr, ty| {
        let value = arith::constant(rw, value);
        convert(rw, value, ty, false)
    };
    let counter = |rw: &mut Rewriter, dim| {
        let index = Index::create(rw, dim).counter(rw);
        convert(rw, index, Type::i32(), false)
    };
    let half_range = literal(rw, Attr::i64(i32::MAX.into()), Type::f64())?;
    let (column, row) = (counter(rw, 1)?, counter(rw, 0)?);
    for index in [row, column] {
        state = apply(rw, Kind::Add, &[index, state])?;
        for (kind, constant) in [(Kind::Mul, 1_103_515_245), (Kind::Add, 12_345)] {
            let constant = literal(rw, Attr::i64(constant), Type::i32())?;
            state = apply(rw, kind, &[state, constant])?;
        }
    }
    let signed = convert(rw, state, Type::f64(), false)?;
    let positive = apply(rw, Kind::Add, &[half_range, signed])?;
    let width = apply(rw, Kind::Sub, &[high, low])?;
    let inverse_range = literal(rw, Attr::float(Type::f64(), 2.328_306_4e-10), Type::f64())?;
    let scale = apply(rw, Kind::Mul, &[width, inverse_range])?;
    let scaled = apply(rw, Kind::Mul, &[positive, scale])?;
    let number = apply(rw, Kind::Add, &[scaled, low])?;
    convert(rw, number, ty, false)
}
