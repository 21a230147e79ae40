//! Tries several schedules on one payload and keeps the best.
//!
//! Each trial runs under a checkpoint, so undoing it costs only what it changed, and the payload is
//! never copied. Run it with `cargo run -p transform-ops-std --example best_schedule`.

use transform_ops_std::dialects::scf;
use transform_runtime::Invocation;
use transform_runtime::prelude::*;

const PAYLOAD: &str = "
func.func @scale(%data: memref<12xf32>, %factor: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  scf.for %i = %c0 to %c12 step %c1 {
    %square = arith.mulf %factor, %factor : f32
    %old = memref.load %data[%i] : memref<12xf32>
    %new = arith.mulf %old, %square : f32
    memref.store %new, %data[%i] : memref<12xf32>
  }
  return
}";

/// The param picks how far to unroll.
const SCRIPT: &str = r#"
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op, %choice: !transform.param<i64>) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_licm to %loop : !transform.any_op
    transform.tune.alternatives<"unroll"> selected_region = %choice : !transform.param<i64> {
      transform.yield
    }, {
      transform.loop.unroll %loop {factor = 2} : !transform.any_op
    }, {
      transform.loop.unroll %loop {factor = 4} : !transform.any_op
    }, {
      transform.loop.unroll %loop {factor = 12} : !transform.any_op
    }
    transform.yield
  }
}"#;

const CHOICES: i64 = 4;

/// A stand-in for a measurement: loop iterations cost time, and ops cost space.
fn cost(ir: &Ir, payload: Op) -> u64 {
    let iterations = |op: Op| op.cast::<scf::For>(ir)?.trip_count(ir);
    payload.walk(ir).map(|op| 1 + 5 * iterations(op).unwrap_or(0)).sum()
}

/// The cost of each choice, and the payload as the cheapest one leaves it.
pub fn tune() -> Result<(Vec<u64>, String), Diagnostic> {
    let mut rw = Rewriter::new();
    let payload = parse_source(&mut rw, PAYLOAD, "payload.mlir", ParseOptions::default())?;
    let script = parse_source(&mut rw, SCRIPT, "script.mlir", ParseOptions::default())?;
    verify(&rw, payload).and(verify(&rw, script))?;

    let mut invocation = Invocation::new(find_entry_point(&rw, script, None)?, payload);
    let mut apply = |rw: &mut Rewriter, choice| {
        invocation.arguments = vec![vec![Attr::i64(choice)].into()];
        Interpreter::new().invoke(&mut invocation, rw, &mut PassContext::default())
    };

    let mut costs = Vec::new();
    for choice in 0..CHOICES {
        let checkpoint = rw.checkpoint();
        costs.push(apply(&mut rw, choice).map_or(u64::MAX, |_| cost(&rw, payload)));
        rw.rollback(checkpoint);
    }
    let best = (0..CHOICES).min_by_key(|&choice| costs[choice as usize]).unwrap_or(0);
    apply(&mut rw, best)?;
    Ok((costs, print_op(&rw, payload, PrintOptions::default())))
}

fn main() -> Result<(), Diagnostic> {
    let (costs, best) = tune()?;
    println!("// The choices cost {costs:?}.\n{best}");
    Ok(())
}
