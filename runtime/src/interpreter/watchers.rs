//! Watching both the scripts and the passes of a pipeline.

use std::rc::Rc;

use transform_ir::pass::PassObserver;
use transform_ir::{Ir, Op, PassContext, PassDef};

use crate::{Interpreter, Observer};

/// Tells `watcher` of each step and pass that runs with `cx`, after those that are told already.
pub(crate) fn watch_all(cx: &mut PassContext, watcher: Rc<impl Observer + PassObserver + 'static>) {
    let mut interpreter = cx.remove::<Interpreter>().unwrap_or_default();
    interpreter.add_observer(watcher.clone());
    cx.insert(interpreter);
    let watcher: Rc<dyn PassObserver> = watcher;
    cx.observer = Some(Rc::new(InTurn(cx.observer.take().into_iter().chain([watcher]).collect())));
}

struct InTurn(Vec<Rc<dyn PassObserver>>);

impl PassObserver for InTurn {
    fn before_pass(&self, pass: &PassDef, op: Op, ir: &Ir) {
        self.0.iter().for_each(|observer| observer.before_pass(pass, op, ir));
    }

    fn after_pass(&self, pass: &PassDef, op: Op, ir: &Ir, has_failed: bool) {
        self.0.iter().for_each(|observer| observer.after_pass(pass, op, ir, has_failed));
    }
}
