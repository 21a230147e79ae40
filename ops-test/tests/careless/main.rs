//! Runs seeded scripts that are careless with handles, op kinds and numbers.
//!
//! `CARELESS_SEEDS=0..100000` runs other seeds than the default, and `CARELESS_SHOW=1` prints each script.

mod generator;

use std::collections::BTreeMap;

use transform_ops_std as _;
use transform_runtime::prelude::*;
use transform_runtime::testing;

const PAYLOAD: &str = include_str!("payload.mlir");

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    VerifiedIr,
    RejectedScript,
    LocatedError,
    Fault(String),
}

fn run(script: &str) -> Ending {
    let run = testing::apply(script, PAYLOAD);
    let errors: Vec<_> =
        run.diagnostics().iter().filter(|it| it.severity() == Severity::Error).collect();
    for error in &errors {
        let in_script = |it: &Diagnostic| {
            it.location().position().is_some_and(|(file, ..)| file.name() == "script.mlir")
        };
        let says = |text| {
            std::iter::once(*error).chain(error.notes()).any(|it| it.message().contains(text))
        };
        let is_caught_panic = says("' stopped: ");
        let is_invalid_payload = says("last changed") || says("failed to verify payload op");
        // `annotate` sets whatever attribute it is told to.
        let breaks_payload_itself = ["sym_name", "callee", "value", "operandSegmentSizes"]
            .iter()
            .any(|name| script.contains(&format!("\"{name}\"")));
        if is_caught_panic
            || (is_invalid_payload && !breaks_payload_itself)
            || error.location().position().is_none()
        {
            return Ending::Fault(error.message().to_owned());
        }
        if in_script(error)
            && parse_source(&mut Rewriter::new(), script, "script.mlir", Default::default())
                .is_err()
        {
            return Ending::RejectedScript;
        }
    }
    if !errors.is_empty() {
        return Ending::LocatedError;
    }
    match parse_source(&mut Rewriter::new(), &run.payload(), "output.mlir", Default::default()) {
        Ok(_) => Ending::VerifiedIr,
        Err(error) => Ending::Fault(format!("the output does not read back: {}", error.message())),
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
        TransformOpDef::all().filter(|def| !def.is_upstream_only() && def.kind() == OpKind::Step);
    let missing: Vec<&str> = native.map(|def| def.name().as_str()).filter(is_missing).collect();
    assert_eq!(missing, [""; 0]);
}
