//! The `cf` dialect.

use rustc_hash::FxHashMap;
use transform_dialects::cf;
use transform_ir::prelude::*;

use crate::constant;
use crate::prelude::*;

#[attach]
impl Evaluate for cf::Branch {
    fn compile(&self, _: &mut Compiler) -> Fallible<Code> {
        Code::branch(|_| Ok(0))
    }
}

#[attach]
impl Evaluate for cf::CondBranch {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let condition = c.slot(self.condition(c));
        Code::branch(move |m| Ok(if m.condition(condition)? { 0 } else { 1 }))
    }
}

#[attach]
impl Evaluate for cf::Switch {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let flag = c.slot(self.flag(c));
        let values = self.case_values(c).and_then(Attr::dense_elements).unwrap_or_default();
        let mut successors = FxHashMap::default();
        // The default is successor zero.
        for (value, successor) in values.into_iter().zip(1..self.successors(c).len()) {
            successors.entry(constant::scalar(value)?.wide_bits()).or_insert(successor);
        }
        Code::branch(move |m| match m.get(flag).wide_bits() {
            None => Err(m.get(flag).misused("a condition")),
            bits => Ok(successors.get(&bits).copied().unwrap_or(0)),
        })
    }
}

#[attach]
impl Evaluate for cf::Assert {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (condition, message) = (c.slot(self.condition(c)), self.msg(c));
        Code::new(move |m| {
            if m.condition(condition)? {
                return Ok(());
            }
            Err(Fault::undefined(format_args!("fails: {message}")))
        })
    }
}
