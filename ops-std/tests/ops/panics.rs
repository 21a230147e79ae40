//! A panic in any code of an op or pass is an error at the op.

use transform_runtime::driver::{self, Status};
use transform_runtime::prelude::*;

/// Panics in the hook that its `fault` attribute names.
#[op(name = "brittle.op", custom_syntax)]
struct Brittle {
    #[attr]
    fault: Name,
}

impl Brittle {
    fn reach(self, ir: &Ir, hook: &str) {
        assert!(self.fault(ir) != hook, "as asked");
    }
}

impl Syntax for Brittle {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let fault = p.parse_keyword()?;
        assert!(fault != "parse", "as asked");
        state.set_attr("fault", Attr::string(fault));
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        self.reach(p.ir(), "print");
        let fault = self.fault(p.ir());
        write!(p, " {fault}");
    }
}

impl Verify for Brittle {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        self.reach(ir, "verify");
        Ok(())
    }
}

impl Fold for Brittle {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        self.reach(rw, "fold");
        FoldResult::Unchanged
    }
}

#[pattern(canonicalizes)]
fn simplify_brittle(op: Brittle, rw: &mut Rewriter) -> Matched {
    op.reach(rw, "canonicalize");
    Err("it stays".into())
}

register_pass! {
    PassDef::new("brittle-pass", "Panics", |_| {
        Ok(Box::new(|_: Op, _: &mut Rewriter, _: &mut PassContext| panic!("as asked")))
    })
}

#[track_caller]
fn fails(flag: &str, input: &str, expected: &[&str]) {
    let output = driver::run([flag], input);
    assert_eq!(output.status, Status::Failure);
    assert!(expected.iter().all(|part| output.stderr.contains(part)), "{}", output.stderr);
}

const HOOKS: [(&str, &str); 5] = [
    ("parse", "the parser of"),
    ("print", "the printer of"),
    ("verify", "the verifier of"),
    ("fold", "the fold of"),
    ("canonicalize", "a pattern on"),
];

#[test]
fn each_hook_is_blamed_at_its_op() {
    for (hook, role) in HOOKS {
        let error = format!("<stdin>:2:1: error: {role} 'brittle.op' stopped: as asked");
        fails("--canonicalize", &format!("brittle.op none\nbrittle.op {hook}"), &[&error]);
    }
}

#[test]
fn a_hook_is_blamed_on_whichever_thread_it_ran() {
    let function = |number| {
        format!("func.func @f{number}() {{\n{}return\n}}\n", "brittle.op none\n".repeat(97))
    };
    let functions: String = (0..800).map(function).collect();
    for (hook, role) in &HOOKS[..3] {
        let input = format!("{functions}func.func @last() {{\nbrittle.op {hook}\nreturn\n}}");
        fails("-", &input, &[&format!("<stdin>:80002:1: error: {role} 'brittle.op' stopped")]);
    }
}

#[test]
fn a_pass_is_blamed_at_the_op_that_it_runs_on() {
    fails(
        "--pass-pipeline=builtin.module(func.func(brittle-pass))",
        "\nfunc.func @f() { return }",
        &["<stdin>:2:1: error: the pass 'brittle-pass' stopped: as asked"],
    );
}

#[test]
fn a_script_cannot_suppress_a_panic_in_a_hook() {
    let input = r#"func.func @f() { brittle.op fold
          return }
        transform.sequence failures(suppress) { ^bb0(%root: !transform.any_op):
          %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
          transform.apply_registered_pass "canonicalize" to %f : (!transform.any_op) -> !transform.any_op
        }"#;
    let expected = ["<stdin>:1:18: error: the fold of", "<stdin>:5:11: note: in this step"];
    fails("--transform-interpreter", input, &expected);
}
