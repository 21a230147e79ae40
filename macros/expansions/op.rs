// #[op(name = "my.negate", format = "$input attr-dict `:` type($input)", same_type(input, result))]
// struct Negate {
//     #[operand]
//     input: AnyFloat,
//     #[result]
//     result: AnyFloat,
// }

#[derive(
    ::core::clone::Clone,
    ::core::marker::Copy,
    ::core::fmt::Debug,
    ::core::cmp::PartialEq,
    ::core::cmp::Eq,
    ::core::hash::Hash
)]
struct Negate(transform_ir::Op);
#[allow(
    private_interfaces,
    dead_code,
    unused_imports,
    unused_parens,
    unused_qualifications,
    clippy::all
)]
const _: () = {
    use transform_ir::def::expansion::{
        self as __ir, Element as __E, Group as __G, NoHooks as _, Step as __S,
    };
    const __OPERANDS: &[__ir::ValueDef] = &[
        __ir::ValueDef::new("input", "", <AnyFloat as __ir::ValueField>::ENTRY, &[]),
    ];
    const __RESULTS: &[__ir::ValueDef] = &[
        __ir::ValueDef::new("result", "", <AnyFloat as __ir::ValueField>::ENTRY, &[]),
    ];
    const __ATTRIBUTES: &[__ir::AttrDef] = &[];
    const __REGIONS: &[__ir::RegionDef] = &[];
    const __SUCCESSORS: &[__ir::SuccessorDef] = &[];
    static __CACHE: __ir::Cache = __ir::Cache::new();
    static __DEF: __ir::OpDef = __ir::OpDef {
        name: "my.negate",
        docs: "",
        rust_path: ::core::concat!(::core::module_path!(), "::Negate"),
        declared_at: (::core::file!(), ::core::line!()),
        operands: __OPERANDS,
        results: __RESULTS,
        attributes: __ATTRIBUTES,
        regions: __REGIONS,
        successors: __SUCCESSORS,
        traits: __ir::TraitSet::new(&[]),
        relations: &[
            __ir::Relation::Same(
                &[__ir::Slot::Operand(0usize), __ir::Slot::Result(0usize)],
            ),
        ],
        effects: &[],
        terminator: __ir::None,
        parents: &[],
        default_dialect: __ir::None,
        result_name: __ir::None,
        format_text: "$input attr-dict `:` type($input)",
        format: __ir::Some(
            &[
                __S(true, __E::Operands(__G::Field(0usize))),
                __S(false, __E::AttrDict),
                __S(true, __E::Punctuation(":")),
                __S(
                    true,
                    __E::type_of(
                        &__OPERANDS[0usize],
                        __ir::Typed::Operands(__G::Field(0usize)),
                    ),
                ),
            ],
        ),
        hooks: __ir::Hooks {
            ..__ir::Hooks {
                ..__ir::Hooks {
                    syntax: __ir::Probe::<Negate>::SYNTAX,
                    infer_types: __ir::Probe::<Negate>::INFER_TYPES,
                    verify: __ir::Probe::<Negate>::VERIFY,
                    verify_regions: __ir::Probe::<Negate>::VERIFY_REGIONS,
                    verify_symbol_uses: __ir::Probe::<Negate>::VERIFY_SYMBOL_USES,
                    names: __ir::Probe::<Negate>::NAMES,
                    fold: __ir::Probe::<Negate>::FOLD,
                    effects: __ir::Probe::<Negate>::EFFECTS,
                    speculate: __ir::Probe::<Negate>::SPECULATE,
                }
            }
        },
        extension: __ir::None,
        position_in_family: 0usize,
        given_to_create: __ir::Some(&[]),
        cache: &__CACHE,
    };
    const __NAME: __ir::OpName = __ir::OpName::of(&__DEF);
    __ir::inventory::submit! {
        __ir::Registration(& __DEF)
    }
    impl Negate {
        ///The operand `input`.
        #[inline]
        pub fn input(
            self,
            ir: &__ir::Ir,
        ) -> <<AnyFloat as __ir::ValueField>::Shape as __ir::Shape>::Of<
            '_,
            __ir::Value,
        > {
            <<AnyFloat as __ir::ValueField>::Shape as __ir::Shape>::from_slice(
                __NAME.operand_group(ir, self.0, 0usize),
            )
        }
        ///Sets the operand `input`.
        #[inline]
        pub fn set_input(
            self,
            rw: &mut __ir::Rewriter,
            value: <<AnyFloat as __ir::ValueField>::Shape as __ir::Shape>::Of<
                '_,
                __ir::Value,
            >,
        ) {
            __NAME
                .set_operand_group(
                    rw,
                    self.0,
                    0usize,
                    <<AnyFloat as __ir::ValueField>::Shape as __ir::Shape>::as_slice(
                        &value,
                    ),
                );
        }
        ///The place where the op uses `input`.
        #[inline]
        pub fn input_use(
            self,
            ir: &__ir::Ir,
        ) -> <<AnyFloat as __ir::ValueField>::Shape as __ir::Shape>::Uses {
            <<AnyFloat as __ir::ValueField>::Shape as __ir::Shape>::uses(
                ir,
                self.0,
                __NAME.operand_range(ir, self.0, 0usize),
            )
        }
        ///The result `result`.
        #[inline]
        pub fn result(
            self,
            ir: &__ir::Ir,
        ) -> <<AnyFloat as __ir::ValueField>::Shape as __ir::Shape>::Results {
            <<AnyFloat as __ir::ValueField>::Shape as __ir::Shape>::from_results(
                __NAME.result_group(ir, self.0, 0usize),
            )
        }
        /// Creates the op at the rewriter's insertion point and location.
        #[inline]
        #[allow(unused_mut)]
        pub fn create(
            rw: &mut __ir::Rewriter,
            input: <<AnyFloat as __ir::ValueField>::Shape as __ir::Shape>::Of<
                '_,
                __ir::Value,
            >,
        ) -> Self {
            let mut builder = __ir::OpBuilder::new(__NAME);
            builder
                .operands(
                    0usize,
                    <<AnyFloat as __ir::ValueField>::Shape as __ir::Shape>::as_slice(
                        &input,
                    ),
                );
            Self(builder.create(rw))
        }
    }
    impl __ir::OpView for Negate {
        const NAME: &'static ::core::primitive::str = "my.negate";
        #[inline]
        fn op_name() -> __ir::OpName {
            __NAME
        }
        #[inline]
        fn from_op_unchecked(op: __ir::Op) -> Self {
            Self(op)
        }
    }
    impl ::core::ops::Deref for Negate {
        type Target = __ir::Op;
        #[inline]
        fn deref(&self) -> &__ir::Op {
            &self.0
        }
    }
    impl ::core::convert::From<Negate> for __ir::Op {
        #[inline]
        fn from(view: Negate) -> Self {
            view.0
        }
    }
    const _: () = if __ir::Probe::<Negate>::SYNTAX.is_some() {
        ::core::panic!(
            "{}", "`Syntax` would never be used; say `custom_syntax`, with no `format`"
        )
    };
};
