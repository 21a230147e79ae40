//! Checks an op against its table.

use smallvec::SmallVec;

use super::segments::{self, Side};
use super::signatures::{Signature, ValidSignatures};
use super::{Arity, AttrDef, Bounds, OpDef, OpName, Relation, Slot, inference, verify_traits};
use crate::{Attr, AttrKind, BigInt, Ir, Op, OpState, Type, VerifyResult, ensure};

pub(super) fn verify(
    def: &'static OpDef,
    ir: &Ir,
    op: Op,
    valid: &mut ValidSignatures,
) -> VerifyResult {
    let signature = Signature::of(ir, op);
    let is_known = signature.as_ref().is_some_and(|signature| valid.contains(signature));
    if !is_known {
        verify_signature(def, ir, op)?;
    }
    verify_block_counts(def, ir, op)?;
    verify_traits::verify_structure(def, ir, op)?;
    if let Some(verify) = def.hooks.verify {
        verify(ir, op)?;
    }
    super::format::verify(def, ir, op)?;
    if !is_known || !def.regions.is_empty() {
        verify_inferred_types(def, ir, op)?;
        signature.into_iter().for_each(|signature| valid.insert(signature));
    }
    Ok(())
}

fn verify_signature(def: &'static OpDef, ir: &Ir, op: Op) -> VerifyResult {
    verify_region_and_successor_counts(def, ir, op)?;
    let (operands, results) = (op.operands(ir), op.results(ir));
    verify_count(def, ir, op, Side::Operands, operands.len())?;
    verify_count(def, ir, op, Side::Results, results.len())?;
    verify_attributes(def, ir, op)?;
    verify_types(def, ir, op, Side::Operands, operands.iter().map(|value| value.ty(ir)))?;
    verify_types(def, ir, op, Side::Results, results.map(|value| value.ty(ir)))?;
    def.relations.iter().try_for_each(|relation| verify_relation(def, ir, op, relation))?;
    verify_traits::verify_types(def, ir, op)
}

fn verify_fixed_or_more(
    ir: &Ir,
    op: Op,
    noun: &str,
    found: usize,
    fixed: usize,
    more: bool,
) -> VerifyResult {
    let plural = if fixed == 1 { "" } else { "s" };
    match more {
        true => {
            ensure!(found >= fixed, op, ir, "expected {fixed} or more {noun}s, but found {found}")
        }
        false => {
            ensure!(found == fixed, op, ir, "expected {fixed} {noun}{plural}, but found {found}")
        }
    }
    Ok(())
}

fn verify_region_and_successor_counts(def: &OpDef, ir: &Ir, op: Op) -> VerifyResult {
    let more = def.regions.last().is_some_and(|region| region.arity.is_variadic());
    if let Some(wanted) = ["zero regions", "one region"].get(def.regions.len()).filter(|_| !more) {
        let found = op.region_slice(ir).len();
        ensure!(found == def.regions.len(), op, ir, "requires {wanted}, but found {found}");
    }
    verify_fixed_or_more(
        ir,
        op,
        "region",
        op.region_slice(ir).len(),
        def.regions.len() - usize::from(more),
        more,
    )?;
    let more = def.successors.last().is_some_and(|successor| successor.arity.is_variadic());
    verify_fixed_or_more(
        ir,
        op,
        "successor",
        op.successors(ir).len(),
        def.successors.len() - usize::from(more),
        more,
    )
}

fn verify_count(def: &'static OpDef, ir: &Ir, op: Op, side: Side, total: usize) -> VerifyResult {
    let (fields, variable, noun) = (side.fields(def), side.variable_fields(def), side.noun());
    let fixed = fields.len() - variable;
    verify_fixed_or_more(ir, op, noun, total, fixed, variable > 0)?;
    let Some(name) = def.resolved().segment_names[side as usize] else {
        ensure!(
            variable < 2 || (total - fixed).is_multiple_of(variable),
            op,
            ir,
            "requires its {variable} variadic {noun} groups to be equally long"
        );
        return Ok(());
    };
    let Some(sizes) =
        segments::find(op.properties(ir).entries(), name).and_then(|sizes| sizes.as_i32_array())
    else {
        return Err(op.error(ir, format_args!("requires dense i32 array attribute '{name}'")));
    };
    let (expected, found) = (fields.len(), sizes.len());
    ensure!(
        found == expected,
        op,
        ir,
        "'{name}' attribute must have {expected} elements, but got {found}"
    );
    ensure!(
        sizes.iter().all(|&size| size >= 0),
        op,
        ir,
        "'{name}' attribute cannot have negative elements"
    );
    let sum: usize = sizes.iter().map(|&size| size as usize).sum();
    ensure!(
        sum == total,
        op,
        ir,
        "{noun} count ({total}) does not match with the total size ({sum}) specified in attribute '{name}'"
    );
    Ok(())
}

#[inline]
fn verify_types(
    def: &'static OpDef,
    ir: &Ir,
    op: Op,
    side: Side,
    mut types: impl ExactSizeIterator<Item = Type>,
) -> VerifyResult {
    let (total, noun) = (types.len(), side.noun());
    for (index, field) in side.fields(def).iter().enumerate() {
        let range = side.range(def, ir, op, total, index);
        let (start, found) = (range.start, range.len());
        let allowed = match field.arity {
            Arity::Single if found != 1 => Some("1"),
            Arity::Optional if found > 1 => Some("0 or 1"),
            _ => None,
        };
        if let Some(allowed) = allowed {
            let message = format!(
                "{noun} group starting at #{start} requires {allowed} element, but found {found}"
            );
            return Err(op.error(ir, message));
        }
        for (position, ty) in range.zip(types.by_ref()) {
            if !(field.constraint.accepts)(ty) {
                let variadic = if field.arity.is_variadic() { "variadic of " } else { "" };
                let expected = field.constraint.description;
                return Err(op.error(
                    ir,
                    format!("{noun} #{position} must be {variadic}{expected}, but got '{ty}'"),
                ));
            }
        }
        if let Some(attribute) = field.constants {
            let constants = OpName(def).mixed_constants(ir, op, index);
            let marked = constants.iter().filter(|&&entry| entry == crate::DYNAMIC).count();
            let name = def.attributes[attribute].name;
            ensure!(
                marked == found,
                op,
                ir,
                "expected {marked} dynamic values for '{name}', but got {found}"
            );
        }
        if let Some(attribute) = field.segments {
            let sizes =
                OpName(def).attribute(ir, op, attribute).and_then(|sizes| sizes.as_i32_array());
            let sum = sizes
                .unwrap_or_default()
                .iter()
                .try_fold(0, |sum, &size| Some(sum + usize::try_from(size).ok()?));
            let name = def.attributes[attribute].name;
            ensure!(
                sum == Some(found),
                op,
                ir,
                "attribute '{name}' must divide the {found} values of '{}'",
                field.name
            );
        }
    }
    Ok(())
}

fn verify_attributes(def: &'static OpDef, ir: &Ir, op: Op) -> VerifyResult {
    if def.attributes.is_empty() {
        return Ok(());
    }
    let properties = op.properties(ir).entries();
    for (field, &(name, default)) in def.attributes.iter().zip(&def.resolved().attributes) {
        match segments::find(properties, name) {
            None => {
                ensure!(field.optional || default.is_some(), op, ir, "requires attribute '{name}'")
            }
            Some(value) => ensure!(
                Some(value) == default || field.accepts(value),
                op,
                ir,
                "attribute '{name}' failed to satisfy constraint: {}",
                field.describe()
            ),
        }
    }
    Ok(())
}

const NON_NEGATIVE: &str = " whose value is non-negative";

impl AttrDef {
    /// Whether `value` is of the right kind and within bounds.
    pub fn accepts(&self, value: Attr) -> bool {
        (self.codec.accepts)(value)
            && (self.length == Bounds::ANY
                || length(value).is_none_or(|length| self.length.contains(length as i64)))
            && (self.range == Bounds::ANY || is_within(value, self.range))
    }

    /// What the attribute may hold, in words.
    pub fn describe(&self) -> String {
        let mut text = (self.codec.describe)();
        if self.range.min >= 0 {
            text = text.replace(NON_NEGATIVE, "");
        }
        text += &match (self.range.min, self.range.max) {
            (i64::MIN, i64::MAX) => String::new(),
            (0, i64::MAX) => NON_NEGATIVE.to_owned(),
            (1, i64::MAX) => " whose value is positive".to_owned(),
            (min, i64::MAX) => format!(" whose minimum value is {min}"),
            (i64::MIN, max) => format!(" whose maximum value is {max}"),
            (min, max) => format!(" whose minimum value is {min} whose maximum value is {max}"),
        };
        if self.length != Bounds::ANY {
            text += &format!(" with {} elements", describe_count(self.length));
        }
        text
    }
}

fn describe_count(bounds: Bounds) -> String {
    match (bounds.min, bounds.max) {
        (min, max) if min == max => format!("exactly {min}"),
        (min, i64::MAX) => format!("at least {min}"),
        (..=0, max) => format!("at most {max}"),
        (min, max) => format!("{min} to {max}"),
    }
}

fn length(value: Attr) -> Option<usize> {
    (value.as_array().map(<[_]>::len))
        .or_else(|| value.dense_array_len())
        .or_else(|| value.as_str().map(str::len))
}

/// Recurses only as deep as the field's Rust type nests lists, or as the parser allows.
fn is_within(value: Attr, range: Bounds) -> bool {
    if let Some(elements) = value.as_array() {
        elements.iter().all(|&element| is_within(element, range))
    } else if let Some(elements) = value.as_i64_array() {
        elements.iter().all(|&element| range.contains(element))
    } else if let Some(elements) = value.as_i32_array() {
        elements.iter().all(|&element| range.contains(element.into()))
    } else if matches!(value.kind(), AttrKind::DenseArray { .. }) {
        value.dense_elements().into_iter().flatten().all(|element| is_within(element, range))
    } else if let AttrKind::BigInteger { value, .. } = value.kind() {
        if **value < BigInt::ZERO { range.min == i64::MIN } else { range.max == i64::MAX }
    } else if let Some(number) = value.as_f64() {
        let (min, max) = (range.min as f64, range.max as f64);
        (range.min == i64::MIN || number >= min) && (range.max == i64::MAX || number <= max)
    } else {
        value.as_i64().is_none_or(|value| range.contains(value))
    }
}

fn types_of(def: &'static OpDef, ir: &Ir, op: Op, slot: Slot) -> SmallVec<[Type; 4]> {
    let name = OpName(def);
    match slot {
        Slot::Operand(index) => {
            name.operand_group(ir, op, index).iter().map(|value| value.ty(ir)).collect()
        }
        Slot::Result(index) => name.result_group(ir, op, index).map(|value| value.ty(ir)).collect(),
        Slot::Attribute(index) => {
            name.attribute(ir, op, index).and_then(|attr| attr.ty()).into_iter().collect()
        }
    }
}

/// Whether the types of `target` are what `derive` makes of those of `source`.
fn follows(
    def: &'static OpDef,
    ir: &Ir,
    op: Op,
    (target, source): (Slot, Slot),
    derive: fn(Type) -> Option<Type>,
) -> bool {
    let (targets, sources) = (types_of(def, ir, op, target), types_of(def, ir, op, source));
    if inference::arity(def, target).is_variadic() && inference::arity(def, source).is_variadic() {
        targets.iter().map(|&ty| Some(ty)).eq(sources.iter().map(|&ty| derive(ty)))
    } else {
        targets.iter().all(|&target| sources.iter().all(|&source| derive(source) == Some(target)))
    }
}

fn verify_relation(def: &'static OpDef, ir: &Ir, op: Op, relation: &Relation) -> VerifyResult {
    match *relation {
        Relation::Same(slots) => {
            let anchor =
                slots.iter().copied().min_by_key(|&slot| !inference::arity(def, slot).is_single());
            let matches = |&slot: &Slot| {
                anchor.is_none_or(|anchor| {
                    slot == anchor || follows(def, ir, op, (slot, anchor), Some)
                })
            };
            if !slots.iter().all(matches) {
                let names: Vec<_> = slots.iter().map(|&slot| def.name_of(slot)).collect();
                let message =
                    format!("failed to verify that all of {{{}}} have same type", names.join(", "));
                return Err(op.error(ir, message));
            }
        }
        Relation::Derived(target, source, derive) => ensure!(
            follows(def, ir, op, (target, source), derive),
            op,
            ir,
            "failed to verify that the type of '{}' matches that of '{}'",
            def.name_of(target),
            def.name_of(source)
        ),
    }
    Ok(())
}

fn verify_block_counts(def: &OpDef, ir: &Ir, op: Op) -> VerifyResult {
    let Some(last) = def.regions.last() else { return Ok(()) };
    for (index, region) in op.region_slice(ir).iter().enumerate() {
        let field = def.regions.get(index).unwrap_or(last);
        if field.blocks == Bounds::ANY || (field.arity == Arity::Optional && region.is_empty(ir)) {
            continue;
        }
        if !field.blocks.contains(region.blocks(ir).count() as i64) {
            let count = describe_count(field.blocks);
            let (name, count) = (field.name, count.trim_start_matches("exactly "));
            let message = format!(
                "region #{index} ('{name}') failed to verify constraint: region with {count} blocks"
            );
            return Err(op.error(ir, message));
        }
    }
    Ok(())
}

fn verify_inferred_types(def: &OpDef, ir: &Ir, op: Op) -> VerifyResult {
    let Some((infer, is_compatible)) = def.hooks.infer_types else { return Ok(()) };
    let mut state = OpState::like(ir, op);
    state.regions.extend(op.regions(ir));
    let inferred = infer(ir, &state).map_err(|reason| op.error(ir, reason))?;
    let actual = &state.result_types;
    let list =
        |types: &[Type]| types.iter().map(|ty| format!("'{ty}'")).collect::<Vec<_>>().join(", ");
    ensure!(
        inferred.len() == actual.len()
            && inferred.iter().zip(actual).all(|(&a, &b)| is_compatible(a, b)),
        op,
        ir,
        "inferred type(s) {} are incompatible with return type(s) of operation {}",
        list(&inferred),
        list(actual)
    );
    Ok(())
}
