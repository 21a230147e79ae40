//! Valid instances of an op, made up from its definition and its examples.

mod values;

use fastrand::Rng;
use rustc_hash::FxHashSet;
use transform_ir::def::{Arity, OpBuilder, Relation, Slot, ValueDef};
use transform_ir::{
    Attr, Block, InsertPoint, Ir, Location, Op, OpName, OpState, ParseOptions, Rewriter, Trait,
    Type, panics, parse_source,
};
pub(crate) use values::{shown, values_of};

use super::docs;

/// How many combinations are tried, and how many valid ones are enough.
const ATTEMPTS: usize = 600;
const ENOUGH: usize = 24;
const HOLDER: &str = "sample.holder";

const DEFAULT_TERMINATOR: &str = "transform.yield";

/// An op whose operands are the arguments of its block.
pub(crate) struct Sample {
    pub op: Op,
    block: Block,
}

impl Sample {
    /// A file in which `text`, a spelling of the op, has its operands and successors.
    pub fn in_holder(&self, ir: &Ir, text: &str) -> String {
        let types = self.block.argument_types(ir).into_iter().enumerate();
        let arguments: Vec<String> =
            types.map(|(number, ty)| format!("%arg{number}: {ty}")).collect();
        let successors = 1..=self.op.successors(ir).len();
        let blocks: String =
            successors.map(|number| format!("^bb{number}:\n\"{HOLDER}\"() : () -> ()\n")).collect();
        format!(
            "\"{HOLDER}\"() ({{\n^bb0({}):\n{text}\n{blocks}}}) : () -> ()",
            arguments.join(", ")
        )
    }
}

/// Different ops of this name that its verifier accepts; always the same ones.
pub(crate) fn generate(rw: &mut Rewriter, name: OpName) -> Vec<Sample> {
    let mut generator = Generator::new(name);
    let mut seen = FxHashSet::default();
    let mut samples = Vec::new();
    for attempt in 0..ATTEMPTS {
        generator.daring = daring(attempt);
        let Some(sample) = generator.attempt(rw) else { continue };
        let op = sample.op;
        let key =
            (op.operand_types(rw), op.result_types(rw), op.properties(rw), op.walk(rw).count());
        if seen.insert(key) && is_valid(rw, op) {
            samples.push(sample);
        }
        if samples.len() == ENOUGH {
            break;
        }
    }
    samples
}

fn is_valid(ir: &Ir, op: Op) -> bool {
    let name = op.name(ir);
    let verify = || {
        op.walk(ir).all(|op| op.name(ir).verify(ir, op).is_ok())
            && name.verify_regions(ir, op).is_ok()
    };
    match name.def().parents {
        [] => verify(),
        // A verifier may rely on its op's parent being valid, and that of a sample is only a shell.
        _ => panics::catch(verify).unwrap_or(false),
    }
}

struct Generator {
    name: OpName,
    random: Rng,
    /// The chance of any other choice than the plainest.
    daring: f32,
    /// What each field accepts.
    operand_types: Vec<Vec<Type>>,
    result_types: Vec<Vec<Type>>,
    attributes: Vec<Vec<Option<Attr>>>,
}

/// Verifiers tend to accept the plainest choices, so those are tried first and most.
fn daring(attempt: usize) -> f32 {
    [0.0, 0.15, 0.5, 0.3, 0.9][attempt % 5]
}

/// The first of `choices`, or with a chance of `daring`, any.
fn pick<T: Copy>(random: &mut Rng, daring: f32, choices: &[T]) -> Option<T> {
    let index = if random.f32() < daring { random.u32(..) as usize } else { 0 };
    choices.get(index.checked_rem(choices.len())?).copied()
}

impl Generator {
    fn new(name: OpName) -> Self {
        let def = name.def();
        let types_for = |field: &ValueDef| values::types_for(field.constraint);
        let mut generator = Self {
            name,
            random: Rng::with_seed(0),
            daring: 0.0,
            operand_types: def.operands.iter().map(types_for).collect(),
            result_types: def.results.iter().map(types_for).collect(),
            attributes: def.attributes.iter().map(values::attributes_for).collect(),
        };
        docs::examples(def.docs).iter().for_each(|example| generator.follow(example));
        generator
    }

    /// Makes what `example` has the plainest choices, for a verifier that accepts few others.
    fn follow(&mut self, example: &str) {
        let (name, rw) = (self.name, &mut Rewriter::new());
        let mut options = ParseOptions::default();
        (options.excerpt, options.verify) = (true, false);
        let module = parse_source(rw, example, "example.mlir", options).ok();
        let shown = module.and_then(|module| module.walk(rw).find(|op| op.name(rw) == name));
        let Some(op) = shown.filter(|&op| is_valid(rw, op)) else { return };
        for (index, choices) in self.operand_types.iter_mut().enumerate() {
            choices.splice(..0, name.operand_group(rw, op, index).iter().map(|value| value.ty(rw)));
        }
        for (index, choices) in self.result_types.iter_mut().enumerate() {
            choices.splice(..0, name.result_group(rw, op, index).map(|value| value.ty(rw)));
        }
        for (choices, field) in self.attributes.iter_mut().zip(name.def().attributes) {
            choices.insert(0, op.attr(rw, field.name));
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        pick(&mut self.random, self.daring, choices)
    }

    /// The types of each operand field, and then those of each result field.
    fn pick_signature(&mut self) -> Option<Vec<Vec<Type>>> {
        let def = self.name.def();
        let choices = [self.operand_types.clone(), self.result_types.clone()].concat();
        let fields = def.operands.iter().chain(def.results).zip(&choices);
        let picked = fields.map(|(field, choices)| self.pick_types(field.arity, choices));
        let mut types: Vec<Vec<Type>> = picked.collect::<Option<_>>()?;
        // Many verifiers want types to agree, which chance alone would seldom make them.
        if let Some(&first) = types.iter().flatten().next().filter(|_| self.random.bool()) {
            let fitting =
                types.iter_mut().zip(&choices).filter(|(_, choices)| choices.contains(&first));
            fitting.for_each(|(types, _)| types.fill(first));
        }
        let position = |slot| match slot {
            Slot::Operand(index) => Some(index),
            Slot::Result(index) => Some(def.operands.len() + index),
            Slot::Attribute(_) => None,
        };
        for relation in def.relations {
            if let Relation::Derived(target, source, derive) = *relation
                && let (Some(target), Some(source)) = (position(target), position(source))
                && let Some(derived) = types[source].first().and_then(|&ty| derive(ty))
            {
                types[target].fill(derived);
            }
        }
        Some(types)
    }

    fn pick_types(&mut self, arity: Arity, choices: &[Type]) -> Option<Vec<Type>> {
        let counts: &[usize] = match arity {
            Arity::Single => &[1],
            Arity::Optional => &[0, 1],
            Arity::Variadic => &[0, 1, 1, 2],
        };
        (0..self.pick(counts)?).map(|_| self.pick(choices)).collect()
    }

    fn attempt(&mut self, rw: &mut Rewriter) -> Option<Sample> {
        let def = self.name.def();
        let region = rw.create_region();
        let block = rw.append_block(region, &[]);
        rw.create_detached(
            OpState::new(*def.parents.first().unwrap_or(&HOLDER), Location::UNKNOWN).region(region),
        );

        let mut builder = OpBuilder::new(self.name);
        let signature = self.pick_signature()?;
        let (operands, results) = signature.split_at(def.operands.len());
        for (index, types) in operands.iter().enumerate() {
            let values: Vec<_> = types.iter().map(|&ty| rw.add_argument(block, ty)).collect();
            builder.operands(index, &values);
        }
        for (index, types) in results.iter().enumerate() {
            builder.results(index, types);
        }
        for index in 0..def.attributes.len() {
            builder.attribute(index, self.pick(&self.attributes[index].clone())?);
        }
        for field in def.successors {
            let count = if field.arity.is_variadic() { self.pick(&[1, 2])? } else { 1 };
            let blocks: Vec<_> = (0..count).map(|_| rw.append_block(region, &[])).collect();
            builder.successors(&blocks);
        }
        if def.regions.iter().any(|region| region.arity.is_variadic()) {
            builder.variadic_regions(self.pick(&[1, 2])?);
        }
        let state = builder.into_state(rw).ok()?;
        let op = rw.at(InsertPoint::End(block), |rw| rw.create(state));
        for region in op.regions(rw) {
            let arguments =
                [&op.operand_types(rw)[..], &[], &[crate::types::any_op()]].map(<[Type]>::to_vec);
            let Some(arguments) = arguments.get(self.pick(&[0, 1, 2, 3])?) else { continue };
            let body = rw.append_block(region, arguments);
            let needs_terminator = !self.name.has_trait(Trait::NoTerminator);
            if let Some(terminator) =
                def.terminator.or(needs_terminator.then_some(DEFAULT_TERMINATOR))
            {
                let yielded = body.arguments(rw).iter().copied().take(op.results(rw).len());
                let state = OpState::new(terminator, Location::UNKNOWN).operands(yielded);
                rw.at(InsertPoint::End(body), |rw| rw.create(state));
            }
        }
        Some(Sample { op, block })
    }
}
