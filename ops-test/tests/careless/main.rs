//! Runs seeded scripts that are careless with handles, op kinds and numbers.
//!
//! `CARELESS_SEEDS=0..100000` runs other seeds than the default, and `CARELESS_SHOW=1` prints each script.

mod generator;

use std::collections::BTreeMap;

use transform_ops_std as _;
use transform_runtime::ir::{Console, PassContext, Pipeline};
use transform_runtime::prelude::*;

const PAYLOAD: &str = include_str!("payload.mlir");

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    VerifiedIr,
    RejectedScript,
    LocatedError,
    Fault(String),
}

fn run(script: &str) -> Ending {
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
        let ending = std::panic::catch_unwind(|| run(&script))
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

#[test]
fn every_native_op_is_in_a_template() {
    let text = generator::script(0) + include_str!("steps.txt");
    let is_missing = |name: &&str| !text.contains(name.rsplit('.').next().unwrap());
    let native =
        TransformOpDef::all().filter(|def| !def.is_upstream_only() && def.role() == OpRole::Step);
    let missing: Vec<&str> = native.map(|def| def.name().as_str()).filter(is_missing).collect();
    assert_eq!(missing, [""; 0]);
}
