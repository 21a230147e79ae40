//! Covering a dimension with tiles of falling sizes.

use transform_runtime::prelude::*;

/// Computes a falling series of tile sizes that covers one dimension exactly, and the span of each.
#[transform_op(
    name = "structured.continuous_tile_sizes",
    upstream_only,
    payload = derived,
    format = "$target attr-dict `:` custom<ContinuousTileSizeTypes>(type($target), \
              type($tile_sizes), type($chunk_sizes))"
)]
struct ContinuousTileSizes {
    #[reads]
    target: OpHandle,
    #[attr(range = 0..)]
    dimension: i64,
    #[attr(range = 0..)]
    target_size: i64,
    #[produces]
    tile_sizes: AnyHandle,
    #[produces]
    chunk_sizes: AnyHandle,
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
