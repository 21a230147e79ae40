//! Arithmetic is exact, as other implementations of it confirm.

use fastrand::Rng;
use rustc_apfloat::ieee::{BFloat, Double, Float8E5M2, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{FloatConvert, Round};
use transform_evaluator::prelude::*;
use transform_ir::prelude::*;

use crate::compile;

/// A function of `arity` values of type `from` that gives what `op` makes of `%0`, `%1` and so on.
fn function(
    op: &str,
    arity: usize,
    from: &str,
    to: &str,
) -> impl Fn(&[Datum]) -> Option<Datum> + use<> {
    let arguments: Vec<String> = (0..arity).map(|n| format!("%{n}: {from}")).collect();
    let arguments = arguments.join(", ");
    let program =
        compile(&format!("func.func @f({arguments}) -> {to} {{ %r = {op}  return %r : {to} }}"));
    move |arguments| {
        Some(program.call("f", arguments.to_vec(), &Default::default()).ok()?.results.remove(0))
    }
}

fn bits(datum: &Datum, width: usize) -> u128 {
    Int::new(width as u32).value(datum, Sign::Unsigned).unwrap().try_into().unwrap()
}

fn datum(bits: u128, width: usize) -> Datum {
    Int::new(width as u32).wrap_big(&bits.into())
}

/// What `op` gives on integers of any size, if it is defined.
fn exactly(op: &str, [x, y]: [BigInt; 2], width: u32) -> Option<BigInt> {
    use num_integer::Integer;
    let shift = u32::try_from(&y).ok().filter(|&shift| shift < width);
    let divisor = Some(&y).filter(|&y| {
        *y != 0.into() && (*y != (-1).into() || -&x != BigInt::from(1) << (width - 1))
    });
    Some(match op {
        "addi" => x + y,
        "subi" => x - y,
        "muli" => x * y,
        "xori" => x ^ y,
        "shli" => x << shift?,
        "shrui" | "shrsi" => x >> shift?,
        "divsi" | "divui" => &x / divisor?,
        "remsi" | "remui" => &x % divisor?,
        "ceildivsi" | "ceildivui" => -(-&x).div_floor(divisor?),
        "floordivsi" => x.div_floor(divisor?),
        _ => x.max(y),
    })
}

#[test]
fn integers_of_any_width() {
    let ops = "addi subi muli xori shli shrui shrsi divsi divui remsi remui ceildivsi ceildivui floordivsi maxsi maxui";
    let mut rng = Rng::with_seed(1);
    for (op, width) in
        ops.split(' ').flat_map(|op| [2, 7, 33, 64, 65, 200].map(|width| (op, width)))
    {
        let (int, ty) = (Int::new(width), format!("i{width}"));
        let run = function(&format!("arith.{op} %0, %1 : {ty}"), 2, &ty, &ty);
        let sign = if op.ends_with("ui") { Sign::Unsigned } else { Sign::Signed };
        for _ in 0..60 {
            let operands = [(); 2].map(|()| {
                let top = [
                    BigInt::ZERO,
                    BigInt::from(1) << (width - 1),
                    BigInt::from(rng.i128(..)) << rng.u32(..width),
                ];
                int.wrap_big(&(&top[rng.usize(..3)] + rng.i32(-3..=6)))
            });
            let expected =
                exactly(op, operands.each_ref().map(|x| int.value(x, sign).unwrap()), width);
            let expected = expected.and_then(|value| int.value(&int.wrap_big(&value), sign));
            let found = run(&operands).and_then(|result| int.value(&result, sign));
            assert_eq!(found, expected, "{op} of {operands:?} in {ty}");
        }
    }
}

/// Compares the correctly rounded ops with software floats of the same format.
fn check_format<F: rustc_apfloat::Float>(ty: &str)
where
    Quad: FloatConvert<F>,
{
    let mut rng = Rng::with_seed(2);
    type Reference<F> = fn([F; 3]) -> F;
    let ops: [(&str, Reference<F>); 7] = [
        ("arith.addf %0, %1", |[x, y, _]| (x + y).value),
        ("arith.subf %0, %1", |[x, y, _]| (x - y).value),
        ("arith.mulf %0, %1", |[x, y, _]| (x * y).value),
        ("arith.divf %0, %1", |[x, y, _]| (x / y).value),
        ("arith.remf %0, %1", |[x, y, _]| (x % y).value),
        ("math.fma %0, %1, %2", |[x, y, z]| x.mul_add(y, z).value),
        ("math.floor %0", |[x, _, _]| x.round_to_integral(Round::TowardNegative).value),
    ];
    for (op, reference) in ops {
        let run = function(&format!("{op} : {ty}"), 3, ty, ty);
        for _ in 0..150 {
            let operands = [(); 3].map(|()| {
                let exponent = if rng.u8(..4) == 0 { rng.i32(-160..160) } else { rng.i32(-4..4) };
                let quad: Quad =
                    rustc_apfloat::Float::from_i128(rng.i128(..) >> rng.u32(..4)).value;
                rustc_apfloat::Float::scalbn(quad, exponent - 126).convert(&mut false).value
            });
            let expected: F = reference(operands);
            let found = F::from_bits(bits(
                &run(&operands.map(|x| datum(x.to_bits(), F::BITS))).unwrap(),
                F::BITS,
            ));
            let is_right = found.bitwise_eq(expected) || (found.is_nan() && expected.is_nan());
            assert!(
                is_right,
                "{op} : {ty} of {:x?} is {found}, not {expected}",
                operands.map(F::to_bits)
            );
        }
    }
}

#[test]
fn floats_of_every_size() {
    check_format::<Float8E5M2>("f8E5M2");
    check_format::<Half>("f16");
    check_format::<BFloat>("bf16");
    check_format::<Single>("f32");
    check_format::<Double>("f64");
    check_format::<X87DoubleExtended>("f80");
    check_format::<Quad>("f128");
}

#[test]
fn truncation_in_each_direction() {
    use rustc_apfloat::Float as _;
    let mut rng = Rng::with_seed(3);
    for (keyword, mode) in [
        ("to_nearest_even", Round::NearestTiesToEven),
        ("downward", Round::TowardNegative),
        ("upward", Round::TowardPositive),
        ("toward_zero", Round::TowardZero),
        ("to_nearest_away", Round::NearestTiesToAway),
    ] {
        let run = function(&format!("arith.truncf %0 {keyword} : f32 to f16"), 1, "f32", "f16");
        for _ in 0..400 {
            // Few bits make many ties. The exponents reach past both ends of the narrow format.
            let value = rng.i32(-8200..8200) as f32 * 2_f32.powi(rng.i32(-40..8));
            let expected: Half =
                Single::from_bits(value.to_bits().into()).convert_r(mode, &mut false).value;
            assert_eq!(
                bits(&run(&[value.into()]).unwrap(), 16),
                expected.to_bits(),
                "{value} {keyword}"
            );
        }
    }
}

#[test]
fn conversions_round_once() {
    let to_float = function("arith.uitofp %0 : i128 to f32", 1, "i128", "f32");
    // Through `f64` this would become a tie, and go down.
    let above_a_tie: u128 = (1 << 100) + (1 << 76) + 1;
    assert_eq!(
        bits(&to_float(&[datum(above_a_tie, 128)]).unwrap(), 32),
        (above_a_tie as f32).to_bits().into()
    );

    let to_quad = function("arith.uitofp %0 : i128 to f128", 1, "i128", "f128");
    let root = function("math.sqrt %0 : f128", 1, "f128", "f128");
    let to_int = function("arith.fptoui %0 : f128 to i128", 1, "f128", "i128");
    let side: u128 = (1 << 56) - 3;
    for (square, whole_root) in [(side * side, side), (side * side - 1, side - 1)] {
        let found = to_int(&[root(&[to_quad(&[datum(square, 128)]).unwrap()]).unwrap()]).unwrap();
        assert_eq!(bits(&found, 128), whole_root);
    }
}

#[test]
fn every_format_adds_and_negates() {
    for &kind in FloatKind::ALL {
        let float = Float::new(kind);
        let (one, two) = (float.round(1.0), float.round(2.0));
        assert_eq!(float.to_f64(&float.add(&two, &two)), Some(4.0), "{kind:?}");
        assert_eq!(float.to_f64(&float.sub(&two, &one)), Some(1.0), "{kind:?}");
        // Some formats have a NaN where others have a negative zero.
        assert!(!float.to_f64(&float.negate(&float.round(0.0))).unwrap().is_nan(), "{kind:?}");
    }
}
