//! Valid instances of an op, made up from its definition alone.

use fastrand::Rng;
use rustc_hash::FxHashSet;
use transform_ir::def::{Arity, AttrDef, OpBuilder, ValueDef};
use transform_ir::{
    Attr, Block, FileId, InsertPoint, Ir, Location, Op, OpName, OpState, Parser, Rewriter, Trait,
    Type,
};

/// How many combinations are tried, and how many valid ones are enough.
const ATTEMPTS: usize = 600;
const ENOUGH: usize = 24;
const HOLDER: &str = "sample.holder";

const DEFAULT_TERMINATOR: &str = "transform.yield";

const TYPES: &[&str] = &[
    "!transform.any_op",
    "!transform.any_value",
    "!transform.param<i64>",
    "!transform.any_param",
    "index",
    "i32",
    "i1",
    "f32",
    "tensor<4xf32>",
    "memref<4xf32>",
    "vector<4xf32>",
];

/// The smallest of each kind comes first. The least `i64` marks a dynamic entry.
const ATTRIBUTES: &[&str] = &[
    "unit",
    "true",
    "false",
    "1",
    "2",
    "0",
    "1 : i32",
    "2 : i32",
    "0 : i32",
    "2 : i16",
    "2 : i8",
    "2 : index",
    "1.5",
    "1.5 : f32",
    "\"name\"",
    "\"two words\"",
    "@name",
    "i32",
    "() -> ()",
    "affine_map<(d0) -> (d0)>",
    "{key = 1}",
    "[0]",
    "[1, 0]",
    "[]",
    "[\"name\"]",
    "[@name]",
    "[true]",
    "[[1, 0]]",
    "array<i64: 1, 0>",
    "array<i64: 0>",
    "array<i64: 2, 0, 1>",
    "array<i64>",
    "array<i64: 4, -9223372036854775808>",
    "array<i32: 1, 0>",
    "array<i32>",
    "array<i1>",
    "array<i1: false, false>",
    "array<i1: true, false>",
];

/// An op whose operands are the arguments of its block.
pub(crate) struct Sample {
    pub op: Op,
    block: Block,
}

impl Sample {
    /// A file in which `text`, a spelling of the op, has its operands.
    pub fn in_holder(&self, ir: &Ir, text: &str) -> String {
        let types = self.block.argument_types(ir).into_iter().enumerate();
        let arguments: Vec<String> =
            types.map(|(number, ty)| format!("%arg{number}: {ty}")).collect();
        format!("\"{HOLDER}\"() ({{\n^bb0({}):\n{text}\n}}) : () -> ()", arguments.join(", "))
    }
}

/// Different ops of this name that its verifier accepts; always the same ones.
pub(crate) fn generate(rw: &mut Rewriter, name: OpName) -> Vec<Sample> {
    let mut generator = Generator::new(name);
    let mut seen = FxHashSet::default();
    let mut samples = Vec::new();
    for attempt in 0..ATTEMPTS {
        // Verifiers tend to accept the plainest choices, so those are tried first and most.
        generator.daring = [0.0, 0.15, 0.5, 0.3, 0.9][attempt % 5];
        let Some(sample) = generator.attempt(rw) else { continue };
        let op = sample.op;
        let key =
            (op.operand_types(rw), op.result_types(rw), op.properties(rw), op.walk(rw).count());
        if seen.insert(key) && name.verify(rw, op).is_ok() && name.verify_regions(rw, op).is_ok() {
            samples.push(sample);
        }
        if samples.len() == ENOUGH {
            break;
        }
    }
    samples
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

fn read<T>(text: &str, parse: impl Fn(&mut Parser) -> transform_ir::ParseResult<T>) -> Option<T> {
    parse(&mut Parser::new(text, FileId::new("sample.mlir"))).ok()
}

fn types_for(field: &ValueDef) -> Vec<Type> {
    let constraint = field.constraint;
    // A constraint that wants one kind of op names it.
    let words = constraint.description.split([' ', '"']).filter(|word| word.contains('.'));
    let common = TYPES.iter().filter_map(|text| read(text, |p| p.parse_type()));
    let all = constraint
        .fixed
        .map(|fixed| fixed())
        .into_iter()
        .chain(common)
        .chain(words.map(crate::types::op));
    all.filter(|&ty| (constraint.accepts)(ty)).collect()
}

fn values_for(field: &AttrDef) -> Vec<Option<Attr>> {
    let codec = field.codec;
    let common = ATTRIBUTES.iter().filter_map(|text| read(text, |p| p.parse_attribute()));
    // An enum's description lists its keywords.
    let description = (codec.describe)();
    let spellings =
        description.split([' ', ',']).flat_map(|word| [format!("\"{word}\""), format!("<{word}>")]);
    let keywords = spellings.filter(|_| description.contains(" of ") && codec.first_byte == 0);
    let values = common.chain(keywords.filter_map(|text| read(&text, codec.parse)));
    let may_be_absent = field.optional || field.default_value().is_some();
    may_be_absent
        .then_some(None)
        .into_iter()
        .chain(values.filter(|&attr| (codec.accepts)(attr)).map(Some))
        .collect()
}

impl Generator {
    fn new(name: OpName) -> Self {
        let def = name.def();
        Self {
            name,
            random: Rng::with_seed(0),
            daring: 0.0,
            operand_types: def.operands.iter().map(types_for).collect(),
            result_types: def.results.iter().map(types_for).collect(),
            attributes: def.attributes.iter().map(values_for).collect(),
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        let index = if self.random.f32() < self.daring { self.random.u32(..) as usize } else { 0 };
        choices.get(index.checked_rem(choices.len())?).copied()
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
        for (index, field) in def.operands.iter().enumerate() {
            let types = self.pick_types(field.arity, &self.operand_types[index].clone())?;
            let values: Vec<_> = types.into_iter().map(|ty| rw.add_argument(block, ty)).collect();
            builder.operands(index, &values);
        }
        for (index, field) in def.results.iter().enumerate() {
            builder
                .results(index, &self.pick_types(field.arity, &self.result_types[index].clone())?);
        }
        for index in 0..def.attributes.len() {
            builder.attribute(index, self.pick(&self.attributes[index].clone())?);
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
