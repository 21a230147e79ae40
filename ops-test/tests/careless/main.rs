//! Runs seeded scripts that are careless with handles, op kinds and numbers.
//!
//! `CARELESS_SEEDS=0..100000` runs other seeds than the default, and `CARELESS_SHOW=1` prints each script.

// The benchmark of growth uses the rest.
#[allow(dead_code)]
mod generator;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use transform_ops_test as _;
use transform_runtime::ir::{Console, PassContext, Pipeline};
use transform_runtime::prelude::*;
use transform_runtime::{Interpreter, Observer};

const PAYLOAD: &str = include_str!("payload.mlir");

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    VerifiedIr,
    RejectedScript,
    LocatedError,
    Fault(String),
}

fn run(script: &str, interpreter: &Interpreter) -> Ending {
    let text = format!(
        "module attributes {{transform.target_tag = \"payload\"}} {{\n{PAYLOAD}}}\n{script}"
    );
    let mut rewriter = Rewriter::new();
    let Ok(module) = parse_source(&mut rewriter, &text, "input.mlir", Default::default()) else {
        return Ending::RejectedScript;
    };
    let mut context = PassContext::default();
    context.console = Console::captured().0;
    context.verify_each = false;
    context.insert(interpreter.clone());
    let pipeline =
        Pipeline::parse("any(transform-interpreter{debug-payload-root-tag=payload})").unwrap();
    let failure = pipeline.run(module, &mut rewriter, &mut context).err();
    let mut errors = rewriter.take_diagnostics();
    errors.retain(|diagnostic| diagnostic.severity() == Severity::Error);
    errors.extend(failure);
    let is_fault = |error: &&Diagnostic| {
        let is_caught_panic = error.message().contains("' stopped: ");
        is_caught_panic || error.location().position().is_none()
    };
    if let Some(error) = errors.iter().find(is_fault) {
        return Ending::Fault(error.message().to_owned());
    }
    let read_back = verify(&rewriter, module).and_then(|()| {
        let output = print_op(&rewriter, module, Default::default());
        parse_source(&mut Rewriter::new(), &output, "output.mlir", Default::default())
    });
    // `annotate` sets whatever attribute it is told to, and the driver's verifier then objects.
    let sets_inherent_attribute = ["sym_name", "callee", "value", "operandSegmentSizes"]
        .iter()
        .any(|name| script.contains(&format!("\"{name}\"")));
    match read_back {
        _ if !errors.is_empty() => Ending::LocatedError,
        Ok(_) => Ending::VerifiedIr,
        Err(_) if sets_inherent_attribute => Ending::LocatedError,
        Err(error) => Ending::Fault(format!("invalid IR: {}", error.message())),
    }
}

/// Sizes near the limit of their type, for a Winograd tile and for a vector.
#[test]
fn huge_sizes_leave_valid_ir() {
    let steps = [
        ("linalg.winograd_filter_transform", "%tiled, %loops:2 = transform.structured.tile_using_for %ops tile_sizes [1, 2147483648]
             : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)"),
        ("linalg.winograd_filter_transform", "%tiled, %loops:2 = transform.structured.fuse %ops tile_sizes [1, 2147483648] {apply_cleanup}
             : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)"),
        ("linalg.copy", "transform.structured.vectorize %ops vector_sizes [8, 4611686018427387904] : !transform.any_op"),
    ];
    for (name, step) in steps {
        let script = format!(
            r#"module attributes {{transform.with_named_sequence}} {{
              transform.named_sequence @__transform_main(%root: !transform.any_op) {{
                %ops = transform.structured.match ops{{["{name}"]}} in %root : (!transform.any_op) -> !transform.any_op
                {step}
                transform.yield
              }}
            }}"#
        );
        let ending = run(&script, &Interpreter::new());
        assert!(matches!(ending, Ending::VerifiedIr | Ending::LocatedError), "{step}: {ending:?}");
    }
}

#[test]
fn each_run_ends_in_verified_ir_or_a_located_error() {
    let range = std::env::var("CARELESS_SEEDS").unwrap_or_else(|_| "0..400".into());
    let (first, end) = range.split_once("..").expect("CARELESS_SEEDS is a range such as 0..1000");
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let mut endings: BTreeMap<Ending, Vec<u64>> = BTreeMap::new();
    for seed in seeds.clone() {
        let script = generator::script(seed);
        if std::env::var_os("CARELESS_SHOW").is_some() {
            println!("// seed {seed}\n{script}");
        }
        let ending = std::panic::catch_unwind(|| run(&script, &Interpreter::new()))
            .unwrap_or_else(|_| Ending::Fault("a panic".into()));
        endings.entry(ending).or_default().push(seed);
    }
    for (ending, seeds) in &endings {
        println!("{:6} {ending:?}, first at seed {}", seeds.len(), seeds[0]);
    }
    assert!(!endings.keys().any(|ending| matches!(ending, Ending::Fault(_))));
    let rejected = endings.get(&Ending::RejectedScript).map_or(0, Vec::len);
    assert!(rejected <= seeds.count() / 3, "too many scripts are not valid, and so test nothing");
}

/// The native ops that have yet to succeed on operands that hold something.
struct Untried {
    names: RefCell<BTreeSet<&'static str>>,
    /// For each step in progress, whether it has something to work on.
    has_work: RefCell<Vec<bool>>,
}

impl Observer for Untried {
    fn before_step(&self, step: Op, state: &TransformState) {
        let is_full = |&handle| state.payload(handle).is_some_and(|payload| !payload.is_empty());
        let wants_none = step.name(state).as_str() == "transform.match.operation_empty";
        self.has_work.borrow_mut().push(wants_none || step.operands(state).iter().all(is_full));
    }

    fn after_step(&self, step: Op, state: &TransformState, failure: Option<&Failure>) {
        if self.has_work.borrow_mut().pop() == Some(true) && failure.is_none() {
            let is_step = |def: &TransformOpDef| def.role() == OpRole::Step;
            let inside = step.regions(state).flat_map(|region| region.ops(state));
            let parts =
                inside.filter(|op| !TransformOpDef::of(op.name(state)).is_some_and(is_step));
            for op in parts.chain([step]) {
                self.names.borrow_mut().remove(op.name(state).as_str());
            }
        }
    }
}

#[test]
fn every_native_op_gets_to_do_its_work() {
    let native = TransformOpDef::all().filter(|def| !def.is_upstream_only());
    let names = native.map(|def| def.name().as_str()).filter(|name| !name.contains(".test"));
    let untried =
        Rc::new(Untried { names: RefCell::new(names.collect()), has_work: RefCell::default() });
    let mut interpreter = Interpreter::new();
    interpreter.add_observer(untried.clone());
    for seed in 0..300 {
        for (index, (_, text)) in generator::templates().into_iter().enumerate() {
            let is_named = |name: &&str| text.contains(name.rsplit('.').next().unwrap());
            if untried.names.borrow().iter().any(is_named) {
                run(&generator::single_step(seed, index), &interpreter);
            }
        }
    }
    assert_eq!(*untried.names.borrow(), BTreeSet::new());
}
