//! The globals of the `ml_program` dialect. Each is kept in a buffer, as a `memref.global` is.

use transform_dialects::ml_program;
use transform_ir::prelude::*;

use super::evaluate;
use crate::prelude::*;

evaluate! {
    ml_program::Global => |_, _| Code::nothing(),
    ml_program::GlobalLoad => |op, c| load(c, op.global(c)),
    ml_program::GlobalLoadConst => |op, c| load(c, op.global(c)),
}

fn number_of(c: &Compiler, symbol: SymbolPath) -> Fallible<usize> {
    let global = ml_program::Global::find(c, c.op(), symbol);
    global.and_then(|global| c.global_number(*global)).ok_or_else(|| {
        Fault::unsupported(format_args!(
            "{symbol} is not a number or a tensor of static shape that starts with a value of its own type"
        ))
    })
}

fn load(c: &Compiler, symbol: SymbolPath) -> Fallible<Code> {
    let (number, is_tensor) = (number_of(c, symbol)?, c.result_type().is_tensor());
    c.compute(move |m| {
        let buffer = m.global(number)?;
        let contents = m.read_all(&buffer)?;
        Ok(if is_tensor { contents.into() } else { contents.elements()[0].clone() })
    })
}

#[attach]
impl Evaluate for ml_program::GlobalStore {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (number, value) = (number_of(c, self.global(c))?, c.slot(self.value(c)));
        let is_tensor = self.value(c).ty(c).is_tensor();
        Code::new(move |m| {
            let (buffer, value) = (m.global(number)?, m.get(value).clone());
            match is_tensor {
                true => m.write_all(&buffer, value.array()?),
                false => m.write_all(&buffer, &Array::new(&[], vec![value])),
            }
        })
    }
}
