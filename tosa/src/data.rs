//! Where tensors come from and go to: constants, variables, and operators of a target's own.

use transform_ir::prelude::*;

use crate::Tensor;
use crate::rules::{Rules, are_alike};
use crate::shape::index_list_type;

/// A tensor that is written out.
#[op(name = "tosa.const", traits(Pure, ConstantLike))]
pub struct Const {
    /// The elements. Those of a quantized tensor are the integers that store them.
    #[attr]
    values: Attr,
    #[result]
    output: Tensor,
}

impl Verify for Const {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (values, output) = (self.values(ir), self.output(ir));
        let given = values.ty().filter(|ty| values.is_elements() && ty.is_tensor());
        let given =
            given.ok_or_else(|| self.error(ir, "expects 'values' to be a tensor's elements"))?;
        let ty = output.ty(ir);
        let elements = [ty.element_type(), Rules::of(ir, **self).stored(output)];
        let fits = given.shape() == ty.shape() && elements.contains(&given.element_type());
        ensure!(fits, self, ir, "cannot make a '{ty}' of values of type '{given}'");
        Ok(())
    }
}

/// Gives its operand.
#[op(
    name = "tosa.identity",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(Pure)
)]
pub struct Identity {
    #[operand]
    input: Tensor,
    #[result]
    output: Tensor,
}

/// An operator that only some target knows. It may have any effect.
#[op(name = "tosa.custom", format = "operands attr-dict `:` functional-type(operands, results)")]
pub struct Custom {
    /// What it is called.
    #[attr]
    operator_name: String,
    /// Whose it is.
    #[attr]
    domain_name: String,
    /// Its settings, in a form that the target chooses.
    #[attr]
    implementation_attrs: String,
    #[operand]
    inputs: Vec<Tensor>,
    #[result]
    outputs: Vec<Tensor>,
}

/// A named tensor that keeps its value from one run of the network to the next.
///
/// ```mlir
/// tosa.variable @state = dense<0.0> : tensor<8xf32>
/// ```
#[op(name = "tosa.variable", custom_syntax, traits(Symbol))]
pub struct Variable {
    /// The name.
    #[attr]
    sym_name: Name,
    /// The sizes, as elements of type `index`. A dynamic one is -1.
    #[attr]
    var_shape: Attr,
    /// The type of the elements.
    #[attr(name = "type")]
    element_type: Type,
    /// What it holds at first.
    #[attr]
    initial_value: Option<Attr>,
}

/// More dimensions than any tensor has, so that a splat of sizes is not expanded without bound.
const MAX_RANK: i64 = 1 << 12;

impl Variable {
    /// The type of what it holds. Only an op that is not valid has none.
    pub fn tensor_type(self, ir: &Ir) -> Option<Type> {
        let (sizes, element) = (self.var_shape(ir), self.element_type(ir));
        index_list_type(sizes)?.num_elements().filter(|&rank| rank <= MAX_RANK)?;
        let size = |entry: Attr| match entry.as_i64()? {
            -1 => Some(DYNAMIC),
            size => (size >= 0).then_some(size),
        };
        let shape: Vec<i64> =
            sizes.dense_elements()?.into_iter().map(size).collect::<Option<_>>()?;
        element.is_valid_tensor_element().then(|| Type::tensor(&shape, element))
    }
}

impl Syntax for Variable {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        state.set(Self::SYM_NAME_ATTR, p.parse_symbol_name()?);
        p.parse_attr_dict(state)?;
        let ty = if p.eat("=") {
            let value = p.parse_attribute()?;
            state.set(Self::INITIAL_VALUE_ATTR, value);
            value.ty().unwrap_or_else(Type::none)
        } else {
            p.parse_colon_type()?
        };
        let shape = ty.shape().ok_or_else(|| p.op_error("expected ranked type"))?;
        let entry = |&size: &i64| Attr::index(if size == DYNAMIC { -1 } else { size });
        let sizes: Vec<Attr> = shape.iter().map(entry).collect();
        let list = Type::tensor(&[sizes.len() as i64], Type::index());
        state.set(Self::VAR_SHAPE_ATTR, Attr::dense(list, &sizes));
        state.set(Self::ELEMENT_TYPE_ATTR, ty.element_type());
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        p.write(" ");
        p.print_symbol_name(&self.sym_name(ir));
        p.print_attr_dict(**self, &["sym_name", "var_shape", "type", "initial_value"]);
        if let Some(value) = self.initial_value(ir) {
            p.write(" = ");
            p.print_attribute(value);
        } else if let Some(ty) = self.tensor_type(ir) {
            p.write(" : ");
            p.print_type(ty);
        }
    }

    fn can_print(&self, ir: &Ir) -> bool {
        self.initial_value(ir).is_none_or(|value| value.ty() == self.tensor_type(ir))
    }
}

impl Verify for Variable {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let is_tensor = self.tensor_type(ir).is_some();
        ensure!(is_tensor, self, ir, "expects 'var_shape' and 'type' to describe a tensor");
        Ok(())
    }
}

/// The value that a `tosa.variable` has now.
#[op(name = "tosa.variable_read", format = "$name attr-dict `:` type($output)", effects(Read))]
pub struct VariableRead {
    /// The name of the variable.
    #[attr(name = "name")]
    variable: SymbolName,
    #[result]
    output: Tensor,
}

/// Changes the value of a `tosa.variable`.
#[op(
    name = "tosa.variable_write",
    format = "$name attr-dict `,` $input `:` type($input)",
    effects(Write)
)]
pub struct VariableWrite {
    /// The name of the variable.
    #[attr(name = "name")]
    variable: SymbolName,
    #[operand]
    input: Tensor,
}

fn verify_access(ir: &Ir, op: Op, name: SymbolName, tensor: Value) -> VerifyResult {
    let variable =
        ir.resolve_symbol(op, Attr::symbol(&name)).and_then(|it| it.cast::<Variable>(ir));
    let undeclared =
        || op.error(ir, format_args!("'{name}' has not been declared by 'tosa.variable'"));
    let Some(declared) = variable.ok_or_else(undeclared)?.tensor_type(ir) else { return Ok(()) };
    let used = tensor.ty(ir);
    ensure!(
        are_alike(declared, used),
        op,
        ir,
        "uses '{name}', which is a '{declared}', as '{used}'"
    );
    Ok(())
}

impl VerifySymbolUses for VariableRead {
    fn verify_symbol_uses(&self, ir: &Ir) -> VerifyResult {
        verify_access(ir, **self, self.variable(ir), self.output(ir))
    }
}

impl VerifySymbolUses for VariableWrite {
    fn verify_symbol_uses(&self, ir: &Ir) -> VerifyResult {
        verify_access(ir, **self, self.variable(ir), self.input(ir))
    }
}
