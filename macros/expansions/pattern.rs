// #[pattern(canonicalizes)]
// fn drop_negation(negate: Negate, rw: &mut Rewriter) -> Matched {
//     todo!()
// }

fn drop_negation(negate: Negate, rw: &mut Rewriter) -> Matched {
    todo!()
}
///The pattern [`drop_negation()`], for a set to include.
static DROP_NEGATION: transform_ir::DeclaredPattern<(), false> = {
    use transform_ir::pattern_expansion as __ir;
    __ir::inventory::submit! {
        __ir::Registration(& DROP_NEGATION.def)
    }
    __ir::DeclaredPattern {
        def: __ir::PatternDef {
            path: ::core::concat!(::core::module_path!(), "::drop_negation"),
            docs: "",
            line: ::core::line!(),
            benefit: 1,
            canonicalizes: true,
            sets: &[],
            roots: &[
                __ir::Root::of::<
                    Negate,
                >(
                    __ir::Body::Rewrites(|op, rw, _| match <Negate as __ir::OpClass>::classify(
                        rw,
                        op,
                    ) {
                        ::core::option::Option::Some(op) => {
                            let outcome = drop_negation(op, rw);
                            rw.matched(outcome)
                        }
                        ::core::option::Option::None => false,
                    }),
                ),
            ],
        },
        options: ::core::marker::PhantomData,
    }
};
