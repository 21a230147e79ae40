//! `transform.apply_conversion_patterns`.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use transform_ir::conversion::{
    ConversionPatternSet, ConversionPatterns, ConversionTarget, Legality, TypeConverter,
    apply_full_conversion, apply_partial_conversion,
};
use transform_runtime::prelude::*;

use super::{descriptors, ensure_outside_script, verify_descriptors};

/// What the op after `with type_converter` describes.
pub trait TypeConverterBuilder {
    /// Makes the converter.
    fn build(&self) -> TypeConverter;
}

/// Runs a dialect conversion on each target and the ops in it.
///
/// A pattern whose output cannot be made legal is undone, and the next is tried. If the conversion of a
/// target fails, that target is left as it was and this fails silenceably. A target that holds the script
/// is a definite failure.
#[transform_op(
    name = "apply_conversion_patterns",
    payload = derived,
    reports_tracking,
    traits(NoTerminator, SingleBlock, GraphRegions),
    format = "`to` $target $patterns (`with` `type_converter` $default_type_converter_region^)? attr-dict `:` type($target)"
)]
pub struct ApplyConversionPatterns {
    /// The ops to convert. The handle is consumed unless `preserve_handles` is set.
    #[reads]
    target: OpHandle,
    /// The names of ops that may remain.
    #[attr]
    legal_ops: Option<Vec<Name>>,
    /// The names of ops that must go.
    #[attr]
    illegal_ops: Option<Vec<Name>>,
    /// The dialects whose ops may remain.
    #[attr]
    legal_dialects: Option<Vec<Name>>,
    /// The dialects whose ops must go.
    #[attr]
    illegal_dialects: Option<Vec<Name>>,
    /// Lets ops remain that are neither legal nor illegal.
    #[attr]
    partial_conversion: bool,
    /// Keeps handles valid: each follows its op to whatever replaces it.
    #[attr]
    preserve_handles: bool,
    /// The `transform.apply_conversion_patterns.*` ops that name the patterns.
    #[region]
    patterns: Region,
    /// The op that names the type converter, for patterns that bring none.
    #[region]
    default_type_converter_region: Vec<Region>,
}

impl Verify for ApplyConversionPatterns {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(self.default_type_converter_region.len() <= 1, self, ir, "expected 1 or 2 regions");
        let expected = "pattern children ops to implement ConversionPatternDescriptorOpInterface";
        verify_descriptors(
            ir,
            self.op(),
            self.patterns,
            describes::<dyn ConversionPatterns>,
            expected,
        )?;
        let Some(&region) = self.default_type_converter_region.first() else { return Ok(()) };
        ensure!(
            region.ops(ir).count() == 1,
            self,
            ir,
            "expected exactly one op in default type converter region"
        );
        let expected = "default converter child op to implement TypeConverterBuilderOpInterface";
        verify_descriptors(ir, self.op(), region, describes::<dyn TypeConverterBuilder>, expected)
    }
}

impl DeriveEffects for ApplyConversionPatterns {
    fn derive_effects(&self, _: &Ir, effects: &mut Effects) {
        if !self.preserve_handles {
            effects.consume(self.target.value());
        }
        effects.modify_payload();
    }
}

impl ApplyConversionPatterns {
    fn listed_rules(&self) -> ConversionTarget {
        let mut rules = ConversionTarget::new();
        for (ops, dialects, legality) in [
            (&self.legal_ops, &self.legal_dialects, Legality::Legal),
            (&self.illegal_ops, &self.illegal_dialects, Legality::Illegal),
        ] {
            for name in ops.iter().flatten() {
                rules.set_op(name.as_str(), legality.clone());
            }
            for dialect in dialects.iter().flatten() {
                rules.set_dialect(dialect, legality.clone());
            }
        }
        rules
    }

    fn default_converter(&self, ir: &Ir) -> Outcome<Option<Rc<TypeConverter>>> {
        let Some(&region) = self.default_type_converter_region.first() else { return Ok(None) };
        Ok(descriptors::<dyn TypeConverterBuilder>(ir, region)?
            .first()
            .map(|(_, builder)| Rc::new(builder.build())))
    }

    fn assemble(&self, ir: &Ir) -> Outcome<(ConversionTarget, ConversionPatternSet)> {
        let (mut rules, mut patterns) = (self.listed_rules(), ConversionPatternSet::new());
        let default = self.default_converter(ir)?;
        for (op, descriptor) in descriptors::<dyn ConversionPatterns>(ir, self.patterns)? {
            let converter = descriptor.type_converter().map(Rc::new).or_else(|| default.clone()).ok_or_else(|| {
                definite!(
                    "pattern descriptor does not specify type converter and apply_conversion_patterns op has no \
                     default type converter"
                )
                .with_note(op.location(ir), "pattern descriptor op")
            })?;
            descriptor.populate_target(&converter, &mut rules);
            descriptor.populate(&converter, &mut patterns);
        }
        Ok((rules, patterns))
    }

    fn convert(
        &self,
        rw: &mut Rewriter,
        target: Op,
        rules: &ConversionTarget,
        patterns: &ConversionPatternSet,
    ) -> Outcome {
        ensure_outside_script(rw, self.op(), target)?;
        let outcome = if self.partial_conversion {
            apply_partial_conversion(rw, target, rules, patterns).map(drop)
        } else {
            apply_full_conversion(rw, target, rules, patterns)
        };
        outcome.map_err(|error| {
            rw.emit(error);
            silenceable!("dialect conversion failed").with_note(target.location(rw), "target op")
        })
    }
}

impl Interpret for ApplyConversionPatterns {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        let (rules, patterns) = self.assemble(state)?;
        let tracking =
            if self.preserve_handles { Tracking::AnyReplacement } else { Tracking::DropReplaced };
        state.with_tracking(tracking, |state| {
            let rw = state.rewriter(self);
            // An inner target is converted along with the outer one, and may need that to go first.
            let all: FxHashSet<Op> = self.target.iter().copied().collect();
            let is_outermost = |op: &Op| !op.ancestors(rw).any(|outer| all.contains(&outer));
            let outermost: Vec<Op> = self.target.iter().copied().filter(is_outermost).collect();
            outermost.into_iter().try_for_each(|target| {
                if target.is_erased(rw) {
                    Ok(())
                } else {
                    self.convert(rw, target, &rules, &patterns)
                }
            })
        })
    }
}
