//! What a program that embeds the interpreter can add: observers and a fallback.

use std::cell::RefCell;
use std::rc::Rc;

use transform_runtime::prelude::*;
use transform_runtime::{Fallback, Handoff, Observer};

use crate::{KERNEL, steps};

#[transform_op(name = "check.remote", payload = modifies, upstream_only)]
struct Remote {
    #[consumes]
    target: OpHandle,
    #[produces]
    result: OpHandle,
}

#[transform_op(name = "check.gives_up", payload = reads)]
struct GivesUp;

impl Apply for GivesUp {
    fn apply(&self, _: &Ir) -> Outcome {
        Err(Failure::unsupported("too hard"))
    }
}

#[derive(Default)]
struct Log(RefCell<Vec<String>>);

impl Observer for Log {
    fn after_step(&self, step: Op, state: &TransformState, failure: Option<&Failure>) {
        let sizes: Vec<usize> =
            step.results(state).filter_map(|result| Some(state.payload(result)?.len())).collect();
        let failure = failure.map(|failure| format!(" {failure}")).unwrap_or_default();
        self.0.borrow_mut().push(format!(
            "{} {} {sizes:?}{failure}",
            state.depth(),
            step.name(state)
        ));
    }
}

/// Gives each result the payload root, and logs how many steps it was given at once.
impl Fallback for Log {
    fn run(&self, handoff: &mut Handoff) -> Outcome {
        let needed = handoff.handles().iter().filter(|handle| handle.needed_after).count();
        self.0.borrow_mut().push(format!("{} steps, {needed} needed", handoff.steps().len()));
        let results: Vec<Value> =
            handoff.steps().iter().flat_map(|step| step.results(handoff.ir())).collect();
        results
            .into_iter()
            .for_each(|result| handoff.set_result(result, vec![handoff.payload_root()].into()));
        Ok(())
    }
}

fn interpret(interpreter: &Interpreter, mode: &str, body: &str) -> Result<(), String> {
    let script =
        steps(&format!("transform.sequence failures({mode}) {{ ^bb0(%root: H):\n{body}\n}}"));
    let mut rw = Rewriter::new();
    let [script, payload] = [&*script, KERNEL]
        .map(|text| parse_source(&mut rw, text, "a.mlir", ParseOptions::default()).unwrap());
    verify(&rw, script).unwrap();
    let entry = find_entry_point(&rw, script, None).unwrap();
    interpreter.run(&mut rw, entry, payload).map(drop).map_err(|error| error.message().to_owned())
}

fn with_fallback(mode: &str, body: &str) -> (Result<(), String>, Vec<String>) {
    let (log, mut interpreter) = (Rc::new(Log::default()), Interpreter::new());
    interpreter.set_fallback(log.clone());
    (interpret(&interpreter, mode, body), log.0.take())
}

const TWO_REMOTE: &str = "%call = MATCH(func.call)!
    %kept = MATCH(arith.constant)!
    %first = transform.check.remote %call : (H) -> H
    %second = transform.check.remote %first : (H) -> H
    transform.annotate %kept \"kept\" : H\n";

#[test]
fn an_observer_sees_results_and_even_suppressed_failures() {
    let (log, mut interpreter) = (Rc::new(Log::default()), Interpreter::new());
    interpreter.add_observer(log.clone());
    let body = "%functions = MATCH(func.func)!\ntransform.match.operation_empty %root : H";
    interpret(&interpreter, "suppress", body).unwrap();
    let expected = [
        "1 transform.structured.match [2]",
        "1 transform.match.operation_empty [] operation is not empty",
        "0 transform.sequence []",
    ];
    assert_eq!(log.0.take(), expected);
}

#[test]
fn consecutive_upstream_steps_go_to_the_fallback_together() {
    let body =
        format!("{TWO_REMOTE}transform.match.operation_name %second [\"builtin.module\"] : H");
    assert_eq!(with_fallback("propagate", &body), (Ok(()), vec!["2 steps, 1 needed".into()]));
}

#[test]
fn suppressed_steps_go_to_the_fallback_one_by_one() {
    let body = "%call = MATCH(func.call)!
        %first = transform.check.remote %call : (H) -> H
        transform.check.remote %first : (H) -> H";
    assert_eq!(with_fallback("suppress", body).1, ["1 steps, 0 needed"; 2]);
}

#[test]
fn what_upstream_steps_consume_is_invalid_afterwards() {
    for handle in ["%call", "%first"] {
        let (outcome, _) =
            with_fallback("propagate", &format!("{TWO_REMOTE}transform.print {handle} : H"));
        assert!(outcome.unwrap_err().starts_with("op uses a handle invalidated"), "{handle}");
    }
}

#[test]
fn a_native_op_can_ask_for_the_fallback() {
    assert_eq!(
        with_fallback("propagate", "transform.check.gives_up"),
        (Ok(()), vec!["1 steps, 0 needed".into()])
    );
}

#[test]
fn without_a_fallback_such_steps_fail_definitely() {
    let error = |body| interpret(&Interpreter::new(), "suppress", body).unwrap_err();
    assert_eq!(error("transform.check.gives_up"), "too hard");
    assert_eq!(error(TWO_REMOTE), "'transform.check.remote' has no native implementation");
}
