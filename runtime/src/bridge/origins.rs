//! Which op or block argument of an answer is which of the request.
//!
//! Nothing in the text says so. A symbol is known by its name, and anything else by its location,
//! which transforms hand on. Where several are alike, the first is taken for the first, and so on.
//! What must not be mistaken is sent with a [marker](super::markers), and so is like no other.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use transform_ir::{Ir, Location, Name, Op, OpName, Value, ValueOwner};

use crate::Item;

/// The ops and block arguments of a request, each with the location that it was given.
///
/// An op follows what it holds, which is also the order in which `mlir-opt` matches ops.
#[derive(Default)]
pub(super) struct Sent {
    pub items: Vec<(Item, Location)>,
}

impl Sent {
    pub fn ops(&self) -> impl Iterator<Item = Op> {
        self.items.iter().filter_map(|(item, _)| item.as_op())
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Symbol(OpName, Name),
    Op(OpName, Location),
    Argument(usize, Location),
}

impl Likeness {
    fn of(ir: &Ir, item: Item, location: Location) -> Option<Self> {
        match item {
            Item::Op(op) => Some(match op.symbol_name(ir) {
                Some(symbol) => Self::Symbol(op.name(ir), symbol),
                None => Self::Op(op.name(ir), location),
            }),
            Item::Value(value) => match value.owner(ir) {
                ValueOwner::Argument(_, number) => Some(Self::Argument(number, location)),
                ValueOwner::Result(..) => None,
            },
            Item::Param(_) => None,
        }
    }
}

/// The ops and block arguments in `top`, in the order of [`Sent`].
pub(super) fn items_in(ir: &Ir, top: Op) -> Vec<(Item, Location)> {
    fn add(ir: &Ir, op: Op, items: &mut Vec<(Item, Location)>) {
        for block in op.regions(ir).flat_map(|region| region.blocks(ir)) {
            items.extend(block.arguments(ir).iter().map(|&it| (Item::Value(it), it.location(ir))));
            transform_ir::limits::with_stack(|| block.ops(ir).for_each(|op| add(ir, op, items)));
        }
        items.push((Item::Op(op), op.location(ir)));
    }
    let mut items = Vec::new();
    add(ir, top, &mut items);
    items
}

/// Pairs of an old op or block argument and the new one that has come of it.
#[derive(Default)]
pub(super) struct Origins {
    new_of: FxHashMap<Item, Item>,
    old_of: FxHashMap<Item, Item>,
}

impl Origins {
    /// The markers in `answer` must not have been restored yet.
    pub fn find(ir: &Ir, sent: &Sent, answer: &[(Item, Location)]) -> Self {
        let mut waiting = FxHashMap::<_, VecDeque<Item>>::default();
        for &(old, location) in &sent.items {
            waiting.entry(Likeness::of(ir, old, location)).or_default().push_back(old);
        }
        let mut origins = Self::default();
        for &(new, location) in answer {
            let alike = waiting.get_mut(&Likeness::of(ir, new, location));
            if let Some(old) = alike.and_then(VecDeque::pop_front) {
                origins.new_of.insert(old, new);
                origins.old_of.insert(new, old);
            }
        }
        origins
    }

    /// Whether the answer has just the ops and block arguments that were sent.
    pub fn are_all_paired(&self, sent: &Sent, answer: &[(Item, Location)]) -> bool {
        self.old_of.len() == sent.items.len() && self.old_of.len() == answer.len()
    }

    pub fn old_op(&self, new: Op) -> Option<Op> {
        self.old_of.get(&Item::Op(new))?.as_op()
    }

    /// What an op or value of the answer was in the request.
    pub fn old_item(&self, ir: &Ir, new: Item) -> Option<Item> {
        counterpart(ir, &self.old_of, new)
    }

    /// What has become of an op or value that was sent.
    pub fn new_item(&self, ir: &Ir, old: Item) -> Option<Item> {
        counterpart(ir, &self.new_of, old)
    }
}

fn counterpart(ir: &Ir, pairs: &FxHashMap<Item, Item>, item: Item) -> Option<Item> {
    let Some(ValueOwner::Result(op, number)) = item.as_value().map(|value| value.owner(ir)) else {
        return pairs.get(&item).copied();
    };
    let result: Value = pairs.get(&Item::Op(op))?.as_op()?.results(ir).get(number)?;
    Some(Item::Value(result))
}
