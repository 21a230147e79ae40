//! Compiled ops, blocks and regions, and running them.

use rustc_hash::FxHashMap;
use transform_dialects::linalg::Structured;
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use super::{Compiler, Evaluate, Movable, Slot};
use crate::fault::Site;
use crate::{Fallible, Fault, Machine};

type Step = Box<dyn Fn(&mut Machine) -> Fallible + Send + Sync>;
type Choice = Box<dyn Fn(&Machine) -> Fallible<usize> + Send + Sync>;

/// What an op does when it runs.
pub struct Code(Action);

enum Action {
    Nothing,
    Run(Step),
    Leave,
    Branch(Choice),
}

// The constructors return what `Evaluate::compile` does, so that each can be its last line.
impl Code {
    /// Runs `step`, which reads the op's operands and sets its results.
    pub fn new(step: impl Fn(&mut Machine) -> Fallible + Send + Sync + 'static) -> Fallible<Self> {
        Ok(Self(Action::Run(Box::new(step))))
    }

    /// Does nothing.
    pub fn nothing() -> Fallible<Self> {
        Ok(Self(Action::Nothing))
    }

    /// Ends the region, and gives the op's operands to the op that [runs](Body::run) it.
    pub fn leave() -> Fallible<Self> {
        Ok(Self(Action::Leave))
    }

    /// Goes on in the successor whose number `choose` gives. The op implements [`BranchLike`].
    pub fn branch(
        choose: impl Fn(&Machine) -> Fallible<usize> + Send + Sync + 'static,
    ) -> Fallible<Self> {
        Ok(Self(Action::Branch(Box::new(choose))))
    }

    /// Runs this code and then `next`. Neither may end the block.
    pub fn then(self, next: Code) -> Fallible<Self> {
        match (self.0, next.0) {
            (Action::Run(first), Action::Run(second)) => {
                Self::new(move |m| first(m).and_then(|()| second(m)))
            }
            (Action::Nothing, only) | (only, Action::Nothing) => Ok(Self(only)),
            _ => Err(Fault::unsupported("its code goes on after the end of the block")),
        }
    }
}

/// A compiled region.
pub struct Body {
    blocks: Vec<CompiledBlock>,
    /// If leaving the region releases what it put on the stack, where its op stands.
    allocation_scope: Option<Location>,
    is_loop: bool,
    /// Whether running it has to look at what is left of the stack, which every few levels do.
    checks_stack: bool,
}

struct CompiledBlock {
    /// Its number in the program.
    number: usize,
    arguments: Vec<Slot>,
    steps: Vec<Step>,
    /// The op of each step, and then the last op.
    sites: Vec<Site>,
    exit: Exit,
}

enum Exit {
    Leave(Vec<Movable>),
    Branch(Choice, Vec<Edge>),
}

struct Edge {
    block: usize,
    values: Vec<Movable>,
}

impl Body {
    /// The slots of the region's arguments, which are set before it runs.
    pub fn arguments(&self) -> &[Slot] {
        self.blocks.first().map_or(&[], |entry| &entry.arguments)
    }

    /// Runs the region, and gives the operands of the op that ended it.
    #[inline(always)]
    pub fn run(&self, m: &mut Machine) -> Fallible<&[Movable]> {
        if self.checks_stack { self.run_on_enough_stack(m) } else { self.run_blocks(m) }
    }

    #[inline(never)]
    fn run_on_enough_stack(&self, m: &mut Machine) -> Fallible<&[Movable]> {
        with_stack(|| self.run_blocks(m))
    }

    fn run_blocks(&self, m: &mut Machine) -> Fallible<&[Movable]> {
        let Some(mut block) = self.blocks.first() else { return Ok(&[]) };
        let scope = m.heap.open_scope();
        loop {
            m.visited[block.number] = true;
            let end = block.steps.len();
            m.charge(end as u64 + 1).map_err(|fault| self.blame(fault, block, end))?;
            for (index, step) in block.steps.iter().enumerate() {
                step(m).map_err(|fault| self.blame(fault, block, index))?;
            }
            match &block.exit {
                Exit::Leave(values) => {
                    if let Some(location) = self.allocation_scope {
                        m.heap.close_scope(scope, location);
                    }
                    return Ok(values);
                }
                Exit::Branch(choose, edges) => {
                    let edge = &edges[choose(m).map_err(|fault| self.blame(fault, block, end))?];
                    block = &self.blocks[edge.block];
                    m.pass(&edge.values, &block.arguments);
                }
            }
        }
    }

    #[cold]
    fn blame(&self, fault: Fault, block: &CompiledBlock, step: usize) -> Fault {
        let fault = if self.is_loop { self.cut_short(fault) } else { fault };
        match block.sites.get(step) {
            Some(&site) => fault.at(site),
            None => fault,
        }
    }

    /// Records that `fault` kept this region from doing its work.
    pub(crate) fn cut_short(&self, fault: Fault) -> Fault {
        match self.blocks.first() {
            Some(entry) => fault.in_loop(entry.number),
            None => fault,
        }
    }
}

impl Compiler<'_> {
    /// Compiles a region of the op.
    pub fn body(&mut self, region: Region) -> Body {
        let (ir, outer) = (self.ir, self.op);
        let numbers: FxHashMap<Block, usize> = region.blocks(ir).zip(0..).collect();
        self.linker.depth += 1;
        let blocks =
            with_stack(|| region.blocks(ir).map(|block| self.block(block, &numbers)).collect());
        self.linker.depth -= 1;
        self.op = outer;
        let is_scope = outer.has_trait(ir, Trait::AutomaticAllocationScope);
        Body {
            blocks,
            allocation_scope: is_scope.then(|| outer.location(ir)),
            is_loop: outer.name(ir).implements::<dyn LoopLike>(),
            checks_stack: self.linker.depth % 16 == 15,
        }
    }

    fn block(&mut self, block: Block, numbers: &FxHashMap<Block, usize>) -> CompiledBlock {
        let ir = self.ir;
        let mut compiled = CompiledBlock {
            number: self.linker.block_count,
            arguments: self.slots(block.arguments(ir)),
            steps: Vec::new(),
            sites: Vec::new(),
            exit: Exit::Leave(Vec::new()),
        };
        self.linker.block_count += 1;
        let site = |op: Op| Site { name: op.name(ir), location: op.location(ir) };
        for op in block.ops(ir) {
            self.op = op;
            let step = match self.action() {
                Ok(Action::Nothing) => continue,
                Ok(Action::Run(step)) => step,
                Ok(Action::Leave) => {
                    compiled.exit = Exit::Leave(self.operands(op.operands(ir)));
                    break;
                }
                Ok(Action::Branch(choose)) => {
                    compiled.exit = Exit::Branch(choose, self.edges(numbers));
                    break;
                }
                Err(fault) => {
                    self.unsupported.get_or_insert_with(|| fault.clone().at(site(op)));
                    Box::new(move |_: &mut Machine| Err(fault.clone()))
                }
            };
            compiled.steps.push(step);
            compiled.sites.push(site(op));
        }
        compiled.sites.extend(block.last_op(ir).map(site));
        compiled
    }

    fn action(&mut self) -> Fallible<Action> {
        let (ir, op) = (self.ir, self.op);
        let code = if let Some(op) = op.interface::<dyn Evaluate>(ir) {
            op.compile(self)
        } else if let Some(structured) = Structured::of(ir, op) {
            crate::ops::compile_structured(self, &structured)
        } else if op.name(ir).is_registered() {
            Err(Fault::unsupported("it does not implement `Evaluate`"))
        } else {
            Err(Fault::unsupported("it is not registered"))
        };
        match code?.0 {
            Action::Branch(_) if !op.name(ir).implements::<dyn BranchLike>() => {
                Err(Fault::unsupported("it branches, but does not implement `BranchLike`"))
            }
            action => Ok(action),
        }
    }

    fn edges(&self, numbers: &FxHashMap<Block, usize>) -> Vec<Edge> {
        let (ir, op) = (self.ir, self.op);
        let branch = op.interface::<dyn BranchLike>(ir);
        let ranges = branch.map(|branch| branch.successor_operands(ir)).unwrap_or_default();
        let edge = |(block, range): (&Block, _)| Edge {
            block: numbers[block],
            values: self.operands(&op.operands(ir)[range]),
        };
        op.successors(ir).iter().zip(ranges).map(edge).collect()
    }
}
