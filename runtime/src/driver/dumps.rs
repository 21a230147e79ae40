//! `--mlir-print-ir-after-all` and its relatives.

use std::cell::RefCell;

use transform_ir::pass::PassObserver;
use transform_ir::{Console, Ir, Op, PassDef, PrintOptions, print_op, verify};

use super::flags::DumpFlags;

pub(super) struct Dumps {
    flags: DumpFlags,
    options: PrintOptions,
    console: Console,
    /// For each pass that is running, the text that it began with, if changes are looked for.
    originals: RefCell<Vec<String>>,
}

impl Dumps {
    pub fn new(flags: DumpFlags, options: PrintOptions, console: Console) -> Self {
        Self { flags, options, console, originals: RefCell::default() }
    }

    fn dump(&self, heading: &str, pass: &PassDef, op: Op, ir: &Ir) {
        let (mut shown, mut place) = (op, String::new());
        if self.flags.module_scope {
            shown = op.ancestors(ir).last().unwrap_or(op);
            let symbol = op.symbol_name(ir).map(|name| format!(": @{name}")).unwrap_or_default();
            place = format!(" ('{}' operation{symbol})", op.name(ir));
        }
        let mut options = self.options;
        // Custom syntax is only defined for valid ops.
        options.generic |= verify(ir, shown).is_err();
        let (name, text) = (pass.name(), print_op(ir, shown, options));
        self.console.eprint(&format!(
            "// -----// IR Dump {heading} ({name}){place} //----- //\n{text}\n\n"
        ));
    }
}

/// A text that differs if anything in `op` does.
fn fingerprint(op: Op, ir: &Ir) -> String {
    let mut options = PrintOptions::default();
    (options.generic, options.local_scope, options.debug_info) = (true, true, true);
    print_op(ir, op, options)
}

impl PassObserver for Dumps {
    fn before_pass(&self, pass: &PassDef, op: Op, ir: &Ir) {
        if self.flags.only_changes {
            self.originals.borrow_mut().push(fingerprint(op, ir));
        }
        if self.flags.before_all || self.flags.before.contains(&pass.name()) {
            self.dump(&format!("Before {}", pass.title()), pass, op, ir);
        }
    }

    fn after_pass(&self, pass: &PassDef, op: Op, ir: &Ir, has_failed: bool) {
        let original = self.originals.borrow_mut().pop();
        let DumpFlags { after, after_all, only_failures, .. } = &self.flags;
        let is_chosen =
            *after_all || after.contains(&pass.name()) || (*only_failures && after.is_empty());
        if !is_chosen || op.is_erased(ir) {
            return;
        }
        if has_failed {
            self.dump(&format!("After {} Failed", pass.title()), pass, op, ir);
        } else if !only_failures && original.is_none_or(|text| text != fingerprint(op, ir)) {
            self.dump(&format!("After {}", pass.title()), pass, op, ir);
        }
    }
}
