//! Transforms of the `xegpu` dialect.

use transform_runtime::prelude::*;

/// Inserts a change of layout before the first use of a value.
#[transform_op(
    name = "xegpu.convert_layout",
    upstream_only,
    payload = modifies,
    format = "$target `input_sg_layout` `=` custom<DynamicIndexList>($input_sg_layout, \
              $static_input_sg_layout) `input_sg_data` `=` \
              custom<DynamicIndexList>($input_sg_data, $static_input_sg_data) (`input_inst_data` \
              `=` custom<DynamicIndexList>($input_inst_data, $static_input_inst_data)^)? \
              `target_sg_layout` `=` custom<DynamicIndexList>($target_sg_layout, \
              $static_target_sg_layout) `target_sg_data` `=` \
              custom<DynamicIndexList>($target_sg_data, $static_target_sg_data) \
              (`target_inst_data` `=` custom<DynamicIndexList>($target_inst_data, \
              $static_target_inst_data)^)? attr-dict `:` functional-type(operands, results)"
)]
struct ConvertLayout {
    #[reads]
    target: ValueHandle,
    #[reads]
    input_sg_layout: Vec<AnyHandle>,
    #[reads]
    input_sg_data: Vec<AnyHandle>,
    #[reads]
    input_inst_data: Vec<AnyHandle>,
    #[reads]
    target_sg_layout: Vec<AnyHandle>,
    #[reads]
    target_sg_data: Vec<AnyHandle>,
    #[reads]
    target_inst_data: Vec<AnyHandle>,
    #[attr(default, optional)]
    static_input_sg_layout: DenseI64,
    #[attr(default, optional)]
    static_input_sg_data: DenseI64,
    #[attr(default, optional)]
    static_input_inst_data: DenseI64,
    #[attr(default, optional)]
    static_target_sg_layout: DenseI64,
    #[attr(default, optional)]
    static_target_sg_data: DenseI64,
    #[attr(default, optional)]
    static_target_inst_data: DenseI64,
    #[produces]
    new_convert_op: OpHandle,
}

/// Finds the op that makes the tensor descriptor from which a value was loaded.
#[transform_op(
    name = "xegpu.get_desc_op",
    upstream_only,
    payload = reads,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct GetDescOp {
    #[reads]
    target: ValueHandle,
    #[produces]
    desc_handle: OpHandle,
}

/// Prefetches, some iterations ahead, the tile that a value is loaded from in a loop.
#[transform_op(
    name = "xegpu.insert_prefetch",
    upstream_only,
    payload = modifies,
    format = "$target `nb_prefetch` `=` ($dynamic_nb_prefetch^):($static_nb_prefetch)? attr-dict \
              `:` functional-type(operands, results)"
)]
struct InsertPrefetch {
    #[reads]
    target: ValueHandle,
    #[reads]
    dynamic_nb_prefetch: Option<AnyHandle>,
    #[attr(default = 1, optional)]
    static_nb_prefetch: i64,
    #[produces]
    desc_op: OpHandle,
}

impl Verify for InsertPrefetch {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let has_both = self.dynamic_nb_prefetch.is_some() && self.static_nb_prefetch != 1;
        ensure!(
            !has_both,
            self,
            ir,
            "takes 'nb_prefetch' as a constant or as an operand, not both"
        );
        Ok(())
    }
}

/// Says how the tile of a tensor descriptor is shared among subgroups.
#[transform_op(
    name = "xegpu.set_desc_layout",
    upstream_only,
    payload = modifies,
    format = "$target `sg_layout` `=` custom<DynamicIndexList>($sg_layout, $static_sg_layout) \
              `sg_data` `=` custom<DynamicIndexList>($sg_data, $static_sg_data) (`inst_data` `=` \
              custom<DynamicIndexList>($inst_data, $static_inst_data)^)? (`slice_dims` `=` \
              $slice_dims^)? attr-dict `:` functional-type(operands, results)"
)]
struct SetDescLayout {
    #[consumes]
    target: OpHandle,
    #[reads]
    sg_layout: Vec<AnyHandle>,
    #[reads]
    sg_data: Vec<AnyHandle>,
    #[reads]
    inst_data: Vec<AnyHandle>,
    #[attr(default, optional)]
    static_sg_layout: DenseI64,
    #[attr(default, optional)]
    static_sg_data: DenseI64,
    #[attr(default, optional)]
    static_inst_data: DenseI64,
    #[attr(default, optional)]
    slice_dims: DenseI64,
    #[produces]
    transformed: OpHandle,
}

/// Sets the block size of a `gpu.launch`.
#[transform_op(
    name = "xegpu.set_gpu_launch_threads",
    upstream_only,
    payload = modifies,
    format = "$target `threads` `=` custom<DynamicIndexList>($threads, $static_threads) \
              attr-dict `:` qualified(type(operands))"
)]
struct SetGpuLaunchThreads {
    #[reads]
    target: OpHandle,
    #[reads]
    threads: Vec<AnyHandle>,
    #[attr(default, optional)]
    static_threads: DenseI64,
}

/// Says how an operand or result of an op is shared among subgroups.
#[transform_op(
    name = "xegpu.set_op_layout_attr",
    upstream_only,
    payload = modifies,
    format = "$target (`result` $result^)? (`index` `=` $index^)? `sg_layout` `=` \
              custom<DynamicIndexList>($sg_layout, $static_sg_layout) `sg_data` `=` \
              custom<DynamicIndexList>($sg_data, $static_sg_data) (`inst_data` `=` \
              custom<DynamicIndexList>($inst_data, $static_inst_data)^)? (`slice_dims` `=` \
              $slice_dims^)? attr-dict `:` qualified(type(operands))"
)]
struct SetOpLayoutAttr {
    #[reads]
    target: OpHandle,
    #[attr(default = 0, optional)]
    index: i64,
    #[reads]
    sg_layout: Vec<AnyHandle>,
    #[reads]
    sg_data: Vec<AnyHandle>,
    #[reads]
    inst_data: Vec<AnyHandle>,
    #[attr(default, optional)]
    static_sg_layout: DenseI64,
    #[attr(default, optional)]
    static_sg_data: DenseI64,
    #[attr(default, optional)]
    static_inst_data: DenseI64,
    #[attr(default, optional)]
    slice_dims: DenseI64,
    #[attr]
    result: bool,
}
