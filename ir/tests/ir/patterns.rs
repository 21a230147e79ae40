//! `#[pattern]`, `#[pattern_set]` and `#[pass]`.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::rc::Rc;

use transform_ir::prelude::*;
use transform_ir::{PatternAttempt, PatternDef, PatternReports, PatternSetDef};

use crate::support::{find, generic_text, parse};

#[op(name = "pat.a")]
struct A;

#[op(name = "pat.b")]
struct B;

#[op(name = "pat.c")]
struct C;

#[op_interface]
trait Weighted {
    fn weight(&self) -> i64;
}

#[attach]
impl Weighted for B {
    fn weight(&self) -> i64 {
        7
    }
}

/// Appends `word` to the op's log, once.
fn log(op: Op, rw: &mut Rewriter, word: &str) -> Matched {
    let earlier = op.attr(rw, "log").and_then(|log| log.as_str()).unwrap_or_default();
    require!(!earlier.split(' ').any(|it| it == word), "'{word}' is there already");
    rw.set_attr(op, "log", Attr::string(format!("{earlier} {word}").trim()));
    Ok(())
}

const OPS: &str = r#""pat.a"() : () -> ()  "pat.b"() : () -> ()  "pat.c"() : () -> ()"#;

fn logs(ir: &Ir, module: Op) -> Vec<&'static str> {
    let text = |op: Op| op.attr(ir, "log").and_then(|log| log.as_str()).unwrap_or_default();
    module.walk(ir).skip(1).map(text).collect()
}

fn logs_of(patterns: impl Patterns) -> Vec<&'static str> {
    let (mut rw, module) = parse(OPS);
    apply_patterns_greedily(&mut rw, module, &PatternSet::of(patterns), GreedyConfig::default());
    logs(&rw, module)
}

fn logs_after(pass: &str) -> Result<Vec<&'static str>, String> {
    let (mut rw, module) = parse(OPS);
    let pipeline =
        Pipeline::parse(&format!("builtin.module({pass})")).map_err(|error| error.to_string())?;
    pipeline.run(module, &mut rw, &mut PassContext::default()).map_err(|it| it.to_string())?;
    Ok(logs(&rw, module))
}

/// Every way to name ops.
#[pattern_set]
struct Roots;

#[pattern(set = Roots)]
fn on_any(op: Op, rw: &mut Rewriter) -> Matched {
    log(op, rw, "any")
}

/// Logs on one op.
#[pattern(set = Roots)]
fn on_one(op: A, rw: &mut Rewriter) -> Matched {
    log(*op, rw, "one")
}

#[pattern(set = Roots)]
fn on_interface(op: Implementing<dyn Weighted>, rw: &mut Rewriter) -> Matched {
    log(op.op(), rw, &op.weight().to_string())
}

#[pattern(set = Roots, on(A, "pat.c"))]
fn on_listed(op: Op, rw: &mut Rewriter) -> Matched {
    log(op, rw, "listed")
}

#[pattern(set = Roots, on(B, C), benefit = 2)]
fn on_each<T: OpView>(op: T, rw: &mut Rewriter) -> Matched {
    log(*op, rw, T::NAME)
}

#[test]
fn patterns_go_by_benefit_then_source_order_with_those_for_any_op_last() {
    assert_eq!(logs_of(Roots), ["one listed any", "pat.b 7 any", "pat.c listed any"]);
}

#[pattern_set]
struct Words {
    word: &'static str,
}

#[pattern_set(includes(
    ON_OPTION.with(Words { word: "given" }),
    self.has_one.then_some(&ON_ONE).with_benefit(3),
    canonicalizations_of::<C>(),
))]
struct Mixed {
    words: Words,
    has_one: bool,
}

impl Borrow<Words> for Mixed {
    fn borrow(&self) -> &Words {
        &self.words
    }
}

#[pattern(set = Words, set = Mixed)]
fn on_option(op: A, rw: &mut Rewriter, options: &Words) -> Matched {
    log(*op, rw, options.word)
}

#[test]
fn a_set_gives_its_patterns_their_options_and_includes_others() {
    assert_eq!(logs_of(Words { word: "own" }), ["own", "", ""]);
    let mixed = |has_one| Mixed { words: Words { word: "part" }, has_one };
    assert_eq!(logs_of(mixed(false)), ["part given", "", "z y"]);
    assert_eq!(logs_of(mixed(true)), ["one part given", "", "z y"]);
}

#[pattern(canonicalizes)]
fn log_z(op: C, rw: &mut Rewriter) -> Matched {
    log(*op, rw, "z")
}

#[pattern(canonicalizes, on(B, C))]
fn log_y(op: Op, rw: &mut Rewriter) -> Matched {
    log(op, rw, "y")
}

#[test]
fn canonicalizations_can_be_chosen_by_name() {
    assert_eq!(logs_after("canonicalize").unwrap(), ["", "y", "z y"]);
    assert_eq!(logs_after("canonicalize{disable-patterns=log_z}").unwrap(), ["", "y", "y"]);
    assert_eq!(logs_after("canonicalize{enable-patterns=patterns::log_z}").unwrap(), ["", "", "z"]);
    let error = logs_after("canonicalize{enable-patterns=log_y,og_z}").unwrap_err();
    assert!(error.ends_with("the name of a canonicalization, not 'og_z'"), "{error}");
}

#[test]
fn the_registry_describes_patterns_and_sets() {
    let set = PatternSetDef::registered().into_iter().find(|set| set.name() == "Roots").unwrap();
    assert_eq!(set.docs(), "Every way to name ops.");
    let roots: Vec<Vec<&str>> = set.members().iter().map(|def| def.roots().collect()).collect();
    assert_eq!(roots[..4], [&["any op"][..], &["pat.a"], &["Weighted"], &["pat.a", "pat.c"]]);
    assert_eq!(ON_ONE.def().docs(), "Logs on one op.");
    let names: Vec<&str> = PatternDef::canonicalizing(C::op_name()).map(PatternDef::name).collect();
    assert_eq!(names, ["log_z", "log_y"]);
}

#[derive(Default)]
struct Attempts(RefCell<Vec<String>>);

impl Listener for Attempts {
    fn pattern_tried(&self, _: &Ir, attempt: PatternAttempt) {
        let outcome = attempt.refusal.map_or("applied", Refusal::message);
        self.0.borrow_mut().push(format!("{} on {}: {outcome}", attempt.pattern, attempt.op_name));
    }
}

#[test]
fn a_listener_hears_as_much_as_was_asked_for() {
    let heard = |reports| {
        let (mut rw, module) = parse(OPS);
        let attempts = Rc::new(Attempts::default());
        rw.add_listener(attempts.clone());
        rw.report_patterns(reports);
        let op = find(&rw, module, "pat.a");
        while PatternSet::of(&ON_ONE).apply_once(op, &mut rw) {}
        attempts.0.take()
    };
    assert!(heard(PatternReports::None).is_empty());
    assert_eq!(heard(PatternReports::Applied), ["on_one on pat.a: applied"]);
    assert_eq!(heard(PatternReports::All)[1], "on_one on pat.a: 'one' is there already");
}

#[pattern_set]
struct Faulty;

#[pattern(set = Faulty)]
fn refuses_late(op: A, rw: &mut Rewriter) -> Matched {
    log(*op, rw, "junk")?;
    Err(refusal!("it is too late"))
}

#[pattern(set = Faulty)]
fn boasts(_: B, _: &mut Rewriter) -> Matched {
    Ok(())
}

#[pattern(set = Faulty)]
fn cleans_up(op: C, rw: &mut Rewriter) -> Matched {
    rw.try_or_rollback(|rw| log(*op, rw, "junk").and(Err(refusal!("it was undone"))))
}

#[test]
fn the_check_reports_patterns_that_misstate_their_changes() {
    let (mut rw, module) = parse(OPS);
    let before = generic_text(&rw, module);
    rw.check_patterns(true);
    apply_patterns_greedily(&mut rw, module, &PatternSet::of(Faulty), GreedyConfig::default());
    let errors = rw.take_diagnostics();
    assert_eq!(
        errors.iter().map(Diagnostic::message).collect::<Vec<_>>(),
        [
            "the pattern 'boasts' on 'pat.b' succeeded without changing anything",
            "the pattern 'refuses_late' on 'pat.a' changed the IR and then refused: it is too late",
        ]
    );
    assert_eq!(generic_text(&rw, module), before);
}

#[derive(Clone, Copy, Debug, AttrEnum)]
enum Order {
    RowMajor,
    ColumnMajor,
}

/// Reports
/// its options.
///
/// It always refuses.
#[pass(name = "pat-options", on = Module)]
#[derive(Debug)]
struct Options {
    /// The side of a tile.
    #[option(range = 1..=64)]
    side: u32,
    #[option(default = Order::RowMajor)]
    order: Order,
    #[option(default = "none", name = "as")]
    label: String,
    is_quiet: bool,
    limit: Option<i64>,
    sizes: Vec<i64>,
}

impl Pass<Module> for Options {
    fn run(&self, _: Module, _: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let Options { side, order, label, is_quiet, limit, sizes } = self;
        Err(refusal!("{side} {order:?} {label} {is_quiet} {limit:?} {sizes:?}").into())
    }
}

#[test]
fn options_come_from_fields() {
    let said = |options: &str| logs_after(&format!("pat-options{{{options}}}")).unwrap_err();
    assert_eq!(said("side=2"), "input.mlir:0:0: error: 2 RowMajor none false None []");
    let all = said("side=3 order=column-major as='a b' is-quiet limit=-1 sizes=1,2 sizes=3");
    assert!(all.ends_with("3 ColumnMajor a b true Some(-1) [1, 2, 3]"), "{all}");
    for (options, expected) in [
        ("", "option 'side' is missing; it takes an integer that is not negative, from 1 to 64"),
        ("side=65", "from 1 to 64, not '65'"),
        ("sde=1", "no such option sde; the pass takes side, order, as, is-quiet, limit, sizes"),
        ("side=1 order=z", "option 'order' takes one of row_major, column_major, not 'z'"),
        ("side=1 sizes=1,x", "option 'sizes' takes a list, each element an integer, not 'x'"),
    ] {
        assert!(said(options).ends_with(expected), "{}", said(options));
    }
    let def = PassDef::lookup("pat-options").unwrap();
    assert_eq!(def.summary(), "Reports its options");
    assert_eq!(def.anchor(), Some("builtin.module"));
    assert_eq!(def.options()[0].docs(), "The side of a tile.");
}

#[pass(name = "pat-words", patterns = Words { word: self.word.as_str() })]
struct LogWords {
    word: Name,
}

#[test]
fn a_pass_may_only_name_patterns() {
    assert_eq!(logs_after("pat-words{word=hello}").unwrap(), ["hello", "", ""]);
}
