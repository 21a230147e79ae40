//! What a few declarations expand to, kept under `expansions/` so that a change to it shows in review.
//! `UPDATE_EXPECT=1 cargo test -p transform-macros` rewrites the files.

use expect_test::expect_file;
use proc_macro2::TokenStream;

use crate::params_def::{self, Sort};
use crate::{interface, pattern, payload_op, transform_op};

/// `declaration` is one attribute macro and its item. The snapshot starts with it, as a comment.
fn check(name: &str, expand: fn(TokenStream, TokenStream) -> TokenStream, declaration: &str) {
    let mut tokens = declaration.parse::<TokenStream>().unwrap().into_iter();
    let attribute: TokenStream = tokens.by_ref().take(2).collect();
    let attribute = syn::parse::Parser::parse2(syn::Attribute::parse_outer, attribute).unwrap();
    let arguments = attribute[0].meta.require_list().map(|list| list.tokens.clone());
    let expansion = expand(arguments.unwrap_or_default(), tokens.collect());
    let code = prettyplease::unparse(&syn::parse2(expansion).unwrap());
    assert!(!code.contains("compile_error"), "{code}");
    let comment: String = declaration.trim().lines().map(|line| format!("// {line}\n")).collect();
    expect_file![format!("../expansions/{name}.rs")].assert_eq(&format!("{comment}\n{code}"));
}

#[test]
fn a_transform_op() {
    let declaration = r#"
#[transform_op(name = "my.unroll", payload = modifies, format = "$target `by` $factor attr-dict `:` type($target)")]
struct Unroll {
    #[consumes]
    target: OpHandle<scf::For>,
    #[attr(range = 1..)]
    factor: u64,
}"#;
    check("transform_op", transform_op::expand, declaration);
}

#[test]
fn a_payload_op() {
    let declaration = r#"
#[op(name = "my.negate", format = "$input attr-dict `:` type($input)", same_type(input, result))]
struct Negate {
    #[operand]
    input: AnyFloat,
    #[result]
    result: AnyFloat,
}"#;
    check("op", payload_op::expand, declaration);
}

#[test]
fn a_type() {
    let declaration = r#"
#[type_def(name = "my.lanes", format = "`<` $count `x` $element `>`")]
struct LanesType {
    #[param(range = 1..)]
    count: i64,
    element: Type,
}"#;
    check(
        "type_def",
        |arguments, item| params_def::expand(Sort::Type, arguments, item),
        declaration,
    );
}

#[test]
fn an_interface() {
    let declaration = "
#[op_interface]
trait Costed {
    fn cycles(&self, ir: &Ir) -> u64;
}";
    check("op_interface", interface::declare, declaration);
}

#[test]
fn a_pattern() {
    let declaration = "
#[pattern(canonicalizes)]
fn drop_negation(negate: Negate, rw: &mut Rewriter) -> Matched {
    todo!()
}";
    check("pattern", pattern::expand, declaration);
}
