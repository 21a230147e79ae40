//! Divides an op's operands and results among its fields.

use std::ops::Range;

use smallvec::SmallVec;

use super::{OpDef, Trait, ValueDef};
use crate::{Attr, Ir, Name, Op, OpState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Operands,
    Results,
}

/// The fields whose place is known without counting, which are most.
#[derive(Clone, Copy)]
pub(super) struct PlainFields {
    /// How many single values come first.
    leading: usize,
    rest_is_one_list: bool,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Operands, Side::Results];

    #[inline]
    pub fn fields(self, def: &OpDef) -> &'static [ValueDef] {
        [def.operands, def.results][self as usize]
    }

    pub fn plain_fields(self, def: &OpDef) -> PlainFields {
        if self.needs_sizes(def) {
            return PlainFields { leading: 0, rest_is_one_list: false };
        }
        let leading = self.fields(def).iter().take_while(|field| field.arity.is_single()).count();
        PlainFields { leading, rest_is_one_list: leading + 1 == self.fields(def).len() }
    }

    pub fn noun(self) -> &'static str {
        ["operand", "result"][self as usize]
    }

    pub fn sizes_name(self) -> &'static str {
        ["operandSegmentSizes", "resultSegmentSizes"][self as usize]
    }

    /// How many fields are optional or variadic.
    #[inline]
    pub fn variable_fields(self, def: &OpDef) -> usize {
        count_variable(self.fields(def))
    }

    /// Whether an attribute has to say how long each field is.
    pub fn needs_sizes(self, def: &OpDef) -> bool {
        let (forced, equal) = match self {
            Side::Operands => (Trait::AttrSizedOperandSegments, Trait::SameVariadicOperandSize),
            Side::Results => (Trait::AttrSizedResultSegments, Trait::SameVariadicResultSize),
        };
        def.traits.contains(forced)
            || (self.variable_fields(def) > 1 && !def.traits.contains(equal))
    }

    /// Like [`range`](Self::range), but trusts that a single value which only single values precede has its place.
    /// Most fields are such, and this spares them every look-up.
    #[inline(always)]
    pub fn trusted_range(
        self,
        def: &'static OpDef,
        ir: &Ir,
        op: Op,
        total: usize,
        index: usize,
    ) -> Range<usize> {
        match index < total && self.fields(def)[..=index].iter().all(|it| it.arity.is_single()) {
            true => index..index + 1,
            false => self.range(def, ir, op, total, index),
        }
    }

    /// Where the field at `index` lies among `total` values. Always within bounds, even on an invalid op.
    pub fn range(
        self,
        def: &'static OpDef,
        ir: &Ir,
        op: Op,
        total: usize,
        index: usize,
    ) -> Range<usize> {
        let resolved = def.resolved();
        if let Some(name) = resolved.segment_names[self as usize] {
            return stated_range(op.properties(ir).entries(), name, total, index);
        }
        match resolved.plain_fields[self as usize] {
            PlainFields { leading, .. } if index < leading => {
                return index.min(total)..(index + 1).min(total);
            }
            PlainFields { leading, rest_is_one_list: true } => return leading.min(total)..total,
            _ => {}
        }
        self.range_among(def, op.properties(ir).entries(), total, index)
    }

    /// Like [`range`](Self::range), for an op that has these `attributes`.
    pub fn range_among(
        self,
        def: &'static OpDef,
        attributes: &[(Name, Attr)],
        total: usize,
        index: usize,
    ) -> Range<usize> {
        if let Some(name) = def.resolved().segment_names[self as usize] {
            return stated_range(attributes, name, total, index);
        }
        let fields = self.fields(def);
        let variable = count_variable(fields);
        let each = total.saturating_sub(fields.len() - variable).checked_div(variable).unwrap_or(0);
        let variable_before = count_variable(&fields[..index]);
        let start = index - variable_before + variable_before * each;
        let length = if fields[index].arity.is_single() { 1 } else { each };
        start.min(total)..(start + length).min(total)
    }

    /// Records the length of each field in `state`, if the op needs that.
    pub fn record(
        self,
        def: &'static OpDef,
        state: &mut OpState,
        lengths: impl Iterator<Item = usize>,
    ) {
        if let Some(name) = def.resolved().segment_names[self as usize] {
            state.set_attr(name, sizes_attr(lengths));
        }
    }
}

/// Where the attribute `name`, which lists the length of each field, puts the one at `index`.
#[inline(always)]
fn stated_range(
    attributes: &[(Name, Attr)],
    name: Name,
    total: usize,
    index: usize,
) -> Range<usize> {
    let sizes = find(attributes, name).and_then(|sizes| sizes.as_i32_array()).unwrap_or_default();
    let mut start = 0;
    // The lists are too short to repay the vector code that a sum would become.
    for (field, &size) in sizes.iter().enumerate() {
        let end = total.min(start + size.max(0) as usize);
        if field == index {
            return start..end;
        }
        start = end;
    }
    start..start
}

#[inline]
fn count_variable(fields: &[ValueDef]) -> usize {
    fields.iter().filter(|field| !field.arity.is_single()).count()
}

pub(super) fn sizes_attr(lengths: impl Iterator<Item = usize>) -> Attr {
    Attr::i32_array(&lengths.map(|length| length as i32).collect::<SmallVec<[i32; 8]>>())
}

#[inline]
pub(super) fn find(attributes: &[(Name, Attr)], name: Name) -> Option<Attr> {
    attributes.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}
