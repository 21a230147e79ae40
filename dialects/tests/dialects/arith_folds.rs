//! Constant folds against Rust's own arithmetic, at the edges of each type.

use transform_dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use transform_ir::prelude::*;

/// The constants that the op `name` folds to, if it does.
fn fold_all(
    name: &str,
    inputs: &[Attr],
    types: &[Type],
    predicate: Option<Attr>,
) -> Option<Vec<Attr>> {
    let rw = &mut Rewriter::new();
    let region = rw.create_region();
    let block = rw.append_block(region, &[]);
    rw.set_insertion_point(InsertPoint::End(block));
    let operands: Vec<Value> = inputs.iter().map(|&input| arith::constant(rw, input)).collect();
    let mut state =
        OpState::new(name, Location::UNKNOWN).operands(operands).results(types.iter().copied());
    state.attributes.extend(predicate.map(|predicate| (Name::new("predicate"), predicate)));
    let op = rw.create(state);
    rw.fold_new(op).into_iter().map(|result| result.constant(rw)).collect()
}

fn fold(name: &str, inputs: &[Attr], ty: Type) -> Option<Attr> {
    Some(fold_all(name, inputs, &[ty], None)?[0])
}

fn attr(text: &str) -> Attr {
    text.parse().unwrap()
}

fn pairs<T: Copy>(values: &[T]) -> impl Iterator<Item = (T, T)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b)))
}

macro_rules! integer_tests {
    ($($test:ident: $signed:ty, $unsigned:ty;)*) => {$(
        #[test]
        fn $test() {
            type S = $signed;
            type U = $unsigned;
            let ty = Type::integer(S::BITS);
            let constant = |value: S| Attr::big_integer(ty, value.into());
            let bits = S::BITS as S;
            let edges = [S::MIN, S::MIN + 1, -7, -2, -1, 0, 1, 2, 3, bits - 1, bits, S::MAX - 1, S::MAX];
            for (a, b) in pairs(&edges) {
                let (ua, ub, inputs) = (a as U, b as U, [constant(a), constant(b)]);
                let shift = u32::try_from(ub).unwrap_or(u32::MAX);
                let inexact = |negative: bool| (a.wrapping_rem(b) != 0 && ((a < 0) != (b < 0)) == negative) as S;
                let expected = [
                    ("addi", Some(a.wrapping_add(b))),
                    ("subi", Some(a.wrapping_sub(b))),
                    ("muli", Some(a.wrapping_mul(b))),
                    ("divsi", a.checked_div(b)),
                    ("divui", ua.checked_div(ub).map(|quotient| quotient as S)),
                    ("ceildivsi", a.checked_div(b).map(|quotient| quotient + inexact(false))),
                    ("floordivsi", a.checked_div(b).map(|quotient| quotient - inexact(true))),
                    ("ceildivui", (b != 0).then(|| ua.div_ceil(ub) as S)),
                    ("remsi", (b != 0).then(|| a.wrapping_rem(b))),
                    ("remui", ua.checked_rem(ub).map(|rest| rest as S)),
                    ("andi", Some(a & b)),
                    ("ori", Some(a | b)),
                    ("xori", Some(a ^ b)),
                    ("shli", a.checked_shl(shift)),
                    ("shrsi", a.checked_shr(shift)),
                    ("shrui", ua.checked_shr(shift).map(|shifted| shifted as S)),
                    ("maxsi", Some(a.max(b))),
                    ("minsi", Some(a.min(b))),
                    ("maxui", Some(ua.max(ub) as S)),
                    ("minui", Some(ua.min(ub) as S)),
                ];
                for (name, result) in expected {
                    assert_eq!(fold(&format!("arith.{name}"), &inputs, ty), result.map(constant), "{name} {a}, {b}");
                }

                let relations = [a == b, a != b, a < b, a <= b, a > b, a >= b, ua < ub, ua <= ub, ua > ub, ua >= ub];
                for (bits, holds) in (0..).zip(relations) {
                    let predicate = CmpIPredicate::from_bits(bits).unwrap();
                    let compare = |predicate: CmpIPredicate, inputs: [Attr; 2]| {
                        fold_all("arith.cmpi", &inputs, &[Type::i1()], Some(predicate.to_attr())).unwrap()[0]
                    };
                    assert_eq!(compare(predicate, inputs), Attr::bool(holds), "{predicate:?} {a}, {b}");
                    assert_eq!(compare(predicate.inverted(), inputs), Attr::bool(!holds));
                    assert_eq!(compare(predicate.swapped(), [inputs[1], inputs[0]]), Attr::bool(holds));
                }

                let (sum, carry) = ua.overflowing_add(ub);
                let folded = fold_all("arith.addui_extended", &inputs, &[ty, Type::i1()], None);
                assert_eq!(folded, Some(vec![constant(sum as S), Attr::bool(carry)]));
                let (low, high) = ua.carrying_mul(ub, 0);
                let folded = fold_all("arith.mului_extended", &inputs, &[ty, ty], None);
                assert_eq!(folded, Some(vec![constant(low as S), constant(high as S)]));
                let signed_high = (high as S).wrapping_sub(if a < 0 { b } else { 0 }).wrapping_sub(if b < 0 { a } else { 0 });
                let folded = fold_all("arith.mulsi_extended", &inputs, &[ty, ty], None);
                assert_eq!(folded, Some(vec![constant(low as S), constant(signed_high)]));
            }
            for value in edges {
                let expected = [
                    ("math.absi", value.wrapping_abs()),
                    ("math.ctlz", value.leading_zeros() as S),
                    ("math.cttz", value.trailing_zeros() as S),
                    ("math.ctpop", value.count_ones() as S),
                ];
                for (name, result) in expected {
                    assert_eq!(fold(name, &[constant(value)], ty), Some(constant(result)), "{name} {value}");
                }
            }
        }
    )*};
}

integer_tests! {
    folds_i8: i8, u8;
    folds_i64: i64, u64;
    folds_i128: i128, u128;
}

macro_rules! float_tests {
    ($($test:ident: $float:ident;)*) => {$(
        #[test]
        fn $test() {
            type F = $float;
            let ty = Type::$float();
            let constant = |value: F| Attr::float(ty, if value.is_nan() { f64::NAN } else { value.into() });
            let tiny = F::from_bits(1);
            let edges = [F::NEG_INFINITY, F::MIN, -1.5, -0.0, 0.0, tiny, F::EPSILON / 2.0, 0.1, 1.0, 3.0, F::MAX, F::INFINITY, F::NAN];
            for (a, b) in pairs(&edges) {
                let (inputs, unordered) = ([constant(a), constant(b)], a.is_nan() || b.is_nan());
                let (least, greatest) = if a.total_cmp(&b).is_le() { (a, b) } else { (b, a) };
                let expected = [
                    ("addf", a + b),
                    ("subf", a - b),
                    ("mulf", a * b),
                    ("divf", a / b),
                    ("remf", a % b),
                    ("maximumf", if unordered { F::NAN } else { greatest }),
                    ("minimumf", if unordered { F::NAN } else { least }),
                    ("maxnumf", if unordered { a.max(b) } else { greatest }),
                    ("minnumf", if unordered { a.min(b) } else { least }),
                ];
                for (name, result) in expected {
                    assert_eq!(fold(&format!("arith.{name}"), &inputs, ty), Some(constant(result)), "{name} {a}, {b}");
                }

                let relations = [("eq", a == b), ("gt", a > b), ("ge", a >= b), ("lt", a < b), ("le", a <= b), ("ne", a != b)];
                let relations = relations.into_iter().flat_map(|(name, holds)| {
                    [(format!("o{name}"), holds && !unordered), (format!("u{name}"), holds || unordered)]
                });
                let constants = [("ord", !unordered), ("uno", unordered), ("true", true), ("false", false)];
                for (name, holds) in relations.chain(constants.map(|(name, holds)| (name.to_owned(), holds))) {
                    let predicate = CmpFPredicate::from_keyword(&name).unwrap().to_attr();
                    let folded = fold_all("arith.cmpf", &inputs, &[Type::i1()], Some(predicate));
                    assert_eq!(folded, Some(vec![Attr::bool(holds)]), "{name} {a}, {b}");
                }
            }
        }
    )*};
}

float_tests! {
    folds_f32: f32;
    folds_f64: f64;
}

#[test]
fn integers_round_to_floats_once() {
    // Rounding to `f64` first would turn the last of these into a tie, and round it down.
    for value in
        [i64::MIN, -1, 0, (1 << 24) + 1, (1 << 53) + 1, i64::MAX, (1 << 60) + (1 << 36) + 1]
    {
        let convert = |name, ty| fold(name, &[Attr::i64(value)], ty).and_then(Attr::as_f64);
        assert_eq!(convert("arith.sitofp", Type::f32()), Some(f64::from(value as f32)));
        assert_eq!(convert("arith.uitofp", Type::f32()), Some(f64::from(value as u64 as f32)));
        assert_eq!(convert("arith.sitofp", Type::f64()), Some(value as f64));
        assert_eq!(convert("arith.uitofp", Type::f64()), Some(value as u64 as f64));
    }
}

#[test]
fn folds_only_what_has_one_right_answer() {
    let cases: &[(&str, &[&str], &str, Option<&str>)] = &[
        ("arith.extsi", &["true"], "i8", Some("-1 : i8")),
        ("arith.extui", &["true"], "i8", Some("1 : i8")),
        ("arith.extui", &["-1 : i64"], "i128", Some("18446744073709551615 : i128")),
        ("arith.trunci", &["384 : i16"], "i8", Some("-128 : i8")),
        ("arith.index_cast", &["-1 : i8"], "index", Some("-1 : index")),
        ("arith.index_castui", &["-1 : i8"], "index", Some("255 : index")),
        ("arith.fptosi", &["-128.9 : f32"], "i8", Some("-128 : i8")),
        ("arith.fptosi", &["128.0 : f32"], "i8", None),
        ("arith.fptoui", &["255.9 : f32"], "i8", Some("-1 : i8")),
        ("arith.fptoui", &["-1.0 : f32"], "i8", None),
        ("arith.fptosi", &["0x7FC00000 : f32"], "i8", None),
        ("arith.truncf", &["0.5 : f64"], "f16", Some("0.5 : f16")),
        ("arith.truncf", &["0.1 : f64"], "f16", None),
        ("arith.extf", &["-0.0 : f16"], "f32", Some("-0.0 : f32")),
        ("arith.bitcast", &["-2.0 : f32"], "i32", Some("-1073741824 : i32")),
        ("arith.bitcast", &["-1 : i16"], "f16", Some("0xFFFF : f16")),
        ("arith.addi", &["true", "true"], "i1", Some("false")),
        ("arith.addf", &["65504.0 : f16", "16.0 : f16"], "f16", Some("0x7C00 : f16")),
        ("arith.addf", &["0.5 : f128", "0.25 : f128"], "f128", Some("0.75 : f128")),
        ("arith.divf", &["1.0 : f80", "3.0 : f80"], "f80", Some("0x3FFDAAAAAAAAAAAAAAAB : f80")),
        ("arith.extf", &["1.5 : f80"], "f128", Some("1.5 : f128")),
        ("math.exp", &["1.0 : f32"], "f32", Some("2.71828175 : f32")),
        ("math.log", &["-1.0 : f32"], "f32", None),
        ("math.ipowi", &["-3 : i8", "5 : i8"], "i8", Some("13 : i8")),
        ("math.ipowi", &["-1 : i8", "-3 : i8"], "i8", Some("-1 : i8")),
        ("math.ipowi", &["0 : i8", "-3 : i8"], "i8", None),
        ("math.isnormal", &["1.0e-40 : f32"], "i1", Some("false")),
        ("math.isnormal", &["1.0e-30 : f32"], "i1", Some("true")),
        (
            "arith.addi",
            &["dense<[1, 127]> : tensor<2xi8>", "dense<1> : tensor<2xi8>"],
            "tensor<2xi8>",
            Some("dense<[2, -128]> : tensor<2xi8>"),
        ),
        (
            "arith.divsi",
            &["dense<4> : vector<2xi8>", "dense<[2, 0]> : vector<2xi8>"],
            "vector<2xi8>",
            None,
        ),
        (
            "arith.muli",
            &["dense<3> : tensor<1000000000xi8>", "dense<5> : tensor<1000000000xi8>"],
            "tensor<1000000000xi8>",
            Some("dense<15> : tensor<1000000000xi8>"),
        ),
        ("index.add", &["4294967295 : index", "1 : index"], "index", Some("4294967296 : index")),
        ("index.divu", &["4294967296 : index", "2 : index"], "index", None),
        ("index.shl", &["1 : index", "32 : index"], "index", None),
        ("index.casts", &["4294967296 : index"], "i64", None),
        ("math.sqrt", &["2.25 : f32"], "f32", Some("1.5 : f32")),
        ("math.roundeven", &["2.5 : f32"], "f32", Some("2.0 : f32")),
        ("math.round", &["2.5 : f32"], "f32", Some("3.0 : f32")),
    ];
    for &(name, inputs, ty, expected) in cases {
        let inputs: Vec<Attr> = inputs.iter().map(|text| attr(text)).collect();
        assert_eq!(
            fold(name, &inputs, ty.parse().unwrap()),
            expected.map(attr),
            "{name} {inputs:?}"
        );
    }
}

#[test]
fn comparing_a_converted_integer_directly_gives_the_same_answers() {
    let bounds =
        [f64::NEG_INFINITY, -9.0, -8.5, -8.0, -2.5, -0.5, -0.0, 0.5, 3.0, 7.0, 7.5, 15.5, 16.0];
    type Relation = fn(&f64, &f64) -> bool;
    let relations: [(&str, Relation); 6] = [
        ("oeq", f64::eq),
        ("une", f64::ne),
        ("olt", f64::lt),
        ("ule", f64::le),
        ("ugt", f64::gt),
        ("oge", f64::ge),
    ];
    for (conversion, values) in [("sitofp", -8..8), ("uitofp", 0..16)] {
        for (bound, (predicate, holds)) in
            bounds.into_iter().flat_map(|b| relations.map(|r| (b, r)))
        {
            let text = format!(
                "func.func @f(%x: i4) -> i1 {{
                   %float = arith.{conversion} %x : i4 to f32
                   %bound = arith.constant {}
                   %answer = arith.cmpf {predicate}, %float, %bound : f32
                   return %answer : i1
                 }}",
                Attr::float(Type::f32(), bound)
            );
            let rw = &mut Rewriter::new();
            let module = parse_source(rw, &text, "compare.mlir", Default::default()).unwrap();
            let _ = canonicalize(rw, module);
            let answer = module.walk(rw).last().unwrap().operand(rw, 0);
            for x in values.clone() {
                let found = match answer.defined_by::<transform_dialects::arith::CmpI>(rw) {
                    Some(compare) => {
                        let inputs = [
                            Attr::integer(Type::integer(4), x),
                            compare.rhs(rw).constant(rw).unwrap(),
                        ];
                        let predicate = Some(compare.predicate(rw).to_attr());
                        fold_all("arith.cmpi", &inputs, &[Type::i1()], predicate).map(|all| all[0])
                    }
                    None => answer.constant(rw),
                };
                assert_eq!(found, Some(Attr::bool(holds(&(x as f64), &bound))), "{x} in {text}");
            }
        }
    }
}
