//! Script that makes, in `mlir-opt`, the handles that the steps start with.
//!
//! No transform op removes an attribute, so tags on the payload would be seen by the steps. A handle
//! is picked from the list of all ops with the same names instead:
//!
//! ```text
//! %candidates = match ops{["scf.for"]}     [a, b, c, d]
//! %gates      = merge_handles ...          [open, shut, open]
//! %picked     = foreach %candidates, %gates    [a, c]
//! ```
//!
//! That takes linear time. A handle in another order, or to values, is then put together item by item.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::{Ir, Op, Type, Value, ValueOwner};

use super::plan::anchor;
use super::script::{ANY_OP, ROOT, Script};
use crate::{HandleKind, Item, Outcome, Payload, definite};

pub(super) struct Rebuilder<'a, 'ir> {
    pub ir: &'ir Ir,
    pub script: &'a mut Script<'ir>,
    /// The ops of the payload, in the order in which `mlir-opt` matches them.
    pub payload_ops: Vec<Op>,
    /// The names of the ops that a match finds after those: ours, and those in the steps' regions.
    pub other_names: FxHashSet<&'static str>,
}

impl Rebuilder<'_, '_> {
    /// Returns the name of a handle that is like `value`, and holds `payload`.
    pub fn rebuild(&mut self, value: Value, payload: &Payload) -> Outcome<String> {
        let ir = self.ir;
        let ty = value.ty(ir);
        if payload.is_empty() {
            return Ok(self.empty(payload.kind(), ty));
        }
        if let Some(params) = payload.as_params() {
            let constants = params.iter().map(|&param| self.constant(param, ty)).collect();
            return Ok(self.script.merge(constants, ty));
        }
        let cannot_pass = |what| {
            definite!("a handle to {what} cannot be passed to mlir-opt")
                .with_note(value.location(ir), "the handle")
        };
        let anchors: Option<Vec<Op>> = payload.items().map(|item| anchor(ir, item)).collect();
        let anchors = anchors.ok_or_else(|| cannot_pass("a block argument that nothing uses"))?;
        let (mut handle, picked) =
            self.pick(&anchors).ok_or_else(|| cannot_pass("a part of the script"))?;

        if payload.as_ops() != Some(&picked) {
            let singles = self.script.split(&handle, ANY_OP, picked.len());
            let singles: FxHashMap<Op, String> = picked.into_iter().zip(singles).collect();
            let reach = |(item, op)| self.reach(item, op, &singles[&op], ty);
            let items = payload.items().zip(anchors).map(reach).collect();
            if payload.kind() == HandleKind::Value {
                return Ok(self.script.merge(items, ty));
            }
            handle = self.script.merge(items, ANY_OP);
        }
        Ok(self.script.define(format_args!("transform.cast {handle} : {ANY_OP} to {ty}")))
    }

    /// A handle that holds each of `ops` once, and the order in which it does. `None` if one is not sent.
    fn pick(&mut self, ops: &[Op]) -> Option<(String, Vec<Op>)> {
        let ir = self.ir;
        let wanted: FxHashSet<Op> = ops.iter().copied().collect();
        let names: IndexSet<_> = ops.iter().map(|op| op.name(ir)).collect();
        let candidates: Vec<Op> =
            self.payload_ops.iter().copied().filter(|op| names.contains(&op.name(ir))).collect();
        let picked: Vec<Op> = candidates.iter().copied().filter(|op| wanted.contains(op)).collect();
        if picked.len() < wanted.len() {
            return None;
        }
        let matched = self.script.match_names(names.iter().map(|name| name.as_str()));
        let matches_others = names.iter().any(|name| self.other_names.contains(name.as_str()));
        if picked.len() == candidates.len() && !matches_others {
            return Some((matched, picked));
        }
        let last = candidates.iter().rposition(|op| wanted.contains(op))?;
        let gates = candidates[..=last].iter().map(|op| wanted.contains(op));
        Some((self.filter(&matched, gates), picked))
    }

    /// The ops of `handle` whose gate is open. A gate is the module if it is open, and another op if not.
    fn filter(&mut self, handle: &str, gates: impl Iterator<Item = bool>) -> String {
        let script = &mut *self.script;
        let sequences = script.match_names(["transform.named_sequence"]);
        let pair = script.fresh_name();
        script.line(format_args!(
            "{pair}:2 = transform.split_handle {sequences} {{overflow_result = 1}} \
             : ({ANY_OP}) -> ({ANY_OP}, {ANY_OP})"
        ));
        let gate = |is_open| if is_open { ROOT.to_owned() } else { format!("{pair}#0") };
        let gates = script.merge(gates.map(gate).collect(), ANY_OP);
        let passed = script.define(format_args!(
            "transform.foreach {handle}, {gates} with_zip_shortest : {ANY_OP}, {ANY_OP} -> {ANY_OP} {{\n\
             ^body(%op: {ANY_OP}, %gate: {ANY_OP}):"
        ));
        let times = script.define(format_args!(
            "transform.select \"builtin.module\" in %gate : ({ANY_OP}) -> {ANY_OP}"
        ));
        let op_or_none = script.replicate(&times, "%op", ANY_OP);
        script.line(format_args!("transform.yield {op_or_none} : {ANY_OP}\n}}"));
        passed
    }

    /// A handle to `item`, given `handle` to its anchor `op`.
    fn reach(&mut self, item: Item, op: Op, handle: &str, ty: Type) -> String {
        let Item::Value(value) = item else { return handle.to_owned() };
        let (getter, number) = match value.owner(self.ir) {
            ValueOwner::Result(_, number) => ("get_result", number),
            ValueOwner::Argument(..) => {
                let earlier = op.operands(self.ir).iter().take_while(|&&other| other != value);
                ("get_operand", earlier.count())
            }
        };
        self.script
            .define(format_args!("transform.{getter} {handle}[{number}] : ({ANY_OP}) -> {ty}"))
    }

    fn constant(&mut self, param: transform_ir::Attr, ty: Type) -> String {
        let name = self.script.fresh_name();
        let printer = &mut self.script.writer.printer;
        write!(printer, "{name} = transform.param.constant ");
        printer.print_attribute(param);
        writeln!(printer, " -> {ty}");
        name
    }

    fn empty(&mut self, kind: HandleKind, ty: Type) -> String {
        let script = &mut *self.script;
        let no_ops = script.match_names([""]);
        match kind {
            HandleKind::Op => {
                script.define(format_args!("transform.cast {no_ops} : {ANY_OP} to {ty}"))
            }
            HandleKind::Value => {
                script.define(format_args!("transform.get_result {no_ops}[0] : ({ANY_OP}) -> {ty}"))
            }
            HandleKind::Param => {
                const ANY_VALUE: &str = "!transform.any_value";
                let no_values = script.define(format_args!(
                    "transform.get_result {no_ops}[0] : ({ANY_OP}) -> {ANY_VALUE}"
                ));
                script
                    .define(format_args!("transform.get_type {no_values} : ({ANY_VALUE}) -> {ty}"))
            }
        }
    }
}
