use transform_ops_std::dialects::scf;
use transform_runtime::prelude::*;

fn main() -> std::process::ExitCode {
    transform_runtime::driver::main()
}

/// Marks each loop that is known to run at most `limit` times.
///
/// It fails silenceably, with nothing changed, if a trip count is not static.
///
/// ```mlir
/// %short = transform.tutorial.mark_short_loops %loops up_to 8 as "unroll"
///   : (!transform.any_op) -> !transform.any_op
/// ```
#[transform_op(
    name = "tutorial.mark_short_loops",
    payload = modifies,
    format = "$loops `up_to` $limit (`as` $mark^)? attr-dict `:` functional-type(operands, results)"
)]
struct MarkShortLoops {
    /// The loops to look at.
    #[reads]
    loops: OpHandle<scf::For>,
    /// The largest trip count that is short.
    #[attr(range = 1..)]
    limit: u64,
    /// The name of the attribute to add.
    #[attr(default = "short")]
    mark: Name,
    /// The loops that were marked.
    #[produces]
    short: OpHandle<scf::For>,
}

impl Apply for MarkShortLoops {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<scf::For>> {
        let mut short = Vec::new();
        for &target in &self.loops {
            let trips = target.trip_count(rw).ok_or_else(|| {
                silenceable!("the trip count is not static")
                    .with_note(target.location(rw), "this loop")
            })?;
            if trips <= self.limit {
                short.push(target);
            }
        }
        for &target in &short {
            rw.set_attr(target, self.mark, Attr::unit());
        }
        Ok(short)
    }
}

impl Verify for MarkShortLoops {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(!self.mark.is_empty(), self, ir, "needs a name for the mark");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use transform_runtime::testing;

    fn mark(arguments: &str, upper_bound: &str) -> testing::Run {
        let script = format!(
            r#"%loops = transform.structured.match ops{{["scf.for"]}} in %root
                 : (!transform.any_op) -> !transform.any_op
               %short = transform.tutorial.mark_short_loops %loops {arguments}
                 : (!transform.any_op) -> !transform.any_op"#
        );
        let payload = format!(
            "func.func @count(%n: index) {{
               %c1 = arith.constant 1 : index
               %c5 = arith.constant 5 : index
               scf.for %i = %c1 to {upper_bound} step %c1 {{}}
               return
             }}"
        );
        testing::apply(&script, &payload)
    }

    #[test]
    fn marks_only_short_loops() {
        assert!(mark("up_to 4", "%c5").payload().contains("} {short}"));
        assert!(!mark("up_to 3", "%c5").payload().contains("short"));
    }

    #[test]
    fn refuses_what_it_cannot_do() {
        assert_eq!(mark("up_to 4", "%n").error(), "the trip count is not static");
        assert!(mark("up_to 0", "%c5").error().contains("whose value is positive"));
        assert!(mark(r#"up_to 4 as """#, "%c5").error().contains("needs a name"));
    }

    #[test]
    fn syntax_and_docs_are_sound() {
        assert!(testing::check_round_trips("transform.tutorial.").is_empty());
        assert_eq!(testing::check_doc_examples("transform.tutorial."), 1);
    }
}

use transform_ops_std::dialects::arith;

/// Turns each division by a power of two into a shift.
#[transform_op(name = "tutorial.divide_by_shifting", payload = modifies)]
struct DivideByShifting {
    /// The divisions to replace.
    #[consumes]
    divisions: OpHandle<arith::DivSI>,
}

impl ApplyToEach for DivideByShifting {
    fn apply_to_one(&self, division: arith::DivSI, rw: &mut Rewriter) -> Outcome {
        let (dividend, divisor) = (division.lhs(rw), division.rhs(rw));
        let divisor = divisor.constant_int(rw).ok_or("the divisor is not a constant")?;
        require!(divisor > 0 && divisor.count_ones() == 1, "{divisor} is not a power of two");
        rw.set_insertion_point(InsertPoint::Before(*division));
        let bits = arith::constant_int(rw, dividend.ty(rw), divisor.ilog2().into());
        let shifted = arith::ShRSI::create(rw, dividend, bits).result(rw);
        rw.replace_op(*division, &[shifted]);
        Ok(())
    }
}

#[test]
#[should_panic(expected = "result 0 is 0 before and -1 after")]
fn shifting_is_not_dividing() {
    let script = r#"%divisions = transform.structured.match ops{["arith.divsi"]} in %root
                      : (!transform.any_op) -> !transform.any_op
                    transform.tutorial.divide_by_shifting %divisions : (!transform.any_op) -> ()"#;
    let payload = "func.func @quarter(%x: i32) -> i32 {
                     %four = arith.constant 4 : i32
                     %y = arith.divsi %x, %four : i32
                     return %y : i32
                   }";
    transform_runtime::testing::apply(script, payload).assert_same_meaning();
}
