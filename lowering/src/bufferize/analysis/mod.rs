//! Deciding which operands are used in place.
//!
//! Each tensor starts with a buffer of its own. The operands are then taken one at a time. Using one in
//! place joins its buffer with those of the values that come from it, and is allowed unless the joint
//! buffer would have a conflict. The time is near-linear in the size of a function.

mod conflicts;
mod flow;
mod id_map;
mod intervals;
mod report;
mod sets;
mod uses;

use std::ops::Deref;

use indexmap::{IndexMap, IndexSet};
use transform_dialects::bufferization::ToTensor;
use transform_ir::prelude::*;

use self::conflicts::Conflicts;
use self::id_map::IdMap;
pub(super) use self::report::Annotations;
use self::sets::{AliasSets, Obstacle};
use self::uses::Uses;
use super::{Bufferizable, Context, Heuristic, Options, Placement, Relation, Unit, Usage};

/// Which tensors of one function share a buffer. Dereferences to the [`Ir`].
pub struct Analysis<'a> {
    uses: Uses<'a>,
    unit: Unit,
    sets: AliasSets,
    /// The operands that are not used in place, in the order of the decisions.
    obstacles: IndexMap<Use, Obstacle>,
    /// For a value whose buffer is exactly that of an earlier one, the earliest such.
    same_as: IdMap<Value, Value>,
}

impl Deref for Analysis<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.uses.cx.ir
    }
}

/// The ops, in the order in which their operands are decided.
fn decision_order(uses: &Uses) -> Vec<Op> {
    let ir = uses.cx.ir;
    let options = uses.cx.options;
    let mut ops = uses.ops.clone();
    match options.heuristic {
        Heuristic::TopDown => {}
        Heuristic::BottomUp => ops.reverse(),
        Heuristic::BottomUpFromTerminators => {
            let mut order = IndexSet::new();
            for &end in ops.iter().filter(|op| op.has_trait(ir, Trait::Terminator)) {
                let mut pending = vec![end];
                while let Some(op) = pending.pop() {
                    if order.insert(op) {
                        let tensors = uses.tensor_operands(op).map(|operand| operand.value(ir));
                        let makers = tensors.filter_map(|tensor| tensor.defining_op(ir));
                        pending.extend(
                            makers.filter(|maker| maker.parent_region(ir) == end.parent_region(ir)),
                        );
                    }
                }
            }
            order.extend(ops.iter().rev());
            ops = order.into_iter().collect();
        }
    }
    if options.shuffle_seed != 0 {
        fastrand::Rng::with_seed(options.shuffle_seed).shuffle(&mut ops);
    }
    ops
}

/// Nothing tracks what else reaches the buffer of a `to_tensor`, so it has to promise that nothing does.
fn check_restrict(uses: &Uses) -> Result<(), Refusal> {
    let ir = uses.cx.ir;
    let mut conversions = uses.ops.iter().filter_map(|op| op.cast::<ToTensor>(ir));
    match conversions
        .find(|op| !op.restrict(ir) && !op.is_unused(ir) && uses.interface(**op).is_some())
    {
        Some(op) => {
            Err(refusal!("to_tensor ops without `restrict` are not supported by One-Shot Analysis")
                .at(op.location(ir)))
        }
        None => Ok(()),
    }
}

impl<'a> Analysis<'a> {
    pub(super) fn run(cx: Context<'a>, unit: Unit) -> Result<Self, Refusal> {
        let uses = Uses::of(cx, unit)?;
        let is_listed =
            |name: Name| cx.options.unanalysed_functions.iter().any(|it| name == it.as_str());
        let is_analysed =
            !cx.options.copy_before_write && !unit.root.symbol_name(&cx).is_some_and(is_listed);
        if is_analysed {
            check_restrict(&uses)?;
        }
        let conflicts = Conflicts::new(&uses);
        let mut sets = AliasSets::default();
        let mut obstacles = IndexMap::new();
        let operands = decision_order(&uses).into_iter().flat_map(|op| uses.tensor_operands(op));
        let mut operands: Vec<Use> = operands.collect();
        // Those that have no choice come first, and of them the writes last, since only they can fail.
        let is_free = |operand: Use| uses.usage(operand).placement == Placement::Free;
        operands.sort_by_cached_key(|&it| (is_free(it), !is_free(it) && uses.usage(it).writes));
        for operand in operands {
            let usage = uses.usage(operand);
            let join = sets.prepare(operand, &uses, &conflicts);
            let obstacle = match usage.placement {
                Placement::InPlaceByRule => None,
                Placement::Free if !is_analysed => usage.writes.then_some(Obstacle::Unanalysed),
                _ if !is_analysed || !usage.writes && usage.aliases.is_empty() => None,
                _ => sets.obstacle(&join, &conflicts),
            };
            match obstacle {
                None => sets.join(join),
                Some(obstacle) if is_free(operand) => drop(obstacles.insert(operand, obstacle)),
                Some(obstacle) => return Err(report::unavoidable(&cx, operand, obstacle)),
            }
        }
        let mut analysis = Self { uses, unit, sets, obstacles, same_as: IdMap::default() };
        analysis.find_same_buffers();
        Ok(analysis)
    }

    /// An op comes after all that it uses and holds, so each value is settled before it is asked about.
    fn find_same_buffers(&mut self) {
        let ir = self.uses.cx.ir;
        for result in self.uses.ops.clone().into_iter().flat_map(|op| op.results(ir)) {
            if let Some(earlier) = self.sole_buffer_of(result) {
                self.same_as.insert(result, self.representative(earlier));
            }
        }
    }

    /// The earlier value whose buffer `result` is certain to be.
    fn sole_buffer_of(&self, result: Value) -> Option<Value> {
        let sources = self.uses.sources(result);
        let relation = |source: Use| {
            let alias = self.usage(source).aliases.iter().find(|alias| alias.value == result);
            alias.map(|alias| &alias.relation).filter(|_| self.is_in_place(source))
        };
        let is_certain = |&&source: &&Use| match relation(source) {
            Some(Relation::Same) => true,
            Some(Relation::SameIf(pairs)) => pairs.iter().all(|&(a, b)| self.are_same(a, b)),
            _ => false,
        };
        let first = sources.first()?.value(self);
        let agrees = |&source: &Use| {
            relation(source) == Some(&Relation::MaybeSame)
                && self.are_same(source.value(self), first)
        };
        let certain = sources.iter().find(is_certain).map(|source| source.value(self));
        certain.or(sources.iter().all(agrees).then_some(first))
    }

    fn representative(&self, value: Value) -> Value {
        self.same_as.get(value).copied().unwrap_or(value)
    }

    /// The options.
    pub fn options(&self) -> &'a Options {
        self.uses.cx.options
    }

    /// Whether the op of this tensor operand works on the operand's own buffer.
    pub fn is_in_place(&self, operand: Use) -> bool {
        !self.obstacles.contains_key(&operand)
    }

    /// Whether the two tensors are certain to have the very same buffer.
    pub fn are_same(&self, a: Value, b: Value) -> bool {
        self.representative(a) == self.representative(b)
    }

    /// Whether the buffers of the two tensors may overlap.
    pub fn may_alias(&self, a: Value, b: Value) -> bool {
        self.sets.are_joined(a, b)
    }

    /// The tensors whose buffers may overlap that of `value`, itself included.
    pub fn aliases(&self, value: Value) -> impl Iterator<Item = Value> {
        let set = self.sets.get(value);
        set.into_iter()
            .flat_map(|set| set.members.iter().copied())
            .chain(set.is_none().then_some(value))
    }

    /// Whether anything reads `value`, or a view of it.
    pub fn is_read(&self, value: Value) -> bool {
        self.uses.is_read(value)
    }

    /// Whether anything writes to the buffer of `value`.
    pub fn is_written(&self, value: Value) -> bool {
        self.sets.get(value).is_some_and(|set| set.is_written())
    }

    /// Whether the buffer of `value` may be written, as that of a constant may not.
    pub fn is_writable(&self, value: Value) -> bool {
        self.sets
            .get(value)
            .map_or_else(|| self.uses.is_writable(value), |set| set.read_only.is_none())
    }

    pub(super) fn usage(&self, operand: Use) -> &Usage {
        self.uses.usage(operand)
    }

    pub(super) fn sources(&self, value: Value) -> &[Use] {
        self.uses.sources(value)
    }

    pub(super) fn tensor_operands(&self, op: Op) -> impl Iterator<Item = Use> {
        self.uses.tensor_operands(op)
    }

    /// The ops on tensors, each after those inside it.
    pub(super) fn ops(&self) -> &[Op] {
        &self.uses.ops
    }

    pub(super) fn bufferizable_ops(&self) -> impl Iterator<Item = (Op, Box<dyn Bufferizable>)> {
        self.ops().iter().filter_map(|&op| Some((op, self.uses.interface(op)?)))
    }

    /// Whether a new buffer for `operand` has to start with the old contents.
    pub(super) fn needs_contents(&self, operand: Use) -> bool {
        self.uses.is_reading(operand) && !self.uses.definitions(operand.value(self)).is_empty()
    }

    /// The operands at which a walk back from `start` finds a value that `is_goal`. It passes only ops
    /// whose result may be the very buffer of an operand, and where `follow` agrees.
    pub(super) fn find_earlier(
        &self,
        start: Use,
        follow: impl Fn(Use) -> bool,
        is_goal: impl Fn(Value) -> bool,
    ) -> Vec<Use> {
        let is_whole = |source: Use, relation: &Relation| match relation {
            Relation::Same | Relation::MaybeSame => follow(source),
            Relation::SameIf(pairs) => {
                pairs.iter().all(|&(a, b)| self.are_same(a, b)) && follow(source)
            }
            Relation::Overlaps => false,
        };
        let ends = self.uses.trace_back(start, is_whole, is_goal);
        ends.into_iter().filter_map(|(operand, is_goal)| is_goal.then_some(operand)).collect()
    }
}
