//! Tests of the interpreter that need ops of their own. Those that need only a script are under
//! `ops-test/tests/cases`.

#[allow(dead_code, reason = "its `main` is not called here")]
#[path = "../../examples/best_schedule.rs"]
mod best_schedule;
mod fields;
mod handle_rollback;
mod hosting;
mod mistakes;
mod panics;

/// A loop with two ops in it, and a call.
const KERNEL: &str = "
func.func private @sink(index)
func.func @kernel(%n: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    %twice = arith.addi %i, %i : index
    func.call @sink(%twice) : (index) -> ()
  }
  return
}";

/// Spells out `H`, `V` and `P` as types, and `MATCH(name)!` as a match in `%root`.
fn steps(short: &str) -> String {
    let matches = short
        .replace("MATCH(", "transform.structured.match ops{[\"")
        .replace(")!", "\"]} in %root : (H) -> H");
    [("H", "!transform.any_op"), ("V", "!transform.any_value"), ("P", "!transform.param<i64>")]
        .iter()
        .fold(matches, |text, (letter, ty)| text.replace(letter, ty))
}

fn run(short: &str) -> transform_runtime::testing::Run {
    transform_runtime::testing::apply(&steps(short), KERNEL)
}

#[test]
fn the_tuning_example_keeps_the_cheapest_schedule() {
    let (costs, best) = best_schedule::tune().unwrap();
    let cheapest = costs.iter().min().unwrap();
    assert_eq!(costs.iter().position(|cost| cost == cheapest), Some(2), "{costs:?}");
    assert_eq!(best.matches("memref.store").count(), 4, "{best}");
}
