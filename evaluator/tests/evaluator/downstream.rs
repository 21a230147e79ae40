//! Ops of another crate join by one trait.

use transform_evaluator::prelude::*;
use transform_ir::prelude::*;

use crate::{compile, main_of};

/// Applies its region to a value a number of times.
#[op(name = "downstream.repeat", no_create)]
struct Repeat {
    #[operand]
    init: AnyType,
    #[attr]
    times: i64,
    #[result]
    result: AnyType,
    #[region]
    body: Region,
}

/// Ends the region of a repeat.
#[op(name = "downstream.yield", traits(Terminator))]
struct Yield {
    #[operand]
    value: AnyType,
}

/// Has no meaning.
#[op(name = "downstream.opaque")]
struct Opaque {}

#[attach]
impl Evaluate for Repeat {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (init, times) = (c.operand(self.init(c)), self.times(c));
        let body = c.body(self.body(c));
        c.compute(move |m| {
            let mut value = m.take(init);
            for _ in 0..times {
                m.set(body.arguments()[0], value);
                let yielded = body.run(m)?;
                value = m.take(yielded[0]);
            }
            Ok(value)
        })
    }
}

#[attach]
impl Evaluate for Yield {
    fn compile(&self, _: &mut Compiler) -> Fallible<Code> {
        Code::leave()
    }
}

#[test]
fn an_op_with_a_region_runs() {
    let program = compile(&main_of(
        r#"%r = "downstream.repeat"(%c3) <{times = 4}> ({
           ^bb0(%x: index):
             %y = arith.addi %x, %x : index
             "downstream.yield"(%y) : (index) -> ()
           }) : (index) -> index
           vector.print %r : index"#,
    ));
    assert_eq!(program.call("main", vec![], &Default::default()).unwrap().printed, "48\n");
}

#[test]
fn an_op_without_the_trait_is_named() {
    let program = compile(&main_of(r#""downstream.opaque"() : () -> ()"#));
    let fault = program.call("main", vec![], &Default::default()).unwrap_err();
    assert_eq!(fault.kind(), FaultKind::Unsupported);
    let expected = "'downstream.opaque' op cannot be evaluated: it does not implement `Evaluate`";
    assert_eq!(fault.to_string(), expected);
    assert_eq!(program.compare(&program, &Default::default()).unwrap().checked(), 0);
}
