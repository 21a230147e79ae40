//! Mistakes in an op's code that only show when it runs.

use transform_ops_std::dialects::scf;
use transform_runtime::prelude::*;
use transform_runtime::testing::Run;

use crate::run;

#[derive(AttrEnum, Clone, Copy)]
enum Mistake {
    EraseAll,
    UseAfterErase,
    ReturnErased,
    FirstOfEmpty,
    ChangeThenFail,
    CreateAnywhere,
    Forward,
}

#[transform_op(
    name = "check.blunder",
    payload = modifies,
    format = "$mistake $target attr-dict `:` functional-type(operands, results)"
)]
struct Blunder {
    #[reads]
    target: OpHandle,
    #[attr]
    mistake: Mistake,
    #[produces]
    result: OpHandle,
}

impl Apply for Blunder {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        let first = self.target[0];
        match self.mistake {
            Mistake::EraseAll => self.target.iter().for_each(|&op| rw.erase_op(op)),
            Mistake::UseAfterErase => {
                rw.erase_op(first);
                require!(first.operands(rw).is_empty(), "the op had operands");
            }
            Mistake::ReturnErased => {
                rw.erase_op(first);
                return Ok(vec![first]);
            }
            Mistake::ChangeThenFail => {
                rw.set_attr(first, "changed", Attr::unit());
                return Err("too late".into());
            }
            Mistake::CreateAnywhere => drop(rw.create(OpState::new("check.new", rw.location()))),
            Mistake::FirstOfEmpty | Mistake::Forward => return Ok(vec![first]),
        }
        Ok(Vec::new())
    }
}

#[transform_op(name = "check.erase_each_loop", payload = modifies)]
struct EraseEachLoop {
    #[consumes]
    target: OpHandle<scf::For>,
}

impl ApplyToEach for EraseEachLoop {
    fn apply_to_one(&self, target: scf::For, rw: &mut Rewriter) -> Outcome {
        rw.erase_op(target);
        Ok(())
    }
}

fn blunder(mistake: &str, name: &str) -> Run {
    run(&format!("%t = MATCH({name})!\ntransform.check.blunder {mistake} %t : (H) -> H"))
}

#[track_caller]
fn assert_blames_the_op(run: &Run) {
    assert!(run.error().starts_with("'transform.check.blunder' "), "{}", run.error());
    let (file, ..) = run.diagnostics()[0].location().position().unwrap();
    assert_eq!(file.name(), "script.mlir");
}

#[test]
fn reading_an_erased_op_names_the_transform() {
    assert_blames_the_op(&blunder("use_after_erase", "func.call"));
}

#[test]
fn returning_an_erased_op_names_the_transform() {
    assert_blames_the_op(&blunder("return_erased", "func.call"));
}

#[test]
fn indexing_an_empty_handle_names_the_transform() {
    assert_blames_the_op(&blunder("first_of_empty", "demo.absent"));
}

#[test]
fn erasing_a_loop_and_then_an_op_in_it_names_the_transform() {
    assert_blames_the_op(&run("%outer = MATCH(scf.for)!
        %inner = MATCH(func.call)!
        %both = transform.merge_handles %outer, %inner : H
        transform.check.blunder erase_all %both : (H) -> H"));
}

#[test]
fn the_running_script_cannot_be_changed() {
    let source = crate::steps(
        "transform.sequence failures(propagate) {
         ^bb0(%root: H):
           %me = MATCH(transform.check.blunder)!
           transform.check.blunder erase_all %me : (H) -> H
         }",
    );
    let mut rw = Rewriter::new();
    let module = parse_source(&mut rw, &source, "a.mlir", ParseOptions::default()).unwrap();
    let entry = find_entry_point(&rw, module, None).unwrap();
    let error = Interpreter::new().run(&mut rw, entry, module).unwrap_err();
    assert!(error.message().contains("part of the running script"), "{error}");
    assert!(!entry.is_frozen(&rw));
}

#[test]
fn ops_erased_through_a_read_handle_leave_every_handle() {
    run("%a = MATCH(func.call)!
        %b = MATCH(func.call)!
        transform.check.blunder erase_all %a : (H) -> H
        transform.match.operation_empty %a : H
        transform.match.operation_empty %b : H")
    .ir();
}

#[test]
fn a_result_must_suit_its_type() {
    let run = run("%t = MATCH(func.call)!
        transform.check.blunder forward %t : (H) -> !transform.op<\"scf.for\">");
    assert_eq!(run.error(), "incompatible payload operation name expected scf.for vs func.call");
}

#[test]
fn an_op_is_created_before_the_target_by_default() {
    let run = blunder("create_anywhere", "func.call");
    let (ir, module) = run.ir();
    let new = module.walk(ir).find(|op| op.name(ir).as_str() == "check.new").unwrap();
    assert_eq!(new.next(ir).unwrap().name(ir).as_str(), "func.call");
}

#[test]
fn a_change_before_a_silenceable_failure_stays_except_in_alternatives() {
    let body = "^bb0(%scope: H):\ntransform.check.blunder change_then_fail %scope : (H) -> H";
    let count = |step: String| {
        run(&format!("%f = MATCH(func.func)!\n{step}")).payload().matches("changed").count()
    };
    assert_eq!(count(format!("transform.sequence %f : H failures(suppress) {{ {body} }}")), 1);
    assert_eq!(
        count(format!("transform.alternatives %f : H {{ {body} }}, {{ ^bb0(%scope: H): }}")),
        0
    );
}

#[test]
fn a_target_of_the_wrong_kind_fails_silenceably_and_the_others_are_transformed() {
    let steps = |mode| {
        format!(
            "%constant = MATCH(arith.constant)!
            %loop = MATCH(scf.for)!
            %both = transform.merge_handles %constant, %loop : H
            transform.sequence %both : H failures({mode}) {{
            ^bb0(%ops: H):
              transform.check.erase_each_loop %ops : (H) -> ()
            }}"
        )
    };
    let expected =
        "transform applied to the wrong op kind: expected 'scf.for', got 'arith.constant'";
    assert_eq!(run(&steps("propagate")).error(), expected);
    assert!(!run(&steps("suppress")).payload().contains("scf.for"));
}
