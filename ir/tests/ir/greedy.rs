use transform_ir::prelude::*;

use crate::support::{generic_text, parse};

fn rename(op: Op, rw: &mut Rewriter, name: &str) -> bool {
    let new = rw.create(OpState::new(name, rw.location()));
    rw.replace_op_with(op, new);
    true
}

fn renames(pairs: &[(&'static str, &'static str)]) -> PatternSet {
    let mut patterns = PatternSet::new();
    for &(from, to) in pairs {
        patterns.add_named(from, move |op, rw| rename(op, rw, to));
    }
    patterns
}

fn names(ir: &Ir, module: Op) -> Vec<&'static str> {
    module.walk(ir).skip(1).map(|op| op.name(ir).as_str()).collect()
}

const TWO_OPS: &str = r#""my.a"() : () -> ()  "my.a"() : () -> ()"#;

#[test]
fn created_ops_are_rewritten_in_turn_and_a_rollback_undoes_it_all() {
    let (mut rw, module) = parse(TWO_OPS);
    let (before, checkpoint) = (generic_text(&rw, module), rw.checkpoint());
    let patterns = renames(&[("my.b", "my.c"), ("my.a", "my.b")]);
    assert!(apply_patterns_greedily(&mut rw, module, &patterns, GreedyConfig::default()).converged);
    assert_eq!(names(&rw, module), ["my.c", "my.c"]);
    rw.rollback(checkpoint);
    assert_eq!(generic_text(&rw, module), before);
}

#[test]
fn the_higher_benefit_wins() {
    struct Preferred;
    impl Pattern for Preferred {
        fn root(&self) -> Option<OpName> {
            None
        }
        fn benefit(&self) -> u16 {
            2
        }
        fn rewrite(&self, op: Op, rw: &mut Rewriter) -> bool {
            op.name(rw).as_str() == "my.a" && rename(op, rw, "my.preferred")
        }
    }
    let (mut rw, module) = parse(TWO_OPS);
    apply_patterns_greedily(
        &mut rw,
        module,
        renames(&[("my.a", "my.b")]).add(Preferred),
        GreedyConfig::default(),
    );
    assert_eq!(names(&rw, module), ["my.preferred", "my.preferred"]);
}

#[test]
fn limits_stop_a_sweep_at_the_end_that_it_started_from() {
    for (top_down, expected) in [(true, ["my.b", "my.a"]), (false, ["my.a", "my.b"])] {
        let (mut rw, module) = parse(TWO_OPS);
        let mut config = GreedyConfig::default();
        (config.top_down, config.max_iterations, config.max_rewrites) =
            (top_down, Some(1), Some(1));
        assert!(
            !apply_patterns_greedily(&mut rw, module, &renames(&[("my.a", "my.b")]), config)
                .converged
        );
        assert_eq!(names(&rw, module), expected);
    }
}

#[test]
fn patterns_that_undo_each_other_end_without_a_limit() {
    let (mut rw, module) = parse(TWO_OPS);
    let mut config = GreedyConfig::default();
    config.max_iterations = None;
    let outcome = apply_patterns_greedily(
        &mut rw,
        module,
        &renames(&[("my.a", "my.b"), ("my.b", "my.a")]),
        config,
    );
    assert!(outcome.changed && !outcome.converged);
}

#[test]
fn frozen_ops_are_left_alone() {
    let (mut rw, module) = parse(TWO_OPS);
    let first = module.walk(&rw).nth(1).unwrap();
    rw.freeze(first);
    apply_patterns_greedily(
        &mut rw,
        module,
        &renames(&[("my.a", "my.b")]),
        GreedyConfig::default(),
    );
    assert_eq!(names(&rw, module), ["my.a", "my.b"]);
}

#[test]
fn a_long_chain_of_rewrites_needs_a_limit_that_allows_it() {
    for (limit, converges) in [(100, false), (1000, true)] {
        let (mut rw, module) = parse(r#""my.a"() : () -> ()"#);
        rw.limits_mut().rewrites = limit;
        let left = std::cell::Cell::new(1000);
        let mut patterns = PatternSet::new();
        patterns.add_named("my.a", move |op, rw| {
            left.set(left.get() - 1);
            rename(op, rw, if left.get() == 0 { "my.done" } else { "my.a" })
        });
        let outcome = apply_patterns_greedily(&mut rw, module, &patterns, GreedyConfig::default());
        assert_eq!(outcome.converged, converges);
        assert_eq!(names(&rw, module) == ["my.done"], converges);
    }
}

#[test]
fn a_pattern_that_keeps_changing_its_op_and_refusing_runs_into_the_limit() {
    let (mut rw, module) = parse(TWO_OPS);
    rw.limits_mut().rewrites = 10;
    let mut patterns = PatternSet::new();
    patterns.add_named("my.a", |op, rw| {
        rw.set_attr(op, "tried", Attr::unit());
        rw.remove_attr(op, "tried");
        false
    });
    assert!(
        !apply_patterns_greedily(&mut rw, module, &patterns, GreedyConfig::default()).converged
    );
}

#[test]
fn users_are_not_handed_up_a_long_chain_step_by_step() {
    const LINKS: usize = 2000;
    let link = |link: usize| {
        let next = link + 1;
        format!(r#"%v{next} = "my.same"(%v{link}) : (i1) -> i1  "my.use"(%v{next}) : (i1) -> ()"#)
    };
    let chain: String = (0..LINKS).map(link).collect();
    let (mut rw, module) = parse(&format!(r#"%v0 = "my.first"() : () -> i1 {chain}"#));
    let visits = std::rc::Rc::new(std::cell::Cell::new(0));
    let counter = visits.clone();
    let mut patterns = PatternSet::new();
    patterns.add_named("my.same", |op, rw| {
        let input = op.operand(rw, 0);
        rw.replace_op(op, &[input]);
        true
    });
    patterns.add_named("my.use", move |_, _| {
        counter.set(counter.get() + 1);
        false
    });
    let outcome = apply_patterns_greedily(&mut rw, module, &patterns, GreedyConfig::default());
    assert!(outcome.converged);
    assert!(!names(&rw, module).contains(&"my.same"));
    assert!(visits.get() < 40 * LINKS, "{} visits", visits.get());
}
