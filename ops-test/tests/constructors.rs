//! Every generated `create` makes a valid op, or does not exist.
//!
//! Each op of the end-to-end cases is made again from nothing but what its `create` takes. The copy
//! takes the op's place, and has to verify. An op that is in no case fails the test, unless it is a
//! transform op without regions, whose builder can be told every field.

use std::collections::BTreeMap;
use std::path::Path;

use transform_ir::def::{Arity, OpBuilder, Slot};
use transform_ir::prelude::*;
use {transform_dialects as _, transform_ops_std as _, transform_tosa as _};

/// For each op, whether some instance could be made again, or else the last complaint.
type Outcomes = BTreeMap<&'static str, Result<(), String>>;

#[test]
fn every_create_makes_a_valid_op() {
    let has_create = |name: &OpName| name.def().given_to_create.is_some();
    let absent = |name: OpName| {
        let is_all_given = name.def().extension.is_some() && name.def().regions.is_empty();
        (name.as_str(), if is_all_given { Ok(()) } else { Err("is in no valid case".to_owned()) })
    };
    let mut outcomes: Outcomes = OpName::registered().filter(has_create).map(absent).collect();
    let mut faults = Vec::new();
    for_each_case(Path::new("tests/cases"), &mut |text| check(text, &mut outcomes, &mut faults));

    assert!(outcomes.contains_key("scf.for") && !outcomes.contains_key("linalg.matmul"));
    assert!(
        outcomes.contains_key("transform.foreach")
            && !outcomes.contains_key("transform.alternatives")
    );
    let never_made =
        outcomes.iter().filter_map(|(name, outcome)| Some((name, outcome.as_ref().err()?)));
    faults.extend(never_made.map(|(name, problem)| format!("{name}: {problem}")));
    faults.sort();
    faults.dedup();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn for_each_case(folder: &Path, visit: &mut dyn FnMut(&str)) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            for_each_case(&path, visit);
        } else if path.extension().is_some_and(|extension| extension == "mlir") {
            let bytes = std::fs::read(&path).unwrap();
            String::from_utf8_lossy(&bytes).split("// -----").for_each(&mut *visit);
        }
    }
}

fn check(text: &str, outcomes: &mut Outcomes, faults: &mut Vec<String>) {
    let rw = &mut Rewriter::new();
    let Ok(module) = parse_source(rw, text, "case.mlir", ParseOptions::default()) else { return };
    for op in module.walk(rw).skip(1).collect::<Vec<_>>() {
        let name = op.name(rw);
        let Some(given) = name.def().given_to_create else { continue };
        let checkpoint = rw.checkpoint();
        let made = make_again(rw, op, given);
        let outcome = made.and_then(|copy| {
            name.verify(rw, copy).and_then(|()| name.verify_regions(rw, copy)).map_err(message)
        });
        rw.rollback(checkpoint);
        match outcome {
            Ok(()) => drop(outcomes.insert(name.as_str(), Ok(()))),
            // The operands may suit only the attributes that a setter would have added.
            Err(problem) if has_other_attributes(rw, op, given) => {
                let best = outcomes.get_mut(name.as_str()).unwrap();
                *best = best.clone().map_err(|_| problem);
            }
            Err(problem) => faults.push(format!("{name}: {problem}")),
        }
    }
}

fn message(error: Diagnostic) -> String {
    error.message().to_owned()
}

fn has_other_attributes(ir: &Ir, op: Op, given: &[Slot]) -> bool {
    let name = op.name(ir);
    name.def().attributes.iter().enumerate().any(|(index, field)| {
        !given.contains(&Slot::Attribute(index))
            && name.attribute(ir, op, index) != field.default_value()
    })
}

/// Does what `create` does, given the parts of `op`. Each closure supplies the ops of the old region.
fn make_again(rw: &mut Rewriter, op: Op, given: &[Slot]) -> Result<Op, String> {
    let name = op.name(rw);
    let mut builder = OpBuilder::new(name);
    for index in 0..name.def().operands.len() {
        builder.operands(index, name.operand_group(rw, op, index));
    }
    builder.successors(op.successors(rw));
    for &slot in given {
        match slot {
            Slot::Result(index) => {
                let types: Vec<_> = name.result_group(rw, op, index).map(|it| it.ty(rw)).collect();
                builder.results(index, &types);
            }
            Slot::Attribute(index) => builder.attribute(index, name.attribute(rw, op, index)),
            Slot::Operand(_) => {}
        }
    }
    rw.position_before(op);
    let state = builder.into_state(rw)?;
    let copy = rw.create(state);
    for (index, field) in name.def().regions.iter().enumerate() {
        let old = op.region(rw, index);
        let Some(entry) = old.entry(rw).filter(|_| field.arity == Arity::Single) else { continue };
        name.fill_region(rw, copy, index, |_, _| {});
        let new = copy.region(rw, index);
        let block = new.entry(rw).unwrap();
        let (found, expected) = (block.argument_types(rw), entry.argument_types(rw));
        if found != expected {
            return Err(format!("`{}` gets the arguments {found:?}, not {expected:?}", field.name));
        }
        rw.erase_block(block);
        rw.move_blocks(old, new);
    }
    if copy.results(rw).len() != op.results(rw).len() {
        return Err("has another number of results".to_owned());
    }
    rw.replace_op_with(op, copy);
    Ok(copy)
}
