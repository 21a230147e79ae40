//! Printing and then parsing gives back what was printed.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use transform_ir::FileId;
use transform_ir::prelude::*;

use crate::support::{generic_text, parse};

fn scalar_type() -> impl Strategy<Value = Type> {
    let signedness = select(&[Signedness::Signless, Signedness::Signed, Signedness::Unsigned][..]);
    let width = prop_oneof![0..140u32, select(&[1, 8, 32, 64][..])];
    prop_oneof![
        Just(Type::index()),
        (width, signedness)
            .prop_map(|(width, signedness)| Type::new(TypeKind::Integer { width, signedness })),
        select(FloatKind::ALL).prop_map(Type::float),
    ]
}

fn any_type() -> impl Strategy<Value = Type> {
    let shape = || vec(prop_oneof![Just(DYNAMIC), 0..20i64], 0..4);
    let leaf = prop_oneof![
        scalar_type(),
        (shape(), scalar_type()).prop_map(|(shape, element)| Type::tensor(&shape, element)),
        (vec(1..9i64, 0..3), vec(any::<bool>(), 3), scalar_type()).prop_map(
            |(shape, scalable, element)| Type::scalable_vector(&shape, &scalable, element)
        ),
        (shape(), scalar_type(), any::<i64>(), 0..3i64).prop_map(
            |(shape, element, offset, space)| {
                Type::memref_with(
                    &shape,
                    element,
                    Some(Attr::strided(offset, &shape)),
                    Some(Attr::i64(space)),
                )
            }
        ),
    ];
    leaf.prop_recursive(2, 30, 20, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..20).prop_map(|types| Type::tuple(&types)),
            (vec(inner.clone(), 0..3), vec(inner, 0..3))
                .prop_map(|(inputs, results)| Type::function(&inputs, &results)),
        ]
    })
}

fn number(ty: Type, bits: i128) -> Attr {
    if ty.is_float() {
        Attr::float_from_bits(ty, bits as u128)
    } else {
        Attr::big_integer(ty, BigInt::from(bits))
    }
}

fn location() -> impl Strategy<Value = Location> {
    let position = (".{0,4}", any::<u32>(), any::<u32>())
        .prop_map(|(file, line, column)| Location::file_line_col(FileId::new(&file), line, column));
    prop_oneof![Just(Location::UNKNOWN), position].prop_recursive(2, 6, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(|parts| Location::fused(&parts, None)),
            (inner.clone(), inner).prop_map(|(callee, caller)| Location::new(
                LocationKind::CallSite { callee, caller }
            )),
        ]
    })
}

fn any_attribute() -> impl Strategy<Value = Attr> {
    let leaf = prop_oneof![
        Just(Attr::unit()),
        (scalar_type(), any::<i128>()).prop_map(|(ty, bits)| number(ty, bits)),
        vec(any::<u8>(), 0..6).prop_map(|bytes| Attr::bytes(&bytes, None)),
        ".{1,5}".prop_map(|name| Attr::symbol(&name)),
        any_type().prop_map(Attr::of_type),
        vec(any::<i64>(), 0..4).prop_map(|values| Attr::i64_array(&values)),
        (0..4usize).prop_map(|rank| AffineMap::identity(rank).into()),
        location().prop_map(Location::to_attr),
        (scalar_type(), vec(0..7i64, 0..4), any::<i128>()).prop_map(|(element, shape, seed)| {
            let count: i64 = shape.iter().product();
            let elements: Vec<_> =
                (0..count).map(|index| number(element, seed.rotate_left(index as u32))).collect();
            Attr::dense(Type::tensor(&shape, element), &elements)
        }),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(|elements| Attr::array(&elements)),
            vec((".{1,4}".prop_map(Name::from), inner), 0..4)
                .prop_map(|entries| Dictionary::new(entries).into()),
        ]
    })
}

/// An expression as a tree of its own, so that its value does not depend on any simplification.
#[derive(Clone, Debug)]
enum Formula {
    Leaf(AffineExpr),
    Binary(AffineOperator, Box<Formula>, Box<Formula>),
}

impl Formula {
    fn build(&self) -> AffineExpr {
        match self {
            Self::Leaf(leaf) => *leaf,
            Self::Binary(operator, lhs, rhs) => {
                AffineExpr::binary(*operator, lhs.build(), rhs.build())
            }
        }
    }

    fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self {
            Self::Leaf(leaf) => leaf.evaluate(dims, symbols),
            Self::Binary(operator, lhs, rhs) => {
                operator.evaluate(lhs.evaluate(dims, symbols)?, rhs.evaluate(dims, symbols)?)
            }
        }
    }
}

fn formula() -> impl Strategy<Value = Formula> {
    use AffineOperator::{Add, CeilDiv, FloorDiv, Mod, Mul};
    let symbolic = || prop_oneof![1 => Just(AffineExpr::symbol(0)), 4 => (-4..9i64).prop_map(AffineExpr::constant)];
    let leaf =
        prop_oneof![(0..2usize).prop_map(AffineExpr::dim), symbolic()].prop_map(Formula::Leaf);
    leaf.prop_recursive(5, 24, 2, move |inner| {
        let scaling = select(&[Mul, Mul, Mod, FloorDiv, CeilDiv][..]);
        prop_oneof![
            (Just(Add), inner.clone(), inner.clone()),
            (scaling, inner, symbolic().prop_map(Formula::Leaf))
        ]
        .prop_map(|(operator, lhs, rhs)| Formula::Binary(operator, lhs.into(), rhs.into()))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn types(ty in any_type()) {
        prop_assert_eq!(ty.to_string().parse::<Type>().unwrap(), ty);
    }

    #[test]
    fn attributes(attr in any_attribute()) {
        prop_assert_eq!(attr.to_string().parse::<Attr>().unwrap(), attr);
    }

    #[test]
    fn ops(parts in vec((any_attribute(), vec(any_type(), 0..3), location()), 1..4)) {
        let (mut rewriter, module) = parse("");
        let mut block = module.region(&rewriter, 0).entry(&rewriter).unwrap();
        let mut visible: Vec<transform_ir::Value> = Vec::new();
        for (attr, types, location) in &parts {
            rewriter.set_insertion_point(InsertPoint::End(block));
            let state = OpState::new("zoo.leaf", *location).operands(&visible).results(types).attr("value", *attr);
            visible.extend(rewriter.create(state).results(&rewriter));
            let region = rewriter.create_region();
            rewriter.create(OpState::new("zoo.nest", *location).region(region));
            block = rewriter.append_block(region, types);
            visible.extend(block.arguments(&rewriter));
        }
        let printed = generic_text(&rewriter, module);
        let (reread, copy) = parse(&printed);
        let leaves = copy.walk(&reread).filter(|op| op.name(&reread).as_str() == "zoo.leaf");
        let found = leaves.map(|op| (op.attr(&reread, "value").unwrap(), op.result_types(&reread), op.location(&reread)));
        prop_assert_eq!(found.collect::<Vec<_>>(), parts);
        prop_assert_eq!(generic_text(&reread, copy), printed);
    }

    #[test]
    fn affine_expressions_keep_their_value(formula in formula(), dims in vec(-30..30i64, 2), symbol in 1..9i64) {
        let built = formula.build();
        let reread: AffineMap = AffineMap::new(2, 1, &[built]).to_string().parse().unwrap();
        if let Some(expected) = formula.evaluate(&dims, &[symbol]) {
            for expr in [built, built.simplify(2, 1), reread.results()[0]] {
                prop_assert_eq!(expr.evaluate(&dims, &[symbol]), Some(expected), "{}", expr);
            }
        }
    }
}
