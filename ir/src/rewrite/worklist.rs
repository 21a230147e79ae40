//! The ops that the greedy driver has yet to look at.

use std::cell::{Cell, RefCell};

use crate::{Ir, Listener, Op, Region, Value};

thread_local! {
    /// An all-false table from the last run. A new one would cost the size of the module, not of the target.
    static SPARE_TABLE: Cell<Vec<bool>> = const { Cell::new(Vec::new()) };
}

/// A stack without repeats, which fills itself by listening to the rewriter.
pub(super) struct Worklist {
    scope: Region,
    queue: RefCell<Queue>,
    /// The length of the queue at each open checkpoint.
    marks: RefCell<Vec<usize>>,
}

struct Queue {
    /// Each op with its slot, which it can no longer be asked for once it is rolled back.
    stack: Vec<(Op, u32)>,
    is_queued: Vec<bool>,
}

impl Queue {
    #[inline]
    fn push(&mut self, op: Op, slot: usize) {
        if slot >= self.is_queued.len() {
            self.is_queued.resize((slot + 1).next_power_of_two(), false);
        }
        if !std::mem::replace(&mut self.is_queued[slot], true) {
            self.stack.push((op, slot as u32));
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<Op> {
        let (op, slot) = self.stack.pop()?;
        self.is_queued[slot as usize] = false;
        Some(op)
    }

    fn truncate(&mut self, length: usize) {
        while self.stack.len() > length {
            self.pop();
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.truncate(0);
        SPARE_TABLE.set(std::mem::take(&mut self.is_queued));
    }
}

impl Worklist {
    /// A list that only takes ops inside `scope`.
    pub fn new(scope: Region) -> Self {
        Worklist {
            scope,
            queue: RefCell::new(Queue { stack: Vec::new(), is_queued: SPARE_TABLE.take() }),
            marks: RefCell::default(),
        }
    }

    /// Adds `op` and the ops around it, whose patterns may look at their bodies.
    #[inline]
    pub fn add(&self, ir: &Ir, op: Op) {
        let mut queue = self.queue.borrow_mut();
        let length = queue.stack.len();
        let mut next = Some(op);
        while let Some((op, region)) = next.and_then(|op| Some((op, op.parent_region(ir)?))) {
            queue.push(op, op.slot(ir));
            if region == self.scope {
                return;
            }
            next = region.parent_op(ir);
        }
        queue.truncate(length);
    }

    /// Like [`add`](Self::add) for an op of the scope, while nothing has been taken off the list: the ops
    /// around a listed one are then listed too.
    #[inline]
    pub fn seed(&self, ir: &Ir, op: Op) {
        let mut queue = self.queue.borrow_mut();
        let mut next = Some(op);
        while let Some(op) = next.filter(|op| queue.is_queued.get(op.slot(ir)) != Some(&true)) {
            queue.push(op, op.slot(ir));
            next =
                op.parent_region(ir).filter(|&it| it != self.scope).and_then(|it| it.parent_op(ir));
        }
    }

    #[inline]
    pub fn pop(&self, ir: &Ir) -> Option<Op> {
        let mut queue = self.queue.borrow_mut();
        std::iter::from_fn(|| queue.pop()).find(|op| !op.is_erased(ir) && !op.is_frozen(ir))
    }

    pub fn clear(&self) {
        self.queue.borrow_mut().truncate(0);
    }

    pub fn reverse(&self) {
        self.queue.borrow_mut().stack.reverse();
    }

    pub fn len(&self) -> usize {
        self.queue.borrow().stack.len()
    }
}

impl Listener for Worklist {
    fn op_inserted(&self, ir: &Ir, op: Op) {
        self.add(ir, op);
    }

    fn op_modified(&self, ir: &Ir, op: Op) {
        self.add(ir, op);
    }

    /// A value left with one user or none may now be dead, or fit a pattern that wants a single use.
    fn op_erased(&self, ir: &Ir, op: Op) {
        for &operand in op.operands(ir) {
            if !operand.is_erased(ir)
                && let Some(producer) = operand.defining_op(ir)
                && may_have_at_most_one_other_user(ir, operand, op)
            {
                self.add(ir, producer);
            }
        }
    }

    fn checkpoint_opened(&self) {
        self.marks.borrow_mut().push(self.len());
    }

    /// A pattern that tries a change and undoes it would otherwise be handed its op again, for ever.
    fn rolled_back(&self) {
        if let Some(length) = self.marks.borrow_mut().pop() {
            self.queue.borrow_mut().truncate(length);
        }
    }

    fn committed(&self) {
        self.marks.borrow_mut().pop();
    }
}

fn may_have_at_most_one_other_user(ir: &Ir, value: Value, op: Op) -> bool {
    /// One op may use a value thousands of times, and this is asked for each of them.
    const MAX_USES_SEEN: usize = 32;
    let mut others = value.users(ir).take(MAX_USES_SEEN).filter(|&user| user != op);
    others.next().is_none_or(|first| others.all(|user| user == first))
}
