//! Types and attributes declared with `#[type_def]` and `#[attr_def]`.

use transform_ir::prelude::*;

use super::{assert_prints, assert_rejected, assert_round_trips};
use crate::support::parse;

#[derive(AttrEnum, Clone, Copy, Debug, Default, PartialEq)]
#[attr_enum(dialect = "p.order")]
enum Order {
    #[default]
    Rows,
    Columns,
}

attr_flags! {
    #[attr_enum(dialect = "p.hints", separator = ", ")]
    struct Hints {
        const HOT = 1;
        const SMALL = 2;
    }
}

#[type_def(name = "p.tile", format = "`<` $rows `x` $columns `x` $element `>`")]
struct Tile {
    #[param(range = 0..)]
    rows: i64,
    #[param(range = 1..)]
    columns: i64,
    #[param(constraint = AnyFloat)]
    element: Type,
}

impl Verify for Tile {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(self.rows() <= self.columns(), self, ir, "is taller than it is wide");
        Ok(())
    }
}

#[type_def(name = "p.array", format = "`<` custom<DimensionList>($shape) `` `x` `` $element `>`")]
struct Array {
    shape: Vec<i64>,
    element: Type,
}

#[type_def(name = "p.token")]
struct Token;

#[type_def(name = "p.pair", format = "`<` $first `,` qualified($second) `>`", alias = "pair")]
struct Pair {
    first: Tile,
    second: Tile,
}

#[attr_def(name = "p.layout")]
struct Layout {
    #[param(len = 1..)]
    strides: Vec<i64>,
    #[param(default)]
    hints: Hints,
    #[param(default)]
    order: Order,
    #[param(name = "isPacked", default = true)]
    is_packed: bool,
    label: Option<String>,
}

#[attr_def(name = "p.window", format = "`<` params `>`")]
struct Window {
    size: i64,
    #[param(default = 1)]
    stride: i64,
    #[param(default = 0)]
    padding: i64,
}

#[attr_def(name = "p.hint", format = "(`<` $weight^ (`,` `for` $target^)? `>`)?")]
struct Hint {
    weight: Option<f64>,
    target: Option<Symbol>,
}

#[attr_def(name = "p.words", format = "`<` (`from` $start^)? $end `>`")]
struct Words {
    start: Option<Type>,
    end: Order,
}

#[attr_def(name = "p.bare", format = "($value^)?")]
struct Bare {
    value: Option<Attr>,
}

#[attr_def(name = "p.tree", format = "`<` $children `>`")]
struct Tree {
    children: Vec<Tree>,
}

#[attr_def(name = "p.external", alias = "external")]
struct External {
    #[param(self_type)]
    ty: Type,
}

/// Writes the end of a range as its length.
struct Length;

impl ParamDirectiveWith<i64, i64> for Length {
    fn parse(p: &mut Parser, start: i64) -> ParseResult<i64> {
        Ok(start + p.parse_i64()?)
    }

    fn print(p: &mut Printer, end: i64, start: i64) {
        p.write_i64(end - start);
    }
}

#[attr_def(name = "p.span", format = "`<` $start `+` custom<Length>($end, ref($start)) `>`")]
struct Span {
    start: i64,
    end: i64,
}

#[attr_def(name = "p.version", custom_syntax)]
struct Version {
    major: u32,
    minor: u32,
}

impl ParamDirective<(u32, u32)> for Version {
    fn parse(p: &mut Parser) -> ParseResult<(u32, u32)> {
        let numbers = p.parse_list("<", ">", |p| Ok(p.parse_i64()? as u32))?;
        Ok((numbers[0], numbers.get(1).copied().unwrap_or(0)))
    }

    fn print(p: &mut Printer, (major, minor): (u32, u32)) {
        write!(p, "<{major}, {minor}>");
    }
}

#[op(
    name = "p.load",
    format = "$window (`hint` $hint^)? attr-dict `:` type($tile) `,` qualified(type($spare))"
)]
struct Load {
    #[attr]
    window: Window,
    #[attr]
    hint: Option<Hint>,
    #[result]
    tile: Tile,
    #[result]
    spare: Tile,
    #[result]
    done: Token,
}

#[track_caller]
fn assert_reads(text: &str, printed: &str) {
    let value: Attr = text.parse().unwrap();
    assert_eq!(value.to_string(), printed);
    assert_eq!(printed.parse::<Attr>().unwrap(), value);
}

#[track_caller]
fn assert_error(text: &str, column: u32, message: &str) {
    let error = text.parse::<Attr>().unwrap_err();
    assert!(error.message().contains(message), "{error}");
    assert_eq!(error.location().position().unwrap().2, column, "{error}");
}

#[test]
fn sizes_may_touch_their_x() {
    assert_reads("!p.tile<4x8xf32>", "!p.tile<4 x 8 x f32>");
    assert_reads("!p.tile<0x8xf32>", "!p.tile<0 x 8 x f32>");
    assert_reads("!p.array<0x?x8xindex>", "!p.array<0x?x8xindex>");
    assert_reads("!p.array<[]x!p.token>", "!p.array<[]x!p.token>");
}

#[test]
fn a_struct_is_read_in_any_order_and_printed_without_its_defaults() {
    assert_reads("#p.layout<isPacked = true, strides = 4, 1>", "#p.layout<strides = 4, 1>");
    assert_reads(
        r#"#p.layout<label = "a", isPacked = false, hints = small, hot, order = columns, strides = 1>"#,
        r#"#p.layout<strides = 1, hints = hot, small, order = columns, isPacked = false, label = "a">"#,
    );
    assert_error("#p.layout<order = rows>", 23, "struct is missing required parameter: strides");
    assert_error(
        "#p.layout<strides = 1, strides = 2>",
        24,
        "duplicate or unknown struct parameter",
    );
    assert_error("#p.layout<strides = >", 21, "parameter 'strides' must be");
}

#[test]
fn a_default_is_left_out_only_where_nothing_takes_its_place() {
    assert_reads("#p.window<3, 1, 0>", "#p.window<3>");
    assert_reads("#p.window<3, 2, 0>", "#p.window<3, 2>");
    assert_reads("#p.window<3, 1, 2>", "#p.window<3, 1, 2>");
}

#[test]
fn groups_lose_nothing_and_keep_words_apart() {
    assert_reads("#p.hint", "#p.hint");
    assert_reads("#p.hint<0.5, for @f>", "#p.hint<5.000000e-01, for @f>");
    let no_weight = Hint::new(None::<f64>, "f");
    assert_eq!(no_weight.to_string().parse::<Attr>().unwrap(), *no_weight);
    assert_reads("#p.words<from i32 rows>", "#p.words<from i32 rows>");
}

#[test]
fn a_name_that_stands_alone_takes_nothing_after_it() {
    assert_reads("#p<bare unit>", "#p<bare unit>");
    assert_reads("#p.bare", "#p.bare");
    assert_error("#p.bare 4", 9, "unexpected text");
    assert_error("[!p.tile, 1]", 9, "expected '<'");
}

#[test]
fn directives_read_and_print_typed_values() {
    assert_reads("#p.span<4 + 2>", "#p.span<4 + 2>");
    assert_eq!(Span::new(4, 6).to_string(), "#p.span<4 + 2>");
    assert_reads("#p.version<3>", "#p.version<3, 0>");
}

#[test]
fn the_parser_and_the_constructor_hold_the_same_rules() {
    assert_error("!p.tile<4x0xf32>", 11, "parameter 'columns' must be 64-bit signless integer");
    assert_error(
        "!p.tile<4x8xi32>",
        13,
        "parameter 'element' must be floating-point, but got 'i32'",
    );
    assert_error("!p.tile<8x4xf32>", 1, "'!p.tile' is taller than it is wide");
    assert!(Tile::try_new(4, 0, Type::f32()).unwrap_err().contains("'columns'"));
    assert!(Tile::try_new(4, 8, Type::i32()).unwrap_err().contains("'element'"));
    assert!(Tile::try_new(8, 4, Type::f32()).unwrap_err().contains("taller"));
}

#[test]
#[should_panic(expected = "taller")]
fn new_refuses_too() {
    Tile::new(8, 4, Type::f32());
}

#[test]
fn a_view_gives_back_its_parameters() {
    let layout = Layout::new([4, 1], Hints::HOT, Order::Columns, false, "a");
    assert_eq!(layout.strides(), [4, 1]);
    assert_eq!((layout.hints(), layout.order()), (Hints::HOT, Order::Columns));
    assert_eq!((layout.is_packed(), layout.label().as_deref()), (false, Some("a")));
    assert_eq!(Attr::from(layout).cast(), Some(layout));
    assert!(!Attr::from(layout).is::<Window>());
    assert_eq!(Bare::new(Attr::unit()).value(), Some(Attr::unit()));
    assert_eq!(Bare::new(None::<Attr>).value(), None);
}

#[test]
fn an_op_writes_them_stripped_and_reads_both_forms() {
    let results = "%tile, %spare, %done = p.load";
    let types = ": <2 x 2 x f32>, !p.tile<1 x 1 x f32>";
    assert_round_trips(&[
        &format!("{results} <3, 2> {types}"),
        &format!("{results} <3> hint #p.hint {types}"),
        &format!("{results} <3> hint <1.000000e+00> {types}"),
    ]);
    assert_prints(
        &format!("{results} #p.window<3> : !p.tile<2x2xf32>, !p.tile<1x1xf32>"),
        &format!("{results} <3> {types}"),
    );
    assert_rejected(&format!("{results} #p.hint {types}"), "expected #p.window");
    assert_rejected(&format!("{results} <3> : i32, i32"), "must be !p.tile, but got 'i32'");
}

#[test]
fn aliases_are_numbered_and_stand_for_the_type_too() {
    let text = r#"!pair = !p.pair<<1 x 1 x f32>, !p.tile<2 x 2 x f32>>
!pair1 = !p.pair<<2 x 2 x f32>, !p.tile<2 x 2 x f32>>
#external = #p.external : tensor<4xf32>
module {
  "a.b"() {a = !pair, b = !pair1, c = #external} : () -> ()
}
"#;
    let (rw, module) = parse(text);
    assert_eq!(print_op(&rw, module, PrintOptions::default()), text);
}

#[test]
fn an_attribute_may_have_a_type() {
    assert_reads("#p.external : i8", "#p.external : i8");
    assert_eq!(Attr::from(External::new(Type::i8())).ty(), Some(Type::i8()));
    assert_error("#p.external", 1, "requires parameter 'ty'");
}

#[test]
fn stripped_values_nest_within_the_limit() {
    let nested = |depth| format!("#p.tree{}{}", "<".repeat(depth), ">".repeat(depth));
    assert_reads("#p.tree<#p.tree<>, <<>>>", "#p.tree<<>, <<>>>");
    assert_reads(&nested(1000), &nested(1000));
    assert!(nested(100_000).parse::<Attr>().unwrap_err().message().contains("limit"));
}

register_type! {
    DialectDef::new(
        "p.written",
        |p| p.parse_list("<", ">", Parser::parse_attribute),
        |p, values| write!(p, "<{}>", values[0]),
    )
}

#[test]
fn what_the_macros_expand_to_can_be_written_by_hand() {
    assert_reads("!p.written< unit >", "!p.written<unit>");
}

#[op(name = "p.grid", format = "custom<DimensionList>($shape) attr-dict")]
struct Grid {
    #[attr]
    shape: DenseI64,
}

#[test]
fn an_op_can_have_a_list_of_dimensions() {
    assert_round_trips(&["p.grid 0x?x8", "p.grid []"]);
    assert_rejected(r#""p.grid"() {shape = array<i64: -2>} : () -> ()"#, "negative size");
}

#[attr_def(name = "p.either", format = "`[` (`]`) : ($value^ `]`)?")]
struct Either {
    value: Option<i64>,
}

#[test]
fn either_branch_may_close_a_bracket() {
    assert_reads("#p<either[]>", "#p<either[]>");
    assert_reads("#p<either[4]>", "#p<either[4]>");
}

#[attr_def(name = "p.numbers")]
struct Numbers {
    byte: Option<u8>,
    short: Option<i16>,
    mask: Option<u32>,
    #[param(range = 1..)]
    address: Option<u64>,
    #[param(range = ..=9)]
    digit: Option<u64>,
    #[param(default)]
    masks: Vec<u32>,
    #[param(default)]
    rows: Vec<Vec<u8>>,
}

#[test]
fn an_integer_has_the_range_of_its_rust_type() {
    let greatest = "#p.numbers<byte = 255, short = -32768, mask = 4294967295, \
                    address = 18446744073709551615, masks = 2147483648, 1, rows = [200, 1], []>";
    assert_reads(greatest, greatest);
    let rows = vec![vec![200, 1], vec![]];
    let made =
        Numbers::new(u8::MAX, i16::MIN, u32::MAX, u64::MAX, None, [1 << 31, 1], rows.clone());
    assert_eq!(greatest.parse::<Attr>().unwrap(), *made);
    assert_eq!((made.mask(), made.address(), made.rows()), (Some(u32::MAX), Some(u64::MAX), rows));
    assert_error("#p.numbers<short = 40000>", 20, "too large");
    for beyond in ["byte = 256", "mask = -1", "digit = 18446744073709551615", "rows = [256]"] {
        assert!(format!("#p.numbers<{beyond}>").parse::<Attr>().is_err(), "{beyond}");
    }
}

#[attr_def(name = "p.lists", format = "`<` (`[` $sizes^ `]`)? (`of` `(` $types^ `)`)? `>`")]
struct Lists {
    #[param(default = [1, 2])]
    sizes: Vec<i64>,
    types: Option<Vec<Type>>,
}

#[attr_def(name = "p.empty_first", format = "`<` params `>`")]
struct EmptyFirst {
    #[param(default)]
    sizes: Vec<i64>,
    label: Option<String>,
}

#[test]
fn an_empty_list_is_not_one_that_is_left_out() {
    let read = |text: &str| text.parse::<Attr>().unwrap().cast::<Lists>().unwrap();
    let (empty, left_out) = (read("#p.lists<[] of ()>"), read("#p.lists<>"));
    assert_eq!((empty.sizes(), empty.types()), (vec![], Some(vec![])));
    assert_eq!((left_out.sizes(), left_out.types()), (vec![1, 2], None));
    assert_eq!(read(&empty.to_string()), empty);
    let labelled = EmptyFirst::new(Vec::new(), "a");
    assert_eq!(labelled.to_string().parse::<Attr>().unwrap(), *labelled);
}
