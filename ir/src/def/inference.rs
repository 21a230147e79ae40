//! Works out the types that a format or a constructor leaves out.

use smallvec::SmallVec;

use super::segments::{self, Side};
use super::{Arity, OpDef, Relation, Slot, Trait};
use crate::{Ir, OpState, Type};

/// How one field gets its types.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inference {
    pub target: Slot,
    source: Source,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Fixed(Type),
    /// The first type of another field.
    First(Slot),
    /// The types of another field, each through the function if there is one.
    Each(Slot, Option<fn(Type) -> Option<Type>>),
}

/// Steps to carry out in order.
pub(super) type Plan = SmallVec<[Inference; 4]>;

fn value_slots(def: &OpDef) -> impl Iterator<Item = Slot> + Clone {
    (0..def.operands.len()).map(Slot::Operand).chain((0..def.results.len()).map(Slot::Result))
}

pub(super) fn arity(def: &OpDef, slot: Slot) -> Arity {
    match slot {
        Slot::Operand(index) => def.operands[index].arity,
        Slot::Result(index) => def.results[index].arity,
        Slot::Attribute(_) => Arity::Single,
    }
}

/// The steps, in order, that lead from the `given` fields to all others that can be reached.
pub(super) fn plan(def: &OpDef, given: impl Fn(Slot) -> bool) -> Plan {
    let mut steps = Plan::new();
    loop {
        let known = |slot| {
            matches!(slot, Slot::Attribute(_))
                || given(slot)
                || steps.iter().any(|step| step.target == slot)
        };
        let mut unknown = value_slots(def).filter(|&slot| !known(slot));
        match unknown
            .find_map(|target| Some(Inference { target, source: source_of(def, target, &known)? }))
        {
            Some(step) => steps.push(step),
            None => return steps,
        }
    }
}

fn source_of(def: &OpDef, target: Slot, known: &dyn Fn(Slot) -> bool) -> Option<Source> {
    let (field, is_operand) = match target {
        Slot::Operand(index) => (&def.operands[index], true),
        Slot::Result(index) => (&def.results[index], false),
        Slot::Attribute(_) => return None,
    };
    // A field that is always there is the better source.
    let best = |slots: &mut dyn Iterator<Item = Slot>| {
        slots.filter(|&slot| known(slot)).min_by_key(|&slot| !arity(def, slot).is_single())
    };
    let related = def.relations.iter().find_map(|relation| match *relation {
        Relation::Same(slots) if slots.contains(&target) => {
            best(&mut slots.iter().copied()).map(|from| Source::Each(from, None))
        }
        Relation::Derived(to, from, derive) if to == target && known(from) => {
            Some(Source::Each(from, Some(derive)))
        }
        _ => None,
    });
    // Only operands tell how many of them there are.
    let fixed = field.constraint.fixed.filter(|_| is_operand || field.arity.is_single());
    fixed.map(|fixed| Source::Fixed(fixed())).or(related).or_else(|| {
        if def.traits.contains(Trait::SameOperandsAndResultType) {
            best(&mut value_slots(def)).map(Source::First)
        } else if is_operand && def.traits.contains(Trait::SameTypeOperands) {
            best(&mut (0..def.operands.len()).map(Slot::Operand)).map(Source::First)
        } else {
            None
        }
    })
}

/// The types of each operand and result field, as far as they are known.
pub(super) struct FieldTypes {
    def: &'static OpDef,
    types: SmallVec<[Type; 8]>,
    /// Start and end in `types`: the operand fields, then the result fields.
    spans: SmallVec<[(u32, u32); 8]>,
}

impl FieldTypes {
    #[inline]
    pub fn new(def: &'static OpDef) -> Self {
        let spans = SmallVec::from_elem((0, 0), def.operands.len() + def.results.len());
        FieldTypes { def, types: SmallVec::new(), spans }
    }

    #[inline]
    fn position(&self, slot: Slot) -> usize {
        match slot {
            Slot::Operand(index) => index,
            Slot::Result(index) => self.def.operands.len() + index,
            Slot::Attribute(_) => unreachable!("attributes carry their own types"),
        }
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> &[Type] {
        let (start, end) = self.spans[self.position(slot)];
        &self.types[start as usize..end as usize]
    }

    #[inline]
    pub fn set(&mut self, slot: Slot, types: impl IntoIterator<Item = Type>) {
        let (start, position) = (self.types.len() as u32, self.position(slot));
        types.into_iter().for_each(|ty| self.types.push(ty));
        self.spans[position] = (start, self.types.len() as u32);
    }

    /// Carries out one step. `count` is the number of values, where that is known.
    pub fn infer(
        &mut self,
        step: Inference,
        count: Option<usize>,
        state: &OpState,
    ) -> Result<(), String> {
        let (def, target) = (self.def, step.target);
        let count = count.or(arity(def, target).is_single().then_some(1));
        let (from, derive, elementwise) = match step.source {
            _ if count == Some(0) => return Ok(()),
            Source::Fixed(ty) => {
                self.set(target, std::iter::repeat_n(ty, count.unwrap_or(1)));
                return Ok(());
            }
            Source::First(from) => (from, None, false),
            Source::Each(from, derive) => {
                (from, derive, !arity(def, from).is_single() && !arity(def, target).is_single())
            }
        };
        let failure = || {
            format!(
                "cannot infer the type of '{}' from '{}'",
                def.name_of(target),
                def.name_of(from)
            )
        };
        let convert = |ty: Type| match derive {
            Some(derive) => {
                derive(ty).ok_or_else(|| format!("{}, which has type '{ty}'", failure()))
            }
            None => Ok(ty),
        };
        if elementwise {
            let types = self
                .get(from)
                .iter()
                .map(|&ty| convert(ty))
                .collect::<Result<SmallVec<[Type; 4]>, _>>()?;
            self.set(target, types);
            return Ok(());
        }
        let first = match from {
            Slot::Attribute(index) => {
                let (name, default) = def.resolved().attributes[index];
                segments::find(&state.attributes, name).or(default).and_then(|attr| attr.ty())
            }
            _ => self.get(from).first().copied(),
        };
        let ty = convert(first.ok_or_else(failure)?)?;
        self.set(target, std::iter::repeat_n(ty, count.unwrap_or(1)));
        Ok(())
    }

    /// Gives `state` the types of the result fields.
    pub fn add_results(&self, state: &mut OpState) {
        let fields = (0..self.def.results.len()).map(|index| self.get(Slot::Result(index)));
        fields.clone().flatten().for_each(|&ty| state.result_types.push(ty));
        Side::Results.record(self.def, state, fields.map(<[Type]>::len));
    }
}

/// Gives `state` the result types that the op's [`InferTypes`](crate::InferTypes) hook computes.
pub(super) fn run_hook(def: &OpDef, ir: &Ir, state: &mut OpState) -> Result<(), String> {
    if let Some((infer, _)) = def.hooks.infer_types {
        state.result_types = infer(ir, state)?.into();
    }
    Ok(())
}
