//! What an op does besides computing its results.

use smallvec::SmallVec;

use crate::{Effect, Ir, LoopLike, Op, Trait, Value};

impl Op {
    /// The memory effects of the op, with those of its body if it has [`Trait::RecursiveMemoryEffects`],
    /// each with the value that it touches. `None` means that anything may happen.
    pub fn effects(self, ir: &Ir) -> Option<Vec<(Effect, Option<Value>)>> {
        let mut effects = Vec::new();
        let known = self.all_effects(ir, |effect, value| {
            effects.push((effect, value));
            true
        });
        known.then_some(effects)
    }

    /// Whether the op is known to leave memory alone.
    #[inline]
    pub fn is_memory_effect_free(self, ir: &Ir) -> bool {
        self.all_effects(ir, |_, _| false)
    }

    /// Whether the op may change or free memory.
    pub fn may_write(self, ir: &Ir) -> bool {
        !self.all_effects(ir, |effect, _| matches!(effect, Effect::Read | Effect::Allocate))
    }

    /// Whether the op ends, without undefined behaviour, even where it would not have run.
    pub fn is_speculatable(self, ir: &Ir) -> bool {
        self.name(ir).is_speculatable(ir, self, false)
    }

    /// Whether the op may be moved anywhere that its operands reach.
    pub fn is_pure(self, ir: &Ir) -> bool {
        self.is_memory_effect_free(ir) && self.is_speculatable(ir)
    }

    /// Whether the op may be moved to any earlier point from which it is certain to be reached.
    /// Unlike a [pure](Self::is_pure) op, it may be undefined for some operands.
    pub fn is_pure_if_reached(self, ir: &Ir) -> bool {
        self.is_memory_effect_free(ir) && self.name(ir).is_speculatable(ir, self, true)
    }

    /// Whether what follows the op is certain to run, with nothing shown to the outside in between.
    /// An assertion, a print, a call and a loop that may not end all stand in the way.
    pub fn always_continues(self, ir: &Ir) -> bool {
        let ends = |op: Op| op.interface::<dyn LoopLike>(ir).is_none_or(|it| it.always_ends(ir));
        let jumps = |op: Op| !op.successors(ir).is_empty();
        self.all_effects(ir, |_, value| value.is_some())
            && self.walk(ir).all(|op| ends(op) && !jumps(op))
    }

    /// Whether erasing the op changes nothing.
    #[inline]
    pub fn is_trivially_dead(self, ir: &Ir) -> bool {
        self.is_unused(ir) && self.is_removable_if_unused(ir)
    }

    /// Whether only the uses of its results keep the op alive.
    pub fn is_removable_if_unused(self, ir: &Ir) -> bool {
        if self.has_trait(ir, Trait::Terminator)
            || self.has_trait(ir, Trait::Symbol)
            || self.is_frozen(ir)
            || self.parent_op(ir).is_some_and(|it| it.has_trait(ir, Trait::HoldsModels))
        {
            return false;
        }
        self.all_effect_sources(ir, |op| {
            let mut effects = SmallVec::<[(Effect, Option<Value>); 4]>::new();
            let known = op.own_effects(ir, &mut |effect, value| effects.push((effect, value)));
            let is_own_allocation = |value: Value| {
                value.defining_op(ir) == Some(op)
                    && effects.contains(&(Effect::Allocate, Some(value)))
            };
            known
                && effects.iter().all(|&(effect, value)| {
                    effect == Effect::Read || value.is_some_and(is_own_allocation)
                })
        })
    }

    /// Whether the regions of the op cannot be assumed to see the values around it.
    pub(crate) fn may_be_isolated(self, ir: &Ir) -> bool {
        self.has_trait(ir, Trait::IsolatedFromAbove) || !self.name(ir).is_registered()
    }

    /// Whether all effects are known, and `accept` takes each.
    #[inline]
    pub(super) fn all_effects(
        self,
        ir: &Ir,
        mut accept: impl FnMut(Effect, Option<Value>) -> bool,
    ) -> bool {
        self.all_effect_sources(ir, |op| {
            let mut accepted = true;
            op.own_effects(ir, &mut |effect, value| accepted &= accept(effect, value)) && accepted
        })
    }

    #[inline]
    fn all_effect_sources(self, ir: &Ir, mut accept: impl FnMut(Op) -> bool) -> bool {
        let is_recursive = |op: Op| op.has_trait(ir, Trait::RecursiveMemoryEffects);
        if is_recursive(self) {
            self.walk_pruned(ir, is_recursive).all(accept)
        } else {
            accept(self)
        }
    }

    #[inline]
    fn own_effects(self, ir: &Ir, add: &mut dyn FnMut(Effect, Option<Value>)) -> bool {
        self.name(ir).effects(ir, self, add)
    }
}
