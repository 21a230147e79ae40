//! Finding the ops that a pattern describes.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use transform_ir::prelude::*;

use super::native::Check;
use super::types::is_range;
use super::verify::selects_results;
use super::{
    ApplyNativeConstraint, Attribute, Entity, NativeConstraint, Operation, Pattern, ResultOf,
    ResultsOf, Rewrite, TypeOf, TypesOf,
};

/// The most ops that one pattern may describe, which bounds the depth of the search.
const MAX_OPERATIONS: usize = 256;
/// The most users that one match may try. Several roots can make their number exponential.
const MAX_TRIES: usize = 1_000_000;

/// A verified `pdl.pattern`, ready to be tried on ops. Its rewrite plays no part.
///
/// Matching starts at the root and follows operands to their definitions. Ops of the pattern that this
/// does not reach are then sought among the users of what has been matched.
pub struct Matcher {
    pattern: Pattern,
    root: Operation,
    operations: Vec<Operation>,
    constraints: FxHashMap<Op, Check>,
}

impl Matcher {
    /// Fails if the pattern is too large, or names a constraint that is not registered or has other types.
    pub fn new(ir: &Ir, pattern: Pattern) -> Result<Self, Diagnostic> {
        let body = || pattern.body_region(ir).ops(ir);
        let operations: Vec<Operation> = body().filter_map(|op| op.cast(ir)).collect();
        ensure!(
            operations.len() <= MAX_OPERATIONS,
            pattern,
            ir,
            "describes more than {MAX_OPERATIONS} operations"
        );
        let named_root = body().find_map(|op| op.cast::<Rewrite>(ir)?.root(ir)?.defined_by(ir));
        let is_matched_op = |op: Op| op.is::<Operation>(ir) && op.parent_op(ir) == Some(*pattern);
        let feeds_nothing =
            |op: &Operation| !op.users(ir).flat_map(|it| it.users(ir)).any(is_matched_op);
        let root = named_root.or_else(|| operations.iter().copied().find(feeds_nothing));
        let root = root.ok_or_else(|| pattern.error(ir, "has no root operation"))?;
        let constraints = body()
            .filter_map(|op| op.cast::<ApplyNativeConstraint>(ir))
            .map(|op| Ok((*op, NativeConstraint::lookup(ir, *op, "constraint", op.function(ir))?)));
        Ok(Matcher {
            pattern,
            root,
            operations,
            constraints: constraints.collect::<Result<_, Diagnostic>>()?,
        })
    }

    /// Whether the pattern matches with `op` as its root. Fails if the search grows too large.
    pub fn matches(&self, ir: &Ir, op: Op) -> Result<bool, Diagnostic> {
        if self.root.wanted_name(ir).is_some_and(|name| name != op.name(ir).as_str()) {
            return Ok(false);
        }
        Ok(self.find(ir, op)?.is_ok())
    }

    /// The name of the ops at which the pattern can match, if it has one.
    pub(super) fn root_name(&self, ir: &Ir) -> Option<OpName> {
        self.root.wanted_name(ir).map(OpName::from)
    }

    /// The first match with `op` as its root, or why there is none.
    pub(super) fn find(&self, ir: &Ir, op: Op) -> Result<Result<Found, Refusal>, Diagnostic> {
        let mut search = Search {
            matcher: self,
            ir,
            bindings: Bindings::default(),
            tries: 0,
            obstacle: *self.root,
        };
        let found = search.try_at(self.root, op);
        ensure!(
            search.tries <= MAX_TRIES,
            self.pattern,
            ir,
            "gave up on a match after trying {MAX_TRIES} ops"
        );
        if !found {
            let obstacle = search.obstacle;
            let refusal = match obstacle.cast::<ApplyNativeConstraint>(ir) {
                Some(constraint) => {
                    refusal!("the constraint '{}' is not met", constraint.function(ir))
                }
                None => refusal!("a '{}' does not match", obstacle.name(ir)),
            };
            return Ok(Err(refusal.at(obstacle.location(ir))));
        }
        // Constants and selected results that the match had no need of.
        for value in self.pattern.body_region(ir).ops(ir).flat_map(|op| op.results(ir)) {
            if let Some(entity) = search.entity(value) {
                search.bindings.insert(value, entity);
            }
        }
        Ok(Ok(Found { root: op, bindings: search.bindings, holds_users: search.tries > 1 }))
    }
}

/// What each value of a pattern stands for.
pub(super) type Bindings = IndexMap<Value, Entity, FxBuildHasher>;

/// A match.
pub(super) struct Found {
    pub root: Op,
    pub bindings: Bindings,
    /// Whether it holds ops that were found among users, and so need not come before the root.
    pub holds_users: bool,
}

type Obligations = Vec<(Value, Entity)>;

struct Search<'a> {
    matcher: &'a Matcher,
    ir: &'a Ir,
    /// In the order of binding, so that a failed branch is dropped from the end.
    bindings: Bindings,
    tries: usize,
    /// The op of the pattern that was checked last, and so is to blame if the search fails.
    obstacle: Op,
}

impl Search<'_> {
    /// Whether the whole pattern matches, given that `operation` is `op`.
    fn try_at(&mut self, operation: Operation, op: Op) -> bool {
        let bound = self.bindings.len();
        self.tries += 1;
        let found = self.tries <= MAX_TRIES
            && self.bind(operation.entity(self.ir), Entity::Op(op)).is_some()
            && match self.next_upward() {
                Some((operation, users)) => {
                    users.into_iter().any(|user| self.try_at(operation, user))
                }
                None => self.finish().is_some(),
            };
        if !found {
            self.bindings.truncate(bound);
        }
        found
    }

    /// An unmatched op of the pattern that uses a known value, and the ops that it could be.
    fn next_upward(&self) -> Option<(Operation, Vec<Op>)> {
        let ir = self.ir;
        let unmatched =
            self.matcher.operations.iter().filter(|op| !self.bindings.contains_key(&op.entity(ir)));
        unmatched.copied().find_map(|operation| {
            let used = operation.operand_values(ir).iter().find_map(|&operand| {
                match self.entity(operand)? {
                    Entity::Value(value) => Some(value),
                    Entity::Values(values) => values.first().copied(),
                    _ => None,
                }
            })?;
            Some((operation, used.users(ir).collect()))
        })
    }

    /// Runs the native constraints, once all ops are matched.
    fn finish(&mut self) -> Option<()> {
        let ir = self.ir;
        for op in self.matcher.pattern.body_region(ir).ops(ir) {
            self.obstacle = op;
            if op.is::<Operation>(ir) || selects_results(ir, op) {
                self.entity(op.result(ir, 0))?;
            }
            let Some(constraint) = op.cast::<ApplyNativeConstraint>(ir) else { continue };
            let arguments: Vec<Entity> =
                op.operands(ir).iter().map(|&it| self.entity(it)).collect::<Option<_>>()?;
            match (self.matcher.constraints[&op](ir, &arguments), constraint.is_negated(ir).0) {
                (Some(results), false) if results.len() >= op.results(ir).len() => {
                    op.results(ir)
                        .zip(results)
                        .try_for_each(|(value, entity)| self.bind(value, entity))?;
                }
                (None, true) => {}
                _ => return None,
            }
        }
        Some(())
    }

    /// What `value` is bound to, or what follows for it from a constant or from its op.
    fn entity(&self, value: Value) -> Option<Entity> {
        let ir = self.ir;
        self.bindings.get(&value).cloned().or_else(|| {
            let definition = value.defining_op(ir)?;
            constant(ir, definition).or_else(|| {
                match self.bindings.get(definition.operands(ir).first()?)? {
                    &Entity::Op(owner) => select_results(ir, definition, owner),
                    _ => None,
                }
            })
        })
    }

    fn bind(&mut self, value: Value, entity: Entity) -> Option<()> {
        let mut pending = vec![(value, entity)];
        while let Some((value, entity)) = pending.pop() {
            self.obstacle = value.defining_op(self.ir)?;
            if let Some(earlier) = self.bindings.get(&value) {
                (*earlier == entity).then_some(())?;
            } else {
                add_obligations(self.ir, self.obstacle, &entity, &mut pending)?;
                self.bindings.insert(value, entity);
            }
        }
        Some(())
    }
}

pub(super) fn constant(ir: &Ir, definition: Op) -> Option<Entity> {
    let attribute = || definition.cast::<Attribute>(ir)?.value(ir).map(Entity::Attr);
    let one_type = || definition.cast::<TypeOf>(ir)?.constant_type(ir).map(Entity::Type);
    let types = || definition.cast::<TypesOf>(ir)?.constant_types(ir).map(Entity::Types);
    attribute().or_else(one_type).or_else(types)
}

/// Checks `entity` against the op that describes it, and adds what the operands of that op must then be.
fn add_obligations(
    ir: &Ir,
    definition: Op,
    entity: &Entity,
    pending: &mut Obligations,
) -> Option<()> {
    if let Some(constant) = constant(ir, definition) {
        return (constant == *entity).then_some(());
    }
    if let (Some(operation), &Entity::Op(op)) = (definition.cast::<Operation>(ir), entity) {
        return add_op_obligations(ir, operation, op, pending);
    }
    let Some(&input) =
        definition.operands(ir).first().filter(|_| !definition.is::<ApplyNativeConstraint>(ir))
    else {
        return Some(());
    };
    let implied = if selects_results(ir, definition) {
        let owner = match entity {
            Entity::Value(value) => value.defining_op(ir)?,
            Entity::Values(values) => values.first()?.defining_op(ir)?,
            _ => return None,
        };
        (select_results(ir, definition, owner)? == *entity).then_some(Entity::Op(owner))?
    } else {
        type_of(ir, entity)?
    };
    pending.push((input, implied));
    Some(())
}

fn type_of(ir: &Ir, entity: &Entity) -> Option<Entity> {
    match entity {
        Entity::Attr(attr) => attr.ty().map(Entity::Type),
        Entity::Value(value) => Some(Entity::Type(value.ty(ir))),
        Entity::Values(values) => {
            Some(Entity::Types(values.iter().map(|value| value.ty(ir)).collect()))
        }
        _ => None,
    }
}

fn add_op_obligations(
    ir: &Ir,
    operation: Operation,
    op: Op,
    pending: &mut Obligations,
) -> Option<()> {
    operation.wanted_name(ir).is_none_or(|name| name == op.name(ir).as_str()).then_some(())?;
    for (name, &value) in
        operation.attribute_value_names(ir).iter().zip(operation.attribute_values(ir))
    {
        pending.push((value, Entity::Attr(op.attr(ir, name)?)));
    }
    pending.extend(distribute(
        ir,
        operation.operand_values(ir),
        op.operands(ir),
        op.attr(ir, OPERAND_SIZES),
    )?);
    let results = op.results(ir).to_vec();
    for (value, results) in
        distribute(ir, operation.type_values(ir), &results, op.attr(ir, RESULT_SIZES))?
    {
        pending.push((value, type_of(ir, &results)?));
    }
    Some(())
}

pub(super) const OPERAND_SIZES: &str = "operandSegmentSizes";
pub(super) const RESULT_SIZES: &str = "resultSegmentSizes";

/// Shares `values` out among `slots`. One range takes what the single slots leave; several ranges need the
/// op's own segment sizes.
fn distribute(
    ir: &Ir,
    slots: &[Value],
    values: &[Value],
    segments: Option<Attr>,
) -> Option<Obligations> {
    let is_open = |slot: &Value| is_range(slot.ty(ir));
    let ranges = slots.iter().filter(|slot| is_open(slot)).count();
    let spare = values.len().checked_sub(slots.len() - ranges)?;
    let groups: Vec<Range<usize>> = match segment_ranges(segments) {
        Some(groups) if ranges > 0 && slots.len() > 1 && groups.len() == slots.len() => groups,
        _ if ranges == 1 || spare == 0 => {
            consecutive(slots.iter().map(|slot| if is_open(slot) { spare } else { 1 }))
        }
        _ => return None,
    };
    slots
        .iter()
        .zip(groups)
        .map(|(&slot, group)| Some((slot, fit(ir, slot, values.get(group)?)?)))
        .collect()
}

pub(super) fn segment_ranges(sizes: Option<Attr>) -> Option<Vec<Range<usize>>> {
    Some(consecutive(sizes?.as_i32_array()?.iter().map(|&size| usize::try_from(size).unwrap_or(0))))
}

fn consecutive(lengths: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end)).collect()
}

/// `values` as the entity for `slot`, which takes one value unless it is a range.
fn fit(ir: &Ir, slot: Value, values: &[Value]) -> Option<Entity> {
    match values {
        _ if is_range(slot.ty(ir)) => Some(Entity::Values(values.to_vec())),
        &[value] => Some(Entity::Value(value)),
        _ => None,
    }
}

/// What a `pdl.result` or `pdl.results` picks from `owner`.
pub(super) fn select_results(ir: &Ir, selector: Op, owner: Op) -> Option<Entity> {
    if let Some(single) = selector.cast::<ResultOf>(ir) {
        return owner.results(ir).get(single.position(ir) as usize).map(Entity::Value);
    }
    let selector = selector.cast::<ResultsOf>(ir)?;
    let results = owner.results(ir).to_vec();
    let group = match (selector.position(ir), segment_ranges(owner.attr(ir, RESULT_SIZES))) {
        (None, _) => 0..results.len(),
        (Some(position), Some(groups)) => groups.get(position as usize)?.clone(),
        (Some(position), None) => position as usize..results.len(),
    };
    fit(ir, selector.entity(ir), results.get(group)?)
}
