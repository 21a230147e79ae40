// #[type_def(name = "my.lanes", format = "`<` $count `x` $element `>`")]
// struct LanesType {
//     #[param(range = 1..)]
//     count: i64,
//     element: Type,
// }

#[derive(
    ::core::clone::Clone,
    ::core::marker::Copy,
    ::core::fmt::Debug,
    ::core::cmp::PartialEq,
    ::core::cmp::Eq,
    ::core::hash::Hash
)]
struct LanesType(transform_ir::Type);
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
        self as __ir, NoViewHooks as _, ParamElement as __E,
    };
    const __ATTRIBUTES: &[__ir::AttrDef] = &[
        __ir::AttrDef::new(
                "count",
                "",
                <i64 as __ir::ParamField>::CODEC,
                <i64 as __ir::ParamField>::OPTIONAL,
            )
            .range(__ir::Bounds {
                min: 1,
                max: __ir::Bounds::ANY.max,
            }),
        __ir::AttrDef::new(
            "element",
            "",
            <Type as __ir::ParamField>::CODEC,
            <Type as __ir::ParamField>::OPTIONAL,
        ),
    ];
    static __DEF: __ir::ParamsDef = __ir::ParamsDef {
        name: "my.lanes",
        sort: __ir::Sort::Type,
        params: &[
            __ir::ParamDef {
                field: __ATTRIBUTES[0usize],
                constraint: __ir::None,
            },
            __ir::ParamDef {
                field: __ATTRIBUTES[1usize],
                constraint: __ir::None,
            },
        ],
        format: &[
            __ir::ParamStep(__ir::Spacing::Never, __E::Punctuation("<")),
            __ir::ParamStep(__ir::Spacing::AfterWord, __E::Param(0usize)),
            __ir::ParamStep(__ir::Spacing::Always, __E::Prefix("x")),
            __ir::ParamStep(__ir::Spacing::Always, __E::Param(1usize)),
            __ir::ParamStep(__ir::Spacing::Never, __E::Punctuation(">")),
        ],
        format_text: "`<` $count `x` $element `>`",
        alias: __ir::None,
        self_type: __ir::None,
        verify: __ir::ViewProbe::<LanesType>::VERIFY,
    };
    __ir::register_type! {
        __ir::DialectDef::declared("my.lanes", "",
        ::core::concat!(::core::module_path!(), "::LanesType"),
        __ir::DialectBody::Params(& __DEF))
    }
    impl LanesType {
        /// The value with these parameters, or the rule that they break.
        pub fn try_new(
            count: impl __ir::IntoAttr<i64>,
            element: impl __ir::IntoAttr<Type>,
        ) -> ::core::result::Result<Self, ::std::string::String> {
            __ir::View::checked(
                &[
                    <i64 as __ir::ParamField>::store(count),
                    <Type as __ir::ParamField>::store(element),
                ],
            )
        }
        /// Like [`try_new`](Self::try_new), for parameters that are known to be valid. Panics if not.
        #[track_caller]
        pub fn new(
            count: impl __ir::IntoAttr<i64>,
            element: impl __ir::IntoAttr<Type>,
        ) -> Self {
            __ir::View::valid(
                &[
                    <i64 as __ir::ParamField>::store(count),
                    <Type as __ir::ParamField>::store(element),
                ],
            )
        }
        ///The parameter `count`.
        #[inline]
        pub fn count(self) -> i64 {
            <i64 as __ir::ParamField>::read(__ir::View::params(self)[0usize])
        }
        ///The parameter `element`.
        #[inline]
        pub fn element(self) -> Type {
            <Type as __ir::ParamField>::read(__ir::View::params(self)[1usize])
        }
    }
    impl __ir::TypeView for LanesType {
        const NAME: &'static ::core::primitive::str = "my.lanes";
    }
    impl __ir::View for LanesType {
        #[inline]
        fn table() -> &'static __ir::ParamsDef {
            &__DEF
        }
        #[inline]
        fn wrap(viewed: __ir::Type) -> Self {
            Self(viewed)
        }
    }
    impl ::core::ops::Deref for LanesType {
        type Target = __ir::Type;
        #[inline]
        fn deref(&self) -> &__ir::Type {
            &self.0
        }
    }
    impl ::core::convert::From<LanesType> for __ir::Type {
        #[inline]
        fn from(view: LanesType) -> Self {
            view.0
        }
    }
    impl ::core::fmt::Display for LanesType {
        fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            ::core::fmt::Display::fmt(&self.0, f)
        }
    }
    impl __ir::AttrValue for LanesType {
        const HOLDS_TYPES: bool = true;
        const AS_PARAM: ::core::option::Option<__ir::ParamSyntax> = __ir::Some(
            __ir::ParamSyntax::stripped::<Self>(60u8),
        );
        fn from_attr(attr: __ir::Attr) -> ::core::option::Option<Self> {
            attr.as_type()?.cast()
        }
        fn describe() -> ::std::string::String {
            ::core::convert::Into::into("!my.lanes")
        }
        fn to_attr(&self) -> __ir::Attr {
            ::core::convert::Into::into(self.0)
        }
    }
    impl __ir::TypeConstraint for LanesType {
        const DESCRIPTION: &'static ::core::primitive::str = "!my.lanes";
        const DECLARED: ::core::option::Option<fn() -> &'static __ir::ParamsDef> = __ir::Some(||
        &__DEF);
        #[inline]
        fn accepts(ty: __ir::Type) -> bool {
            ty.is::<Self>()
        }
    }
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
    const _: () = if __ATTRIBUTES[0usize].codec.is_list && __ATTRIBUTES[0usize].optional
        && __ATTRIBUTES[0usize].length.min < 1
    {
        ::core::panic!(
            "{}",
            "an empty `$count` would be read as one that is left out; write (`[` $count^ `]`)?, or make it a `Vec` with a plain `default`\n\n    `<` $count `x` $element `>`\n        ^^^^^^"
        )
    };
    const _: () = if __ATTRIBUTES[1usize].codec.is_list && __ATTRIBUTES[1usize].optional
        && __ATTRIBUTES[1usize].length.min < 1
    {
        ::core::panic!(
            "{}",
            "an empty `$element` would be read as one that is left out; write (`[` $element^ `]`)?, or make it a `Vec` with a plain `default`\n\n    `<` $count `x` $element `>`\n                   ^^^^^^^^"
        )
    };
    const _: () = if __ATTRIBUTES[1usize].optional {
        ::core::panic!(
            "{}",
            "`$element` may be absent, which would leave its keyword alone; write (`x` $element^)?\n\n    `<` $count `x` $element `>`\n               ^^^^^^^^^^^^"
        )
    };
};
