//! What a caller has to know about a function.

use rustc_hash::FxHashMap;
use transform_dialects::func;
use transform_ir::prelude::*;

use super::Analysis;

pub(super) type Summaries = FxHashMap<Op, Summary>;

/// What a function does with the buffer of one argument.
#[derive(Clone, Debug, Default)]
pub(super) struct ArgumentSummary {
    pub(super) is_read: bool,
    pub(super) is_written: bool,
    /// The results that may share it.
    pub(super) aliases: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ResultSummary {
    /// The argument whose very buffer this is.
    pub(super) same_as: Option<usize>,
    /// A constant is not, nor is a buffer that another result shares.
    pub(super) is_writable: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Summary {
    pub(super) arguments: Vec<ArgumentSummary>,
    pub(super) results: Vec<ResultSummary>,
}

/// The attribute called `name` of the argument at `position`.
pub(super) fn argument_attr(
    ir: &Ir,
    function: func::Func,
    position: usize,
    name: &str,
) -> Option<Attr> {
    function.arg_attrs(ir)?.get(position)?.get(name)
}

/// Sets or removes the attribute called `name` of the argument at `position`.
pub(super) fn set_argument_attr(
    rw: &mut Rewriter,
    function: func::Func,
    position: usize,
    name: &str,
    value: Option<Attr>,
) {
    let count = function.signature(rw).0.len();
    let mut all = function.arg_attrs(rw).unwrap_or_else(|| vec![Dictionary::empty(); count]);
    all[position] = match value {
        Some(value) => all[position].with(Name::new(name), value),
        None => all[position].without(name),
    };
    let has_any = all.iter().any(|attrs| !attrs.is_empty());
    function.set_arg_attrs(rw, has_any.then_some(all));
}

pub(super) fn returns(ir: &Ir, function: func::Func) -> Vec<func::Return> {
    let ends = function.body(ir).blocks(ir).filter_map(|block| block.last_op(ir));
    ends.filter_map(|end| end.cast::<func::Return>(ir)).collect()
}

impl Analysis<'_> {
    pub(super) fn summarize(&self, function: func::Func) -> Summary {
        let ir: &Ir = self;
        let (inputs, outputs) = function.signature(ir);
        let arguments = function.body(ir).arguments(ir);
        let exits = returns(ir, function);
        let returned = |number: usize| exits.iter().map(move |exit| exit.values(ir)[number]);
        let tensor_results = || (0..outputs.len()).filter(|&number| outputs[number].is_tensor());

        let argument = |position: usize| {
            // Of a declaration, only its attributes say anything.
            let own = arguments.get(position).copied().filter(|it| it.ty(ir).is_tensor());
            let may_alias = |&number: &usize| {
                own.is_none_or(|own| returned(number).any(|value| self.may_alias(value, own)))
            };
            let stated = argument_attr(ir, function, position, "bufferization.access");
            let stated = stated.and_then(|access| access.as_str());
            ArgumentSummary {
                is_read: stated
                    .map_or(own.is_none_or(|own| self.is_read(own)), |it| it.contains("read")),
                is_written: stated
                    .map_or(own.is_none_or(|own| self.is_written(own)), |it| it.contains("write")),
                aliases: tensor_results().filter(may_alias).collect(),
            }
        };
        let result = |number: usize| {
            let is_always = |&argument: &Value| {
                !exits.is_empty() && returned(number).all(|value| self.are_same(value, argument))
            };
            let is_shared = |value: Value| {
                let mut others =
                    tensor_results().filter(|&other| other != number).flat_map(returned);
                others.any(|other| self.may_alias(value, other))
            };
            ResultSummary {
                same_as: arguments.iter().position(is_always),
                is_writable: returned(number).all(|it| self.is_writable(it) && !is_shared(it)),
            }
        };
        Summary {
            arguments: (0..inputs.len()).map(argument).collect(),
            results: (0..outputs.len()).map(result).collect(),
        }
    }
}
