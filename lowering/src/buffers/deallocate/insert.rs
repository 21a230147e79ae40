//! Tracking who owns each buffer, and ending each block with a `bufferization.dealloc`.
//!
//! ```text
//! %r = if %c { yield alloc } else { yield %m }        %r, %owned = if %c { yield alloc, true } else { yield %m, false }
//! use(%r)                                             use(%r)
//! return                                              dealloc (%r) if (%owned);  return
//! ```
//!
//! A region owns what it allocates and what is handed up to it. It never owns what it is given from outside.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use transform_dialects::bufferization::{CloneBuffer, Dealloc};
use transform_dialects::interfaces::{RegionBranch, flow as regions};
use transform_dialects::{arith, cf, func, memref, scf};
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use super::ResultOwnership;
use super::liveness::{dominators_first, live_on_entry};
use crate::buffers::flow::{self, buffers_among};
use crate::buffers::payload_ops;
use crate::calls::{CallGraph, callee};

/// Marks an allocation, and the op that frees it, as the program's own business.
const MANUAL: &str = "bufferization.manual_deallocation";

fn check(ir: &Ir, op: Op) -> Result<(), Refusal> {
    require!(
        !op.is::<Dealloc>(ir),
        "No deallocation operations must be present when running this pass!"
    );
    let arguments = op.regions(ir).flat_map(|region| region.arguments(ir)).copied();
    let given = buffers_among(ir, op.results(ir).chain(arguments));
    let touches_buffers =
        !given.is_empty() || op.operands(ir).iter().any(|it| it.ty(ir).is_memref());
    if touches_buffers && !op.has_trait(ir, Trait::FunctionLike) {
        let has_known_effects = op.name(ir).effects(ir, op, &mut |_, _| {})
            || op.has_trait(ir, Trait::RecursiveMemoryEffects)
            || op.has_trait(ir, Trait::Terminator)
            || op.name(ir).implements::<dyn CallLike>();
        require!(has_known_effects, "ops with unknown memory side effects are not supported");
        require!(
            given.is_empty()
                || op.regions(ir).next().is_none()
                || op.name(ir).implements::<dyn RegionBranch>(),
            "nothing says how '{}' passes buffers through its regions",
            op.name(ir)
        );
    }
    require!(
        flow::affected(ir, op, Effect::Free).is_empty() || op.attr(ir, MANUAL).is_some(),
        "memory free side-effect on MemRef value not supported!"
    );
    require!(
        !flow::stores_a_buffer(ir, op),
        "a buffer that is stored in memory may be used at any time"
    );
    require!(
        op.successors(ir).is_empty() || op.is::<cf::Branch>(ir) || op.is::<cf::CondBranch>(ir),
        "Terminators with more than one successor are not supported!"
    );
    Ok(())
}

/// The allocation that `buffer` is a view of, as `memref.dealloc` wants it.
fn base_of(rw: &mut Rewriter, buffer: Value) -> Value {
    let ty = buffer.ty(rw);
    if buffer.defined_by::<memref::Alloc>(rw).is_some()
        || ty.is_ranked_memref() && ty.strides_and_offset().is_none()
    {
        return buffer;
    }
    if ty.is_ranked_memref() {
        return Op::from(memref::ExtractStridedMetadata::create(rw, buffer)).result(rw, 0);
    }
    let base = Type::memref_with(&[], ty.element_type(), None, ty.memory_space());
    memref::ReinterpretCast::create(rw, buffer, &[OpFoldResult::index(0)], &[], &[], base)
        .result(rw)
}

fn truth(rw: &mut Rewriter, is_true: bool) -> Value {
    arith::constant(rw, Attr::bool(is_true))
}

/// The buffers that one block may have to free, each with the `i1` that says whether it does.
type Owned = indexmap::IndexMap<Value, Value>;

struct Inserter<'a> {
    rw: &'a mut Rewriter,
    /// The functions that return whether they owned each buffer result.
    telling: FxHashSet<Op>,
}

impl Inserter<'_> {
    /// Replaces `op` with one that has `added` as further operands, and an `i1` result for each buffer result.
    fn add_flag_results(&mut self, op: Op, added: &[Value], owned: &mut Owned) -> Op {
        let num_results = op.results(self.rw).len();
        let flags = vec![Type::i1(); buffers_among(self.rw, op.results(self.rw)).len()];
        if flags.is_empty() && added.is_empty() {
            return op;
        }
        let mut state = OpState::like(self.rw, op).operands(added).results(&flags);
        regions::resize_last_group(&mut state);
        state.remove_attr("res_attrs");
        let new = regions::take_regions(self.rw, op, state);
        let results: Vec<Value> = new.results(self.rw).collect();
        let (kept, flags) = results.split_at(num_results);
        self.rw.replace_op_as(op, new, kept);
        owned.extend(
            buffers_among(self.rw, kept.iter().copied()).into_iter().zip(flags.iter().copied()),
        );
        new
    }

    fn visit_op(&mut self, mut op: Op, owned: &mut Owned) {
        let rw = &mut *self.rw;
        rw.position_before(op);
        if op.name(rw).implements::<dyn RegionBranch>() {
            let lent = buffers_among(rw, op.operands(rw).iter().copied());
            let flags: Vec<Value> = lent.iter().map(|_| truth(rw, false)).collect();
            op = self.add_flag_results(op, &flags, owned);
        } else if callee(rw, op).is_some_and(|function| self.telling.contains(&function)) {
            op = self.add_flag_results(op, &[], owned);
        } else if op.attr(rw, MANUAL).is_none() && !op.is::<memref::Alloca>(rw) {
            let made = match op.name(rw).implements::<dyn CallLike>() {
                true => buffers_among(rw, op.results(rw)),
                false => flow::affected(rw, op, Effect::Allocate),
            };
            owned.extend(made.into_iter().map(|buffer| (buffer, truth(rw, true))));
        }
        for freed in flow::affected(self.rw, op, Effect::Free) {
            if let Some(&flag) = owned.get(&freed) {
                let always = truth(self.rw, true);
                let is_foreign = arith::XOrI::create(self.rw, flag, always).result(self.rw);
                cf::Assert::create(
                    self.rw,
                    is_foreign,
                    "expected that the block does not have ownership",
                );
            }
        }
        if !op.has_trait(self.rw, Trait::FunctionLike) {
            self.visit_regions(op);
        }
    }

    fn visit_regions(&mut self, op: Op) {
        for region in op.regions(self.rw).collect::<Vec<_>>() {
            with_stack(|| self.visit_region(op, region));
        }
    }

    fn visit_region(&mut self, parent: Op, region: Region) {
        let is_function = parent.has_trait(self.rw, Trait::FunctionLike);
        // For each buffer that outlives its block, whether the region owns it. That never changes.
        let mut flags = Owned::new();
        let mut at_start: FxHashMap<Block, Owned> = FxHashMap::default();
        let order = dominators_first(self.rw, region);
        for &block in &order {
            if !(is_function && block.is_entry(self.rw)) {
                let buffers = buffers_among(self.rw, block.arguments(self.rw).iter().copied());
                let pairs =
                    buffers.into_iter().map(|it| (it, self.rw.add_argument(block, Type::i1())));
                at_start.insert(block, pairs.collect());
            }
            // Ops are rebuilt with more results, so liveness is taken after that.
            let owned = at_start.entry(block).or_default();
            for op in block.ops(self.rw).collect::<Vec<_>>() {
                self.visit_op(op, owned);
            }
        }
        let live = live_on_entry(self.rw, region);
        for block in order {
            let inherited = live.get(&block).into_iter().flatten();
            let mut owned: Owned =
                inherited.filter_map(|&it| Some((it, *flags.get(&it)?))).collect();
            owned.extend(at_start.remove(&block).unwrap_or_default());
            let end = block.terminator(self.rw);
            match end {
                Some(end) => self.rw.position_before(end),
                None => self.rw.set_insertion_point(InsertPoint::End(block)),
            }
            let outliving = match end {
                Some(end) if !end.successors(self.rw).is_empty() => {
                    self.finish_branch(end, &owned, &live)
                }
                Some(end) => self.finish_exit(parent, end, owned),
                None => self.release(&owned, None, IndexSet::new()),
            };
            flags.extend(
                outliving.into_iter().filter(|(buffer, _)| buffer.block(self.rw) == Some(block)),
            );
        }
    }

    /// Frees what is `owned` and not `retained`, if `condition` holds. Returns whether each retained buffer is owned.
    fn release(
        &mut self,
        owned: &Owned,
        condition: Option<Value>,
        retained: IndexSet<Value>,
    ) -> Owned {
        let rw = &mut *self.rw;
        if owned.is_empty() {
            return retained.into_iter().map(|buffer| (buffer, truth(rw, false))).collect();
        }
        let bases: Vec<Value> = owned.keys().map(|&buffer| base_of(rw, buffer)).collect();
        let narrowed = |&flag: &Value| {
            condition.map_or(flag, |it| arith::AndI::create(rw, flag, it).result(rw))
        };
        let conditions: Vec<Value> = owned.values().map(narrowed).collect();
        let retained: Vec<Value> = retained.into_iter().collect();
        let op = Dealloc::create(rw, &bases, &conditions, &retained);
        retained.into_iter().zip(op.results(rw)).collect()
    }

    /// Ends a block that branches. Returns whether each buffer that later blocks use is owned.
    fn finish_branch(
        &mut self,
        end: Op,
        owned: &Owned,
        live: &FxHashMap<Block, Vec<Value>>,
    ) -> Owned {
        let Some(branch) = end.interface::<dyn BranchLike>(self.rw) else { return Owned::new() };
        let condition = end.cast::<cf::CondBranch>(self.rw).map(|it| it.condition(self.rw));
        let edges =
            branch.successor_operands(self.rw).into_iter().zip(end.successors(self.rw).to_vec());
        let mut outliving = Owned::new();
        let mut passed_along_edges = Vec::new();
        for (number, (range, target)) in edges.enumerate() {
            let mut passed = end.operands(self.rw)[range].to_vec();
            let buffers = buffers_among(self.rw, passed.iter().copied());
            let needed = live.get(&target).map_or(&[][..], Vec::as_slice);
            let is_taken = condition.map(|condition| match number {
                0 => condition,
                _ => {
                    let always = truth(self.rw, true);
                    arith::XOrI::create(self.rw, always, condition).result(self.rw)
                }
            });
            let flags =
                self.release(owned, is_taken, buffers.iter().chain(needed).copied().collect());
            passed.extend(buffers.iter().map(|buffer| flags[buffer]));
            passed_along_edges.push(passed);
            for buffer in needed {
                let flag = match outliving.get(buffer).zip(condition) {
                    Some((&if_true, condition)) => {
                        arith::Select::create(self.rw, condition, if_true, flags[buffer])
                            .result(self.rw)
                    }
                    None => flags[buffer],
                };
                outliving.insert(*buffer, flag);
            }
        }
        branch.set_successor_operands(self.rw, &passed_along_edges);
        outliving
    }

    /// Ends a block that leaves its region.
    fn finish_exit(&mut self, parent: Op, end: Op, mut owned: Owned) -> Owned {
        let tells =
            self.telling.contains(&parent) || parent.name(self.rw).implements::<dyn RegionBranch>();
        let mut operands = end.operands(self.rw).to_vec();
        if !tells && parent.has_trait(self.rw, Trait::FunctionLike) {
            for operand in &mut operands {
                if operand.ty(self.rw).is_memref() {
                    *operand = self.take_or_clone(*operand, &mut owned);
                }
            }
        }
        let buffers = buffers_among(self.rw, operands.iter().copied());
        let flags = self.release(&owned, None, buffers.iter().copied().collect());
        if tells {
            operands.extend(buffers.iter().map(|buffer| flags[buffer]));
        }
        if !buffers.is_empty() {
            self.rw.set_operands(end, &operands);
        }
        Owned::new()
    }

    /// An `i1` that is true only if the block owns `buffer`.
    fn certainly_owns(&mut self, buffer: Value, owned: &Owned) -> Value {
        let mut chain =
            std::iter::successors(Some(buffer), |&it| flow::view_source(self.rw, it)).take(256);
        let end = chain.clone().last().unwrap_or(buffer);
        if let Some(&flag) = chain.find_map(|it| owned.get(&it)) {
            return flag;
        }
        let Some(choice) = end.defined_by::<arith::Select>(self.rw) else {
            return truth(self.rw, false);
        };
        let &[condition, if_true, if_false] = choice.operands(self.rw) else {
            return truth(self.rw, false);
        };
        // One level is enough for most, and a clone is right for any.
        let [if_true, if_false] = [if_true, if_false]
            .map(|it| owned.get(&it).copied().unwrap_or_else(|| truth(self.rw, false)));
        arith::Select::create(self.rw, condition, if_true, if_false).result(self.rw)
    }

    /// `buffer` if the block owns it, and otherwise a clone, so that the caller may free it.
    fn take_or_clone(&mut self, buffer: Value, owned: &mut Owned) -> Value {
        let flag = self.certainly_owns(buffer, owned);
        let rw = &mut *self.rw;
        if flag.constant(rw) == Some(Attr::bool(true)) {
            return buffer;
        }
        let ty = buffer.ty(rw);
        let choice = scf::If::create_unfilled(rw, flag, &[ty]);
        choice.fill_then_region(rw, |_, _| vec![buffer]);
        choice.fill_else_region(rw, |rw, _| vec![CloneBuffer::create(rw, buffer, ty).output(rw)]);
        let taken = Op::from(choice).result(rw, 0);
        owned.insert(taken, truth(rw, true));
        taken
    }
}

/// Ends each block of the functions inside `root` with a `bufferization.dealloc` of the buffers that die there.
///
/// # Errors
/// If the program frees a buffer itself, other than as `bufferization.manual_deallocation`, or does something with one
/// that cannot be followed. Nothing has changed then.
pub fn insert_deallocations(
    rw: &mut Rewriter,
    root: Op,
    results: ResultOwnership,
) -> Result<(), Refusal> {
    let graph = CallGraph::of(rw, root);
    let functions: Vec<Op> = graph.functions().filter(|function| !function.is_frozen(rw)).collect();
    for op in functions.iter().flat_map(|&function| payload_ops(rw, function)) {
        check(rw, op).map_err(|refusal| refusal.or_at(op.location(rw)))?;
    }
    let mut telling = FxHashSet::default();
    for function in
        functions.iter().filter_map(|function| function.cast::<func::Func>(rw)).collect::<Vec<_>>()
    {
        let (inputs, outputs) = function.signature(rw);
        let flags = outputs.iter().filter(|ty| ty.is_memref()).map(|_| Type::i1());
        let widened: Vec<Type> = outputs.iter().copied().chain(flags).collect();
        if results == ResultOwnership::Returned
            && graph.knows_all_callers(*function)
            && widened.len() > outputs.len()
        {
            function.set_function_type(rw, Type::function(inputs, &widened));
            if let Some(mut attributes) = function.res_attrs(rw) {
                attributes.resize(widened.len(), Dictionary::default());
                function.set_res_attrs(rw, Some(attributes));
            }
            telling.insert(*function);
        }
    }
    let mut inserter = Inserter { rw, telling };
    functions.into_iter().for_each(|function| inserter.visit_regions(function));
    Ok(())
}
