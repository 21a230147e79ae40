//! What consuming a handle does to the others, and how their later use is reported.

use rustc_hash::FxHashSet;
use transform_ir::{Block, Ir, Location, Op, Value, ValueOwner};

use super::table::{HandleTable, Tracked};
use crate::{Failure, Item, Outcome, definite};

/// The operand of a script op that consumed a handle.
#[derive(Clone, Copy)]
pub(crate) struct Consumer {
    pub op: Op,
    pub operand: usize,
}

/// Why a handle is invalid. It holds locations, since the payload may be gone when it is read.
pub(crate) struct Notice {
    pub consumer: Consumer,
    pub cause: Cause,
}

pub(crate) enum Cause {
    /// The handle itself was consumed while it held nothing.
    Empty,
    /// The fallback ran the consumer, so the details are not known.
    Remote,
    /// The step consumed nothing, but replaced this op by none that could take its place.
    Lost {
        op: Location,
    },
    SameValue {
        value: Location,
    },
    NestedOp {
        ancestor: Location,
        op: Location,
        through_value: Option<Location>,
    },
    NestedValue {
        ancestor: Location,
        owner: Location,
        place: Place,
        value: Location,
    },
}

/// Where a value is defined within its op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The result with this number.
    Result(usize),
    /// A block argument.
    Argument {
        /// The number of the argument in its block.
        argument: usize,
        /// The number of the block in its region.
        block: usize,
        /// The number of the region in its op.
        region: usize,
    },
}

impl Place {
    /// Where `value` is defined.
    pub fn of(ir: &Ir, value: Value) -> Self {
        match value.owner(ir) {
            ValueOwner::Result(_, number) => Place::Result(number),
            ValueOwner::Argument(block, argument) => Place::Argument {
                argument,
                block: std::iter::successors(block.prev(ir), |block| block.prev(ir)).count(),
                region: block.region(ir).map_or(0, |region| region.index_in_parent(ir)),
            },
        }
    }
}

/// The op that has `value` as a result or as an argument of one of its blocks.
pub(crate) fn owner_of(ir: &Ir, value: Value) -> Option<Op> {
    value.defining_op(ir).or_else(|| value.block(ir)?.parent_op(ir))
}

/// The op itself and the values that it defines.
fn items_of(ir: &Ir, op: Op) -> impl Iterator<Item = Item> {
    let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
    let arguments = blocks.flat_map(|block: Block| block.arguments(ir).iter().copied());
    std::iter::once(Item::Op(op)).chain(op.results(ir).chain(arguments).map(Item::Value))
}

/// An op that a consumed handle gives up, and the value through which it does.
type Root = (Op, Option<Value>);

impl HandleTable {
    /// Invalidates a handle and every visible one that points at or into its payload.
    pub fn consume(&mut self, ir: &Ir, id: Tracked, consumer: Consumer) {
        let items: Vec<Item> = self.items(ir, id).collect();
        let mut roots: Vec<Root> = Vec::new();
        let mut blocks = FxHashSet::default();
        for item in items {
            let Item::Value(value) = item else {
                roots.extend(item.as_op().map(|op| (op, None)));
                continue;
            };
            self.invalidate_holders(item, consumer, || Cause::SameValue {
                value: value.location(ir),
            });
            match value.owner(ir) {
                ValueOwner::Result(op, _) => roots.push((op, Some(value))),
                ValueOwner::Argument(block, _) if blocks.insert(block) => {
                    roots.extend(block.ops(ir).map(|op| (op, Some(value))));
                }
                ValueOwner::Argument(..) => {}
            }
        }
        self.invalidate_nested(ir, &roots, consumer);
        self.invalidate(id, Notice { consumer, cause: Cause::Empty });
    }

    /// Searches from whichever side is smaller: the held items upwards, or the roots downwards.
    fn invalidate_nested(&mut self, ir: &Ir, roots: &[Root], consumer: Consumer) {
        if let [root] = *roots
            && !root.0.regions(ir).is_empty()
            && let Some(held) = self.few_held_items()
        {
            let mut inside: Vec<(Op, Item)> = held
                .into_iter()
                .filter(|item| !item.is_erased(ir))
                .filter_map(|item| {
                    Some((item.as_op().or_else(|| owner_of(ir, item.as_value()?))?, item))
                })
                .filter(|&(owner, _)| root.0.is_ancestor_of(ir, owner))
                .collect();
            inside.sort_by_key(|&(owner, item)| (owner != root.0, owner, item.as_value()));
            for (owner, item) in inside {
                self.invalidate_within(ir, root, owner, item, consumer);
            }
            return;
        }
        let all_roots: FxHashSet<Op> = roots.iter().map(|root| root.0).collect();
        let mut done = FxHashSet::default();
        for &root in roots.iter().filter(|root| done.insert(root.0)) {
            // A nested root has a turn of its own, so no op is searched twice.
            for op in root.0.walk_pruned(ir, |op| op == root.0 || !all_roots.contains(&op)) {
                for item in items_of(ir, op) {
                    self.invalidate_within(ir, root, op, item, consumer);
                }
            }
        }
    }

    fn invalidate_within(
        &mut self,
        ir: &Ir,
        root: Root,
        owner: Op,
        item: Item,
        consumer: Consumer,
    ) {
        self.invalidate_holders(item, consumer, || {
            let (ancestor, owner) = (root.0.location(ir), owner.location(ir));
            match item {
                Item::Value(value) => {
                    let place = Place::of(ir, value);
                    Cause::NestedValue { ancestor, owner, place, value: value.location(ir) }
                }
                _ => {
                    let through_value = root.1.map(|value| value.location(ir));
                    Cause::NestedOp { ancestor, op: owner, through_value }
                }
            }
        });
    }

    fn invalidate_holders(&mut self, item: Item, consumer: Consumer, cause: impl Fn() -> Cause) {
        for holder in self.holders(item) {
            if self.is_visible(holder) {
                self.invalidate(holder, Notice { consumer, cause: cause() });
            }
        }
    }

    /// The handle that `value` stands for, if it may be used.
    pub fn find_valid(&self, ir: &Ir, value: Value) -> Outcome<Tracked> {
        let Some(id) = self.find(value) else {
            let failure = definite!("op uses a value that the running script does not define");
            return Err(failure.with_note(value.location(ir), "defined here"));
        };
        match &self.get(id).notice {
            None => Ok(id),
            Some(notice) => Err(notice.report(ir, value.location(ir))),
        }
    }
}

impl Notice {
    #[cold]
    fn report(&self, ir: &Ir, handle: Location) -> Failure {
        const NESTED: &str = " and invalidates all handles to payload IR entities associated with \
                              this operand and entities nested in them";
        let failure = |subject: &str| {
            definite!("op uses a handle {subject}invalidated by a previously executed transform op")
        };
        let blame = |failure: Failure, reach: &str| {
            let Consumer { op, operand } = self.consumer;
            let note =
                format!("invalidated by this transform op that consumes its operand #{operand}");
            failure.with_note(op.location(ir), note + reach)
        };
        match self.cause {
            Cause::Empty => blame(failure("associated with empty payload and "), ""),
            Cause::Remote => blame(failure("").with_note(handle, "invalidated handle"), NESTED),
            Cause::Lost { op } => failure("")
                .with_note(handle, "invalidated handle")
                .with_note(
                    self.consumer.op.location(ir),
                    "this transform op replaced an op of the handle by one of another kind",
                )
                .with_note(op, "replaced op"),
            Cause::SameValue { value } => blame(
                failure("").with_note(handle, "invalidated handle"),
                " and invalidates handles to the same values as associated with it",
            )
            .with_note(value, "payload value"),
            Cause::NestedOp { ancestor, op, through_value } => {
                let failure =
                    blame(failure("").with_note(handle, "handle to invalidated ops"), NESTED)
                        .with_note(ancestor, "ancestor payload op")
                        .with_note(op, "nested payload op");
                through_value.into_iter().fold(failure, |failure, value| {
                    failure.with_note(value, "consumed handle points to this payload value")
                })
            }
            Cause::NestedValue { ancestor, owner, place, value } => {
                let place = match place {
                    Place::Result(number) => format!("result #{number}"),
                    Place::Argument { argument, block, region } => {
                        format!("block argument #{argument} of block #{block} in region #{region}")
                    }
                };
                blame(failure("").with_note(handle, "invalidated handle"), NESTED)
                    .with_note(ancestor, "ancestor op associated with the consumed handle")
                    .with_note(owner, format_args!("op defining the value as {place}"))
                    .with_note(value, "payload value")
            }
        }
    }
}
