//! A conversion from one type to several and to none.

use transform_dialects::arith;
use transform_ir::conversion::{ConversionRewriter, Legality, TypeConverter};
use transform_ops_std::{ConversionPatterns, TypeConverterBuilder};
use transform_runtime::prelude::*;

/// Adds two pairs, part by part.
#[op(
    name = "test.add_pairs",
    same_type(lhs, rhs, sum),
    format = "$lhs `,` $rhs attr-dict `:` type($sum)"
)]
struct AddPairs {
    #[operand]
    lhs: AnyType,
    #[operand]
    rhs: AnyType,
    #[result]
    sum: AnyType,
}

/// Observes values, with a first that may be missing.
#[op(name = "test.observe")]
struct Observe {
    #[operand]
    first: Option<AnyType>,
    #[operand]
    others: Vec<AnyType>,
}

/// Turns `test.add_pairs` into two additions, and gives `test.observe` the parts of its operands.
#[pattern_set(converts, target = |target, types| {
    let types = types.clone();
    target
        .set_op(AddPairs::NAME, Legality::Illegal)
        .set_dialect("arith", Legality::Legal)
        .require(move |ir, op: Observe| types.keeps_types_of(ir, *op));
})]
#[transform_op(name = "apply_conversion_patterns.transform.test_split_pairs", describes = ConversionPatterns)]
struct SplitPairs;

/// Adds each part.
#[pattern(converts, set = SplitPairs)]
fn split_addition(
    add: AddPairs,
    rw: &mut ConversionRewriter,
    #[converted] lhs: [Value; 2],
    #[converted] rhs: [Value; 2],
) -> Matched {
    let sums = [0, 1].map(|part| arith::AddI::create(rw, lhs[part], rhs[part]).result(rw));
    rw.replace_op_with_groups(add, &[sums]);
    Ok(())
}

/// Observes each part.
#[pattern(converts, set = SplitPairs)]
fn split_observation(
    op: Observe,
    rw: &mut ConversionRewriter,
    #[converted] first: Option<Value>,
    #[converted] others: Vec<Vec<Value>>,
) -> Matched {
    let new = Observe::create(rw, first, &others.concat());
    rw.replace_op_with(op, new);
    Ok(())
}

/// Turns each tuple into its elements, at any depth.
#[transform_op(name = "apply_conversion_patterns.transform.test_flatten_tuples", describes = TypeConverterBuilder)]
struct FlattenTuples {
    /// Lets `test.pack` and `test.unpack` stand between converted and unconverted ops.
    #[attr]
    packs: bool,
    /// Converts the types of function values.
    #[attr]
    functions: bool,
}

fn flatten(ty: Type) -> Vec<Type> {
    match ty.kind() {
        TypeKind::Tuple(elements) => {
            elements.iter().flat_map(|&element| flatten(element)).collect()
        }
        _ => vec![ty],
    }
}

impl TypeConverterBuilder for FlattenTuples {
    fn build(&self) -> TypeConverter {
        let bridge = |rw: &mut Rewriter, name: &str, values: &[Value], types: &[Type]| {
            let state = OpState::new(name, rw.location()).operands(values).results(types);
            rw.create(state).results(rw).to_vec()
        };
        let mut converter = TypeConverter::new();
        converter.add_expansion(|ty| Some(flatten(ty)));
        if self.packs {
            converter
                .add_packing(move |rw, parts, ty| bridge(rw, "test.pack", parts, &[ty]).pop())
                .add_unpacking(move |rw, whole, types| {
                    Some(bridge(rw, "test.unpack", &[whole], types))
                });
        }
        if self.functions {
            converter.convert_function_types();
        }
        converter
    }
}
