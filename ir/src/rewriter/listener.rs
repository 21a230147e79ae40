//! Observing the rewriter.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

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

type List = Rc<[Rc<dyn Listener>]>;

thread_local! {
    /// The listeners of each rewriter that has some on this thread, by the key of its [`Listeners`].
    static LISTS: RefCell<Vec<(u64, List)>> = const { RefCell::new(Vec::new()) };
}

/// Listeners share their state through `Rc`, so that hearing of a change takes no lock. They stay with
/// their thread, and the rewriter holds only this key, which keeps it `Send`. Asking for the thread's
/// identity at each change would cost more than most listeners do.
pub(super) struct Listeners {
    key: u64,
}

impl Listeners {
    fn new(list: List) -> Self {
        static KEYS: AtomicU64 = AtomicU64::new(0);
        let key = KEYS.fetch_add(1, Ordering::Relaxed);
        LISTS.with_borrow_mut(|lists| lists.push((key, list)));
        Self { key }
    }

    #[inline]
    fn list(&self) -> List {
        let own =
            LISTS.with_borrow(|lists| Some(lists.iter().rfind(|it| it.0 == self.key)?.1.clone()));
        own.expect("a rewriter with a listener was used from another thread")
    }
}

impl Drop for Listeners {
    fn drop(&mut self) {
        // The table is gone if the thread is ending. A listener is dropped only once it is free again.
        let _own = LISTS.try_with(|lists| {
            let position = lists.borrow().iter().rposition(|it| it.0 == self.key)?;
            Some(lists.borrow_mut().remove(position))
        });
    }
}

impl Rewriter {
    /// Whether neither a listener nor a checkpoint has to hear of changes.
    pub(crate) fn is_unwatched(&self) -> bool {
        self.listeners.is_none() && self.ir.journal.is_none()
    }

    /// Tells `listener` of every change from now on. Until it is removed, a change from another thread
    /// panics.
    pub fn add_listener(&mut self, listener: Rc<dyn Listener>) {
        let mut all = self.listeners.as_ref().map_or(Vec::new(), |it| it.list().to_vec());
        all.push(listener);
        self.listeners = Some(Listeners::new(all.into()));
    }

    /// Stops telling `listener`.
    pub fn remove_listener<L: Listener + ?Sized>(&mut self, listener: &Rc<L>) {
        let is_it =
            |other: &Rc<dyn Listener>| std::ptr::addr_eq(Rc::as_ptr(other), Rc::as_ptr(listener));
        let Some(mut all) = self.listeners.as_ref().map(|it| it.list().to_vec()) else { return };
        if let Some(position) = all.iter().rposition(is_it) {
            all.remove(position);
        }
        self.listeners = (!all.is_empty()).then(|| Listeners::new(all.into()));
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
        for listener in listeners.list().iter() {
            event(listener.as_ref(), &self.ir);
        }
    }
}
