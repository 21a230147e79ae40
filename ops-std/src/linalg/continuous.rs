//! Covering a dimension with tiles of falling sizes.

use transform_dialects::tiling;
use transform_runtime::prelude::*;

use super::failures::linalg_target;

/// Computes tile sizes that cover one loop of an op exactly: the target size, and then falling powers of two.
///
/// With `structured.split` and its `multiway` option, each size gets a chunk of the loop with no partial
/// tile. Params need a static trip count; op handles get new ops that compute the numbers.
#[transform_op(
    name = "structured.continuous_tile_sizes",
    payload = derived,
    format = "$target attr-dict `:` custom<ContinuousTileSizeTypes>(type($target), \
              type($tile_sizes), type($chunk_sizes))"
)]
pub struct ContinuousTileSizes {
    /// One tileable op.
    #[reads]
    target: OpHandle,
    /// The loop to cover.
    #[attr(range = 0..)]
    dimension: i64,
    /// The first and largest size.
    #[attr(range = 0..)]
    target_size: i64,
    /// The sizes.
    #[produces]
    tile_sizes: AnyHandle,
    /// For each size, the number of iterations that its tiles cover.
    #[produces]
    chunk_sizes: AnyHandle,
}

impl ContinuousTileSizes {
    fn as_params(&self, ir: &Ir, target: Op) -> Outcome<(Payload, Payload)> {
        let dim = self.dimension;
        let extents = linalg_target(ir, target)?.static_extents(ir);
        let extent = extents.get(dim as usize).copied();
        let extent =
            extent.ok_or_else(|| silenceable!("dimension {dim} does not exist in target op"))?;
        require!(
            extent != DYNAMIC,
            "cannot compute parametric tile sizes for dynamically shaped payload op"
        );
        let ty = types::param_element(self.tile_sizes.ty()).unwrap_or(Type::i64());
        let largest = extent.max(self.target_size);
        require!(
            Attr::integer(ty, largest).as_i64() == Some(largest),
            "{largest} does not fit in '{ty}'"
        );
        let chunks = tiling::static_continuous_sizes(extent, self.target_size)?;
        let params =
            chunks.iter().map(|it| (Attr::integer(ty, it.tile_size), Attr::integer(ty, it.length)));
        let (sizes, lengths) = params.unzip();
        Ok((Payload::Params(sizes), Payload::Params(lengths)))
    }
}

impl Apply for ContinuousTileSizes {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Payload, Payload)> {
        let &[target] = &self.target[..] else {
            return Err(silenceable!("requires exactly one target (got {})", self.target.len()));
        };
        if self.tile_sizes.kind() == HandleKind::Param {
            return self.as_params(rw, target);
        }
        let chunks =
            tiling::continuous_sizes(rw, target, self.dimension as usize, self.target_size)?;
        let (sizes, lengths) = chunks.iter().map(|it| (it.tile_size, it.length)).unzip();
        let payload = |values: Vec<Value>| match self.tile_sizes.kind() {
            HandleKind::Value => Payload::Values(values),
            _ => Payload::Ops(values.iter().filter_map(|value| value.defining_op(rw)).collect()),
        };
        Ok((payload(sizes), payload(lengths)))
    }
}

impl DeriveEffects for ContinuousTileSizes {
    fn derive_effects(&self, _: &Ir, effects: &mut Effects) {
        // Sizes that are no params are computed by new payload ops.
        if HandleKind::of(self.tile_sizes.ty()) != Some(HandleKind::Param) {
            effects.modify_payload();
        }
    }
}

impl Verify for ContinuousTileSizes {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(
            self.tile_sizes.ty() == self.chunk_sizes.ty(),
            self,
            ir,
            "expects all results type to be the same"
        );
        Ok(())
    }
}

/// `(target) -> sizes`, where both results have the type `sizes`.
enum ContinuousTileSizeTypes {}

impl CustomDirective for ContinuousTileSizeTypes {
    const SIGNATURES: &[&[ArgumentKind]] = &[&[ArgumentKind::Types; 3]];

    fn parse(p: &mut OpParser, arguments: &mut ParseArguments) -> ParseResult {
        let start = p.position();
        let Some((&[target], &[sizes])) = p.parse_type()?.as_function() else {
            return Err(p.error_at(
                start,
                "expects a trailing functional type with one argument and one result",
            ));
        };
        for (index, ty) in [target, sizes, sizes].into_iter().enumerate() {
            arguments.set_types(index, &[ty]);
        }
        Ok(())
    }

    fn print(p: &mut OpPrinter, arguments: &PrintArguments) {
        p.print_function_type(&arguments.types(0), &arguments.types(1));
    }
}
