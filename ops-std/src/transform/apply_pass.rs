//! `transform.apply_registered_pass`.

use transform_ir::limits::with_stack;
use transform_ir::pass::{Pipeline, PipelineError};
use transform_runtime::prelude::*;

use crate::transform::rewriting::coverage::{
    has_effects_known_only_upstream, is_better_known_upstream,
};

/// Runs a registered pass on each target, which must be isolated from above.
///
/// An option's value is an attribute, a param, or a list of these; a param with several items is a
/// list too. Handles to ops in the targets are invalidated. A pass that fails is a silenceable
/// failure, and one that is not linked in runs in the fallback.
///
/// ```mlir
/// transform.sequence failures(propagate) {
/// ^bb0(%root: !transform.any_op):
///   %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
///   %clean = transform.apply_registered_pass "canonicalize" with options = {"top-down" = false}
///     to %functions : (!transform.any_op) -> !transform.any_op
/// }
/// ```
#[transform_op(
    name = "apply_registered_pass",
    payload = derived,
    format = "$pass_name (`with` `options` `=` custom<Options>($options, $dynamic_options)^)?
              `to` $target attr-dict `:` functional-type(operands, results)"
)]
pub struct ApplyRegisteredPass {
    /// The ops to run the pass on.
    #[consumes]
    target: OpHandle,
    /// The name of the pass, as on the command line.
    #[attr]
    pass_name: Name,
    /// The options, with `#transform.param_operand<index = N>` in the place of each param.
    #[attr(default = Dictionary::empty())]
    options: Dictionary,
    /// The params among the options.
    #[reads]
    dynamic_options: Vec<Param>,
    /// The targets.
    #[produces]
    result: OpHandle,
}

/// Stands for a param among the options of `transform.apply_registered_pass`.
#[attr_def(name = "transform.param_operand")]
struct ParamOperand {
    /// The number of the param among the op's `dynamic_options`.
    index: Attr,
}

impl Verify for ParamOperand {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(self.index().as_i64().is_some(), self, ir, "expected an integer");
        Ok(())
    }
}

/// The number of the param that `value` stands for, if it stands for one.
fn param_index(value: Attr) -> Option<i64> {
    value.cast::<ParamOperand>()?.index().as_i64()
}

/// The attributes in `value` that are not arrays, in order.
fn leaves(value: Attr) -> Vec<Attr> {
    match value.as_array() {
        Some(elements) => with_stack(|| elements.iter().copied().flat_map(leaves).collect()),
        None => vec![value],
    }
}

/// `{"name" = value, ..}`, where a value may be or hold a param.
enum Options {}

impl Options {
    fn parse_value(
        p: &mut OpParser,
        key: &str,
        params: &mut Vec<Operand>,
        depth: usize,
    ) -> ParseResult<Attr> {
        let position = p.position();
        if depth > transform_ir::limits::MAX_NESTING {
            return Err(p.error("the option's value is nested too deeply"));
        }
        if p.at("[") {
            let elements = p.parse_list("[", "]", |p| {
                with_stack(|| Self::parse_value(p, key, params, depth + 1))
            })?;
            return Ok(Attr::array(&elements));
        }
        if p.at_operand() {
            params.push(p.parse_operand()?);
            return Ok(*ParamOperand::new(Attr::i64(params.len() as i64 - 1)));
        }
        let expected =
            format!("expected a valid attribute or operand as value associated to key '{key}'");
        let value =
            if p.at_attribute() { p.parse_attribute()? } else { return Err(p.error(expected)) };
        if param_index(value).is_none() {
            return Ok(value);
        }
        let reserved = "the param_operand attribute is a marker reserved for indicating a value will be \
                        passed via params and is only used in the generic print format";
        let reserved = p.error_at(position, reserved);
        p.ir().emit(reserved);
        Err(p.error_at(position, expected))
    }

    fn print_value(p: &mut OpPrinter, value: Attr, params: &[Value]) {
        if let Some(&param) = param_index(value).and_then(|index| params.get(index as usize)) {
            p.print_value(param);
        } else if let Some(elements) = value.as_array() {
            p.write("[");
            p.print_list(elements, |p, &element| {
                with_stack(|| Self::print_value(p, element, params))
            });
            p.write("]");
        } else {
            p.print_attribute(value);
        }
    }
}

impl CustomDirective for Options {
    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        if !p.at("{") {
            return Err(p.error("expected '{' in options dictionary"));
        }
        let (position, mut params) = (p.position(), Vec::new());
        let entries = p.parse_list("{", "}", |p| {
            let key = match p.peek_keyword() {
                Some(_) => Name::new(p.parse_keyword()?),
                None if p.at("\"") => Name::new(&p.parse_string()?),
                None => return Err(p.error("expected key to either be an identifier or a string")),
            };
            if !p.eat("=") {
                return Err(p.error("expected '=' after key in key-value pair"));
            }
            Ok((key, Self::parse_value(p, &key, &mut params, 0)?))
        })?;
        let options = Dictionary::new(entries.iter().copied());
        if options.entries().len() != entries.len() {
            return Err(p.error_at(position, "duplicate keys found in options dictionary"));
        }
        arguments.set_attr(0, options.into());
        arguments.set_operands(1, &params);
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        let options = arguments.attr(0).and_then(|options| options.as_dictionary());
        p.write("{");
        p.print_list(
            options.map(|options| options.entries()).unwrap_or_default(),
            |p, &(key, value)| {
                p.print_string(&key);
                p.write(" = ");
                Self::print_value(p, value, arguments.operands(1));
            },
        );
        p.write("}");
    }
}

impl Verify for ApplyRegisteredPass {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let count = self.dynamic_options.len();
        let mut is_used = vec![false; count];
        let values = self.options.entries().iter().flat_map(|&(_, value)| leaves(value));
        for index in values.filter_map(param_index) {
            let Some(used) = usize::try_from(index).ok().and_then(|index| is_used.get_mut(index))
            else {
                let problem =
                    format!("is out of bounds for the number of dynamic options: {count}");
                return Err(self.error(ir, format_args!("dynamic option index {index} {problem}")));
            };
            ensure!(
                !std::mem::replace(used, true),
                self,
                ir,
                "dynamic option index {index} is already used in options"
            );
        }
        ensure!(
            is_used.iter().all(|&used| used),
            self,
            ir,
            "a param operand does not have a corresponding param_operand attr in the options dict"
        );
        Ok(())
    }
}

impl ApplyRegisteredPass {
    /// The options as the command line has them.
    fn option_text(&self) -> String {
        let resolve = |value| match param_index(value) {
            Some(index) => {
                self.dynamic_options[index as usize].iter().copied().flat_map(leaves).collect()
            }
            None => vec![value],
        };
        let spell = |value: Attr| {
            let mut p = Printer::new(PrintOptions::default());
            match value.as_str() {
                Some(text) => p.write(text),
                None => p.print_attribute_without_type(value),
            }
            p.finish_inline()
        };
        let option = |&(name, value): &(Name, Attr)| {
            let values: Vec<String> =
                leaves(value).into_iter().flat_map(resolve).map(spell).collect();
            format!("{name}={}", values.join(","))
        };
        self.options.entries().iter().map(option).collect::<Vec<_>>().join(" ")
    }

    /// Whether this is a standard clean-up with which `mlir-opt` would get further.
    fn prefers_fallback(&self, ir: &Ir) -> bool {
        let gets_further = match self.pass_name.as_str() {
            "canonicalize" => is_better_known_upstream,
            "cse" | "loop-invariant-code-motion" => has_effects_known_only_upstream,
            _ => return false,
        };
        self.target.iter().any(|&target| gets_further(ir, target))
    }

    /// The fallback may know a pass or an option that is unknown here.
    fn pipeline(&self) -> Outcome<Pipeline> {
        let (name, mut pipeline) = (self.pass_name, Pipeline::default());
        match pipeline.add(&name, &self.option_text()) {
            Ok(()) => Ok(pipeline),
            Err(PipelineError::Options { message, .. }) => {
                let summary =
                    format_args!("failed to add pass or pass pipeline to pipeline: {name}");
                Err(Failure::unsupported(format_args!("<Pass-Options-Parser>: {message}"))
                    .and(Failure::unsupported(summary)))
            }
            Err(_) => {
                Err(Failure::unsupported(format_args!("unknown pass or pass pipeline: {name}")))
            }
        }
    }
}

impl DeriveEffects for ApplyRegisteredPass {
    fn derive_effects(&self, _: &Ir, effects: &mut Effects) {
        effects.modify_payload();
        if PassDef::lookup(&self.pass_name).is_none() {
            effects.want_fallback();
        }
    }
}

impl Interpret for ApplyRegisteredPass {
    fn interpret(&self, state: &mut TransformState) -> Outcome<Vec<Op>> {
        if let Some(target) =
            self.target.iter().find(|target| target.is_ancestor_of(state, self.op()))
        {
            return Err(definite!("cannot apply transform to itself (or one of its ancestors)")
                .with_note(target.location(state), "target payload op"));
        }
        let pipeline = self.pipeline()?;
        if state.has_fallback() && self.prefers_fallback(state) {
            return Err(Failure::unsupported("a target is better known to the fallback"));
        }
        let targets = state.track(self.target.to_vec());
        for &target in &self.target {
            if target.is_erased(state) {
                continue;
            }
            let location = target.location(state);
            let outcome = match target.has_trait(state, Trait::IsolatedFromAbove) {
                true => state.run_pipeline(self, &pipeline, target),
                false => Err(target.error(
                    state,
                    "trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'",
                )),
            };
            if let Err(error) = outcome {
                let failure = silenceable!("pass pipeline failed").with_note(location, "target op");
                return Err(Failure::silenceable_from(error).and(failure));
            }
        }
        Ok(state.tracked(targets).as_ops().unwrap_or_default().to_vec())
    }
}
