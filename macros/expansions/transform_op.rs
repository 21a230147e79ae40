// #[transform_op(name = "my.unroll", payload = modifies, format = "$target `by` $factor attr-dict `:` type($target)")]
// struct Unroll {
//     #[consumes]
//     target: OpHandle<scf::For>,
//     #[attr(range = 1..)]
//     factor: u64,
// }

struct Unroll {
    #[allow(dead_code)]
    target: OpHandle<scf::For>,
    #[allow(dead_code)]
    factor: u64,
    __op: transform_runtime::ir::Op,
}
#[allow(
    private_interfaces,
    dead_code,
    unused_imports,
    unused_parens,
    unused_qualifications,
    clippy::all
)]
const _: () = {
    use transform_runtime::ir::def::expansion::{
        self as __ir, Element as __E, Group as __G, NoHooks as _, Step as __S,
    };
    const __OPERANDS: &[__ir::ValueDef] = &[
        __ir::ValueDef::new(
            "target",
            "",
            <__operand0 as __rt::HandleField>::ENTRY,
            &[__ir::Effect::Read, __ir::Effect::Free],
        ),
    ];
    const __RESULTS: &[__ir::ValueDef] = &[];
    const __ATTRIBUTES: &[__ir::AttrDef] = &[
        __ir::AttrDef::new(
                "factor",
                "",
                <u64 as __ir::AttrField>::CODEC,
                <u64 as __ir::AttrField>::OPTIONAL,
            )
            .range(__ir::Bounds {
                min: 1,
                max: __ir::Bounds::ANY.max,
            }),
    ];
    const __REGIONS: &[__ir::RegionDef] = &[];
    const __SUCCESSORS: &[__ir::SuccessorDef] = &[];
    static __CACHE: __ir::Cache = __ir::Cache::new();
    static __DEF: __ir::OpDef = __ir::OpDef {
        name: "transform.my.unroll",
        docs: "",
        rust_path: ::core::concat!(::core::module_path!(), "::Unroll"),
        declared_at: (::core::file!(), ::core::line!()),
        operands: __OPERANDS,
        results: __RESULTS,
        attributes: __ATTRIBUTES,
        regions: __REGIONS,
        successors: __SUCCESSORS,
        traits: __ir::TraitSet::new(&[]),
        relations: &[],
        effects: &[__ir::Effect::Read, __ir::Effect::Write],
        terminator: __ir::None,
        parents: &[],
        default_dialect: __ir::None,
        result_name: __ir::None,
        format_text: "$target `by` $factor attr-dict `:` type($target)",
        format: __ir::Some(
            &[
                __S(true, __E::Operands(__G::Field(0usize))),
                __S(true, __E::Keyword("by")),
                __S(true, __E::Attribute(0usize)),
                __S(false, __E::AttrDict),
                __S(true, __E::Punctuation(":")),
                __S(true, __E::Types(__ir::Typed::Operands(__G::Field(0usize)))),
            ],
        ),
        hooks: __ir::Hooks {
            ..__ir::Hooks {
                ..__ir::Hooks {
                    syntax: __ir::Probe::<Unroll>::SYNTAX,
                    infer_types: __ir::Probe::<Unroll>::INFER_TYPES,
                    verify: __ir::Probe::<Unroll>::VERIFY,
                    verify_regions: __ir::Probe::<Unroll>::VERIFY_REGIONS,
                    verify_symbol_uses: __ir::Probe::<Unroll>::VERIFY_SYMBOL_USES,
                    names: __ir::Probe::<Unroll>::NAMES,
                    fold: __ir::Probe::<Unroll>::FOLD,
                    effects: __ir::Probe::<Unroll>::EFFECTS,
                    speculate: __ir::Probe::<Unroll>::SPECULATE,
                }
            }
        },
        extension: __ir::Some(&__TRANSFORM),
        position_in_family: 0usize,
        given_to_create: __ir::Some(&[__ir::Slot::Attribute(0usize)]),
        cache: &__CACHE,
    };
    const __NAME: __ir::OpName = __ir::OpName::of(&__DEF);
    __ir::inventory::submit! {
        __ir::Registration(& __DEF)
    }
    use transform_runtime::expansion::{self as __rt, NoBehaviours as _};
    #[allow(non_camel_case_types)]
    type __operand0 = <[(); __rt::check_field::<
        OpHandle<scf::For>,
    >()] as __rt::Checked<OpHandle<scf::For>>>::Field;
    impl __rt::FromOp for Unroll {
        fn declared_name() -> __rt::OpName {
            __NAME
        }
        fn from_op(__ir: &__rt::Ir, __op: __rt::Op) -> Self {
            Self {
                target: <__operand0 as __rt::HandleField>::declared(
                    __ir,
                    __rt::operand_values(__NAME, __ir, __op, 0usize),
                ),
                factor: <u64 as __ir::AttrField>::field(__NAME, __ir, __op, 0usize),
                __op,
            }
        }
    }
    impl ::core::ops::Deref for Unroll {
        type Target = __rt::Op;
        fn deref(&self) -> &__rt::Op {
            &self.__op
        }
    }
    impl __rt::TransformOp for Unroll {
        const NAME: &'static ::core::primitive::str = "transform.my.unroll";
        type Results = ();
        type Access = __rt::Modifies;
        fn load_handles(
            &mut self,
            __state: &__rt::TransformState<'_>,
            __first: fn(__rt::Outcome) -> __rt::Outcome,
        ) -> __rt::Outcome {
            __first(<__operand0 as __rt::HandleField>::load(&mut self.target, __state))?;
            __rt::Outcome::Ok(())
        }
        fn for_each_sizes(
            &mut self,
            __visit: &mut dyn ::core::ops::FnMut(&mut __rt::Sizes),
        ) {}
        fn store(&self, (): Self::Results, __outputs: &mut __rt::Outputs) {}
    }
    impl __rt::PerTarget for Unroll {
        type Operand = <__operand0 as __rt::HandleField>::Handle;
        type Items = ();
        fn targets(&self) -> &[Self::Operand] {
            <__operand0 as __rt::HandleField>::handles(&self.target)
        }
        fn store_items(&self, (): Self::Items, __outputs: &mut __rt::Outputs) {}
    }
    #[must_use = "nothing is added to the script until `create` is called"]
    pub struct __Builder(__rt::OpBuilder);
    #[allow(unused_mut)]
    impl Unroll {
        ///Starts this op in a script. The builder has the methods `create`, which returns the op's results, and `create_op`.
        #[inline]
        pub fn builder(
            target: <__operand0 as __rt::HandleField>::Each<
                __rt::ScriptValue<
                    <<__operand0 as __rt::HandleField>::Handle as __rt::Handle>::Kind,
                >,
            >,
            factor: impl __rt::IntoAttr<u64>,
        ) -> __Builder {
            let mut __builder = __rt::OpBuilder::new(__NAME);
            <__operand0 as __rt::HandleField>::set_operands(
                &mut __builder,
                0usize,
                target,
            );
            __builder.attribute(0usize, factor.into_attr());
            __Builder(__builder)
        }
    }
    impl __Builder {
        #[inline]
        pub fn create(self, __rw: &mut __rt::Rewriter) -> () {
            let __op = self.0.create(__rw);
            ()
        }
        #[inline]
        pub fn create_op(self, __rw: &mut __rt::Rewriter) -> __rt::Op {
            self.0.create(__rw)
        }
    }
    static __TRANSFORM: __rt::TransformOpDef = __rt::TransformOpDef {
        name: "transform.my.unroll",
        role: __rt::OpRole::Step,
        payload: __rt::PayloadEffect::Modifies,
        consumed_fields: &["target"],
        consumed_groups: &[0usize],
        size_lists: &[],
        upstream_only: false,
        reports_tracking: false,
        repeated_handles: false,
        top_level: false,
        derive_effects: __rt::None,
        instantiate: __rt::Behaviours::first([
            __rt::Behaviours::<Unroll>::APPLY,
            __rt::Behaviours::<Unroll>::APPLY_TO_EACH,
            __rt::Behaviours::<Unroll>::MATCH,
            __rt::Behaviours::<Unroll>::INTERPRET,
        ]),
        descriptor: __rt::None,
        payload_op_names: __rt::Behaviours::<Unroll>::PAYLOAD_OP_NAMES,
    };
    const _: () = if (__ir::Bounds {
        min: 1,
        max: __ir::Bounds::ANY.max,
    })
        .min
        > (__ir::Bounds {
            min: 1,
            max: __ir::Bounds::ANY.max,
        })
            .max
    {
        ::core::panic!("{}", "this range is empty; write the lesser bound first")
    };
    const _: () = if !__ATTRIBUTES[0usize].codec.may_hold_numbers() {
        ::core::panic!(
            "{}",
            "`range` is for numbers and lists of them, so it would have no effect here"
        )
    };
    const _: () = if __ATTRIBUTES[0usize].codec.takes_type {
        ::core::panic!(
            "{}",
            "the `:` after `$factor` would be read as the start of its type; put a keyword in between, or give it a narrower type\n\n    $target `by` $factor attr-dict `:` type($target)\n                 ^^^^^^^"
        )
    };
    const _: () = if __ATTRIBUTES[0usize].optional {
        ::core::panic!(
            "{}",
            "`$factor` may be absent, which would leave its keyword alone; write (`by` $factor^)?\n\n    $target `by` $factor attr-dict `:` type($target)\n            ^^^^^^^^^^^^"
        )
    };
    const _: () = if __rt::Behaviours::<Unroll>::DERIVES_EFFECTS {
        ::core::panic!(
            "{}", "`DeriveEffects` would never be asked; say `payload = derived`"
        )
    };
    const _: () = if __rt::Behaviours::count([
        __rt::Behaviours::<Unroll>::APPLY,
        __rt::Behaviours::<Unroll>::APPLY_TO_EACH,
        __rt::Behaviours::<Unroll>::MATCH,
        __rt::Behaviours::<Unroll>::INTERPRET,
    ]) == 0
    {
        ::core::panic!(
            "{}",
            "`Unroll` does not say what it does; implement one of `Apply`, `ApplyToEach`, `Match` and `Interpret` for it"
        )
    };
    const _: () = if __rt::Behaviours::count([
        __rt::Behaviours::<Unroll>::APPLY,
        __rt::Behaviours::<Unroll>::APPLY_TO_EACH,
        __rt::Behaviours::<Unroll>::MATCH,
        __rt::Behaviours::<Unroll>::INTERPRET,
    ]) > 1
    {
        ::core::panic!(
            "{}",
            "`Unroll` implements more than one of `Apply`, `ApplyToEach`, `Match` and `Interpret`; keep one"
        )
    };
    const _: () = if __ir::Probe::<Unroll>::SYNTAX.is_some() {
        ::core::panic!(
            "{}", "`Syntax` would never be used; say `custom_syntax`, with no `format`"
        )
    };
};
