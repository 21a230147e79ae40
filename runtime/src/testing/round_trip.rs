//! Printing generated ops, types and attributes, and reading them back.

use transform_ir::def::Sort;
use transform_ir::{
    Attr, DialectDef, Ir, Op, OpName, ParseOptions, PrintOptions, Rewriter, parse_source, print_op,
};

use crate::reference::samples::{self, Sample};

/// Checks that each op whose name starts with `prefix` reads back as it was printed, in both custom
/// and generic form, over generated combinations of its optional parts. Panics if one does not.
///
/// The types and attributes with that prefix are checked likewise.
///
/// Returns the ops that were not checked because their verifier accepted none of the combinations. An
/// `mlir` example in the doc comment shows the generator one that is valid; a type or attribute for which
/// it finds none has to have one.
#[track_caller]
#[must_use = "these ops were not checked"]
pub fn check_round_trips(prefix: &str) -> Vec<OpName> {
    let (mut unchecked, mut failures) = (Vec::new(), Vec::new());
    let (ops, defs) = super::starting_with(prefix);
    failures.extend(defs.into_iter().filter_map(|(sort, def)| round_trip_values(sort, def).err()));
    for name in ops {
        let mut rw = Rewriter::new();
        let samples = samples::generate(&mut rw, name);
        if samples.is_empty() {
            unchecked.push(name);
        }
        let mut both_forms = samples.iter().flat_map(|sample| [(sample, false), (sample, true)]);
        failures.extend(
            both_forms.find_map(|(sample, generic)| round_trip(&mut rw, sample, generic).err()),
        );
    }
    assert!(
        failures.is_empty(),
        "these do not read back as they were:\n\n{}",
        failures.join("\n\n")
    );
    unchecked
}

/// Files in generic form that each hold one op called `name`, to give to another tool. They are the
/// instances that [`check_round_trips`] uses, and stand in an op of no dialect, whatever their `parent`.
///
/// ```
/// use transform_runtime::prelude::*;
///
/// let files = transform_runtime::testing::sample_files(OpName::get("builtin.unrealized_conversion_cast"));
/// assert!(files[0].contains("\"builtin.unrealized_conversion_cast\"("));
/// ```
pub fn sample_files(name: OpName) -> Vec<String> {
    let mut rw = Rewriter::new();
    let samples = samples::generate(&mut rw, name);
    samples.iter().map(|sample| sample.in_holder(&rw, &print(&rw, sample.op, true))).collect()
}

fn round_trip_values(sort: Sort, def: &DialectDef) -> Result<(), String> {
    let values = samples::values_of(sort, def);
    if values.is_empty() && def.params().is_some() {
        let name = format!("{}{}", sort.sigil(), def.name());
        return Err(format!(
            "found no valid '{name}'; show one in an `mlir` block of its doc comment"
        ));
    }
    values.into_iter().try_for_each(|value| match value.to_string().parse::<Attr>() {
        Ok(read) if read == value => Ok(()),
        Ok(read) => Err(format!("{value}\nreads as another value, which is printed as\n{read}")),
        Err(error) => Err(format!("{value}\nis printed, which gives: {}", error.message())),
    })
}

fn round_trip(rw: &mut Rewriter, sample: &Sample, generic: bool) -> Result<(), String> {
    let text = print(rw, sample.op, generic);
    let original = print(rw, sample.op, true);
    let mut options = ParseOptions::default();
    options.verify = false;
    let module = parse_source(rw, &sample.in_holder(rw, &text), "sample.mlir", options).map_err(
        |error| format!("{original}\nis printed as\n{text}\nwhich gives: {}", error.message()),
    )?;
    match module.walk(rw).nth(2) {
        Some(read) if contents(rw, read) == contents(rw, sample.op) => Ok(()),
        read => {
            let read = read.map(|op| print(rw, op, true)).unwrap_or_default();
            Err(format!("{original}\nis printed as\n{text}\nwhich reads as\n{read}"))
        }
    }
}

fn print(ir: &Ir, op: Op, generic: bool) -> String {
    let mut options = PrintOptions::default();
    options.generic = generic;
    // The text goes inside another op, where no alias can be defined.
    options.local_scope = true;
    print_op(ir, op, options)
}

fn is_empty_list(attr: Attr) -> bool {
    [Attr::array(&[]), Attr::i64_array(&[]), Attr::i32_array(&[]), Attr::bool_array(&[])]
        .contains(&attr)
}

/// All that there is to `op`. An attribute that is left out counts as its default, or as an empty list.
fn contents(ir: &Ir, op: Op) -> impl PartialEq + use<> {
    let (name, def) = (op.name(ir), op.name(ir).def());
    let argument_number = |value: &transform_ir::Value| {
        value
            .block(ir)
            .and_then(|block| block.arguments(ir).iter().position(|other| other == value))
    };
    let operands = (0..def.operands.len())
        .map(|index| name.operand_group(ir, op, index).iter().map(argument_number).collect());
    let results = (0..def.results.len())
        .map(|index| name.result_group(ir, op, index).map(|value| value.ty(ir)).collect());
    let attributes = (0..def.attributes.len())
        .map(|index| name.attribute(ir, op, index).filter(|&attr| !is_empty_list(attr)));
    let blocks = op.regions(ir).map(|region| {
        let ops: Vec<OpName> = region.ops(ir).map(|op| op.name(ir)).collect();
        (region.arguments(ir).iter().map(|value| value.ty(ir)).collect::<Vec<_>>(), ops)
    });
    (
        name,
        operands.collect::<Vec<Vec<_>>>(),
        results.collect::<Vec<Vec<_>>>(),
        attributes.collect::<Vec<_>>(),
        op.discardable_attrs(ir),
        blocks.collect::<Vec<_>>(),
    )
}
