//! The `func` and `builtin` dialects.

use transform_dialects::func;
use transform_ir::prelude::*;

use super::evaluate;
use crate::prelude::*;

evaluate! {
    Module => |_, _| Code::nothing(),
    func::Func => |_, _| Code::nothing(),
    func::Return => |_, _| Code::leave(),
}

/// A call of the function whose number `callee` gives.
fn call(
    c: &Compiler,
    arguments: &[Value],
    callee: impl Fn(&Machine) -> Fallible<usize> + Send + Sync + 'static,
) -> Fallible<Code> {
    let (arguments, results, location) = (c.operands(arguments), c.results(), c.location());
    Code::new(move |m| {
        let number = callee(m)?;
        let arguments = arguments.iter().map(|&argument| m.take(argument)).collect();
        let name = &m.program.functions[number].name;
        let returned =
            m.call(number, arguments).map_err(|fault| fault.called_from(location, name))?;
        for (&slot, value) in results.iter().zip(returned) {
            m.set(slot, value);
        }
        Ok(())
    })
}

#[attach]
impl Evaluate for func::Call {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let callee = c.function(self.callee(c).0)?;
        call(c, self.arguments(c), move |_| Ok(callee))
    }
}

#[attach]
impl Evaluate for func::CallIndirect {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let callee = c.slot(self.callee(c));
        call(c, self.arguments(c), move |m| Ok(m.get(callee).downcast::<FunctionNumber>()?.0))
    }
}

struct FunctionNumber(usize);

#[attach]
impl Evaluate for func::Constant {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let function = Datum::opaque(FunctionNumber(c.function(self.value(c).0)?));
        c.compute(move |_| Ok(function.clone()))
    }
}

/// Such a cast means nothing by itself, but a chain of them that ends in the types that it began
/// with gives the values that it began with. So each link carries those along.
#[attach]
impl Evaluate for UnrealizedConversionCast {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (inputs, results) = (c.slots(self.inputs(c)), c.results());
        let (from, to) = (self.operand_types(c), self.result_types(c));
        let is_link = self.users(c).all(|user| user.is::<Self>(c));
        Code::new(move |m| {
            let earlier = inputs.first().and_then(|&first| match m.get(first) {
                Datum::Opaque(value) => value.downcast_ref::<Uncast>(),
                _ => None,
            });
            let uncast = earlier.cloned().unwrap_or_else(|| Uncast {
                types: from.clone(),
                values: inputs.iter().map(|&slot| m.get(slot).clone()).collect(),
            });
            let values = match uncast.types == to {
                true => uncast.values,
                false if is_link => vec![Datum::opaque(uncast); results.len()],
                false => return Err(Fault::unsupported("no other cast undoes it")),
            };
            for (&slot, value) in results.iter().zip(values) {
                m.set(slot, value);
            }
            Ok(())
        })
    }
}

/// What went into the first cast of a chain.
#[derive(Clone)]
struct Uncast {
    types: Vec<Type>,
    values: Vec<Datum>,
}
