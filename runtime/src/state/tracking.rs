//! Keeps handles up to date while the payload is rewritten.

use std::cell::{Cell, RefCell};

use transform_ir::rewrite::ForwardsValues;
use transform_ir::{Block, Ir, Listener, Location, Op, Trait, Value};

use super::invalidation::{Cause, Consumer, Notice};
use super::table::HandleTable;
use crate::{Failure, Item, silenceable};

/// What becomes of an op in a handle when the op is replaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tracking {
    /// The op that defines the new values takes its place, if it has the same name or is a
    /// constant. Casts in between are skipped.
    #[default]
    SameName,
    /// The op that defines the new values takes its place, whatever its name.
    AnyReplacement,
    /// It leaves the handle.
    DropReplaced,
}

/// The step whose code is running, as far as tracking cares.
#[derive(Clone, Copy)]
pub(crate) struct Running {
    pub step: Op,
    pub reports_lost_ops: bool,
    pub consumes: bool,
}

#[derive(Default)]
pub(crate) struct Tracker {
    pub table: RefCell<HandleTable>,
    pub policy: Cell<Tracking>,
    pub running: Cell<Option<Running>>,
    /// The ops that the running step replaced, that a later step needs, and that have no heir.
    pub lost: RefCell<Vec<Loss>>,
    /// For each open checkpoint, the length of `lost`.
    checkpoints: RefCell<Vec<usize>>,
    /// By op slot: the op, and the step that last inserted or changed it.
    pub last_changes: RefCell<Vec<Option<(Op, Op)>>>,
    /// In a [`LiveScript`](crate::LiveScript), the block to which steps are still being added.
    unfinished: Option<Block>,
}

/// A replaced op that has left its handles. It holds locations, since the ops may soon be gone.
pub(crate) struct Loss {
    search: Vec<(Location, &'static str)>,
    op: Location,
    values: Vec<Location>,
}

/// Why no op can stand for a replaced one, and the ops that the search went past.
struct NotFound {
    reason: &'static str,
    skipped: Vec<(Op, &'static str)>,
}

impl Tracker {
    /// Goes on with the handles of a block whose later steps are not known yet.
    pub fn resuming(table: HandleTable, unfinished: Block) -> Self {
        Self { table: RefCell::new(table), unfinished: Some(unfinished), ..Self::default() }
    }

    fn find_heir(
        &self,
        ir: &Ir,
        op: Op,
        values: &[Value],
        with: Option<Op>,
    ) -> Result<Op, NotFound> {
        // Graph regions may hold a cycle of casts.
        const LONGEST_CHAIN: usize = 1024;
        let any_name = self.policy.get() == Tracking::AnyReplacement;
        let mut skipped = Vec::new();
        let mut candidate = with.or_else(|| common_definition(ir, values));
        while skipped.len() < LONGEST_CHAIN {
            let Some(definition) = candidate else {
                return Err(NotFound {
                    reason: "replacement values belong to different ops",
                    skipped,
                });
            };
            if definition.name(ir) == op.name(ir) {
                return Ok(definition);
            }
            let next = if definition.has_trait(ir, Trait::CastLike) {
                skipped.push((definition, "using output of 'CastOpInterface' op"));
                definition.operands(ir).to_vec()
            } else if any_name || definition.has_trait(ir, Trait::ConstantLike) {
                return Ok(definition);
            } else if let Some(forwarding) = definition.interface::<dyn ForwardsValues>(ir) {
                let note = "using operands provided by 'FindPayloadReplacementOpInterface'";
                skipped.push((definition, note));
                forwarding.forwarded(ir)
            } else {
                break;
            };
            if next.is_empty() {
                break;
            }
            candidate = common_definition(ir, &next);
        }
        Err(NotFound { reason: "ran out of suitable replacement values", skipped })
    }

    /// Records that `op` leaves its handles, if a later step would miss it.
    fn report_loss(&self, ir: &Ir, op: Op, values: &[Value], why: NotFound) {
        let Some(running) = self.running.get().filter(|running| running.reports_lost_ops) else {
            return;
        };
        let mut table = self.table.borrow_mut();
        let needed = table.holders(Item::Op(op)).into_iter().find_map(|id| {
            // A callee that consumes an op leaves its callers' handles valid, but without it.
            let given_up = running.consumes && !table.is_visible(id);
            table.get(id).value.filter(|_| !given_up && table.is_needed_later(ir, id))
        });
        let Some(handle) = needed else {
            // A step that is added later may miss it still, so that one has to fail.
            let Some(unfinished) = self.unfinished else { return };
            for id in table.holders(Item::Op(op)) {
                if table.get(id).value.is_some_and(|value| value.block(ir) == Some(unfinished)) {
                    let consumer = Consumer { op: running.step, operand: 0 };
                    let cause = Cause::Lost { op: op.location(ir) };
                    table.invalidate(id, Notice { consumer, cause });
                }
            }
            return;
        };
        let skipped = why.skipped.into_iter().map(|(op, note)| (op.location(ir), note));
        let conclusion = [
            (running.step.location(ir), why.reason),
            (handle.location(ir), "replacement is required because this handle must be updated"),
        ];
        self.lost.borrow_mut().push(Loss {
            search: skipped.chain(conclusion).collect(),
            op: op.location(ir),
            values: values.iter().map(|value| value.location(ir)).collect(),
        });
    }

    /// The failure for the losses after the first `earlier`, which are forgotten.
    pub fn take_losses(&self, earlier: usize) -> Option<Failure> {
        let mut lost = self.lost.borrow_mut();
        if lost.len() <= earlier {
            return None;
        }
        let mut failure = silenceable!(
            "tracking listener failed to find replacement op during application of this transform op"
        );
        for (number, loss) in lost.drain(earlier..).enumerate() {
            for (location, note) in loss.search {
                failure = failure.with_note(location, note);
            }
            failure = failure.with_note(loss.op, format_args!("[{number}] replaced op"));
            for (index, value) in loss.values.into_iter().enumerate() {
                failure =
                    failure.with_note(value, format_args!("[{number}] replacement value {index}"));
            }
        }
        Some(failure)
    }
}

fn common_definition(ir: &Ir, values: &[Value]) -> Option<Op> {
    let definition = values.first()?.defining_op(ir)?;
    values.iter().all(|value| value.defining_op(ir) == Some(definition)).then_some(definition)
}

impl Listener for Tracker {
    fn op_inserted(&self, ir: &Ir, op: Op) {
        self.op_modified(ir, op);
    }

    fn op_modified(&self, ir: &Ir, op: Op) {
        // The table would cost the size of the module for each single step.
        if self.unfinished.is_some() {
            return;
        }
        let slot = op.slot(ir);
        let mut changes = self.last_changes.borrow_mut();
        if changes.len() <= slot {
            changes.resize(slot + 1, None);
        }
        changes[slot] = self.running.get().map(|running| (op, running.step));
    }

    fn op_replaced(&self, ir: &Ir, op: Op, values: &[Value], with: Option<Op>) {
        if self.policy.get() == Tracking::DropReplaced {
            return;
        }
        for (old, &new) in op.results(ir).zip(values) {
            self.table.borrow_mut().replace(Item::Value(old), Some(Item::Value(new)));
        }
        if self.table.borrow_mut().holders(Item::Op(op)).is_empty() {
            return;
        }
        match self.find_heir(ir, op, values, with) {
            Ok(heir) => self.table.borrow_mut().replace(Item::Op(op), Some(Item::Op(heir))),
            Err(why) => self.report_loss(ir, op, values, why),
        }
    }

    fn checkpoint_opened(&self) {
        self.table.borrow_mut().open_checkpoint();
        self.checkpoints.borrow_mut().push(self.lost.borrow().len());
    }

    fn rolled_back(&self) {
        self.table.borrow_mut().roll_back();
        if let Some(length) = self.checkpoints.borrow_mut().pop() {
            self.lost.borrow_mut().truncate(length);
        }
    }

    fn committed(&self) {
        self.table.borrow_mut().commit();
        self.checkpoints.borrow_mut().pop();
    }
}
