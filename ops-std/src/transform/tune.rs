//! Choices that a script leaves open, for a tuner to make before it runs.

use transform_runtime::prelude::*;

use crate::transform::control::{body, terminator};

/// A named choice of one attribute among several. Running it unchosen is a definite failure.
///
/// ```mlir
/// %size = transform.tune.knob<"tile"> = 8 from options = [4, 8, 16] -> !transform.param<i64>
/// ```
#[transform_op(
    name = "tune.knob",
    payload = reads,
    format = "`<` $name `>` (`=` $selected^ `from`)? `options` `=` $options attr-dict `->` type(results)"
)]
pub struct Knob {
    /// What the tuner calls the choice.
    #[attr]
    name: Name,
    /// An array of the options, or any other attribute that describes them to the tuner.
    #[attr]
    options: Attr,
    /// The choice.
    #[attr]
    selected: Option<Attr>,
    /// Holds the choice.
    #[produces]
    result: Param,
}

impl Verify for Knob {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let choice = self.selected.zip(self.options.as_array());
        ensure!(
            choice.is_none_or(|(selected, options)| options.contains(&selected)),
            self,
            ir,
            "provided `selected` attribute is not an element of `options` array of attributes"
        );
        Ok(())
    }
}

impl Apply for Knob {
    fn apply(&self, _: &Ir) -> Outcome<Vec<Attr>> {
        self.selected
            .map(|selected| vec![selected])
            .ok_or_else(|| unresolved(self.name, "`selected` attr"))
    }
}

fn unresolved(name: Name, means: &str) -> Failure {
    definite!("non-deterministic choice \"{name}\" is only resolved through providing a {means}")
}

/// A named choice of one region among several. Only that region runs, and nothing is undone.
///
/// Running it unchosen is a definite failure.
#[transform_op(
    name = "tune.alternatives",
    payload = derived,
    traits(NoRegionArguments),
    terminator = "transform.yield",
    format = "`<` $name `>`
              (`selected_region` `=` custom<SelectedRegion>($selected_region_attr, $selected_region_param)^)?
              attr-dict-with-keyword (`:` type($selected_region_param)^)? (`->` type($results)^)? $alternatives"
)]
pub struct Alternatives {
    /// What the tuner calls the choice.
    #[attr]
    name: Name,
    /// The number of the chosen region, from 0.
    #[attr]
    selected_region_attr: Option<Attr>,
    /// The same, as a param that holds one integer.
    #[reads]
    selected_region_param: Option<Param>,
    /// What the chosen region yields.
    #[produces]
    results: Vec<AnyHandle>,
    /// The options.
    #[region]
    alternatives: Vec<Region>,
}

/// An integer or a param.
enum SelectedRegion {}

impl CustomDirective for SelectedRegion {
    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        if p.at_operand() {
            arguments.set_operands(1, &[p.parse_operand()?]);
        } else {
            arguments.set_attr(0, Attr::index(p.parse_i64()?));
        }
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        arguments.attr(0).and_then(|number| number.as_i64()).inspect(|&number| p.write_i64(number));
        p.print_values(arguments.operands(1));
    }
}

impl Alternatives {
    fn region_at(&self, number: i64, source: &str) -> Result<Region, String> {
        let region = usize::try_from(number).ok().and_then(|index| self.alternatives.get(index));
        region.copied().ok_or_else(|| {
            let count = self.alternatives.len();
            format!("'selected_region' {source} specifies region at index {number} while op has only {count} regions")
        })
    }

    fn selected_number(&self) -> Outcome<i64> {
        let given =
            self.selected_region_param.as_deref().unwrap_or(self.selected_region_attr.as_slice());
        match given {
            [] if self.selected_region_param.is_none() => {
                Err(unresolved(self.name, "`selected_region` attr/param"))
            }
            &[only] if let Some(number) = only.as_i64() => Ok(number),
            _ => {
                let items: Vec<String> = given.iter().map(Attr::to_string).collect();
                Err(definite!(
                    "param should hold exactly one integer attribute, got: {}",
                    items.join(", ")
                ))
            }
        }
    }
}

impl VerifyRegions for Alternatives {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        for &region in &self.alternatives {
            let end = terminator(ir, region)
                .ok_or_else(|| self.error(ir, "expects each region to have a block"))?;
            let (yielded, results) = (end.operand_types(ir), self.result_types(ir));
            ensure!(
                yielded.len() == results.len(),
                end,
                ir,
                "expected terminator to have as many operands as the parent op has results"
            );
            if let Some(index) =
                yielded.iter().zip(&results).position(|(given, wanted)| given != wanted)
            {
                let rule = "must match the type of the corresponding parent op result";
                return Err(end.error(
                    ir,
                    format_args!("the type of the terminator operand #{index} {rule}"),
                ));
            }
        }
        let Some(selected) = self.selected_region_attr else { return Ok(()) };
        let Some(Index64(number)) = Index64::from_attr(selected) else {
            return Err(self.error(ir, "expects 'selected_region' to be an integer of type index"));
        };
        self.region_at(number, "attribute").map(drop).map_err(|problem| self.error(ir, problem))
    }
}

impl DeriveEffects for Alternatives {
    fn derive_effects(&self, ir: &Ir, effects: &mut Effects) {
        self.alternatives.iter().for_each(|&region| effects.run_region(ir, region, []));
    }
}

impl Interpret for Alternatives {
    fn interpret(&self, state: &mut TransformState) -> Outcome<Vec<Payload>> {
        let region = self
            .region_at(self.selected_number()?, "attribute/param")
            .map_err(Failure::definite)?;
        state.run_block(body(state, region)?, Vec::new(), FailureMode::Propagate)
    }
}
