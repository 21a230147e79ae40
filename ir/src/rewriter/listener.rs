//! Observing the rewriter.

use std::rc::Rc;

use send_wrapper::SendWrapper;

use super::Rewriter;
use crate::{Ir, Op, PatternAttempt, Value};

/// Is told of every change. The methods take `&self`, so that the listener's owner can keep using it.
///
/// A rollback reports no single changes, only [`rolled_back`](Self::rolled_back).
#[allow(unused_variables)]
pub trait Listener {
    /// `op` was created or moved. Of a clone, each nested op is reported too.
    fn op_inserted(&self, ir: &Ir, op: Op) {}
    /// An operand, attribute, successor, result type or block argument of `op` changed.
    fn op_modified(&self, ir: &Ir, op: Op) {}
    /// A region of `op` gains or loses a block. The ops in a block that is moved are not reported.
    fn blocks_changed(&self, ir: &Ir, op: Op) {}
    /// The results of `op` are about to be replaced by `values`; `with` is the new op, if one was named.
    fn op_replaced(&self, ir: &Ir, op: Op, values: &[Value], with: Option<Op>) {}
    /// `op` is about to be erased. The ops nested in it were reported first.
    fn op_erased(&self, ir: &Ir, op: Op) {}
    /// The block argument `value` is about to be erased.
    fn value_erased(&self, ir: &Ir, value: Value) {}
    /// A pattern was tried. [`Rewriter::report_patterns`] says which attempts are reported.
    fn pattern_tried(&self, ir: &Ir, attempt: PatternAttempt) {}
    /// A checkpoint was opened.
    fn checkpoint_opened(&self) {}
    /// The innermost checkpoint was rolled back.
    fn rolled_back(&self) {}
    /// The innermost checkpoint was committed.
    fn committed(&self) {}
}

/// Listeners share their state through `Rc`, so that hearing of a change takes no lock. The wrapper
/// keeps the rewriter `Send` nonetheless, and panics if another thread reaches a listener.
pub(super) type Listeners = Option<SendWrapper<Vec<Rc<dyn Listener>>>>;

impl Rewriter {
    /// Whether neither a listener nor a checkpoint has to hear of changes.
    pub(crate) fn is_unwatched(&self) -> bool {
        self.listeners.is_none() && self.ir.journal.is_none()
    }

    /// Tells `listener` of every change from now on. Until it is removed, a change from another thread
    /// panics.
    pub fn add_listener(&mut self, listener: Rc<dyn Listener>) {
        self.listeners.get_or_insert_with(|| SendWrapper::new(Vec::new())).push(listener);
    }

    /// Stops telling `listener`.
    pub fn remove_listener<L: Listener + ?Sized>(&mut self, listener: &Rc<L>) {
        let is_it =
            |other: &Rc<dyn Listener>| std::ptr::addr_eq(Rc::as_ptr(other), Rc::as_ptr(listener));
        let Some(listeners) = &mut self.listeners else { return };
        if let Some(position) = listeners.iter().rposition(is_it) {
            listeners.remove(position);
        }
        if listeners.is_empty() {
            self.listeners = None;
        }
    }

    /// Tells `listener` of the changes that `body` makes.
    pub fn with_listener<T>(
        &mut self,
        listener: Rc<dyn Listener>,
        body: impl FnOnce(&mut Rewriter) -> T,
    ) -> T {
        struct Registration<'a>(&'a mut Rewriter, Rc<dyn Listener>);
        impl Drop for Registration<'_> {
            fn drop(&mut self) {
                self.0.remove_listener(&self.1);
            }
        }
        self.add_listener(listener.clone());
        // The interpreter goes on after a panic in an op, so the listener has to go on unwinding too.
        let registration = Registration(self, listener);
        body(registration.0)
    }

    #[inline]
    pub(crate) fn notify(&self, event: impl Fn(&dyn Listener, &Ir)) {
        let Some(listeners) = &self.listeners else { return };
        for listener in listeners.iter() {
            event(listener.as_ref(), &self.ir);
        }
    }
}
