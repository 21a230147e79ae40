//! `arith.constant`, and the shortcuts that create one.

use transform_ir::prelude::*;

use crate::ub;

/// An integer, a float, or a vector or tensor of them.
#[op(name = "arith.constant", custom_syntax, infer_types, traits(Pure, ConstantLike))]
pub struct Constant {
    /// The value, which carries the result's type.
    #[attr]
    value: Attr,
    #[result]
    result: AnyType,
}

/// Creates an `arith.constant` that holds `value`.
pub fn constant(rw: &mut Rewriter, value: Attr) -> Value {
    // Not `Constant::create`, which infers the type more slowly, and panics if there is none.
    let ty = value.ty().unwrap_or_else(Type::none);
    let mut state = OpState::new(Constant::op_name(), rw.location()).results([ty]);
    state.set(Constant::VALUE_ATTR, value);
    Constant::from_op_unchecked(rw.create(state)).result(rw)
}

/// Creates a constant of type `index`.
pub fn constant_index(rw: &mut Rewriter, value: i64) -> Value {
    constant(rw, Attr::index(value))
}

/// Creates a constant of the integer or index type `ty`.
pub fn constant_int(rw: &mut Rewriter, ty: Type, value: i64) -> Value {
    constant(rw, Attr::integer(ty, value))
}

/// The value itself, or a new `index` constant for an integer attribute.
pub fn index_value(rw: &mut Rewriter, index: OpFoldResult) -> Value {
    match index {
        OpFoldResult::Value(value) => value,
        OpFoldResult::Attr(attr) => constant(rw, attr.as_i64().map_or(attr, Attr::index)),
    }
}

/// The product of indices: a number, or else `arith.muli` ops that take the numbers last.
pub(crate) fn index_product(rw: &mut Rewriter, factors: &[OpFoldResult]) -> OpFoldResult {
    let numbers = factors.iter().filter(|factor| factor.as_value().is_none());
    let number = numbers.fold(1, |all: i64, factor| all.wrapping_mul(factor.static_entry()));
    let values = factors.iter().filter_map(|factor| factor.as_value());
    let Some(product) = values.reduce(|a, b| super::MulI::create(rw, a, b).result(rw)) else {
        return OpFoldResult::index(number);
    };
    if number == 1 {
        return product.into();
    }
    let number = constant_index(rw, number);
    super::MulI::create(rw, product, number).result(rw).into()
}

/// Creates the op that gives `value` the type `ty`: `arith.constant` or `ub.poison`.
pub fn materialize(rw: &mut Rewriter, value: Attr, ty: Type) -> Option<Value> {
    if ub::is_poison(value) {
        return Some(ub::Poison::create(rw, ty).result(rw));
    }
    (value.ty() == Some(ty) && unfit_value(value, ty).is_none()).then(|| constant(rw, value))
}

register_constant_materializer! { "arith", materialize }

/// Why `arith.constant` cannot hold `value`, whose type is `ty`.
fn unfit_value(value: Attr, ty: Type) -> Option<&'static str> {
    let is_number = value.is_integer() || value.as_float_bits().is_some();
    if ty.is_integer() && !ty.is_signless_integer() {
        Some("integer return type must be signless")
    } else if !is_number && !value.is_elements() {
        Some("value must be an integer, float, or elements attribute")
    } else if ty.scalable_dims().contains(&true) && value.as_splat().is_none() {
        Some("a scalable vector can only be initialized with a splat")
    } else {
        None
    }
}

impl Syntax for Constant {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        p.parse_attr_dict(state)?;
        let start = p.position();
        let value = p.parse_attribute()?;
        let ty =
            value.ty().ok_or_else(|| p.error_at(start, "expected an attribute with a type"))?;
        state.set(Self::VALUE_ATTR, value);
        state.result_types.push(ty);
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        p.print_attr_dict(**self, &[Self::VALUE_ATTR.name()]);
        p.write(" ");
        let value = self.value(p.ir());
        p.print_attribute(value);
    }
}

impl InferTypes for Constant {
    fn infer_types(_: &Ir, state: &OpState) -> Result<Vec<Type>, String> {
        let ty = state.get(Self::VALUE_ATTR).and_then(|value| value.ty());
        Ok(vec![ty.ok_or("needs a 'value' attribute with a type")?])
    }
}

impl Verify for Constant {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (value, ty) = (self.value(ir), self.result(ir).ty(ir));
        ensure!(
            value.ty() == Some(ty),
            self,
            ir,
            "failed to verify that all of {{value, result}} have same type"
        );
        unfit_value(value, ty).map_or(Ok(()), |reason| Err(self.error(ir, reason)))
    }
}

impl AsmNames for Constant {
    fn name_results(&self, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
        let (result, value) = (self.result(ir), self.value(ir));
        let ty = result.ty(ir);
        if let Some(truth) = value.as_bool() {
            name(result, if truth { "true" } else { "false" });
        } else if let Some(index) = value.as_i64().filter(|_| ty.is_index()) {
            name(result, &format!("c{index}"));
        } else if let Some(integer) = value.as_big_integer() {
            name(result, &format!("c{integer}_{ty}"));
        } else {
            name(result, "cst");
        }
    }
}

impl Fold for Constant {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        self.value(rw).into()
    }
}
