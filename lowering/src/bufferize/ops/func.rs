//! Functions and calls. A function keeps its op, so handles to it and what the user vouched for stay valid.

use transform_dialects::func::{Call, Constant, Func, Return};
use transform_dialects::interfaces;
use transform_ir::prelude::*;

use crate::bufferize::summary::{argument_attr, returns, set_argument_attr};
use crate::bufferize::{
    Bufferizable, Bufferizer, Context, Layout, Options, Relation, Repetition, Usage,
};

const WRITABLE: &str = "bufferization.writable";
const BUFFER_LAYOUT: &str = "bufferization.buffer_layout";

/// Checks that no function with a tensor in its signature is used as a value, whose type would be wrong afterwards.
pub(in crate::bufferize) fn check_function_values(ir: &Ir, root: Op) -> Result<(), Refusal> {
    let has_tensor = |constant: &Constant| {
        let signature = constant.result(ir).ty(ir).as_function();
        signature
            .is_some_and(|(inputs, outputs)| inputs.iter().chain(outputs).any(|ty| ty.is_tensor()))
    };
    match root.walk(ir).filter_map(|op| op.cast::<Constant>(ir)).find(has_tensor) {
        Some(constant) => {
            Err(refusal!("a function on tensors that is used as a value cannot be bufferized")
                .at(constant.location(ir)))
        }
        None => Ok(()),
    }
}

fn boundary_type(options: &Options, ty: Type) -> Result<Type, Refusal> {
    if !ty.is_tensor() {
        return Ok(ty);
    }
    Ok(options.boundary_layout.memref(ty, options.memory_space(ty)?))
}

/// The types of the arguments of `function` once it is bufferized.
fn input_types(ir: &Ir, options: &Options, function: Func) -> Result<Vec<Type>, Refusal> {
    let convert = |(position, &ty): (usize, &Type)| {
        let buffer = boundary_type(options, ty)?;
        let stated =
            argument_attr(ir, function, position, BUFFER_LAYOUT).filter(|_| ty.is_tensor());
        Ok(match stated.zip(ty.shape()) {
            Some((layout, shape)) => {
                Type::memref_with(shape, ty.element_type(), Some(layout), buffer.memory_space())
            }
            None => buffer,
        })
    };
    function.signature(ir).0.iter().enumerate().map(convert).collect()
}

#[attach]
impl Bufferizable for Func {
    fn is_writable(&self, cx: &Context, argument: Value) -> bool {
        let is_passed_in = argument.block(cx).is_some_and(|block| block.is_entry(cx));
        let stated = argument_attr(cx, *self, interfaces::position_of(cx, argument), WRITABLE);
        !is_passed_in || stated.and_then(|stated| stated.as_bool()).unwrap_or(true)
    }

    fn repetition(&self, _: &Ir) -> Repetition {
        Repetition::Once
    }

    fn enter(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let types = input_types(b, b.options, *self)?;
        for (argument, ty) in self.body(b).arguments(b).to_vec().into_iter().zip(types) {
            if argument.ty(b).is_tensor() {
                b.retype(argument, ty);
            }
        }
        Ok(())
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let inputs = input_types(b, b.options, *self)?;
        let exits = returns(b, *self);
        let may_infer = b.options.boundary_layout == Layout::Inferred
            && !b.progress.called_early.contains(self);
        let mut outputs = self.signature(b).1.to_vec();
        for (number, output) in outputs.iter_mut().enumerate().filter(|(_, ty)| ty.is_tensor()) {
            let returned: Vec<Value> = exits.iter().map(|exit| exit.values(b)[number]).collect();
            let buffers = b.buffers(&returned)?;
            let inferred = b.common_type(&buffers).ok().filter(|_| may_infer);
            *output = inferred.map_or_else(|| boundary_type(b.options, *output), Ok)?;
            for (&exit, buffer) in exits.iter().zip(buffers) {
                b.position_before(exit);
                let converted = b.convert(buffer, *output)?;
                b.set_operand(exit, number, converted);
            }
        }
        for position in 0..inputs.len() {
            for name in [WRITABLE, BUFFER_LAYOUT] {
                if argument_attr(b, *self, position, name).is_some() {
                    set_argument_attr(b, *self, position, name, None);
                }
            }
        }
        self.set_function_type(b, Type::function(&inputs, &outputs));
        Ok(())
    }
}

#[attach]
impl Bufferizable for Return {
    /// The function passes the buffers on, since it has to see all of its returns.
    fn bufferize(&self, _: &mut Bufferizer) -> Result<(), Refusal> {
        Ok(())
    }
}

#[attach]
impl Bufferizable for Call {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        let position = operand.operand_index(cx);
        // A recursive call comes before its callee's analysis.
        let Some(summary) = cx.summary(**self) else { return Usage::unknown(cx, **self) };
        let argument = &summary.arguments[position];
        let mut usage = Usage::read().reading(argument.is_read);
        usage.writes = argument.is_written;
        argument.aliases.iter().fold(usage, |usage, &number| {
            let is_same = summary.results[number].same_as == Some(position);
            usage.with_alias(
                self.result(cx, number),
                if is_same { Relation::Same } else { Relation::Overlaps },
            )
        })
    }

    fn is_writable(&self, cx: &Context, result: Value) -> bool {
        cx.summary(**self)
            .is_some_and(|it| it.results[interfaces::position_of(cx, result)].is_writable)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let callee = self.callee_symbol(b).and_then(|symbol| b.resolve_symbol(**self, symbol));
        let callee =
            callee.and_then(|op| op.cast::<Func>(b)).ok_or("the callee is no 'func.func'")?;
        let outputs = callee.signature(b).1;
        if outputs.iter().any(|ty| ty.is_tensor()) {
            b.progress.called_early.insert(*callee);
        }
        for (position, ty) in input_types(b, b.options, callee)?.into_iter().enumerate() {
            let argument = self.arguments(b)[position];
            let buffer = b.buffer(argument)?;
            let converted = b.convert(buffer, ty)?;
            b.set_operand(**self, position, converted);
        }
        for (result, &ty) in self.results(b).zip(outputs) {
            if result.ty(b).is_tensor() {
                let ty = boundary_type(b.options, ty)?;
                b.retype(result, ty);
            }
        }
        Ok(())
    }
}
