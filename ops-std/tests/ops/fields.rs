//! What the fields of an op hold when it runs.

use transform_ops_std::dialects::scf;
use transform_runtime::prelude::*;

use crate::run;

/// Writes its sizes on each target, with the name of its op for each one that is a value.
#[transform_op(
    name = "check.sizes",
    payload = modifies,
    format = "$target custom<PackedOrDynamicIndexList>($packed, $dynamic, $constants) attr-dict
              `:` functional-type(operands, results)"
)]
struct RecordSizes {
    #[reads]
    target: OpHandle,
    #[mixed(operands = "dynamic", constants = "constants", packed = "packed")]
    sizes: Sizes,
}

impl ApplyToEach for RecordSizes {
    fn apply_to_one(&self, op: Op, rw: &mut Rewriter) -> Outcome {
        let spell = |size: &OpFoldResult| match *size {
            OpFoldResult::Attr(size) => size.as_i64().unwrap().to_string(),
            OpFoldResult::Value(size) => size.defining_op(rw).unwrap().name(rw).to_string(),
        };
        let sizes: Vec<String> = self.sizes.iter().map(spell).collect();
        rw.set_attr(op, "sizes", Attr::string(&sizes.join(" ")));
        Ok(())
    }
}

const OPERANDS: &str = "%functions = MATCH(func.func)!
    %sum = MATCH(arith.addi)!
    %value = transform.get_result %sum[0] : (H) -> V
    %two = transform.param.constant 2 -> P
    %three = transform.param.constant 3 -> P
    %each = transform.merge_handles %two, %three : P
    %many = transform.merge_handles %each, %each : P\n";

fn recorded(step: &str) -> Vec<&'static str> {
    let run = run(&format!("{OPERANDS}{step}"));
    let (ir, module) = run.ir();
    module.walk(ir).filter_map(|op| op.attr(ir, "sizes")?.as_str()).collect()
}

#[test]
fn sizes_arrive_resolved_for_each_target() {
    let step =
        "transform.check.sizes %functions [7, %two, %each, %sum, %value] : (H, P, P, H, V) -> ()";
    assert_eq!(recorded(step), ["7 2 2 arith.addi arith.addi", "7 2 3 arith.addi arith.addi"]);
}

#[test]
fn packed_sizes_are_the_whole_list() {
    assert_eq!(
        recorded("transform.check.sizes %functions *(%each) : (H, P) -> ()"),
        ["2 3", "2 3"]
    );
}

#[test]
fn sizes_that_do_not_fit_are_refused() {
    let error = |step: &str| run(&format!("{OPERANDS}{step}")).error().to_owned();
    assert_eq!(
        error("transform.check.sizes %functions [%many] : (H, P) -> ()"),
        "expected as many parameter values (4) as target ops (2)"
    );
    assert_eq!(
        error("transform.check.sizes %functions [%root] : (H, H) -> ()"),
        "expected sizes to be produced by ops with a single index-type result"
    );
}

#[transform_op(name = "check.scale", payload = reads)]
struct Scale {
    #[reads]
    input: Param<i64>,
    #[produces]
    output: Param<i64>,
}

impl ApplyToEach for Scale {
    fn apply_to_one(&self, number: i64, _: &Ir) -> Outcome<i64> {
        Ok(number * 100)
    }
}

#[test]
fn integer_params_take_the_width_of_the_script() {
    let scale = |number: &str| {
        run(&format!(
            "%in = transform.param.constant {number} -> !transform.any_param
            %out = transform.check.scale %in : (!transform.any_param) -> !transform.param<i8>
            transform.debug.emit_param_as_remark %out : !transform.param<i8>"
        ))
    };
    assert_eq!(scale("-1 : i32").diagnostics()[0].message(), "-100 : i8");
    assert!(scale("2").error().contains("('i64') to match the parameter type ('i8')"));
    assert!(scale("\"two\"").error().starts_with("expected the parameter to be"));
}

#[transform_op(name = "check.counters", payload = reads)]
struct Counters {
    #[reads]
    loops: OpHandle<Implementing<dyn LoopLike>>,
    #[reads(constraint = OpType<scf::For>)]
    typed: Option<OpHandle>,
    #[produces]
    counters: ValueHandle,
}

impl Apply for Counters {
    fn apply(&self, ir: &Ir) -> Outcome<Vec<Value>> {
        Ok(self.loops.iter().flat_map(|each| each.induction_variables(ir)).collect())
    }
}

#[test]
fn a_handle_can_be_narrowed_to_an_interface() {
    let counters = |name: &str| {
        run(&format!(
            "%ops = MATCH({name})!
            %counters = transform.check.counters %ops : (H) -> V
            transform.debug.emit_remark_at %counters, \"counter\" : V"
        ))
    };
    let note = counters("scf.for").diagnostics()[0].notes()[0].message().to_owned();
    assert_eq!(note, "value handle points to a block argument #0 in block #0 in region #0");
    assert!(counters("func.call").error().ends_with("expected 'LoopLike', got 'func.call'"));
}

#[test]
fn a_constraint_narrows_the_type_in_the_script() {
    let run = run("transform.check.counters %root, %root : (H, H) -> V");
    assert!(
        run.error().contains("must be Transform IR handle to scf.for operations"),
        "{}",
        run.error()
    );
}

#[test]
fn effects_can_be_queried() {
    let source = crate::steps(
        "transform.sequence failures(propagate) {
         ^bb0(%root: H):
           transform.foreach %root : H { ^bb0(%op: H): transform.print %op : H }
           transform.foreach %root : H { ^bb0(%op: H): transform.annotate %op \"a\" : H }
           transform.foreach %root : H { ^bb0(%op: H): transform.check.erase_each_loop %op : (H) -> () }
         }",
    );
    let mut rw = Rewriter::new();
    let module = parse_source(&mut rw, &source, "a.mlir", ParseOptions::default()).unwrap();
    let effects = |op: Op| {
        let effects = Effects::of(&rw, op);
        (effects.consumes(op.operand(&rw, 0)), effects.modifies_payload())
    };
    let loops = module.walk(&rw).filter(|op| op.name(&rw).as_str() == "transform.foreach");
    assert_eq!(
        loops.map(effects).collect::<Vec<_>>(),
        [(false, false), (false, true), (true, true)]
    );
}
