//! Running passes that are not linked in.

use std::rc::Rc;

use transform_ir::{Diagnostic, Ir, Location, Op, Pass, PassContext, Rewriter, VerifyResult};

use super::MlirOpt;
use super::child::Finished;
use super::merge::{self, Merge};
use super::messages::{Messages, locator};
use super::origins::{Origins, items_in};
use super::process::{Call, GENERIC_OUTPUT};
use super::selection::Selection;
use super::steps::is_error;
use super::writer::Writer;

/// What the tool says of flags and pipelines that it cannot make sense of.
const USAGE_PHRASES: [&str; 5] = [
    "Unknown command line argument",
    " option: ",
    "PassPipeline Parser",
    "<Pass-Options-Parser>",
    "does not refer to a registered pass",
];

impl MlirOpt {
    /// A pass that has the tool run `flags`, such as `--lower-affine` or a `--pass-pipeline`, on an
    /// outermost op. The scripts in that op are left out, and stay as they are.
    pub fn passes(self: &Rc<Self>, flags: Vec<String>) -> impl Pass + use<> {
        let tool = Rc::clone(self);
        move |top: Op, rw: &mut Rewriter, cx: &mut PassContext| tool.run_passes(&flags, top, rw, cx)
    }

    /// What the tool finds wrong with `flags`, if anything.
    pub(crate) fn object_to(&self, flags: &[String]) -> Result<Option<String>, Diagnostic> {
        let flags = flags.iter().map(String::as_str).collect();
        let call = Call { flags, input: b"module {}", location: Location::UNKNOWN };
        let finished = self.call(&call)?;
        let is_objection = |line: &&str| USAGE_PHRASES.iter().any(|phrase| line.contains(phrase));
        let Some(objection) = finished.stderr.lines().find(is_objection) else { return Ok(None) };
        // What stands before the last label names the tool, or a place in no file.
        let objection = objection.rsplit("error: ").next().unwrap_or(objection);
        let objection = objection.split("  Try: ").next().unwrap_or(objection);
        Ok((!finished.has_succeeded()).then(|| objection.to_owned()))
    }

    fn run_passes(
        &self,
        flags: &[String],
        top: Op,
        rw: &mut Rewriter,
        cx: &PassContext,
    ) -> VerifyResult {
        let selection = Selection::whole(top);
        let mut writer = Writer::new(rw);
        writer.write_payload(&selection, &Default::default());
        let Writer { printer, sent, .. } = writer;
        let text = printer.finish(rw.resources());

        let mut flags: Vec<&str> = flags.iter().map(String::as_str).collect();
        flags.extend(GENERIC_OUTPUT.into_iter().chain(["--no-implicit-module"]));
        let call = Call { flags, input: text.as_bytes(), location: top.location(rw) };
        let finished = self.call(&call)?;
        let messages = Messages::read(&finished.stderr);
        cx.console.eprint(&messages.other_text);
        let locate = locator(sent.items.iter().map(|&(_, location)| location), call.location);
        self.pass_on(rw, messages.diagnostics(locate), &finished, &call)?;

        let checkpoint = rw.checkpoint();
        let mut take_in = || {
            let answer = String::from_utf8_lossy(&finished.stdout);
            let new_top = merge::parse_answer(rw, &answer)
                .map_err(|problem| Diagnostic::error(call.location, problem))?;
            if new_top.name(rw) != top.name(rw) {
                return Err(self.broken("printed no answer", &finished, &call));
            }
            let origins = Origins::find(rw, &sent, &items_in(rw, new_top));
            let merged = Merge::new(rw, &selection, &origins, top).run(rw, new_top);
            merged.map_err(|failure| Diagnostic::error(call.location, failure))?;
            rw.erase_op(new_top);
            Ok(())
        };
        let outcome = take_in();
        if outcome.is_ok() {
            rw.commit(checkpoint)
        } else {
            rw.rollback(checkpoint)
        }
        outcome
    }

    /// Emits the `diagnostics` of a call. If it has failed, its last error is returned instead.
    pub(super) fn pass_on(
        &self,
        ir: &Ir,
        mut diagnostics: Vec<Diagnostic>,
        finished: &Finished,
        call: &Call,
    ) -> VerifyResult {
        let failure = match diagnostics.iter().rposition(is_error) {
            _ if finished.has_succeeded() => Ok(()),
            Some(last) => Err(diagnostics.remove(last)),
            None => Err(self.broken("failed without an error", finished, call)),
        };
        diagnostics.into_iter().for_each(|diagnostic| ir.emit(diagnostic));
        failure
    }
}
