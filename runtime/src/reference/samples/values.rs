//! The types and attributes that samples are made of.

use std::sync::LazyLock;

use fastrand::Rng;
use indexmap::IndexSet;
use transform_ir::def::{AttrDef, Bounds, Constraint, ParamDef, ParamsDef, Sort};
use transform_ir::{Attr, AttrKind, DialectBody, DialectDef, FileId, ParseResult, Parser, Type};

use super::{ATTEMPTS, ENOUGH, daring, pick};
use crate::reference::docs;

/// Any field is offered these.
const COMMON_TYPES: &str = "!transform.any_op; !transform.any_value; !transform.param<i64>;
    !transform.any_param; index; i32; i1; f32; tensor<4xf32>; memref<4xf32>; vector<4xf32>";

/// Only a field with a constraint is offered these, and the types of dialects.
const RARE_TYPES: &str = "i8; i16; i64; ui32; si32; f16; f64; complex<f32>; (i32) -> i32; tensor<f32>;
    tensor<1xf32>; tensor<4xi1>; tensor<1xi8>; tensor<1xi16>; tensor<1xi32>; tensor<4xi32>; tensor<?xindex>;
    tensor<4x4xf32>; tensor<4x4xi32>; tensor<4x4x4xf32>; tensor<4x4x4x4xf32>; tensor<4x4x4x4x4xf32>;
    tensor<*xf32>; memref<f32>; memref<4x4xf32>; memref<4xi32>; vector<4xi1>; vector<4xi32>; vector<4x4xf32>";

/// The smallest of each kind comes first. The least `i64` marks a dynamic entry.
const COMMON_ATTRIBUTES: &str = r#"unit; true; false; 1; 2; 0; 1 : i32; 2 : i32; 0 : i32; 2 : i16; 2 : i8;
    2 : index; 1.5; 1.5 : f32; "name"; "two words"; @name; i32; () -> (); affine_map<(d0) -> (d0)>; {key = 1};
    [0]; [1, 0]; []; ["name"]; [@name]; [true]; [[1, 0]]; array<i64: 1, 0>; array<i64: 0>; array<i64: 2, 0, 1>;
    array<i64>; array<i64: 4, -9223372036854775808>; array<i32: 1, 0>; array<i32>; array<i1>;
    array<i1: false, false>; array<i1: true, false>; dense<1.5> : tensor<4xf32>; dense<[1, 2]> : tensor<2xindex>"#;

/// A parameter is also offered these, since a type's verifier often wants more than the least.
const PARAMETERS: &str =
    "4; 16; 64; 4 : i32; 16 : i32; 2 : ui32; 2 : si32; affine_set<(d0) : (d0 >= 0)>";

/// How many declared types and attributes may lie within each other.
const NESTING: usize = 2;

fn read<T>(text: &str, parse: impl Fn(&mut Parser) -> ParseResult<T>) -> Option<T> {
    let mut parser = Parser::new(text, FileId::new("sample.mlir"));
    parse(&mut parser).ok().filter(|_| parser.at_end())
}

/// Types are held as attributes.
fn read_all(texts: &str) -> Vec<Attr> {
    texts.split(';').filter_map(|text| read(text, |p| p.parse_attribute())).collect()
}

/// The rare types, and a few values of each type and attribute of a dialect.
static RARE: LazyLock<Vec<Attr>> = LazyLock::new(|| {
    const OF_EACH: usize = 6;
    let mut pool: IndexSet<Attr> = read_all(RARE_TYPES).into_iter().collect();
    for _ in 0..NESTING {
        let known: Vec<Attr> = pool.iter().copied().collect();
        let types = DialectDef::types().map(|def| (Sort::Type, def));
        for (sort, def) in types.chain(DialectDef::attributes().map(|def| (Sort::Attr, def))) {
            pool.extend(values_from(sort, def, &known).into_iter().take(OF_EACH));
        }
    }
    pool.into_iter().collect()
});

/// Different valid values of a dialect's type or attribute; always the same ones.
pub(crate) fn values_of(sort: Sort, def: &DialectDef) -> Vec<Attr> {
    values_from(sort, def, &RARE)
}

fn values_from(sort: Sort, def: &DialectDef, pool: &[Attr]) -> Vec<Attr> {
    let mut values: IndexSet<Attr> = shown(sort, def).into_iter().collect();
    match def.body() {
        DialectBody::Params(params) => values.extend(combinations(params, pool)),
        DialectBody::Enum(cases) => {
            let bits = cases.cases.iter().map(|case| case.1);
            let all = cases.separator.map(|_| bits.clone().fold(0, |all, flag| all | flag));
            values.extend(bits.chain(all).map(|bits| cases.encode(bits)));
        }
        DialectBody::Written(..) => {
            values.extend(read_all(&format!("{}{}", sort.sigil(), def.name())))
        }
    }
    values.into_iter().collect()
}

/// The values of `def` that its examples show, wherever in them they stand.
pub(crate) fn shown(sort: Sort, def: &DialectDef) -> Vec<Attr> {
    let is_own = |value: &Attr| {
        let parts = value.as_type().map_or_else(|| value.as_dialect(), Type::as_dialect);
        parts.is_some_and(|(name, _)| name == def.name())
    };
    let start = format!("{}{}", sort.sigil(), def.name().split('.').next().unwrap_or_default());
    let mut values = Vec::new();
    for example in docs::examples(def.docs()) {
        let parsed = example.match_indices(&start).filter_map(|(offset, _)| {
            Parser::new(&example[offset..], FileId::new("sample.mlir")).parse_attribute().ok()
        });
        values.extend(parsed.filter(is_own));
    }
    values
}

fn combinations(def: &ParamsDef, pool: &[Attr]) -> Vec<Attr> {
    let choices: Vec<_> = def.params.iter().map(|param| choices_for_param(param, pool)).collect();
    let mut random = Rng::with_seed(0);
    let mut tried = IndexSet::new();
    let mut found = Vec::new();
    for attempt in 0..if choices.is_empty() { 1 } else { ATTEMPTS } {
        let picked = choices.iter().map(|choices| pick(&mut random, daring(attempt), choices));
        let Some(values) = picked.collect::<Option<Vec<Attr>>>() else { break };
        if tried.insert(values.clone()) && def.check(&values).is_ok() {
            found.push(def.intern(&values));
        }
        if found.len() == ENOUGH {
            break;
        }
    }
    found
}

fn choices_for_param(param: &ParamDef, pool: &[Attr]) -> Vec<Attr> {
    static PLAIN: LazyLock<Vec<Attr>> = LazyLock::new(|| {
        // A script's types come last: they are the least likely to be meant.
        let types = read_all(COMMON_TYPES).into_iter().rev();
        read_all(COMMON_ATTRIBUTES).into_iter().chain(read_all(PARAMETERS)).chain(types).collect()
    });
    let given = PLAIN.iter().chain(pool).copied().chain(spelled_by(&param.field));
    let all = with_lists(&param.field, given.collect());
    let initial = param.field.optional.then(|| param.initial());
    initial.into_iter().chain(all).filter(|&value| param.check(value).is_ok()).collect()
}

/// The values that a field's own description or bounds name.
fn spelled_by(field: &AttrDef) -> Vec<Attr> {
    // An enum's description lists its keywords.
    let description = (field.codec.describe)();
    let words = description.split([' ', ',']).filter(|_| description.contains(" of "));
    let keywords = words.flat_map(|word| [format!("\"{word}\""), format!("<{word}>")]);
    let Bounds { min, max } = field.range;
    let bounds = [min, max].into_iter().filter(|bound| ![i64::MIN, i64::MAX].contains(bound));
    let keywords = keywords.filter(|_| field.codec.first_byte == 0);
    let texts = keywords.chain(bounds.map(|bound| bound.to_string()));
    let named = texts.filter_map(|text| read(&text, field.codec.parse));
    // No common value is an unsigned number, or an array of bytes.
    let is_uncommon = |value: &Attr| {
        let item = value.as_array().and_then(<[_]>::first).unwrap_or(value);
        matches!(item.kind(), AttrKind::DenseArray { .. })
            || item.ty().is_some_and(Type::is_unsigned_integer)
    };
    let numbers = ["1", "4", "[1, 1]", "[1.0, 1.0]"].map(|text| read(text, field.codec.parse));
    named.chain(numbers.into_iter().flatten().filter(is_uncommon)).collect()
}

/// `items`, and then lists of them that are as long as `field` wants.
fn with_lists(field: &AttrDef, items: Vec<Attr>) -> Vec<Attr> {
    const LONGEST: i64 = 64;
    let length = field.length.min.clamp(2, LONGEST) as usize;
    let mut lists = Vec::new();
    if field.codec.is_list || field.codec.first_byte == b'[' {
        let fitting = items.iter().filter(|&&item| (field.codec.accepts)(Attr::array(&[item])));
        lists.extend(
            fitting.flat_map(|&item| [Attr::array(&[item]), Attr::array(&vec![item; length])]),
        );
        let least = field.range.min.max(1);
        lists.extend([
            Attr::i64_array(&vec![least; length]),
            Attr::i32_array(&vec![least as i32; length]),
        ]);
    }
    [items, lists].concat()
}

/// The types that `constraint` accepts.
pub(super) fn types_for(constraint: Constraint) -> Vec<Type> {
    static COMMON: LazyLock<Vec<Attr>> = LazyLock::new(|| read_all(COMMON_TYPES));
    // A constraint that wants one kind of op names it.
    let words = constraint.description.split([' ', '"']).filter(|word| word.contains('.'));
    let fixed = constraint.fixed.map(|fixed| fixed());
    let common = COMMON.iter().filter_map(|ty| ty.as_type()).chain(words.map(crate::types::op));
    let mut types: Vec<Type> = fixed.into_iter().chain(common).collect();
    types.retain(|&ty| (constraint.accepts)(ty));
    // Handle types are the script's to choose, and a field that takes anything has enough.
    let is_served = types.iter().any(|&ty| crate::HandleKind::of(ty).is_some());
    if !is_served {
        types.extend(
            RARE.iter().filter_map(|ty| ty.as_type()).filter(|&ty| (constraint.accepts)(ty)),
        );
    }
    types
}

/// The values that `field` accepts, with `None` first if it may be left out.
pub(super) fn attributes_for(field: &AttrDef) -> Vec<Option<Attr>> {
    static COMMON: LazyLock<Vec<Attr>> = LazyLock::new(|| read_all(COMMON_ATTRIBUTES));
    let mut values = [&COMMON[..], &spelled_by(field)].concat();
    let is_filled = |value: &Attr| value.as_array().is_none_or(|items| !items.is_empty());
    if !values.iter().any(|value| field.accepts(*value) && is_filled(value)) {
        values = with_lists(field, [values, read_all(PARAMETERS), RARE.to_vec()].concat());
    }
    let may_be_absent = field.optional || field.default_value().is_some();
    let values = values.into_iter().filter(|&value| field.accepts(value)).map(Some);
    may_be_absent.then_some(None).into_iter().chain(values).collect()
}
