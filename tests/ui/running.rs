//! The mistakes that only running the op can show, and those that have a defined meaning.

use transform_ops_std::dialects::{arith, func, scf};
use transform_runtime::prelude::*;
use transform_runtime::testing::{self, Run};

const PAYLOAD: &str = "
func.func private @callee()
func.func @main(%n: index) {
  scf.for %i = %n to %n step %n {
    func.call @callee() : () -> ()
  }
  return
}";

#[derive(Clone, Copy, AttrEnum)]
enum Blunder {
    EraseRead,
    ChangeThenFail,
    ReadErased,
    ReturnErased,
    EraseNested,
    TakeFirst,
    CreateAnywhere,
    CallNothing,
    ReturnCalls,
}

/// Makes one mistake with its targets.
#[transform_op(name = "ui.blunder", payload = modifies, format = "$blunder $target attr-dict `:` functional-type(operands, results)")]
struct MakeBlunder {
    #[attr]
    blunder: Blunder,
    #[reads]
    target: OpHandle,
    #[produces]
    result: OpHandle,
}

impl Apply for MakeBlunder {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        match self.blunder {
            Blunder::EraseRead | Blunder::EraseNested => {
                self.target.iter().for_each(|&op| rw.erase_op(op))
            }
            Blunder::ChangeThenFail => {
                rw.set_attr(self.target.single()?, "changed", Attr::unit());
                return Err(silenceable!("changed my mind"));
            }
            Blunder::ReadErased => {
                let op = self.target.single()?;
                rw.erase_op(op);
                require!(op.operands(rw).is_empty(), "the op had operands");
            }
            Blunder::ReturnErased => {
                rw.erase_op(self.target.single()?);
                return Ok(self.target.to_vec());
            }
            Blunder::TakeFirst => return Ok(vec![self.target[0]]),
            Blunder::CreateAnywhere => drop(arith::constant_index(rw, 7)),
            Blunder::CallNothing => {
                self.target.single()?.cast::<func::Call>(rw).unwrap().set_callee(rw, "nothing")
            }
            Blunder::ReturnCalls => return Ok(self.target.to_vec()),
        }
        Ok(Vec::new())
    }
}

/// Finds the ops with one of these names, the outermost first.
#[transform_op(name = "ui.find", payload = reads, format = "$names `in` $root attr-dict `:` type($root)", same_type(root, found))]
struct Find {
    #[attr]
    names: Vec<Name>,
    #[reads]
    root: OpHandle,
    #[produces]
    found: OpHandle,
}

impl Apply for Find {
    fn apply(&self, ir: &Ir) -> Outcome<Vec<Op>> {
        let is_wanted = |op: &Op| self.names.iter().any(|name| op.name(ir) == name.as_str());
        Ok(self.root.single()?.walk(ir).filter(is_wanted).collect())
    }
}

const SIGNATURE: &str = "(!transform.any_op) -> !transform.any_op";

/// Runs `steps` from the second line of a script, with `%ops` holding the ops called `names`.
fn run(names: &str, steps: &str) -> Run {
    testing::apply(
        &format!("%ops = transform.ui.find [{names}] in %root : !transform.any_op\n{steps}"),
        PAYLOAD,
    )
}

fn blunder(names: &str, blunder: &str) -> Run {
    run(names, &format!("%0 = transform.ui.blunder {blunder} %ops : {SIGNATURE}"))
}

const CALL: &str = r#""func.call""#;

#[track_caller]
fn assert_at_second_line(diagnostic: &Diagnostic) {
    let (file, line, _) = diagnostic.location().position().unwrap();
    assert_eq!((file.name(), line), ("script.mlir", 2), "{diagnostic}");
}

#[track_caller]
fn assert_blames_the_step(run: &Run, reason: &str) {
    assert!(
        run.error().contains("'transform.ui.blunder'") && run.error().contains(reason),
        "{}",
        run.error()
    );
    assert_at_second_line(&run.diagnostics()[0]);
}

#[transform_op(name = "ui.zip", payload = reads, format = "`[` $left `]` `[` $right `]` attr-dict `:` type(operands)")]
struct Zip {
    #[reads]
    left: Vec<OpHandle>,
    #[reads]
    right: Vec<OpHandle>,
}

impl Apply for Zip {
    fn apply(&self, _: &Ir) -> Outcome {
        Err(silenceable!("{} and {}", self.left.len(), self.right.len()))
    }
}

#[test]
fn mistake_18_two_lists_get_segment_sizes() {
    let types = ["!transform.any_op"; 3].join(", ");
    assert_eq!(
        run(CALL, &format!("transform.ui.zip [%ops] [%ops, %root] : {types}")).error(),
        "1 and 2"
    );
    assert!(Zip::op_name().is_inherent("operandSegmentSizes"));
}

#[test]
fn mistake_40_erased_ops_leave_every_handle() {
    let run = run(
        CALL,
        &format!(
            "%alias = transform.ui.find [{CALL}] in %root : !transform.any_op
             %0 = transform.ui.blunder erase_read %ops : {SIGNATURE}
             %left = transform.merge_handles %ops, %alias : !transform.any_op
             %count = transform.num_associations %left : (!transform.any_op) -> !transform.param<i64>
             // expected-remark @below {{{{0}}}}
             transform.debug.emit_param_as_remark %count : !transform.param<i64>"
        ),
    );
    run.assert_expected_diagnostics();
    assert!(!run.payload().contains("func.call"));
}

#[test]
fn mistake_48_a_result_is_checked_against_its_type() {
    let signature = format!("(!transform.any_op) -> {}", types::op(scf::For::NAME));
    let run = run(CALL, &format!("%0 = transform.ui.blunder return_calls %ops : {signature}"));
    assert!(run.error().contains("incompatible payload operation name"), "{}", run.error());
    assert_at_second_line(&run.diagnostics()[0]);
}

#[test]
fn mistake_54_changes_before_a_failure_stay_except_in_alternatives() {
    let attempt = format!(
        "^bb0(%scope: !transform.any_op):
         %call = transform.ui.find [{CALL}] in %scope : !transform.any_op
         %0 = transform.ui.blunder change_then_fail %call : {SIGNATURE}"
    );
    let suppressed = run(
        CALL,
        &format!("transform.sequence %root : !transform.any_op failures(suppress) {{ {attempt} }}"),
    );
    assert!(suppressed.payload().contains("changed"));

    let steps = format!(
        "%main = transform.get_parent_op %ops {{isolated_from_above}} : {SIGNATURE}
         transform.alternatives %main : !transform.any_op {{ {attempt} }}, {{ ^bb0(%scope: !transform.any_op): }}"
    );
    assert!(!run(CALL, &steps).payload().contains("changed"));
}

#[test]
fn mistake_55_reading_an_erased_op() {
    assert_blames_the_step(&blunder(CALL, "read_erased"), "erased");
}

#[test]
fn mistake_56_returning_an_erased_op() {
    assert_blames_the_step(&blunder(CALL, "return_erased"), "returned an erased op as result #0");
}

#[test]
fn mistake_57_erasing_an_op_and_then_one_inside_it() {
    assert_blames_the_step(&blunder(r#""scf.for", "func.call""#, "erase_nested"), "erased");
}

#[test]
fn mistake_58_taking_the_first_op_of_an_empty_handle() {
    assert_blames_the_step(&blunder("", "take_first"), "index out of bounds");
}

#[test]
fn mistake_60_new_ops_go_before_the_target() {
    let payload = blunder(CALL, "create_anywhere").payload();
    assert!(payload.contains("%c7 = arith.constant 7 : index\n      func.call"), "{payload}");
}

#[test]
fn mistake_61_an_invalid_payload_is_traced_to_its_step() {
    let text = format!(
        "transform.sequence failures(propagate) {{ ^bb0(%root: !transform.any_op):
           %ops = transform.ui.find [{CALL}] in %root : !transform.any_op
           %0 = transform.ui.blunder call_nothing %ops : {SIGNATURE}
           transform.annotate %root {:?} : !transform.any_op
         }} {PAYLOAD}",
        "ui.later"
    );
    let rw = &mut Rewriter::new();
    let module = parse_source(rw, &text, "input.mlir", Default::default()).unwrap();
    let pipeline = Pipeline::parse("any(transform-interpreter)").unwrap();
    let error = pipeline.run(module, rw, &mut PassContext::default()).unwrap_err();
    let line = |diagnostic: &Diagnostic| diagnostic.location().position().unwrap().1;
    assert!(error.message().contains("nothing"), "{error}");
    assert_eq!((line(&error), error.notes().last().map(line)), (9, Some(3)), "{error}");
}

/// Has a constraint that is wider than its handle.
#[transform_op(name = "ui.loose", payload = reads, upstream_only)]
struct Loose {
    #[reads(constraint = AnyType)]
    target: ValueHandle,
}

#[test]
fn a_constraint_never_widens_a_handle() {
    let run = testing::apply("transform.ui.loose %root : (!transform.any_op) -> ()", "");
    assert!(run.error().contains("operand #0 must be"), "{}", run.error());
}

/// Tags each target with its own number.
#[transform_op(name = "ui.number", payload = modifies)]
struct Number {
    #[reads]
    target: OpHandle<func::Func>,
    #[reads]
    number: Param<i64>,
}

impl ApplyToEach for Number {
    fn apply_to_one(&self, function: func::Func, rw: &mut Rewriter) -> Outcome {
        rw.set_attr(*function, "number", Attr::i64(self.number.for_target()?));
        Ok(())
    }
}

#[test]
fn mistake_25_each_target_gets_its_item_of_another_operand() {
    let run = |numbers: &[&str]| {
        let constants = numbers.iter().enumerate().map(|(index, number)| {
            format!("%n{index} = transform.param.constant {number} -> !transform.any_param\n")
        });
        let names: Vec<_> = (0..numbers.len()).map(|index| format!("%n{index}")).collect();
        let script = format!(
            r#"{}%n = transform.merge_handles {} : !transform.any_param
            %f = transform.structured.match ops{{["func.func"]}} in %root : (!transform.any_op) -> !transform.any_op
            transform.ui.number %f, %n : (!transform.any_op, !transform.any_param) -> ()"#,
            constants.collect::<String>(),
            names.join(", ")
        );
        testing::apply(&script, "func.func private @a()\nfunc.func private @b()")
    };
    let numbered = |a, b| {
        format!(
            "func.func private @a() attributes {{number = {a}}}
             func.func private @b() attributes {{number = {b}}}"
        )
    };
    run(&["7"]).assert_payload(&numbered(7, 7));
    run(&["7", "8"]).assert_payload(&numbered(7, 8));
    assert!(run(&["7", "8", "9"]).error().contains("one for each of the 2 targets, got 3"));
    assert!(run(&["7", "unit"]).error().contains("expected the parameter to be"));
}
